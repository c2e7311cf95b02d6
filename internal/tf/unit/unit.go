package unit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// Unit is what a unit's files say, with those that it includes. Its folders are absolute, its
// positions start from Dir, and any of its texts may be [config.UnknownText].
type Unit struct {
	Dir string
	// Pos is the start of its file. Files lists that and the others that it reads, and Includes those that it includes.
	Pos             config.Pos
	Files, Includes []string
	// Place is set where a stack file generates it.
	Place *Place
	// Source is as written. Module is the folder of the code, or "" where that is not on this disk.
	Source, Module      string
	SourcePos           config.Pos
	Binary, DownloadDir string
	Inputs              map[string]Input
	// OpenInputs is set where it may set more variables than those.
	OpenInputs bool
	// PlanArgs are the extra_arguments of a plan, and Env their env_vars.
	PlanArgs, Env []string
	// Store is nil without a remote_state block.
	Store        *config.Store
	Generated    []Generated
	Dependencies []Dependency
	Uses         []Use
	// Template is set where it needs values that nothing gives it.
	Template bool

	reader *Reader
	own    *scope
}

// Generated is the file of a generate block, or of remote_state.
type Generated struct {
	Label, Path, Contents string
	// Pos is where its contents start, and LastLine where they end.
	Pos      config.Pos
	LastLine int
	// Signed is set where Terragrunt puts a line before them, and Yields where it leaves an existing file.
	Signed, Yields bool
}

// ErrRemoteUnit means that a stack file takes the unit's own files from elsewhere.
var ErrRemoteUnit = errors.New("its files are not on this disk; run `terragrunt stack generate` to fetch them")

// Load reads the unit in a folder. With an error, it still has its Dir, Pos and Place.
func (r *Reader) Load(dir string) (*Unit, error) {
	u := &Unit{Dir: dir, Place: r.placeOf(dir), Inputs: map[string]Input{}, reader: r}
	path := r.configIn(dir)
	if path == "" && u.Place != nil && u.Place.Source == "" {
		u.Pos = u.relative(u.Place.Pos)
		return u, ErrRemoteUnit
	}
	path = cmp.Or(path, filepath.Join(dir, ConfigFile))
	u.Pos = u.relative(config.Pos{File: r.Locate(path), Line: 1})
	r.meter, r.passed = new(limit.Meter), nil
	own, err := r.open(path, dir, new([]*scope), 0)
	if err != nil {
		return u, u.withRelativePos(cmp.Or(r.passed, err))
	}
	u.own = own
	for _, parent := range own.includes {
		u.Includes = append(u.Includes, parent.path)
		if parent.strategy != "no_merge" {
			u.merge(parent.scope, parent.strategy == "deep")
		}
	}
	u.merge(own, slices.ContainsFunc(own.includes, func(parent include) bool { return parent.strategy == "deep" }))
	u.findDependencies(own)
	for _, s := range *own.visited {
		u.Files = append(u.Files, r.Locate(s.path))
	}
	u.Template = !own.values.IsKnown() && u.Place == nil && mentions(own.file.block, "values")
	if u.Source == "" {
		u.Module = r.Locate(dir)
	} else if isLocal(u.Source) {
		u.Module = r.Locate(under(dir, u.Source))
	}
	return u, u.withRelativePos(r.passed)
}

// Top returns the highest folder around the unit that holds one of its files.
func (u *Unit) Top() string {
	top := u.Dir
	if u.Place != nil {
		top = u.Place.Home
	}
	for _, file := range u.Files {
		if dir := filepath.Dir(file); filepath.IsLocal(relpath.From(dir, top)) {
			top = dir
		}
	}
	return top
}

func (u *Unit) withRelativePos(err error) error {
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		return &SyntaxError{u.relative(syntax.Pos), syntax.Summary}
	}
	if passed, ok := errors.AsType[*LimitError](err); ok {
		return &LimitError{u.relative(passed.Pos), passed.Cause}
	}
	if missing, ok := errors.AsType[*IncludeError](err); ok {
		return &IncludeError{u.relative(missing.Pos)}
	}
	return err
}

func (u *Unit) relative(pos config.Pos) config.Pos {
	return config.Pos{File: relpath.From(u.Dir, pos.File), Line: pos.Line}
}

func (u *Unit) pos(at hcl.Range) config.Pos {
	return u.relative(config.Pos{File: at.Filename, Line: at.Start.Line})
}

func mentions(b *block, root string) bool {
	for _, expr := range b.args {
		if slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() == root }) {
			return true
		}
	}
	return slices.ContainsFunc(b.blocks, func(child *block) bool { return mentions(child, root) })
}

// merge lays one file over those before it.
func (u *Unit) merge(s *scope, deep bool) {
	u.Binary = cmp.Or(s.text(s.file.args["terraform_binary"]), u.Binary)
	u.DownloadDir = cmp.Or(s.text(s.file.args["download_dir"]), u.DownloadDir)
	if inputs := s.file.args["inputs"]; inputs != nil {
		u.addInputs(s, inputs, deep)
	}
	if state := s.file.args["remote_state"]; state != nil {
		u.setRemoteState(s.eval(state), state.Range())
	}
	for _, b := range s.file.blocks {
		switch b.kind {
		case "terraform":
			if source := b.args["source"]; source != nil {
				u.Source, u.SourcePos = s.text(source), u.pos(source.Range())
			}
			for _, extra := range b.children("extra_arguments") {
				u.addArguments(s, extra)
			}
		case "remote_state":
			u.setRemoteState(s.object(b), b.at)
		case "generate":
			u.addGenerated(s, b)
		}
	}
}

func (u *Unit) setRemoteState(state cty.Value, at hcl.Range) {
	member := func(object cty.Value, name string) cty.Value {
		entries, known := entriesOf(object)
		if v, has := entries[name]; has {
			return v
		} else if known || object.IsNull() {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		return cty.DynamicVal
	}
	u.Store = new(config.NewStore(textOf(member(state, "backend")), member(state, "config")))
	if path := textOf(member(member(state, "generate"), "path")); path != "" {
		u.generate(Generated{Path: path, Contents: fmt.Sprintf("terraform {\n  backend %q {}\n}\n", u.Store.Type), Pos: u.pos(at)})
	}
}

func (u *Unit) addGenerated(s *scope, b *block) {
	contents := b.args["contents"]
	if s.text(b.args["disable"]) == "true" || contents == nil {
		u.generate(Generated{Label: b.label})
		return
	}
	file := Generated{
		Label: b.label, Path: s.text(b.args["path"]), Contents: s.text(contents), Pos: u.pos(contents.Range()), LastLine: contents.Range().End.Line,
		Signed: s.text(b.args["disable_signature"]) != "true", Yields: s.text(b.args["if_exists"]) == "skip",
	}
	if bytes.HasPrefix(contents.Range().SliceBytes(s.file.source), []byte("<<")) {
		file.Pos.Line++
	}
	u.generate(file)
}

// generate replaces the file of the same label. One with no path only removes that.
func (u *Unit) generate(file Generated) {
	u.Generated = slices.DeleteFunc(u.Generated, func(other Generated) bool { return other.Label == file.Label })
	if file.Path != "" {
		u.Generated = append(u.Generated, file)
	}
}
