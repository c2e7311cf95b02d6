package unit

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// nullFile is where Terragrunt writes the inputs that are null.
const nullFile = ".terragrunt-null-vars.auto.tfvars.json"

// Folder is one layer of a working copy.
type Folder struct {
	Files config.Files
	// Dir is the place of the root module in Files.
	Dir string
	// Hidden names the root module's files that do not count.
	Hidden []string
}

// workingCopy is the code that Terragrunt would put together: the module, the
// unit's own files over that, and the generated ones over both.
type workingCopy struct {
	generated config.Memory
	// layers has the module last. Only that has anything outside the root module.
	layers []Folder
}

// Code returns the files of a unit's working copy, given its module. It takes a generated file
// whose contents are unknown from like, which may be nil, and otherwise names it in lacking.
func (u *Unit) Code(module Folder, like config.Files) (files config.Files, lacking []Generated) {
	w := workingCopy{generated: config.Memory{}, layers: []Folder{{Files: u.reader.files, Dir: u.reader.Locate(u.Dir)}, module}}
	if nulls := u.nullInputs(); nulls != nil {
		w.generated[nullFile] = nulls
	}
	for _, file := range u.Generated {
		name := u.NameOf(file)
		_, err := w.ReadFile(name)
		switch {
		case err == nil && file.Yields, isKnown(name) && !config.IsCode(name) && !strings.Contains(name, ".tfvars"):
		case strings.Contains(name+file.Contents, config.UnknownText):
			if !w.borrow(name, like) {
				lacking = append(lacking, file)
			}
		case file.Signed:
			w.generated[name] = []byte("#\n" + file.Contents)
		default:
			w.generated[name] = []byte(file.Contents)
		}
	}
	return w, lacking
}

// LocalModule returns the layer of a module that is on this disk.
func (u *Unit) LocalModule() Folder { return Folder{Files: u.reader.files, Dir: u.Module} }

// NameOf returns the name of a generated file in the working copy.
func (u *Unit) NameOf(file Generated) string {
	if filepath.IsAbs(file.Path) {
		return relpath.From(u.Dir, file.Path)
	}
	return path.Clean(file.Path)
}

// OwnFiles returns the names of the files in the unit's folder, each with its path from there.
func (u *Unit) OwnFiles() map[string]string {
	own, dir := map[string]string{}, u.reader.Locate(u.Dir)
	names, _ := u.reader.files.ReadDir(dir) // one that is yet to be generated has none
	for _, name := range names {
		own[name] = relpath.From(u.Dir, filepath.Join(dir, name))
	}
	return own
}

func (w workingCopy) borrow(name string, like config.Files) bool {
	if like == nil {
		return false
	}
	content, err := like.ReadFile(name)
	if err == nil {
		w.generated[name] = content
	}
	return err == nil
}

func (w workingCopy) ReadDir(dir string) ([]string, error) {
	names, missing := w.generated.ReadDir(dir)
	for _, layer := range w.layers {
		more, err := layer.Files.ReadDir(under(layer.Dir, dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err == nil && (filepath.IsLocal(dir) || layer.Dir == w.layers[1].Dir) {
			names, missing = append(names, slices.DeleteFunc(more, func(name string) bool { return slices.Contains(layer.Hidden, path.Join(dir, name)) })...), nil
		}
	}
	slices.Sort(names)
	return slices.Compact(names), missing
}

func (w workingCopy) ReadFile(name string) ([]byte, error) {
	content, err := w.generated.ReadFile(name)
	for _, layer := range w.layers {
		if errors.Is(err, fs.ErrNotExist) && (filepath.IsLocal(name) || layer.Dir == w.layers[1].Dir) && !slices.Contains(layer.Hidden, name) {
			content, err = layer.Files.ReadFile(under(layer.Dir, name))
		}
	}
	return content, err
}
