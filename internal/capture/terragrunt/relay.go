package terragrunt

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// relayName is the name under which Terragrunt starts this program, in place of Terraform.
	relayName = "tfstrata-relay"
	// callsVariable names the folder through which the relay and tfstrata talk.
	callsVariable = "TFSTRATA_RELAY"
	callSuffix    = ".call"
	replySuffix   = ".reply"
	poll          = 5 * time.Millisecond
)

// call is one start of the binary by Terragrunt.
type call struct {
	Dir       string
	Args, Env []string
	// file is where it was read from, less its suffix.
	file string
}

func (c *call) command() string { return strings.Join(c.Args[:min(1, len(c.Args))], "") }

// reply is what the relay is to do: run a program in its place, or print and exit.
type reply struct {
	Program, Stdout string
	Code            int
}

// The check is in init so that it holds for any program that imports this package.
func init() {
	if dir := os.Getenv(callsVariable); dir != "" && strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == relayName {
		os.Exit(relay(dir))
	}
}

func relay(calls string) (exitCode int) {
	dir, err := os.Getwd()
	file := filepath.Join(calls, rand.Text())
	if err != nil || send(file+callSuffix, call{Dir: dir, Args: os.Args[1:], Env: os.Environ()}) != nil {
		return 1
	}
	var answer reply
	for wait := poll; !receive(file+replySuffix, &answer); wait = min(wait+poll, 10*poll) {
		if _, err := os.Stat(calls); err != nil {
			return 1
		}
		time.Sleep(wait)
	}
	if answer.Program == "" {
		fmt.Print(answer.Stdout)
		return answer.Code
	}
	cmd := exec.Command(answer.Program, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if cmd.Run() != nil && cmd.ProcessState == nil {
		return 1
	}
	return cmd.ProcessState.ExitCode()
}

// send uses gob, as the environment need not be valid UTF-8.
func send[T call | reply](file string, message T) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(message); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(file+".partial", content.Bytes(), 0o600), os.Rename(file+".partial", file))
}

// receive takes a message away, if it is there.
func receive[T call | reply](file string, message *T) bool {
	content, err := os.ReadFile(file)
	return err == nil && os.Remove(file) == nil && gob.NewDecoder(bytes.NewReader(content)).Decode(message) == nil
}

// nextCall returns nil where none is waiting.
func nextCall(calls string) *call {
	entries, _ := os.ReadDir(calls) // Terragrunt fails where the relay cannot write
	for _, entry := range entries {
		file, isCall := strings.CutSuffix(filepath.Join(calls, entry.Name()), callSuffix)
		if c := (call{file: file}); isCall && receive(file+callSuffix, &c) {
			return &c
		}
	}
	return nil
}
