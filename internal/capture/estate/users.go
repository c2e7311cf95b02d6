package estate

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Others names the stacks around one of which something is true.
func (f *Finder) Others(q Question, matches func(*Member) bool) (names []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e := f.around(q.Own.Dir)
	for _, m := range e.all() {
		if m.Dir != q.Own.Dir && matches(m) {
			names = append(names, e.name(q, m.Dir))
		}
	}
	return names
}

// Reads reports whether a member's code or inputs hold a file, which is given by its [RealPath].
func (m *Member) Reads(file string) bool { return slices.Contains(m.files(), file) }

// HasCodeAround reports whether such a file lies in or below the folder of one of the modules that a member calls.
func (m *Member) HasCodeAround(file string) bool {
	return slices.ContainsFunc(m.files(), func(own string) bool {
		dir := filepath.Dir(own)
		return config.IsCode(filepath.Base(own)) && dir != m.Dir && filepath.IsLocal(relpath.From(dir, file))
	})
}

// files returns the real paths of all that a member reads.
func (m *Member) files() []string {
	if m.read != nil {
		return m.read
	}
	var files []string
	for _, file := range m.Inputs.Files {
		if file.Assigns() == "" {
			files = append(files, file.Name)
		}
	}
	if m.Unit != nil {
		files = append(files, m.Unit.Files...)
	}
	if m.Code != nil {
		for name := range m.Code.Sources {
			if m.layout != nil && !config.IsDownloaded(name) {
				name = m.layout.InRepository(config.Pos{File: name}, m.Code).File
			}
			if !path.IsAbs(name) {
				name = filepath.Join(m.Dir, name)
			}
			files = append(files, name)
		}
	}
	for _, file := range files {
		m.read = append(m.read, RealPath(file))
	}
	return m.read
}
