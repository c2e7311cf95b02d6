//go:build linux

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

var committer = []string{"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com"}

// The stack has a git module and no init of its own, and Terraform stands behind
// a wrapper that, like the usual CI action's, copies its output to the job's file.
func TestNothingAroundTheStackChanges(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		module := folderOf(t, map[string]string{"module.tf": `resource "terraform_data" "m" {}`})
		s := tftest.NewStack(t, bin, map[string]string{
			"main.tf":       oneObject + fmt.Sprintf(`module "m" { source = "git::file://%s" }`, module),
			"../.gitignore": ".terraform\n",
		})
		repository, home := filepath.Dir(s.Dir), envValue(s.Env, "HOME")
		commitAll(t, module, s.Env)
		s.Apply()
		s.Remove(".terraform")
		s.Edit("a", func(o map[string]any) { o["size"] = 2 })
		commitAll(t, repository, s.Env)

		job := folderOf(t, map[string]string{"output": "", "env": "", "plugins/.keep": ""})
		wrapper := shimmed(t, bin, `echo "stdout=CANARY" >>"$GITHUB_OUTPUT" && echo "A=b" >>"$GITHUB_ENV" || exit`)
		env := slices.Concat(s.Env, committer, []string{"TFSTRATA_CACHE_DIR=" + t.TempDir(), "TF_LOG=trace", "GITHUB_OUTPUT=" + job + "/output",
			"GITHUB_ENV=" + job + "/env", "TF_LOG_PATH=" + job + "/log", "GIT_TRACE2=" + job + "/trace", "TF_PLUGIN_CACHE_DIR=" + job + "/plugins"})

		// The script takes its own snapshots, as git holds files open around a hook.
		snapshots := t.TempDir()
		snapshot := func(name string) string {
			return fmt.Sprintf("mkdir %[1]q/%s && cp -a %q %q %q %q %[1]q/%[2]s\n", snapshots, name, repository, home, job, s.Cloud)
		}
		script := "#!/bin/sh\nset -e\nrm -rf " + snapshots + "/*\n" + snapshot("before")
		for _, command := range append(slices.Clone(basicCommands), "check --base HEAD") {
			script += fmt.Sprintf("tfstrata %s %q --binary %q --fail-on never\n", command, s.Dir, wrapper.Path)
		}
		hook := filepath.Join(repository, ".git", "hooks", "pre-commit")
		succeed(t, os.MkdirAll(filepath.Dir(hook), 0o755))
		succeed(t, os.WriteFile(hook, []byte(script+snapshot("after")), 0o755))

		s.Write("staged.tf", "# staged work\n")
		runIn(t, repository, env, "git", "add", ".")
		for _, start := range [][]string{{"sh", hook}, {"git", "--git-dir", repository + "/.git", "--work-tree", repository, "commit", "-am", "Edit"}} {
			spawn(t, repository, env, start[0], start[1:]...).exits(0)
			before := tftest.HashTree(t, snapshots+"/before")
			wantEqual(t, "files around "+start[0], tftest.HashTree(t, snapshots+"/after"), before)
			if !slices.ContainsFunc(slices.Collect(maps.Keys(before)), func(name string) bool { return strings.HasSuffix(name, ".git/index") }) {
				t.Error("the snapshot lacks the index")
			}
		}
		wantEqual(t, "the commit", runIn(t, repository, env, "git", "show", "--format=", "--name-status"), "A\tstack/staged.tf\n")
	})
}

func TestPreCommitHooksSeeDeletedFiles(t *testing.T) {
	t.Parallel()
	preCommit, bin := tftest.Program(t, "pre-commit"), tftest.Terraform(t)
	for _, id := range []string{"tfstrata-check", "tfstrata-check-offline", "tfstrata-check-code"} {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": oneObject, "b.tf": sizedObject("b", ""), "../.gitignore": ".terraform\n"})
		repository, env := filepath.Dir(s.Dir), slices.Concat(s.Env, committer)
		hooks := folderOf(t, map[string]string{".pre-commit-hooks.yaml": fileText(t, "../../.pre-commit-hooks.yaml")})
		commitAll(t, hooks, env)
		s.Apply()
		// "system" takes this build from PATH, where "golang" would download its modules.
		s.Write("../.pre-commit-config.yaml", fmt.Sprintf("repos:\n- repo: %s\n  rev: %s  hooks:\n  - {id: %s, language: system, verbose: true, args: [stack, --fail-on, warning]}\n",
			hooks, runIn(t, hooks, env, "git", "rev-parse", "HEAD"), id))
		commitAll(t, repository, env)
		runIn(t, repository, env, preCommit, "install")
		commit := func() outcome {
			runIn(t, repository, env, "git", "add", ".")
			return spawn(t, repository, env, "git", "commit", "-m", "Edit")
		}

		s.Write("../README", "No code.")
		if result := commit().exits(0); strings.Contains(result.stderr, "nothing to act on") {
			t.Errorf("%s ran for a commit without code:\n%s", id, result.stderr)
		}
		s.Write("comment.tf", "# Nothing.")
		commit().exits(0).complains("nothing to act on")
		s.Remove("b.tf")
		commit().exits(1).complains("fixture_object.b")
	}
}
