package terraform

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/relpath"
)

// shadow is a folder of links that looks like the stack, with a lock file of
// its own. Its parents mirror the stack's, so that "../modules" resolves.
type shadow struct {
	stack, dir string
	root       string   // stands for the root of the file system
	withheld   []string // entries of the stack that are not linked
}

// localStates are the entries of a stack in which a local backend keeps states by default.
var localStates = []string{stateFile, stateFile + ".backup", workspaceDir}

func (s *Session) newShadow(withheld []string) (*shadow, error) {
	root, err := s.newFolder("tree-")
	if err != nil {
		return nil, err
	}
	tree := &shadow{stack: s.dir, root: root, withheld: withheld}
	tree.dir = tree.mirror(s.dir)
	if err := tree.build(); err != nil {
		return nil, &Error{
			Cause: fmt.Sprintf("cannot mirror the stack in a temporary folder: %v", err),
			Fix:   "Allow symbolic links (on Windows, turn on Developer Mode), or run init in the stack first and leave out --deep.",
			err:   err,
		}
	}
	return tree, nil
}

// mirror returns the path in the shadow that stands for an absolute one.
func (t *shadow) mirror(path string) string {
	return filepath.Join(t.root, strings.TrimPrefix(path, filepath.VolumeName(path)))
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
		// The user may be allowed to enter a parent folder but not to list it.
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
		// Where names ignore case, a write under one spelling follows a link under another.
		if slices.ContainsFunc(except, func(name string) bool { return strings.EqualFold(name, entry.Name()) }) {
			continue
		}
		err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// unfold replaces each link on the way to dir with a folder of links to the same
// entries, so that a file written in dir does not reach the user's folder.
func (t *shadow) unfold(dir string) error {
	if dir == t.root {
		return nil
	}
	if !relpath.Within(t.root, dir) {
		return fmt.Errorf("%s lies outside the temporary folder", dir)
	}
	if err := t.unfold(filepath.Dir(dir)); err != nil {
		return err
	}
	target, err := os.Readlink(dir)
	if err != nil {
		return os.MkdirAll(dir, 0o700)
	}
	if err := errors.Join(os.Remove(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	return linkEntries(target, dir, nil)
}

// replace puts a regular file in the place of a link.
func (t *shadow) replace(file string, content []byte) error {
	if err := t.unfold(filepath.Dir(file)); err != nil {
		return err
	}
	if err := os.Remove(file); err != nil {
		return err
	}
	return writeFile(file, content)
}

// add writes a file that the real folder does not have.
func (t *shadow) add(file string, content []byte) error {
	if err := t.unfold(filepath.Dir(file)); err != nil {
		return err
	}
	return writeFile(file, content)
}

// graft makes the folder from appear at a path of the shadow, in place of any link.
func (t *shadow) graft(from, path string) error {
	if err := t.unfold(filepath.Dir(path)); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return nil // an earlier graft has since been unfolded
	}
	_ = os.Remove(path) // if a link stays, making the new one fails
	return os.Symlink(from, path)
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
	return editManifest(manifest, func(source, dir string) (string, error) {
		if !filepath.IsAbs(dir) || relpath.Within(scratch, dir) || !strings.HasPrefix(source, ".") {
			return dir, nil
		}
		if rel, err := filepath.Rel(t.stack, dir); err == nil {
			dir = filepath.ToSlash(rel)
		}
		return dir, nil
	})
}

// editManifest passes the folder of each module through move. Without modules
// there is no manifest.
func editManifest(manifest string, move func(source, dir string) (string, error)) error {
	file, err := readJSON[struct{ Modules []map[string]any }](manifest)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, module := range file.Modules {
		dir, _ := module["Dir"].(string)
		source, _ := module["Source"].(string)
		module["Dir"], err = move(source, dir)
		if err != nil {
			return err
		}
	}
	return writeJSON(manifest, file)
}
