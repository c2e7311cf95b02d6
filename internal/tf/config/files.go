package config

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

const defaultDataDir = ".terraform"

// Files is where code comes from: a disk, a git revision or a bundle. Paths
// are as in [Pos], and the root module is ".". What is absent gives an error
// that matches [fs.ErrNotExist].
type Files interface {
	// ReadDir returns the names of the files in a folder, without its folders.
	ReadDir(dir string) ([]string, error)
	ReadFile(name string) ([]byte, error)
}

// Memory holds files by path. Loading Memory(tree.Sources) gives the same tree.
type Memory map[string][]byte

// ReadDir implements [Files].
func (m Memory) ReadDir(dir string) ([]string, error) {
	var names []string
	for name := range m {
		if path.Dir(name) == dir {
			names = append(names, path.Base(name))
		}
	}
	if names == nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: fs.ErrNotExist}
	}
	return names, nil
}

// ReadFile implements [Files].
func (m Memory) ReadFile(name string) ([]byte, error) {
	source, ok := m[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return source, nil
}

// Dir returns the files of the root module in the folder root. Paths under
// .terraform are served from dataDir, where "" means root/.terraform.
func Dir(root, dataDir string) Files {
	// Terraform runs inside the folder, so ".." is the parent of a link's target.
	if target, err := filepath.EvalSymlinks(root); err == nil {
		root = target
	}
	if dataDir == "" {
		dataDir = filepath.Join(root, defaultDataDir)
	}
	return disk{root, dataDir}
}

type disk struct{ root, dataDir string }

func (d disk) locate(name string) string {
	if rest, ok := strings.CutPrefix(name, defaultDataDir+"/"); ok {
		// After an init into another data folder, earlier downloads are still in .terraform.
		moved := filepath.Join(d.dataDir, rest)
		if _, err := os.Stat(moved); err == nil || name == manifestFile || name == modulesDir {
			return moved
		}
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.root, name)
}

func (d disk) ReadDir(dir string) ([]string, error) {
	entries, err := os.ReadDir(d.locate(dir))
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (d disk) ReadFile(name string) ([]byte, error) {
	source, err := limit.ReadFile(d.locate(name))
	if err == nil && name == manifestFile {
		return rewriteManifest(source, d.portable), nil
	}
	return source, err
}

// portable spells the folder of a downloaded module as if the data folder
// were .terraform, so that positions do not depend on a scratch folder.
func (d disk) portable(dir string) string {
	modules, err := os.Stat(d.locate(modulesDir))
	if err != nil {
		return dir
	}
	for i := range len(dir) {
		if dir[i] != '/' {
			continue
		}
		if parent, err := os.Stat(d.locate(dir[:i])); err == nil && os.SameFile(parent, modules) {
			return modulesDir + dir[i:]
		}
	}
	return dir
}

// Within returns the files of the root module in a folder of others.
func Within(files Files, dir string) Files { return within{files, dir} }

type within struct {
	files Files
	dir   string
}

func (w within) locate(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return w.dir + "/" + name
}

func (w within) ReadDir(dir string) ([]string, error) { return w.files.ReadDir(w.locate(dir)) }

func (w within) ReadFile(name string) ([]byte, error) { return w.files.ReadFile(w.locate(name)) }

// WithDownloads takes downloaded modules, which only a working copy holds, from there.
// The code reader passes over any whose source or version has changed since.
func WithDownloads(code, workingCopy Files) Files { return withDownloads{code, workingCopy} }

type withDownloads struct{ code, workingCopy Files }

func (w withDownloads) holder(path string) Files {
	if IsDownloaded(path) {
		return w.workingCopy
	}
	return w.code
}

func (w withDownloads) ReadDir(dir string) ([]string, error) { return w.holder(dir).ReadDir(dir) }

func (w withDownloads) ReadFile(name string) ([]byte, error) { return w.holder(name).ReadFile(name) }
