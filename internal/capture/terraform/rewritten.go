package terraform

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/terraform/noignore"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// rewrittenCode is a shadow in which the files that need it are rewritten. Every
// other file is a link at its usual relative path, for file() and path.module.
type rewrittenCode struct {
	*shadow
	workdir *workdir
	// env keeps OpenTofu from asking for the plain copy of the state to be encrypted.
	env   environment
	edit  func(name string, source []byte) []byte
	moves []noignore.Move
	// relocated is set if the code uses path.cwd or abspath().
	relocated bool
}

// newRewrittenCode passes each file of code through edit. Before that, the files in replaced, which
// are named from the root module, get other contents.
func (s *Session) newRewrittenCode(state io.Reader, replaced map[string][]byte, edit func(name string, source []byte) []byte) (*rewrittenCode, error) {
	tree, err := s.newShadow(localStates)
	if err != nil {
		return nil, err
	}
	data, err := s.newFolder("data-")
	if err != nil {
		return nil, err
	}
	c := &rewrittenCode{shadow: tree, edit: edit, workdir: &workdir{path: tree.dir, data: data}, moves: []noignore.Move{
		{Scratch: filepath.ToSlash(tree.dir), Real: filepath.ToSlash(s.env["PWD"])},
		{Scratch: filepath.ToSlash(tree.root), Real: filepath.VolumeName(s.dir)},
	}}
	if text := s.env["TF_ENCRYPTION"]; text != "" {
		c.env = environment{"TF_ENCRYPTION": noignore.Encryption(text)}
	}
	// With no backend in the code and none recorded, the copy needs no init.
	err = errors.Join(
		writeFile(filepath.Join(data, selectionFile), []byte(s.workspace)),
		writeStream(localBackend{stack: tree.dir}.statePath(s.workspace), state),
		copyIfPresent(s.workdir.path, tree.dir, lockFile),
		linkProviders(s.workdir.data, data),
		c.replaceAll(replaced),
		c.rewriteFolder(tree.dir),
		c.rewriteModules(s.workdir.data),
	)
	if err != nil {
		return nil, &Error{
			Cause: fmt.Sprintf("cannot make a scratch copy of the code: %v", err),
			Fix:   "Check that every module can be read and that the temporary folder has room, or leave out --deep and --state.",
			err:   err,
		}
	}
	return c, nil
}

func (c *rewrittenCode) replaceAll(files map[string][]byte) (err error) {
	for name, content := range files {
		err = errors.Join(err, c.replace(c.locate(name), content))
	}
	return err
}

// locate returns the path in the copy of a file that is named from the root module.
func (c *rewrittenCode) locate(name string) string {
	if filepath.IsAbs(name) {
		return c.mirror(name)
	}
	return filepath.Join(c.dir, name)
}

// rewriteModules rewrites each module that init recorded in the data folder from.
func (c *rewrittenCode) rewriteModules(from string) error {
	if err := copyIfPresent(from, c.workdir.data, manifestFile); err != nil {
		return err
	}
	done := map[string]bool{c.dir: true}
	return editManifest(filepath.Join(c.workdir.data, manifestFile), func(_, dir string) (string, error) {
		dir, err := c.placeModule(dir, from)
		// Init never drops a module from its list, so the folder may be gone.
		if folder := under(c.dir, dir); err == nil && !done[folder] && isDir(folder) {
			done[folder] = true
			err = c.rewriteFolder(folder)
		}
		return dir, err
	})
}

// placeModule returns the folder by which the copy reaches a module. One that a
// private init downloaded into data appears where the stack's own init would
// put it, which keeps its path.module.
func (c *rewrittenCode) placeModule(dir, data string) (string, error) {
	if !filepath.IsAbs(dir) {
		return dir, nil
	}
	downloads := filepath.Join(data, filepath.Dir(manifestFile))
	rel, err := filepath.Rel(downloads, dir)
	if err != nil || !filepath.IsLocal(rel) {
		return c.mirror(dir), nil
	}
	pkg, _, _ := strings.Cut(filepath.ToSlash(rel), "/")
	usual := filepath.Join(defaultData, filepath.Dir(manifestFile))
	return filepath.ToSlash(filepath.Join(usual, rel)), c.graft(filepath.Join(downloads, pkg), filepath.Join(c.dir, usual, pkg))
}

func (c *rewrittenCode) rewriteFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(dir, entry.Name())
		if !config.IsCode(name) || isDir(file) {
			continue
		}
		source, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		stripped := c.edit(name, source)
		rewritten := noignore.Relocate(name, stripped, c.moves)
		c.relocated = c.relocated || !bytes.Equal(rewritten, stripped)
		if bytes.Equal(rewritten, source) {
			continue
		}
		if err := c.replace(file, rewritten); err != nil {
			return err
		}
	}
	return nil
}
