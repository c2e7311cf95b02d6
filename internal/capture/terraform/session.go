// Package terraform runs Terraform or OpenTofu against a stack without changing it.
//
// Terraform has no read-only mode, so the guarantee is built from three rules.
// Every process gets a private data folder in place of .terraform. Init, the
// one command that writes beside the code, runs only in a shadow tree of links.
// And no command reads a workspace or a state before it is known to exist, where reading
// one creates it.
package terraform

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/sys/descendants"
	"github.com/tfstrata/tfstrata/internal/tf/planfile"
)

// Session reads one workspace of one stack. It is safe for concurrent use, and
// runs one command at a time. The files that it returns last until Close.
type Session struct {
	opts      Options
	dir       string // the stack, absolute and with links resolved
	stackData string // the stack's own data folder, which is only ever read
	env       environment
	args      arguments
	marker    string // in the environment of every process that descends from ours

	busy            sync.Mutex // held throughout each command; guards the fields below
	scratch         string
	inherited       environment // what children get of env; it is set with scratch
	dismissWatchdog func()
	closed          bool
	handles         map[string]*tfexec.Terraform // by working directory
	scrubber        *scrubber
	givenState      string        // the file that plans start from, in place of the backend's state
	refreshed       planfile.File // the last plan that refreshed the stack and succeeded

	opening   sync.Mutex // guards opened
	opened    *opening
	hasState  atomic.Bool // RequireState has been met
	needsTofu atomic.Bool

	mu        sync.Mutex // taken with busy to write the fields below; either one allows a read
	workspace string
	tool      *tool
	workdir   *workdir
	notes     []string
}

// New checks the options. It starts no process, needs no binary and creates
// nothing.
func New(opts Options) (*Session, error) {
	dir, err := resolve(opts.Dir)
	if err != nil || !isDir(dir) {
		return nil, &Error{
			Cause: fmt.Sprintf("%s is not a folder that can be read", opts.Dir),
			Fix:   "Name the folder of a root module.",
			err:   err,
		}
	}
	env := newEnvironment(opts.Env)
	// Terraform's path.cwd follows PWD, as a shell that is in the stack sets it.
	env["PWD"] = absolute(opts.Dir)
	args, err := parseArguments(opts, env, dir)
	if err != nil {
		return nil, err
	}
	s := &Session{
		opts:      opts,
		dir:       dir,
		stackData: under(dir, cmp.Or(env["TF_DATA_DIR"], defaultData)),
		env:       env,
		args:      args,
		marker:    rand.Text(),
		handles:   map[string]*tfexec.Terraform{},
	}
	s.workspace = cmp.Or(opts.Workspace, env["TF_WORKSPACE"], selectedWorkspace(s.stackData))
	return s, nil
}

// Close removes the scratch folder, after any command in progress has ended.
func (s *Session) Close() error {
	s.busy.Lock()
	defer s.busy.Unlock()
	s.closed = true
	s.closeStore()
	if s.scratch == "" {
		return nil
	}
	defer s.dismissWatchdog()
	if err := os.RemoveAll(s.scratch); err != nil {
		return &Error{
			Cause: fmt.Sprintf("cannot remove the scratch folder: %v", err),
			Fix:   fmt.Sprintf("Delete %s: it may hold state in plain text.", s.scratch),
			err:   err,
		}
	}
	return nil
}

// Workspace returns the name of the workspace that is read.
func (s *Session) Workspace() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workspace
}

// DataDir returns the folder that holds modules/modules.json and providers/
// now. A relative folder in modules.json is relative to the stack. The answer
// changes if a command finds the stack's own data folder missing or stale.
func (s *Session) DataDir() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workdir == nil || s.workdir.reusesInit {
		return s.stackData
	}
	return s.workdir.data
}

// Notes returns what the user should know about the commands run so far.
func (s *Session) Notes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notes)
}

func (s *Session) note(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

// step announces a slow step and returns the function that ends it.
func (s *Session) step(name string) (done func()) {
	if s.opts.Step == nil {
		return func() {}
	}
	return s.opts.Step(name)
}

// newFolder makes an empty folder in the scratch folder, which it creates on
// first use. Plans and states are plain text, so only the owner may enter.
func (s *Session) newFolder(prefix string) (string, error) {
	if s.closed {
		return "", errClosed
	}
	if s.scratch == "" {
		if err := s.openScratch(); err != nil {
			return "", scratchError(err)
		}
	}
	dir, err := os.MkdirTemp(s.scratch, prefix)
	return dir, scratchError(err)
}

func (s *Session) openScratch() error {
	parent, err := resolve(cmp.Or(s.env["TMPDIR"], os.TempDir()))
	if err != nil {
		return err
	}
	s.scratch, err = os.MkdirTemp(parent, "tfstrata-")
	if err != nil {
		return err
	}
	s.dismissWatchdog = descendants.StartWatchdog(s.marker, s.scratch)
	environ := s.env.entries()
	standIns, err := childenv.StandIns(environ, s.scratch)
	s.inherited = newEnvironment(append(childenv.Inherited(environ), standIns...))
	return err
}
