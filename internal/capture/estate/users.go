package estate

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// UsersOf names the other stacks whose code or inputs hold a file, which is given by its [RealPath].
func (f *Finder) UsersOf(q Question, file string) (names []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e := f.around(q.Own.Dir)
	for _, m := range e.all() {
		if m.Dir != q.Own.Dir && slices.Contains(m.files(), file) {
			names = append(names, e.name(q, m.Dir))
		}
	}
	return names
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
