package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/state/addr"
)

// ErrNoCode is the error of [Load] for a folder that is no module.
var ErrNoCode = errors.New("the folder has no .tf or .tofu files")

// Options says how to read code.
type Options struct {
	// Tofu reads as OpenTofu does: a .tofu file shadows the .tf file of the
	// same name. A root module with only .tofu files implies it.
	Tofu bool
	// Inputs decide the source or version of a module that is given by a variable. If
	// they are nil or do not say, the module that was installed is taken on trust.
	Inputs *Inputs
	// StandIns gives each call whose module is not found a resource: see [IsCall].
	StandIns bool
	// Checkpoint, if set, is called every so often while the code is read or evaluated. It may end the goroutine.
	Checkpoint func()
}

// Load reads a root module and all the modules that it calls. A module that
// cannot be found is no error: it is listed in [Tree.Unloaded].
func Load(files Files, options Options) (*Tree, error) {
	names, err := files.ReadDir(".")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the root module: %w", err)
	}
	code := codeFiles(names, options.Tofu)
	if len(code) == 0 {
		return nil, ErrNoCode
	}
	tree := &Tree{
		Sources: map[string][]byte{}, tofu: options.Tofu || language(code[0]) == ".tofu",
		modules: map[addr.Module]*Module{}, resources: map[addr.Resource]*Resource{}, removals: map[addr.Resource]Removed{},
	}
	l := &loader{Options: options, files: files, tree: tree, folders: map[string]*folder{}}
	if err := l.loadRoot(names); err != nil {
		return nil, err
	}
	tree.link()
	return tree, nil
}

type loader struct {
	Options
	files     Files
	tree      *Tree
	folders   map[string]*folder
	installed map[string]installed
	load      load
}

func (l *loader) loadRoot(names []string) error {
	// Without a readable manifest, downloaded modules count as not downloaded.
	if source, err := l.read(manifestFile); err == nil {
		l.installed = parseManifest(source)
	}
	for _, name := range autoVarFiles(names) {
		source, err := l.read(name)
		if errors.Is(err, limit.ErrFileSize) {
			return unreadable(name, err)
		}
		l.tree.varFiles = append(l.tree.varFiles, VarFile{Name: name, Source: source, unreadable: err != nil})
	}
	code, err := l.folder(".")
	if err != nil {
		return err
	}
	l.tree.Root = &Module{Dir: ".", bounds: &bounds{checkpoint: l.Checkpoint, gaps: map[string]bool{}}}
	return l.loadModule(l.tree.Root, code)
}

func (l *loader) read(name string) ([]byte, error) {
	if l.Checkpoint != nil {
		l.Checkpoint()
	}
	source, err := l.files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	l.load.size += len(source)
	if l.load.size > mostCodeSize {
		return nil, fmt.Errorf("with it, the code %w", errCodeSize)
	}
	l.tree.Sources[name] = source
	return source, nil
}

func unreadable(file string, err error) error {
	if _, isLimit := errors.AsType[limit.Error](err); isLimit {
		return fmt.Errorf("cannot read %s: %w; %s", file, err, limit.Fix)
	}
	return fmt.Errorf("cannot read %s: %w; check that it is a file that you may read", file, err)
}

// folder parses the code in dir, once. It returns nil if there is no such folder.
func (l *loader) folder(dir string) (*folder, error) {
	if code, ok := l.folders[dir]; ok {
		return code, nil
	}
	names, err := l.files.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the module in %s: %w; check that it is a folder that you may read", dir, err)
	}
	code := &folder{declared: map[string]*block{}, locals: map[string]hcl.Expression{}, requirements: map[string]Requirement{}}
	for _, name := range codeFiles(names, l.tree.tofu) {
		file := path.Join(dir, name)
		source, err := l.read(file)
		if err != nil {
			return nil, unreadable(file, err)
		}
		blocks, err := parseFile(file, source)
		if err != nil {
			return nil, err
		}
		if err := code.add(blocks, isOverride(name)); err != nil {
			return nil, err
		}
	}
	l.folders[dir] = code
	return code, nil
}

func (l *loader) loadModule(m *Module, code *folder) error {
	if err := m.decode(code, l.tree); err != nil {
		return err
	}
	l.tree.modules[m.Address] = m
	for _, name := range slices.Sorted(maps.Keys(m.Calls)) {
		if err := l.loadCall(m.Calls[name]); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) loadCall(call *Call) error {
	if l.Inputs != nil {
		l.tree.computeSource(call, *l.Inputs)
	}
	dirs, why := l.locate(call)
	for _, dir := range dirs {
		code, err := l.folder(dir)
		if err != nil {
			return err
		}
		if code == nil {
			continue
		}
		for outer := call; outer != nil; outer = outer.parent.Call {
			if outer.parent.Dir == dir {
				return codeError(call.Pos, fmt.Sprintf("%s calls itself", call.Address), "point its source at another folder")
			}
		}
		if err := l.load.add(call, code); err != nil {
			return err
		}
		call.module = &Module{Address: call.Address, Dir: dir, Call: call}
		return l.loadModule(call.module, code)
	}
	call.Why = why
	l.tree.Unloaded = append(l.tree.Unloaded, call)
	if l.StandIns {
		l.tree.addStandIn(call)
	}
	return nil
}

// locate returns the folders that may hold a call's code, best first, and
// what to say if none does.
func (l *loader) locate(call *Call) (dirs []string, why string) {
	why = "it is not downloaded; run `terraform init`"
	if isLocalSource(call.source) && !call.computedSource {
		dir := path.Join(call.parent.Dir, strings.ReplaceAll(call.source, `\`, "/"))
		dirs, why = []string{dir}, fmt.Sprintf("the folder %s does not exist; correct its source", dir)
	}
	// The manifest helps with local modules too: it records where ".." led from a symbolic link.
	if entry, ok := l.installed[strings.Join(call.Address.Calls(), ".")]; ok && entry.satisfies(call) {
		dirs = append(dirs, entry.Dir)
	} else if ok && dirs == nil {
		why = "its source or version changed since it was downloaded; run `terraform init`"
	}
	// A call that was renamed or wrapped has the code that was downloaded under its other name.
	if dirs == nil && !call.computedSource {
		for _, key := range slices.Sorted(maps.Keys(l.installed)) {
			if entry := l.installed[key]; entry.satisfies(call) {
				dirs = append(dirs, entry.Dir)
			}
		}
	}
	return dirs, why
}
