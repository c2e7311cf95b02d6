package estate

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// Member is the code of one stack.
type Member struct {
	// Dir is absolute, with links resolved.
	Dir string
	// Code may be nil. Inputs are its variables.
	Code   *config.Tree
	Inputs config.Inputs
	// Unit is nil for a plain root module.
	Unit *unit.Unit

	// layout is nil where positions are to stay those of the working copy.
	layout *evidence.Unit
	// unread is set where its files do not parse, and incomplete where some are not on disk.
	unread, incomplete bool
	// workspaces are those of the settings. spareFiles are variable files that it may be run with.
	workspaces []string
	spareFiles []config.VarFile
	place      place
	// read caches [Member.files].
	read []string
}

// RealPath makes a path absolute, and resolves the links in as much of it as exists.
func RealPath(path string) string {
	path, _ = filepath.Abs(path) // with no current folder, nothing is found
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
}

// NewReader returns a reader of the units on disk around a folder, which is given by its [RealPath].
func NewReader(dir string, env []string) *unit.Reader {
	return unit.NewReader(config.Dir(dir, ""), env, git.Root(dir))
}

// Home returns the folder whose state and init are the unit's own: its working copy, or else the nearest thing to it.
func Home(reader *unit.Reader, u *unit.Unit) string {
	for _, dir := range []string{u.WorkingCopy(""), u.Dir, reader.Locate(u.Dir)} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return u.Place.Home
}

// LayoutOf says where the files of a unit's working copy come from. The module is a folder, or "".
func LayoutOf(u *unit.Unit, module string) *evidence.Unit {
	layout := &evidence.Unit{Source: cmp.Or(u.SourcePos, u.Pos), Files: map[string]evidence.Written{}, Inputs: map[string]config.Pos{}}
	if relative, err := filepath.Rel(u.Dir, module); err == nil {
		layout.Module = filepath.ToSlash(relative)
	}
	for name, path := range u.OwnFiles() {
		if config.IsCode(name) || name == ".terraform.lock.hcl" {
			layout.Files[name] = evidence.Written{Pos: config.Pos{File: path, Line: 1}}
		}
	}
	for _, file := range u.Generated {
		name := u.NameOf(file)
		_, isOwn := layout.Files[name]
		if _, err := os.Stat(filepath.Join(module, name)); file.Yields && (isOwn || module != "" && err == nil) {
			continue
		}
		written := evidence.Written{Pos: file.Pos, Generated: true, LastLine: file.LastLine}
		if file.Signed {
			written.Skip = 1
		}
		layout.Files[name] = written
	}
	for name, input := range u.Inputs {
		layout.Inputs[name] = input.Pos
	}
	return layout
}

// member loads a stack, once.
func (e *estate) member(dir string) *Member {
	if e.members[dir] == nil {
		e.members[dir] = e.load(dir)
	}
	return e.members[dir]
}

func (e *estate) load(dir string) *Member {
	m := &Member{Dir: dir}
	options, workspaces := e.Configure(dir)
	files := config.Within(e.files, dir)
	options.Dir = dir
	if e.reader.IsUnit(dir) {
		var err error
		if m.Unit, err = e.reader.Load(dir); err != nil {
			m.unread = true
			return m
		}
		var lacking []unit.Generated
		files, lacking = m.Unit.Code(m.Unit.LocalModule(), nil)
		m.layout, m.incomplete = LayoutOf(m.Unit, m.Unit.Module), m.Unit.Module == "" || len(lacking) > 0
		options.Dir, options.PlanArgs, options.Env = Home(e.reader, m.Unit), m.Unit.PlanArgs, slices.Concat(options.Env, m.Unit.Env)
	}
	session, err := terraform.New(options)
	if err != nil {
		return m // it is no folder
	}
	m.workspaces, m.Inputs = workspaces, config.Inputs{Env: options.Env, Workspace: session.Workspace()}
	for _, arg := range session.VarArgs() {
		if arg.File == "" {
			m.Inputs.Files = append(m.Inputs.Files, config.Var(arg.Assignment))
		} else {
			m.Inputs.Files = withVarFile(m.Inputs.Files, arg.File, arg.File)
		}
	}
	if m.Unit == nil || m.Unit.Module != "" {
		m.Code, err = config.Load(config.WithDownloads(files, config.Dir(options.Dir, "")), config.Options{Tofu: session.Tofu()})
		m.unread = err != nil && !errors.Is(err, config.ErrNoCode)
	}
	if m.Unit == nil && m.Code != nil && m.Code.HasRemotes() && len(options.VarFiles) == 0 {
		m.spareFiles = spareVarFiles(dir)
	}
	m.findPlace(options)
	return m
}

// withVarFile adds the variable file at a path, if there is one.
func withVarFile(files []config.VarFile, name, path string) []config.VarFile {
	switch source, err := limit.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
		return files
	case err != nil:
		return append(files, config.UnreadableVarFile(name))
	default:
		return append(files, config.VarFile{Name: name, Source: source})
	}
}

// findPlace works out where the stack keeps its states.
func (m *Member) findPlace(options terraform.Options) {
	if m.Code != nil && m.Unit != nil {
		m.Inputs.Env = append(m.Unit.Variables(m.Code.Root), m.Inputs.Env...)
	}
	m.incomplete = m.incomplete || m.Code != nil && len(m.Code.Unloaded) > 0
	switch {
	case m.Unit != nil && m.Unit.Store != nil:
		m.place = placeOf(*m.Unit.Store, options.Dir)
	case m.Code != nil:
		store := m.Code.Evaluator(m.Inputs).Store()
		options.Backend.Type = m.Code.Root.Backend.Type
		if session, err := terraform.New(options); err == nil {
			given, recorded, _ := session.BackendConfig() // what cannot be read stays unknown
			maps.DeleteFunc(recorded, func(name, setting string) bool { return setting == "" || store.Settings[name] != "" })
			maps.Copy(store.Settings, recorded)
			maps.Copy(store.Settings, given)
		}
		m.place = placeOf(store, options.Dir)
	}
}
