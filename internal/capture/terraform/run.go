package terraform

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/sys/descendants"
)

const (
	// signalInterval is how long a cancelled process gets between two signals.
	signalInterval = time.Second
	// interrupts is how many interrupts it gets before it is killed.
	interrupts = 4
	// maxTempPath leaves room for a provider's socket, whose path cannot exceed
	// about a hundred bytes.
	maxTempPath = 80
)

// command is one run of the binary.
type command struct {
	name string // such as "state pull"
	// flags are passed in TF_CLI_ARGS_name. That keeps their order, hides values
	// from the process list, and allows flags that terraform-exec lacks.
	flags  []string
	env    environment
	stdout io.Writer
	call   func(*tfexec.Terraform) error
}

// run runs a command, and explains its failure.
func (s *Session) run(ctx context.Context, wd *workdir, cmd command) error {
	if err := ctx.Err(); err != nil {
		return stoppedError(cmd.name, err)
	}
	tf, err := s.handle(wd, cmd)
	if err != nil {
		return err
	}
	// The handle would otherwise copy every later command's output there too.
	tf.SetStdout(cmd.stdout)
	result := make(chan error, 1)
	go func() {
		defer func() {
			if r := recover(); r != nil {
				result <- fmt.Errorf("terraform-exec panicked: %v", r)
			}
		}()
		result <- cmd.call(tf)
	}()
	select {
	case err = <-result:
		if err == nil {
			return nil
		}
		descendants.Signal(s.marker, os.Kill) // the providers of a Terraform that crashed
		// terraform-exec's own error can panic when printed after a cancellation.
		if ctx.Err() == nil {
			return s.failure(cmd.name, parseText(err.Error()))
		}
	case <-ctx.Done():
		exited := s.stop(result)
		if !exited {
			delete(s.handles, wd.path)
			return s.killedError(cmd.name, ctx.Err())
		}
	}
	return stoppedError(cmd.name, ctx.Err())
}

// handle returns terraform-exec, set up for a command. It is reused because each
// new one asks for the version again.
func (s *Session) handle(wd *workdir, cmd command) (*tfexec.Terraform, error) {
	if s.closed {
		return nil, errClosed
	}
	tf, ok := s.handles[wd.path]
	if !ok {
		path, err := s.findBinary()
		if err != nil {
			return nil, err
		}
		tf, err = tfexec.NewTerraform(wd.path, path)
		if err != nil {
			return nil, err
		}
		// This kills the process if stop cannot. It fails only on Windows, where
		// a cancelled process is killed at once.
		_ = tf.SetWaitDelay((interrupts + 1) * signalInterval)
		s.handles[wd.path] = tf
	}
	// SetEnv refuses TF_VAR_* and TF_CLI_ARGS*, but keeps the map that it is given.
	env := map[string]string{}
	if err := tf.SetEnv(env); err != nil {
		return nil, err
	}
	maps.Copy(env, s.childEnv(wd, cmd))
	return tf, nil
}

func (s *Session) childEnv(wd *workdir, cmd command) environment {
	env := maps.Clone(s.inherited)
	maps.Copy(env, cmd.env)
	env["TF_DATA_DIR"] = wd.data
	env["CHECKPOINT_DISABLE"] = "1"
	env[descendants.Variable] = s.marker
	if len(cmd.flags) > 0 {
		env[cliArgs+"_"+strings.ReplaceAll(cmd.name, " ", "_")] = joinWords(cmd.flags)
	}
	// A killed process leaves its sockets and downloads where Close finds them.
	if len(s.scratch) <= maxTempPath {
		env["TMPDIR"] = s.scratch
	}
	return env
}

// stop ends a cancelled command and every process that it started. It reports
// whether the command exited before it had to be killed. terraform-exec has sent
// one interrupt, on which Terraform waits for its providers. On a second one it
// abandons them, but still releases the state lock.
func (s *Session) stop(result <-chan error) (exited bool) {
	exited = awaitExit(result)
	for n := 1; !exited && n < interrupts; n++ {
		descendants.Signal(s.marker, os.Interrupt)
		exited = awaitExit(result)
	}
	descendants.Signal(s.marker, os.Kill)
	if !exited {
		// The wait is limited, as a process that escaped may hold the output open for ever.
		awaitExit(result)
	}
	return exited
}

// awaitExit reports whether the command ends within signalInterval.
func awaitExit(result <-chan error) bool {
	select {
	case <-result:
		return true
	case <-time.After(signalInterval):
		return false
	}
}

// capture runs a command and returns the scratch file that holds its output.
func (s *Session) capture(ctx context.Context, wd *workdir, cmd command) (string, error) {
	return s.save(func(file io.Writer) error {
		cmd.stdout = file
		return s.run(ctx, wd, cmd)
	})
}

// save returns a scratch file that holds what write gave it.
func (s *Session) save(write func(io.Writer) error) (string, error) {
	dir, err := s.newFolder("out-")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "output.json")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", scratchError(err)
	}
	out := &sink{file: file}
	if err := write(out); err != nil {
		file.Close()
		return "", err
	}
	return path, scratchError(out.Close())
}
