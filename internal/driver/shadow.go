package driver

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// shadow is a folder of links that looks like the stack, with a lock file of
// its own. Its parents mirror the stack's, so that "../modules" resolves.
type shadow struct {
	stack, dir string
	withheld   []string // linked only after init
}

func (s *Session) newShadow() (*shadow, error) {
	root, err := s.newFolder("tree-")
	if err != nil {
		return nil, err
	}
	tree := &shadow{stack: s.dir, dir: filepath.Join(root, strings.TrimPrefix(s.dir, filepath.VolumeName(s.dir)))}
	if s.opts.Backend.Type != "" {
		// A first init that sees local states copies them to the backend, and
		// then empties them.
		tree.withheld = []string{stateFile, stateFile + ".backup", workspaceDir}
	}
	if err := tree.build(); err != nil {
		return nil, &Error{
			Cause: fmt.Sprintf("cannot mirror the stack for a private init: %v", err),
			Fix:   "Run init in the stack first, or allow symbolic links (on Windows, turn on Developer Mode).",
			err:   err,
		}
	}
	return tree, nil
}

func (t *shadow) build() error {
	if err := os.MkdirAll(t.dir, 0o700); err != nil {
		return err
	}
	if err := linkEntries(t.stack, t.dir, append([]string{lockFile}, t.withheld...)); err != nil {
		return err
	}
	for from, to := t.stack, t.dir; from != filepath.Dir(from); from, to = filepath.Dir(from), filepath.Dir(to) {
		err := linkEntries(filepath.Dir(from), filepath.Dir(to), nil)
		// One may pass through a parent without the right to list it.
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return copyIfPresent(t.stack, t.dir, lockFile)
}

// linkEntries links each entry of one folder into another that lacks it.
func linkEntries(from, to string, except []string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if slices.Contains(except, entry.Name()) {
			continue
		}
		err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// finish makes the result of an init look as if it had run in the stack.
func (t *shadow) finish(data, scratch string) error {
	if err := linkEntries(t.stack, t.dir, []string{lockFile}); err != nil {
		return err
	}
	return t.restoreModulePaths(filepath.Join(data, manifestFile), scratch)
}

// restoreModulePaths makes the folders of local modules relative again. Init
// follows the links and records absolute ones, which would change path.module
// and every attribute built from it.
func (t *shadow) restoreModulePaths(manifest, scratch string) error {
	content, err := os.ReadFile(manifest)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var file struct{ Modules []map[string]any }
	if err := json.Unmarshal(content, &file); err != nil {
		return err
	}
	for _, module := range file.Modules {
		dir, _ := module["Dir"].(string)
		source, _ := module["Source"].(string)
		if !filepath.IsAbs(dir) || inside(scratch, dir) || !strings.HasPrefix(source, ".") {
			continue
		}
		if rel, err := filepath.Rel(t.stack, dir); err == nil {
			module["Dir"] = filepath.ToSlash(rel)
		}
	}
	if content, err = json.Marshal(file); err != nil {
		return err
	}
	return writeFile(manifest, content)
}
