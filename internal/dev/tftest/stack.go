package tftest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// ProviderAddress is the source address of the fixture provider.
const ProviderAddress = "example.com/tfstrata/fixture"

// Providers is the block that every module using the fixture provider needs.
const Providers = `terraform {
  required_providers {
    fixture = {
      source  = "` + ProviderAddress + `"
      version = "~> 1.0"
    }
  }
}
`

// Stack is a root module in a temporary folder. Its methods fail the test that made it.
type Stack struct {
	Dir   string   // the root module; its parent is private too, so "../modules/x" is a valid file name
	Cloud string   // the fixture provider's objects
	Env   []string // the whole environment of each run; see [Env]

	t           testing.TB
	bin         Binary
	initialised bool
}

// NewStack writes files, named by slash-separated paths, into a new folder. It runs nothing.
func NewStack(t testing.TB, bin Binary, files map[string]string) *Stack {
	t.Helper()
	s := &Stack{Dir: filepath.Join(t.TempDir(), "stack"), Cloud: t.TempDir(), t: t, bin: bin}
	s.Env = Env(t, s.Cloud)
	must(t, os.Mkdir(s.Dir, 0o755))
	for name, text := range files {
		s.Write(name, text)
	}
	return s
}

// Write creates or replaces a file of the stack.
func (s *Stack) Write(name, text string) {
	s.t.Helper()
	writeFile(s.t, filepath.Join(s.Dir, name), text)
	s.initialised = false
}

// Remove deletes a file or folder of the stack, which must exist.
func (s *Stack) Remove(name string) {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	_, err := os.Lstat(path)
	must(s.t, err)
	must(s.t, os.RemoveAll(path))
	s.initialised = false
}

// Try runs the binary in the stack and returns its standard output. The error
// wraps an [exec.ExitError] and holds the standard error.
func (s *Stack) Try(args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := exec.Command(s.bin.Path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Dir, s.Env, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s %s: %w\n%s", s.bin.Name, strings.Join(args, " "), err, &stderr)
	}
	return stdout.String(), nil
}

// Run is [Stack.Try] for a command that must succeed.
func (s *Stack) Run(args ...string) string {
	s.t.Helper()
	out, err := s.Try(args...)
	if err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
	return out
}

// Apply applies the stack, after an init if files changed since the last Apply.
func (s *Stack) Apply() {
	s.t.Helper()
	if !s.initialised {
		s.Run("init", "-input=false", "-no-color")
		s.initialised = true
	}
	s.Run("apply", "-auto-approve", "-input=false", "-no-color")
}

// CopyProvider turns the link to the shared mirror, which init makes, into a
// real copy like that of a registry install. It returns the copy's folder.
// Call it before altering an installed provider.
func (s *Stack) CopyProvider() string {
	s.t.Helper()
	installed := filepath.Join(s.Dir, ".terraform", "providers", providerPackage)
	must(s.t, os.RemoveAll(installed))
	must(s.t, os.CopyFS(installed, os.DirFS(filepath.Join(mirror(s.t), providerPackage))))
	return installed
}
