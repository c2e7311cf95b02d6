package terragrunt

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/sys/descendants"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// afterHookTime is how long Terragrunt gets to finish once the unit is read.
const afterHookTime = 30 * time.Second

// process is one run of Terragrunt.
type process struct {
	*replica
	// dir is where it runs, calls where its relay writes, and given its environment.
	dir, calls, marker string
	given              []string
	stdout, stderr     bytes.Buffer
	cmd                *exec.Cmd
	exited             chan struct{}
	err                error
	dismissWatchdog    func()
	// end stops Terragrunt and all that it started, if they still run.
	end func()
}

// downloads returns the folder for the working copies of a unit and of its dependencies. It has the
// usual depth, from where relative paths and version managers look up. It lacks the usual name,
// which Terragrunt takes for no choice at all: each dependency would use a folder that others share.
func downloads(dir string) string { return filepath.Join(dir, unit.CacheDir+"-tfstrata") }

// launch starts Terragrunt in a folder of the copy.
func (w *replica) launch(ctx context.Context, dir string, env []string, args ...string) (p *process, err error) {
	p = &process{replica: w, dir: dir, marker: rand.Text(), exited: make(chan struct{})}
	if p.calls, err = os.MkdirTemp(w.scratch, "calls-"); err != nil {
		return nil, scratchError(err)
	}
	self, err := os.Executable()
	relay := filepath.Join(p.calls, relayName+filepath.Ext(w.program))
	standIns, standInErr := childenv.StandIns(env, p.calls)
	if err = errors.Join(err, standInErr, os.Symlink(self, relay)); err != nil {
		return nil, scratchError(err)
	}
	p.given = slices.Concat(inherited(env), standIns, []string{
		"TG_TF_PATH=" + relay, callsVariable + "=" + p.calls, descendants.Variable + "=" + p.marker,
		"TG_DOWNLOAD_DIR=" + downloads(dir),
		"TG_NON_INTERACTIVE=true", "TG_NO_AUTO_RETRY=true", "TG_NO_AUTO_PROVIDER_CACHE_DIR=true", "TG_LOG_FORMAT=json",
		"XDG_CACHE_HOME=" + filepath.Join(w.scratch, "cache"), "TMPDIR=" + w.scratch, "PWD=" + dir, "CHECKPOINT_DISABLE=1",
	})
	p.cmd = exec.Command(w.program, args...)
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = dir, p.given, &p.stdout, &p.stderr, time.Second
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start terragrunt: %w", err)
	}
	p.dismissWatchdog = descendants.StartWatchdog(p.marker, w.scratch)
	go func() {
		if err := p.cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) { // a hook may leave a process behind
			p.err = err
		}
		close(p.exited)
	}()
	kill := stop.Of(ctx).Hold(p.kill)
	p.end = func() { _ = kill() } // the scratch folder goes later in any case
	return p, nil
}

// serve answers calls until Terragrunt exits, or until one gets no answer. It returns that one.
func (p *process) serve(ctx context.Context, answer func(*process, *call) *reply) (*call, error) {
	for {
		if c := nextCall(p.calls); c != nil && ctx.Err() == nil {
			answered := answer(p, c)
			if answered == nil {
				return c, nil
			}
			if err := send(c.file+replySuffix, *answered); err != nil {
				return nil, scratchError(err)
			}
			continue
		}
		select {
		case <-ctx.Done():
			return nil, stopped(ctx)
		case <-p.exited:
			return nil, p.failure()
		case <-time.After(poll):
		}
	}
}

func (p *process) kill() error {
	_ = p.cmd.Process.Kill() // it may have exited
	descendants.Signal(p.marker, os.Kill)
	<-p.exited
	p.dismissWatchdog()
	return os.RemoveAll(p.calls)
}

// added returns what Terragrunt has put into the environment of a call.
func (p *process) added(c *call) (entries []string) {
	for _, entry := range c.Env {
		if !slices.Contains(p.given, entry) && !strings.HasPrefix(entry, "PWD=") {
			entries = append(entries, p.restored(entry))
		}
	}
	return entries
}
