// Package fleet finds many stacks, splits them into shards, and joins their reports.
package fleet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/tf/unit"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Filter chooses among the stacks that are found. A pattern names a folder and
// all below it, by its path as printed or from the folder that is searched.
type Filter struct {
	Include, Exclude []string
	// Excludes may be nil.
	Excludes func(dir string) bool
	// Depth limits how many folders down the search goes. 0 is no limit.
	Depth int
}

// Check reports a pattern that is not one.
func (f Filter) Check() error {
	for _, pattern := range slices.Concat(f.Include, f.Exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a pattern: write a folder such as envs/prod or envs/*", pattern)
		}
	}
	return nil
}

func (f Filter) admits(c candidate) bool {
	matches := func(pattern string) bool {
		pattern = filepath.ToSlash(filepath.Clean(pattern)) + "/**"
		return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(c.dir)) || doublestar.MatchUnvalidated(pattern, c.relative)
	}
	return (len(f.Include) == 0 || slices.ContainsFunc(f.Include, matches)) && !slices.ContainsFunc(f.Exclude, matches) &&
		(f.Excludes == nil || !f.Excludes(c.dir))
}

// candidate is a folder that holds code, or that could not be read.
type candidate struct {
	dir, relative string
	// unit is set for one of Terragrunt's, and template where it only works as the source of another.
	unit, template bool
	// home is the real path of the stack file's folder that it comes from, and err why that file's units cannot all be told.
	home string
	err  error
	// components is set for the folder of a Terraform Stack, and inTests below a folder that holds tests and no code.
	components, inTests bool
	// linked is set where a link leads to the folder.
	linked bool
	// applied is set where the folder has a backend or a state of its own, and hasState for the latter.
	applied, hasState bool
}

// Discover returns the root modules under some folders, in order. A folder that
// cannot be read or parsed counts as one, so that it fails in the open.
func Discover(roots []string, filter Filter, env []string) (stacks []string, skipped []report.Skipped, err error) {
	d := newDiscovery(env)
	d.depth = filter.Depth
	for _, root := range roots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return nil, nil, fmt.Errorf("%s is not a folder: --recursive searches folders for root modules", root)
		}
		d.reader = nil // it may be in another repository
		d.walk(filepath.Clean(root), ".", false)
	}
	stacks, skipped = d.sort(filter)
	return stacks, skipped, nil
}

// sort tells the stacks among the candidates from the rest.
func (d *discovery) sort(filter Filter) (stacks []string, skipped []report.Skipped) {
	for _, c := range d.candidates {
		name := filepath.ToSlash(c.dir)
		switch {
		case !filter.admits(c):
		case c.linked && (d.seen[estate.RealPath(c.dir)] || d.called[estate.RealPath(c.dir)]):
		case c.linked:
			skipped = append(skipped, report.Skipped{Name: name, Reason: "it is a link to a folder that was not searched: give it as a target of its own"})
		case c.home != "" && d.sourced[c.home], c.err == nil && d.sourced[estate.RealPath(c.dir)] && !c.hasState:
		case c.err != nil:
			skipped = append(skipped, report.Skipped{Name: name, Reason: "its units cannot all be told: " + strings.ReplaceAll(c.err.Error(), c.home+string(filepath.Separator), "")})
		case c.template:
			skipped = append(skipped, report.Skipped{Name: name, Reason: "it is a template for a Terragrunt stack: it needs values, and has none", NoState: true})
		case c.unit, c.applied:
			stacks = append(stacks, c.dir)
		case c.components:
			skipped = append(skipped, report.Skipped{Name: name, Reason: "it is a Terraform Stack, whose deployments only HCP Terraform can plan: leave it out with --exclude"})
		case d.called[estate.RealPath(c.dir)], c.inTests:
		case slices.Contains(strings.Split(c.relative, "/"), "modules"):
			skipped = append(skipped, report.Skipped{Name: name, Reason: "it looks like a child module: it lies under modules/ and has no backend or state", NoState: true})
		default:
			stacks = append(stacks, c.dir)
		}
	}
	return stacks, skipped
}

type discovery struct {
	candidates []candidate
	// called holds the folders that some module block names, and seen those that
	// were walked, both by their real path.
	called, seen map[string]bool
	// sourced holds those that Terragrunt copies or includes, which a backend block does not make a stack.
	sourced map[string]bool
	reader  *unit.Reader
	env     []string
	depth   int
}

func newDiscovery(env []string) *discovery {
	return &discovery{called: map[string]bool{}, seen: map[string]bool{}, sourced: map[string]bool{}, env: env}
}

// walk follows no link, and passes over hidden folders, where all caches lie.
func (d *discovery) walk(dir, relative string, inTests bool) {
	if d.seen[estate.RealPath(dir)] || d.depth > 0 && strings.Count(relative, "/") >= d.depth {
		return
	}
	d.seen[estate.RealPath(dir)] = true
	entries, err := os.ReadDir(dir)
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	c := candidate{dir: dir, relative: relative, hasState: has("terraform.tfstate") || has("terraform.tfstate.d")}
	c.applied = c.hasState
	if has(bundle.FactsName) && has("manifest.sha256") {
		return
	}
	hasTests, hasComponents := d.noteOtherCalls(dir, entries)
	c.components, c.inTests = hasComponents, inTests
	if (has(unit.ConfigFile) || has(unit.ConfigFile+".json")) && d.readerFor(dir).IsUnit(estate.RealPath(dir)) {
		d.inspectUnit(&c)
	}
	hasCode := err != nil || c.unit || d.inspect(&c)
	if hasCode || c.components {
		d.candidates = append(d.candidates, c)
	}
	if has(unit.StackFile) {
		d.inspectStack(c)
	}
	for _, entry := range entries {
		name := entry.Name()
		child := candidate{dir: filepath.Join(dir, name), relative: strings.TrimPrefix(relative+"/"+name, "./"), linked: entry.Type() == fs.ModeSymlink}
		switch {
		case strings.HasPrefix(name, ".") || name == "node_modules" || name == "terraform.tfstate.d":
		case entry.IsDir():
			d.walk(child.dir, child.relative, inTests || hasTests && !hasCode && relative != ".")
		case child.linked && holdsCode(child.dir):
			d.candidates = append(d.candidates, child)
		}
	}
}

func holdsCode(dir string) bool {
	entries, _ := os.ReadDir(dir) // it may be a file, or gone
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return config.IsCode(entry.Name()) })
}

// inspect notes what a folder's code calls, and reports whether it has code.
func (d *discovery) inspect(c *candidate) bool {
	// A stack with any .tofu file is run with OpenTofu, and the others read alike.
	code, err := config.Load(config.Dir(c.dir, ""), config.Options{Tofu: true})
	if err != nil {
		return !errors.Is(err, config.ErrNoCode)
	}
	c.applied = c.applied || code.Root.Backend.Type != ""
	for _, module := range code.Modules() {
		if module != code.Root {
			d.called[estate.RealPath(filepath.Join(c.dir, module.Dir))] = true
		}
	}
	return true
}
