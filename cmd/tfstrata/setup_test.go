package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func fileText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// folderOf writes files into a new folder.
func folderOf(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		succeed(t, os.MkdirAll(filepath.Dir(path), 0o755))
		succeed(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

// runIn runs a program that must succeed, and returns its standard output.
func runIn(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// spawn is [execute] for a program in a process of its own.
func spawn(t *testing.T, dir string, env []string, name string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	if all := stdout.String() + stderr.String(); strings.Contains(all, "CANARY") {
		t.Errorf("%s printed a secret:\n%s", cmd, all)
	}
	return outcome{t, cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// envValue returns the last value that an environment gives a variable.
func envValue(env []string, name string) (value string) {
	for _, entry := range env {
		if text, ok := strings.CutPrefix(entry, name+"="); ok {
			value = text
		}
	}
	return value
}

// commitAll commits all that a folder holds, making it a repository if need be.
func commitAll(t *testing.T, dir string, env []string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	runIn(t, dir, env, "git", "init")
	runIn(t, dir, env, "git", "add", ".")
	runIn(t, dir, env, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Add the files")
}
