// Package terragrunt has Terragrunt prepare a unit's working copy, and changes nothing.
//
// Terragrunt writes beside the code, so it runs in a scratch copy of the repository. And it
// never starts Terraform: its binary is a relay, which hands each call back to tfstrata.
// The call of plan tells all that a plan needs, and is kept waiting while the unit is read.
package terragrunt

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/sys/descendants"
)

// Runner runs Terragrunt in one scratch copy of each repository. It is safe for concurrent use.
type Runner struct {
	env []string
	// These are set on first use, under the mutex, as a run that is stopped may be closed at any time.
	mutex            sync.Mutex
	program, scratch string
	dismissWatchdog  func()
	// turns has a channel for each subject, done the subjects of once, and outputs an *outputs for each state.
	turns, done, outputs sync.Map
}

// NewRunner returns a runner for the user's environment. It creates nothing yet.
func NewRunner(env []string) *Runner {
	return &Runner{env: env}
}

// ErrNotInstalled means that units cannot be run.
var ErrNotInstalled = errors.New("it is a Terragrunt unit, and terragrunt is not on PATH: install Terragrunt 1.0 or later")

// Program returns the path of Terragrunt in an environment.
func Program(env []string) (string, error) {
	if path, ok := childenv.LookPath(childenv.Get(env, "PATH"), "terragrunt"); ok {
		return path, nil
	}
	return "", ErrNotInstalled
}

// Close removes the copies, once no unit is open.
func (r *Runner) Close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.scratch == "" {
		return nil
	}
	defer r.dismissWatchdog()
	if err := os.RemoveAll(r.scratch); err != nil {
		return fmt.Errorf("cannot remove the scratch copy (%w): delete %s, as it may hold secrets", err, r.scratch)
	}
	return nil
}

// takeTurn waits until nobody else works on a subject.
func (r *Runner) takeTurn(ctx context.Context, subject string) (release func(), err error) {
	stored, _ := r.turns.LoadOrStore(subject, make(chan struct{}, 1))
	turn, _ := stored.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, stopped(ctx)
	}
}

// once does a piece of work unless it has succeeded before.
func (r *Runner) once(ctx context.Context, subject string, work func() error) error {
	release, err := r.takeTurn(ctx, subject)
	if err != nil {
		return err
	}
	defer release()
	if _, done := r.done.Load(subject); done {
		return nil
	}
	if err := work(); err != nil {
		return err
	}
	r.done.Store(subject, true)
	return nil
}

// start makes the scratch folder, and refuses a Terragrunt that is too old.
func (r *Runner) start(ctx context.Context) error {
	program, err := Program(r.env)
	if err != nil {
		return err
	}
	if err := requireVersion(ctx, program, r.env); err != nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if ctx.Err() != nil {
		return stopped(ctx)
	}
	parent, err := filepath.Abs(cmp.Or(childenv.Get(r.env, "TMPDIR"), os.TempDir()))
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err == nil {
		r.scratch, err = os.MkdirTemp(parent, "tfstrata-")
	}
	if err != nil {
		return scratchError(err)
	}
	r.program, r.dismissWatchdog = program, descendants.StartWatchdog(rand.Text(), r.scratch)
	return nil
}

var versionNumber = regexp.MustCompile(`version v?(\d+)\.\d+`)

// requireVersion comes before any other command: an old Terragrunt creates the backend's
// bucket unasked. Some builds have no number, and are known by a flag of 1.0.
func requireVersion(ctx context.Context, program string, env []string) error {
	ask := func(flag string) string {
		cmd := exec.CommandContext(ctx, program, flag)
		cmd.Env, cmd.WaitDelay = inherited(env), time.Second
		out, _ := cmd.Output() // one that fails is not taken for new
		return string(out)
	}
	major := versionNumber.FindStringSubmatch(ask("--version"))
	switch {
	case major != nil && major[1] != "0", major == nil && strings.Contains(ask("--help"), "--no-tips"):
		return nil
	case ctx.Err() != nil:
		return stopped(ctx)
	}
	return fmt.Errorf("%s is not Terragrunt 1.0 or later, and an older one may create the backend as it runs: upgrade it", program)
}

func scratchError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot make a scratch copy for Terragrunt (%w): free some space, or point TMPDIR at a writable folder", err)
}

func stopped(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("terragrunt timed out: raise --timeout, or check the unit's source, hooks and dependencies")
	}
	return errors.New("terragrunt was interrupted: nothing was changed, so run the command again")
}
