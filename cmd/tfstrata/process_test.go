//go:build linux

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tfstrata/tfstrata/cmd/cli"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// shimmed wraps a binary in a script that runs some shell code first.
func shimmed(t *testing.T, bin tftest.Binary, first string) tftest.Binary {
	// A fork while the file is open for writing would make it busy to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(t.TempDir(), bin.Name)
	// Not sh, which may drop a variable such as TF_TOKEN_host:port.
	succeed(t, os.WriteFile(path, fmt.Appendf(nil, "#!/usr/bin/env bash\n%s\nexec %q \"$@\"\n", first, bin.Path), 0o755))
	return tftest.Binary{Name: bin.Name, Path: path}
}

func TestEachCommandStartsOnlyWhatItNeeds(t *testing.T) {
	t.Parallel()
	bin, log := tftest.Terraform(t), filepath.Join(t.TempDir(), "log")
	logging := shimmed(t, bin, fmt.Sprintf(`case $TF_CLI_ARGS_plan in *-refresh-only*) echo refresh ;; *) echo "$1" ;; esac >>%q`, log))
	check := func(s *tftest.Stack, want map[string]string) {
		t.Helper()
		for commandLine, processes := range want {
			succeed(t, os.WriteFile(log, nil, 0o644))
			words := strings.Fields(commandLine + " --fail-on never")
			live(t, logging, s, words[0], words[1:]...).exits(0)
			started, err := os.ReadFile(log)
			succeed(t, err)
			wantEqual(t, commandLine, strings.Join(strings.Fields(string(started)), " "), processes)
		}
	}
	const refresh, normal, both = "version refresh", "version plan show", "version refresh plan show"
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": oneObject})
	s.Apply()
	check(s, map[string]string{"drift": both}) // the first refresh turns null into {}
	s.Apply()
	check(s, map[string]string{
		"state": "", "lock": "", "order --all": "", "audit --offline": "",
		"order": normal, "audit": refresh + " show plan show", "drift": refresh, "drift --plans normal": normal, "drift --plans both": both,
	})
	s.Edit("a", func(o map[string]any) { o["size"] = 2 })
	// The first drift may need the provider's schema, which is cached from then on.
	live(t, logging, s, "drift").exits(2)
	check(s, map[string]string{"drift": both, "drift --plans refresh-only": refresh + " show"})

	s = tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.NewHTTPBackend(t).Block() + oneObject})
	s.Apply()
	check(s, map[string]string{"drift": both, "audit": refresh + " state show plan show"})
	s.Apply()
	check(s, map[string]string{"state": "", "order --all": "", "lock": "", "drift": refresh})
}

func TestAStateThatChangesMeanwhileIsReported(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		for _, c := range []struct {
			backend string
			applied bool
		}{{"", true}, {tftest.NewHTTPBackend(t).Block(), true}, {tftest.NewHTTPBackend(t).Block(), false}} {
			s := tftest.NewStack(t, bin, map[string]string{"main.tf": c.backend + `resource "terraform_data" "a" { input = uuid() }`})
			if s.Run("init"); c.applied {
				s.Run("apply", "-auto-approve")
			}
			const planThenApply = `[ "$1" = plan ] && { %[1]q "$@"; code=$?; env -i CHECKPOINT_DISABLE=1 %[1]q -chdir=%[2]q apply -auto-approve >/dev/null; exit $code; }`
			racing := shimmed(t, bin, fmt.Sprintf(planThenApply, bin.Path, s.Dir))
			live(t, racing, s, "drift").failsOnce("the state changed during the capture", "run again")
		}
	})
}

// hangingStack returns an applied stack whose provider blocks on its next read,
// and a channel that is closed once it does.
func hangingStack(t *testing.T, bin tftest.Binary, backend string) (*tftest.Stack, <-chan struct{}) {
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": backend + oneObject})
	s.Apply()
	objects, err := filepath.Glob(filepath.Join(s.Cloud, "*.json"))
	succeed(t, err)
	s.Delete("a")
	succeed(t, syscall.Mkfifo(objects[0], 0o600))
	hanging := make(chan struct{})
	go func() {
		// Opening a pipe waits for its reader.
		pipe, _ := os.OpenFile(objects[0], os.O_WRONLY, 0)
		close(hanging)
		<-t.Context().Done()
		pipe.Close()
	}()
	return s, hanging
}

// stopHangingAudit runs the program until a signal, or with none until its
// time is up, and checks that it leaves nothing behind.
func stopHangingAudit(t *testing.T, bin tftest.Binary, signal os.Signal, args ...string) outcome {
	backend := tftest.NewHTTPBackend(t)
	s, hanging := hangingStack(t, bin, backend.Block())
	temp, err := os.MkdirTemp("", "t") // t.TempDir is too long a path for a provider's socket
	succeed(t, err)
	defer os.RemoveAll(temp)
	before := tftest.HashTree(t, s.Dir)

	var stdout, stderr strings.Builder
	cmd := exec.Command("tfstrata", append([]string{"audit", "--binary", bin.Path, "--format", "json"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Dir, slices.Concat(s.Env, []string{"TMPDIR=" + temp}), &stdout, &stderr
	succeed(t, cmd.Start())
	if signal != nil {
		go func() {
			<-hanging
			if !backend.Locked() {
				t.Error("the plan holds no lock, so none could be left")
			}
			_ = cmd.Process.Signal(signal) // the outcome shows whether it arrived
		}()
	}
	_ = cmd.Wait() // the exit code is in the outcome

	left, _ := filepath.Glob(filepath.Join(temp, "*"))
	wantEqual(t, "scratch files", left, nil)
	wantEqual(t, "processes", processesWith(s.Cloud), nil)
	wantEqual(t, "locked", backend.Locked(), false)
	wantEqual(t, "the stack", tftest.HashTree(t, s.Dir), before)
	return outcome{t, cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// processesWith returns the processes that have a text in their environment.
func processesWith(text string) []string {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	return append([]string(nil), slices.DeleteFunc(paths, func(path string) bool {
		environ, _ := os.ReadFile(path)
		return !strings.Contains(string(environ), text)
	})...)
}

func TestSignalsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			t.Run(signal.String(), func(t *testing.T) {
				t.Parallel()
				stopHangingAudit(t, bin, signal, "--lock").failsOnce("interrupted")
			})
		}
	})
}

func TestSIGKILLLeavesNoProviderAndNoScratchFile(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s, hanging := hangingStack(t, bin, "")
		temp, err := os.MkdirTemp("", "t")
		succeed(t, err)
		defer os.RemoveAll(temp)
		cmd := exec.Command("tfstrata", "audit", "--binary", bin.Path)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = s.Dir, slices.Concat(s.Env, []string{"TMPDIR=" + temp}), &syscall.SysProcAttr{Setpgid: true}
		succeed(t, cmd.Start())
		<-hanging
		succeed(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)) // the whole group, as `timeout` does
		_ = cmd.Wait()                                              // it was killed

		leftOver := func() []string {
			files, _ := filepath.Glob(filepath.Join(temp, "*"))
			return append(processesWith(s.Cloud), files...)
		}
		for deadline := time.Now().Add(time.Minute); leftOver() != nil && time.Now().Before(deadline); {
			time.Sleep(50 * time.Millisecond)
		}
		wantEqual(t, "left over", leftOver(), nil)
	})
}

func TestATimeoutLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stopHangingAudit(t, bin, nil, "--timeout", "2s").failsOnce("timed out", "--timeout")
	})
}

func TestAWaitForInputCanBeInterrupted(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	in, pipe := io.Pipe()
	defer pipe.Close()
	go func() {
		fmt.Fprint(pipe, `{"version": 4,`) // returns once it is read
		cancel()
	}()
	var stderr strings.Builder
	code := cli.Run(ctx, []string{"state", "-"}, cli.Streams{In: in, Err: &stderr})
	outcome{t: t, code: code, stderr: stderr.String()}.exits(1).complains("standard input", "interrupted")
}

// openTerminal returns the two ends of a pseudo-terminal.
func openTerminal(t *testing.T) (screen *bufio.Reader, terminal *os.File) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	succeed(t, err)
	succeed(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	succeed(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	succeed(t, err)
	t.Cleanup(func() { master.Close() })
	return bufio.NewReader(master), terminal
}

// onScreen runs a command line on a terminal and returns all that it showed. It
// cancels the command once it has shown the given text.
func onScreen(t *testing.T, env []string, until string, args ...string) string {
	screen, terminal := openTerminal(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		cli.Run(ctx, args, cli.Streams{Out: terminal, Err: terminal, Env: env})
		terminal.Close()
	}()
	var shown strings.Builder
	for b, err := screen.ReadByte(); err == nil; b, err = screen.ReadByte() {
		if shown.WriteByte(b); until != "" && strings.HasSuffix(shown.String(), until) {
			cancel()
		}
	}
	return shown.String()
}

func TestColourIsForTerminals(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		shown := onScreen(t, []string{setting}, "", "state", filepath.Join(demoFolder, "capture", "state.json"))
		if !strings.Contains(shown, "13 managed") || strings.Contains(shown, "\x1b[") != want {
			t.Errorf("with %s, want colour: %t\n%q", setting, want, shown)
		}
	}
}

func TestProgressShowsOnATerminalAndIsErased(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s, _ := hangingStack(t, bin, "")
	shown := onScreen(t, append(s.Env, "NO_COLOR=1"), "Planning (refresh only)", "drift", s.Dir, "--binary", bin.Path, "--timeout", "1m")
	if !strings.Contains(shown, "interrupted") || !strings.Contains(shown, "\r\x1b[Ktfstrata: ") {
		t.Errorf("the terminal showed %q", shown)
	}
}
