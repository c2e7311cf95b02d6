package remedy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfstrata/tfstrata/internal/remedy/follow"
	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

var byteOrderMark = []byte("\uFEFF")

// draft is the stack's code with some edits made.
type draft struct {
	*follow.Code
	// files holds those that are edited, without a byte order mark.
	files map[string][]byte
	// env has a TF_VAR_ entry for each input of a unit that the edits change.
	env []string
	// arguments is [config.Evaluator.Arguments], once.
	arguments func() config.Arguments
}

// location is where a file is, or why it must not be edited.
type location struct {
	path string
	err  error
}

// start reads the code as the plan saw it, and finds the variables that the files do not decide.
func (w *work) start() (err error) {
	w.pinned, w.fixed = map[string]any{}, map[string]string{}
	if w.original, err = w.load(nil); err != nil {
		return err
	}
	for name, planned := range w.Variables().Known {
		given := w.original.Evaluator.Variable(name)
		if !value.Equal(filled(given, w.Evaluator().Variable(name)), w.Evaluator().Variable(name), nil) || given == config.UnknownText && w.Checkout.Unit == nil {
			w.pinned[name] = planned
			w.fixed[name] = "the plan has another value for var." + name + " than the files give it: add the --var-file that it was made with"
		}
	}
	for _, entry := range w.Checkout.Overriding {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, config.FromEnvironment) {
			w.fixed[strings.TrimPrefix(name, config.FromEnvironment)] = name + " sets it, so change it where that variable is set"
		}
	}
	w.original, err = w.load(nil)
	return err
}

// source returns a file as it was read.
func (w *work) source(name string) []byte {
	if source, isCode := w.Code.Sources[name]; isCode {
		return source
	}
	if source, isData := w.dataFiles[name]; isData {
		return source
	}
	if at := slices.IndexFunc(w.Checkout.VarFiles, func(f config.VarFile) bool { return f.Name == name }); at >= 0 {
		return w.Checkout.VarFiles[at].Source
	}
	return w.Checkout.UnitSource
}

// open reads a file that the code reads.
func (w *work) open(name string) bool {
	if w.dataFiles[name] == nil {
		source, err := w.Checkout.Read(name)
		if err != nil {
			return false
		}
		w.dataFiles[name] = source
	}
	return true
}

// load reads the code with some files edited.
func (w *work) load(files map[string][]byte) (*draft, error) {
	d := &draft{files: files, Code: &follow.Code{Unit: w.Checkout.Unit, Fixed: w.fixed, Position: w.position}}
	d.Source = func(name string) []byte {
		if edited, has := files[name]; has {
			return edited
		}
		return limit.WithoutBOM(w.source(name))
	}
	if w.Checkout.Plan != nil {
		d.Open, d.Shapes = w.open, w.shapes
	}
	if err := w.reloadUnit(d); err != nil {
		return nil, err
	}
	d.Inputs = config.Inputs{Workspace: w.Workspace, Env: slices.Concat(w.Inputs.Env, d.env), Files: slices.Clone(w.Checkout.VarFiles), Known: w.pinned}
	for at, file := range d.Inputs.Files {
		if edited, has := files[file.Name]; has {
			d.Inputs.Files[at].Source = edited
		}
	}
	var err error
	if d.Tree, err = w.Code.Reload(files, d.Inputs); err != nil {
		return nil, err
	}
	d.Evaluator = d.Tree.Evaluator(d.Inputs).Supposing(func(address addr.Instance) map[string]any { return w.objects[address].attributes })
	d.arguments = sync.OnceValue(d.Evaluator.Arguments)
	return d, nil
}

func (w *work) locate(name string) location {
	if _, known := w.located[name]; !known {
		file, err := w.Checkout.Locate(name)
		w.located[name] = location{file, err}
	}
	return w.located[name]
}

// position spells a line as the patch does, from the repository's root, or else from the stack's folder.
func (w *work) position(at config.Pos) string {
	if filepath.IsAbs(at.File) {
		at.File = relpath.From(w.Checkout.Dir, at.File)
	} else if w.Unit != nil {
		at = w.Unit.InRepository(at, w.Code)
	}
	if w.Checkout.Root != "" {
		at.File = relpath.From(w.Checkout.Root, filepath.Join(w.Checkout.Dir, at.File))
	}
	return at.String()
}

func isCodeFile(name string) bool { return config.IsCode(path.Base(name)) }
