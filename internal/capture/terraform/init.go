package terraform

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
)

const (
	defaultData  = ".terraform"
	manifestFile = "modules/modules.json"
	providersDir = "providers"
)

// workdir is where Terraform runs.
type workdir struct {
	path       string // the working directory: the stack or its shadow
	data       string // the private stand-in for .terraform
	reusesInit bool   // data reuses the stack's own init, which may prove stale
	// hcp is the workspace, if it is one of HCP Terraform.
	hcp *hcpWorkspace
}

// Init prepares the stack for reading, and changes nothing in it. The other
// methods call it as needed.
func (s *Session) Init(ctx context.Context) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	return s.prepared(ctx, func() error { return nil })
}

// InitInPlace leaves the stack's folder as an init would, for as long as the session
// lasts. It is for a scratch copy in which other programs are to run Terraform.
func (s *Session) InitInPlace(ctx context.Context) error {
	if err := s.Init(ctx); err != nil || s.workdir.reusesInit {
		return err
	}
	return scratchError(errors.Join(linkOrCopy(s.workdir.data, s.stackData), copyIfPresent(s.workdir.path, s.dir, lockFile)))
}

// prepared calls read once the stack is ready. Only Terraform can tell for sure
// that the stack's own init is stale, so read may be called a second time.
func (s *Session) prepared(ctx context.Context, read func() error) error {
	err := s.prepare(ctx)
	if err == nil {
		err = read()
	}
	stale := kindOf(err) == staleInit || kindOf(err) == backendChanged
	if !stale || (s.workdir != nil && !s.workdir.reusesInit) {
		return err
	}
	s.note("The stack's own init is out of date, so a private one was made.")
	if err := s.install(ctx); err != nil {
		return err
	}
	return read()
}

func (s *Session) prepare(ctx context.Context) error {
	if s.workdir != nil {
		return nil
	}
	if err := s.preflight(); err != nil {
		return err
	}
	if !s.skipsBackend() {
		if err := s.RequireState(ctx); err != nil {
			return err
		}
	}
	if !s.looksInitialised() {
		return s.install(ctx)
	}
	return s.reuseInit(ctx)
}

// preflight finds the mistakes that need no process to see.
func (s *Session) preflight() error {
	if _, _, err := s.LocalState(); err != nil {
		return err
	}
	if err := s.args.checkVarFiles(); err != nil {
		return err
	}
	if _, err := s.findBinary(); err != nil {
		return err
	}
	for _, text := range s.args.dropped {
		s.note("%s", text)
	}
	if names := s.env.logSettings(); len(names) > 0 {
		s.note("Ignored %s: Terraform's logs hold secrets.", strings.Join(names, ", "))
	}
	return nil
}

// looksInitialised reports whether the stack's data folder has the backend of the
// code and every locked provider.
func (s *Session) looksInitialised() bool {
	backend := s.opts.Backend.Type
	if !isDir(s.stackData) || readStub(s.stackData).Type != backend || (backend != "" && len(s.args.backendConfig) > 0) {
		return false
	}
	lock, installed := readLock(s.dir), filepath.Join(s.stackData, providersDir)
	if len(lock) == 0 {
		return len(glob(installed, "*")) == 0
	}
	return !slices.ContainsFunc(lock, func(p lockedProvider) bool {
		return len(glob(p.versionDir(installed), "*")) == 0
	})
}

// newWorkdir makes a private data folder. It starts with the stack's list of
// modules, so that those already downloaded are used where they lie.
func (s *Session) newWorkdir(withStub bool) (*workdir, error) {
	data, err := s.newFolder("data-")
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		writeFile(filepath.Join(data, selectionFile), []byte(s.workspace)),
		copyIfPresent(s.stackData, data, manifestFile),
	)
	if err == nil && withStub {
		err = s.copyStub(data)
	}
	return &workdir{path: s.dir, data: data}, scratchError(err)
}

func (s *Session) setWorkdir(wd *workdir) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workdir = wd
}

// reuseInit uses the stack's own init.
func (s *Session) reuseInit(ctx context.Context) error {
	wd, err := s.newWorkdir(true)
	if err != nil {
		return err
	}
	wd.reusesInit = true
	if err := linkProviders(s.stackData, wd.data); err != nil {
		return scratchError(err)
	}
	if err := s.identify(ctx, wd); err != nil {
		return err
	}
	if err := s.findHCPWorkspace(ctx, wd); err != nil {
		return err
	}
	if err := s.confirmWorkspace(ctx, wd); err != nil {
		return err
	}
	s.setWorkdir(wd)
	return nil
}

// linkProviders lets one data folder use the providers of another, if it has any.
func linkProviders(from, to string) error {
	from = filepath.Join(from, providersDir)
	if !isDir(from) {
		return nil
	}
	return linkOrCopy(from, filepath.Join(to, providersDir))
}

// attempt is one way to run init.
type attempt struct {
	withStub bool // reuse the -backend-config of the stack's own init
	upgrade  bool // pass -upgrade, as the code rules out a locked version
}

// install runs init in a shadow tree. It keeps the stack's recorded backend
// configuration and locked provider versions, unless Terraform rejects them.
func (s *Session) install(ctx context.Context) error {
	recorded := readStub(s.stackData).Type
	_, local, _ := s.localBackend()
	try := attempt{withStub: !local && !s.skipsBackend() && recorded == s.opts.Backend.Type && len(s.args.backendConfig) == 0}
	if recorded != "" && recorded != s.opts.Backend.Type {
		s.noteBackendChanged()
	}
	for {
		err := s.tryInstall(ctx, try)
		switch {
		case kindOf(err) == backendChanged && try.withStub:
			try.withStub = false
			s.noteBackendChanged()
		case kindOf(err) == lockConflict && !try.upgrade:
			try.upgrade = true
			s.note("The code rules out a provider version in the lock file, so the newest allowed versions were used.")
		default:
			return err
		}
	}
}

func (s *Session) tryInstall(ctx context.Context, try attempt) error {
	wd, err := s.newWorkdir(try.withStub)
	if err != nil {
		return err
	}
	var withheld []string
	if s.opts.Backend.Type != "" || s.skipsBackend() {
		// A first init that sees local states copies them to the backend, and
		// then empties them.
		withheld = localStates
	}
	tree, err := s.newShadow(withheld)
	if err != nil {
		return err
	}
	wd.path = tree.dir
	if err := s.identify(ctx, wd); err != nil {
		return err
	}
	if err := s.findHCPWorkspace(ctx, wd); err != nil {
		return err
	}
	if err := s.runInit(ctx, wd, try); err != nil {
		return err
	}
	if err := s.adoptSelection(wd); err != nil {
		return err
	}
	if err := s.findHCPWorkspace(ctx, wd); err != nil { // if init has selected it
		return err
	}
	if err := tree.finish(wd.data, s.scratch); err != nil {
		return scratchError(err)
	}
	if readLock(tree.dir).equal(readLock(s.dir)) {
		wd.path = s.dir
	} else {
		s.note("The lock file is missing or incomplete, so the stack was read through a temporary folder. " +
			"Values built from path.cwd or abspath() may show false changes; run init to avoid that.")
	}
	s.setWorkdir(wd)
	return nil
}

func (s *Session) runInit(ctx context.Context, wd *workdir, try attempt) error {
	defer s.step("Initialising")()
	plugins, err := s.supplyPlugins(ctx, wd, try.upgrade)
	if err != nil {
		return err
	}
	defer plugins.release()
	// With the backend off, init cannot migrate the local state that it sees,
	// even if the code has a backend after all. But then it cannot decrypt either.
	backend := !s.skipsBackend() && (s.opts.Backend.Type != "" || encrypted(s.localStateHead()))
	err = s.run(ctx, wd, command{name: "init", flags: s.initFlags(try), env: plugins.env, call: func(tf *tfexec.Terraform) error {
		return tf.Init(ctx, tfexec.Backend(backend), tfexec.Upgrade(try.upgrade))
	}})
	if err == nil {
		plugins.keep(readLock(wd.path))
	}
	return err
}

func (s *Session) initFlags(try attempt) []string {
	flags := append([]string{"-lock=false"}, s.earlyVars(s.args.initVars...)...)
	for _, dir := range s.pluginDirs() {
		flags = append(flags, "-plugin-dir="+dir)
	}
	if s.opts.Backend.Type == "" || s.skipsBackend() {
		return flags
	}
	config := s.args.backendConfig
	if backend, ok, _ := s.localBackend(); ok {
		config = slices.Concat(config, backend.initConfig())
	} else if !try.withStub {
		config = slices.Concat(config, s.readOnlyConfig())
	}
	for _, item := range config {
		flags = append(flags, "-backend-config="+item)
	}
	return flags
}

// earlyVars returns the variable flags for a command other than plan. Newer
// versions need them for module sources, backends and encryption keys.
func (s *Session) earlyVars(first ...VarArg) []string {
	if !s.tool.atLeast(s.tool.earlyVars) {
		return nil
	}
	return varFlags(slices.Concat(first, s.args.vars))
}
