package fleet

import (
	"path"
	"path/filepath"

	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// readerFor returns a reader of the units around a folder, which is shared within a search.
func (d *discovery) readerFor(dir string) *unit.Reader {
	if d.reader == nil {
		d.reader = estate.NewReader(estate.RealPath(dir), d.env)
	}
	return d.reader
}

// inspectUnit notes the module that a unit runs, and the units that it only includes.
func (d *discovery) inspectUnit(c *candidate) {
	dir := estate.RealPath(c.dir)
	u, _ := d.readerFor(dir).Load(dir) // one that does not load fails in the open
	c.unit, c.template = true, u.Template
	if u.Source != "" {
		d.sourced[u.Module] = true
	}
	for _, file := range u.Includes {
		if filepath.Base(file) == unit.ConfigFile {
			d.sourced[filepath.Dir(file)] = true
		}
	}
	if u.Module != "" && u.Place == nil && u.Source == "" {
		d.inspect(c) // for the modules that its own code calls
	}
}

// inspectStack adds the units that a stack file generates, whether or not they are there yet.
func (d *discovery) inspectStack(stack candidate) {
	dir := estate.RealPath(stack.dir)
	places, err := d.readerFor(dir).Places(dir)
	if err != nil {
		d.candidates = append(d.candidates, candidate{dir: stack.dir, relative: stack.relative, home: dir, err: err})
	}
	for _, place := range places {
		d.sourced[place.Source] = true
		relative, _ := filepath.Rel(dir, place.Dir) // both are absolute
		if place.Stack || d.seen[place.Dir] {
			continue
		}
		c := candidate{dir: filepath.Join(stack.dir, relative), relative: path.Join(stack.relative, filepath.ToSlash(relative)), home: dir}
		d.inspectUnit(&c)
		d.seen[place.Dir], d.candidates = true, append(d.candidates, c)
	}
}

// UnitsOf returns the units of a target that is a Terragrunt stack and nothing else, and any other target as it is.
func UnitsOf(target string, env []string) (stacks []string, skipped []report.Skipped) {
	d := newDiscovery(env)
	if dir := estate.RealPath(target); !d.readerFor(dir).IsStack(dir) || d.reader.IsUnit(dir) || holdsCode(dir) {
		return []string{target}, nil
	}
	d.inspectStack(candidate{dir: filepath.Clean(target), relative: "."})
	return d.sort(Filter{})
}
