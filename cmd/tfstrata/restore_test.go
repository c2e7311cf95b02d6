//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/storetest"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// generations is a stack whose objects get a new id whenever they are created, so a plan shows what a state has lost.
func generations(count int) string {
	return fmt.Sprintf("resource \"terraform_data\" \"a\" {\n  count = %d\n  input = sensitive(\"CANARY-${count.index}\")\n}\n", count)
}

// applyGenerations applies each count in turn.
func applyGenerations(s *tftest.Stack, counts ...int) {
	for _, count := range counts {
		s.Write("main.tf", generations(count))
		s.Run("apply", "-auto-approve")
	}
}

// restore runs the commands that the terminal shows.
func restore(t *testing.T, s *tftest.Stack, table string) {
	t.Helper()
	runIn(t, filepath.Dir(s.Dir), append(slices.Clip(s.Env), "TMPDIR="+t.TempDir()), "sh", "-c", commandsIn(t, table))
}

func commandsIn(t *testing.T, table string) string {
	t.Helper()
	_, after, found := strings.Cut(table, ":\n      ")
	commands, _, _ := strings.Cut(after, `rm -r "$dir"`)
	if !found {
		t.Fatalf("no commands are shown:\n%s", table)
	}
	return commands + `rm -r "$dir"`
}

func plansNothing(s *tftest.Stack, workspace string) {
	env := s.Env
	s.Env = append(slices.Clip(env), "TF_WORKSPACE="+workspace)
	s.Run("plan", "-detailed-exitcode")
	s.Env = env
}

// applied puts a real stack on a mock, in the service's workspace.
func (s *stored) applied(bin tftest.Binary, counts ...int) *tftest.Stack {
	stack := tftest.NewStack(s.t, bin, map[string]string{"backend.tf": s.backendFile("")})
	stack.Env = slices.Concat(s.env, stack.Env)
	s.dir, s.env = stack.Dir, stack.Env
	stack.Run("init")
	if s.workspace != "default" {
		stack.Run("workspace", "new", s.workspace)
	}
	applyGenerations(stack, counts...)
	return stack
}

func TestThePrintedCommandsRestoreTheState(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := newStored(t, "s3", nil)
		stack := s.applied(bin, 1, 2, 3)
		old := s.Contents(s.key)[2]
		for _, c := range []struct {
			clobber func()
			want    report.Harm
		}{
			{func() { s.write(old); applyGenerations(stack, 3) }, report.Rollback},
			{func() { s.write(strings.Replace(old, `"lineage":`, `"lineage": "other", "was":`, 1)) }, report.OtherLineage},
			{func() { stack.Run("state", "rm", "terraform_data.a") }, report.Emptied},
			{func() { s.write("deleted"); stack.Remove(".terraform") }, report.Deleted},
		} {
			versions := s.Contents(s.key)
			c.clobber()
			got := s.timeline("--binary", bin.Path).exits(0).stack().Timeline
			wantEqual(t, "the incident", got.Incident.Kind, c.want)
			restore(t, stack, s.run("timeline", "--backend", s.dir, "--binary", bin.Path, "--last", fmt.Sprint(len(s.Contents(s.key))-len(versions)+1)).stdout)
			plansNothing(stack, "blue")
			good := filepath.Join(folderOf(t, map[string]string{"good": versions[len(versions)-1]}), "good")
			wantEqual(t, "differences from the last good state", changeLines(s.run("diff", good, s.dir, "--format", "json").exits(0).stack().Diff.Changes), nil)
			after := s.timeline("--fail-on", "error").exits(0).stack()
			if all := steps(after); after.Timeline.LastGood != nil || slices.ContainsFunc(all[:len(all)-1], func(step report.Step) bool {
				return step.Serial != nil && *step.Serial >= *all[len(all)-1].Serial
			}) {
				t.Errorf("after the restore of %s: %q", c.want, writeLines(after))
			}
		}
	})
}

func TestADeletedDefaultWorkspaceKeepsItsLineage(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := newStored(t, "s3", nil)
		s.workspace, s.key = "default", "app.tfstate"
		stack := s.applied(bin, 1, 2)
		before := s.json("state").exits(0).stack().State
		s.write("deleted")
		restore(t, stack, s.run("timeline", "--backend", s.dir, "--binary", bin.Path).stdout)
		plansNothing(stack, "default")
		after := s.json("state").exits(0).stack().State
		wantEqual(t, "lineage, and whether the serial rose", fmt.Sprint(*after.Lineage, *after.Serial > *before.Serial), fmt.Sprint(*before.Lineage, true))
		wantEqual(t, "findings", findingLines(s.timeline().exits(0).stack()), []string{"warning state-deleted"})
	})
}

func TestARestoreReachesNoOtherState(t *testing.T) {
	t.Parallel()
	bin, s := tftest.Tofu(t), newStored(t, "s3", nil)
	s.workspace, s.key = "default", "prod.tfstate"
	s.block = strings.Replace(s.block, "app.tfstate", "${var.env}.tfstate", 1)
	stack := tftest.NewStack(t, bin, map[string]string{"backend.tf": s.backendFile("") + `variable "env" { default = "dev" }`})
	s.dir, s.env = stack.Dir, slices.Concat(s.env, stack.Env)
	withVariable := append(slices.Clip(s.env), "TF_VAR_env=prod")
	stack.Env = withVariable
	stack.Run("init")
	applyGenerations(stack, 1, 2)
	s.write(s.Contents(s.key)[0])
	stack.Remove(".terraform")

	// The variable was set for the timeline alone.
	commands := commandsIn(t, execute(t, withVariable, "", "timeline", "--backend", s.dir, "--binary", bin.Path).stdout)
	spawn(t, s.dir, append(slices.Clip(s.env), "TMPDIR="+t.TempDir()), "sh", "-c", commands).exits(1).complains("is s3://acme/dev.tfstate, and not s3://acme/prod.tfstate")
	stack.Env = s.env
	restore(t, stack, s.run("timeline", "--backend", s.dir, "--binary", bin.Path, "--var", "env=prod").stdout)
	stack.Run("plan", "-detailed-exitcode", "-var=env=prod")
	wantEqual(t, "versions of the other state", s.Contents("dev.tfstate"), nil)
}

func TestARestoreOnGitLab(t *testing.T) {
	t.Parallel()
	s := newStored(t, "gitlab", nil)
	stack := s.applied(tftest.Terraform(t), 1, 2)
	s.write(snapshotText(7, "other"))
	restore(t, stack, s.run("timeline", "--backend", s.dir).exits(0).stdout)
	plansNothing(stack, "default")
}

func TestARestoreOfATerragruntUnit(t *testing.T) {
	t.Parallel()
	bin, s := tftest.Terraform(t), newStored(t, "gitlab", nil)
	e := newEstate(t, bin, map[string]string{"app/main.tf": generations(2), "app/terragrunt.hcl": `remote_state {
  backend  = "http"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { address = "https://gitlab.test` + storetest.GitLabStates + `app", username = "me", password = "CANARY-token" }
}`})
	e.Env = slices.Concat(s.env[:3], e.Env, []string{"TG_TF_PATH=" + bin.Path})
	e.apply("app")
	s.write(snapshotText(7, "other"))
	wantEqual(t, "the source of the state", e.json("state", "app").exits(0).stack().State.Source, "backend")
	restore(t, e.Stack, execute(t, e.Env, "", "timeline", "--backend", filepath.Join(e.Dir, "app")).exits(0).stdout)
	e.run("app", "plan", "-detailed-exitcode")
}

// Terraform's own `state pull` says which state the settings lead to.
func TestTheSettingsLeadWhereTheyLeadTerraform(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := newStored(t, "s3", nil)
		s.block, s.workspace = strings.Replace(s.block, `bucket                      = "acme"`, `max_retries = "3"`+"\n"+`shared_config_files = ["b", "a"]`, 1), "default"
		for serial, key := range []string{"app.tfstate", "given.tfstate", "filed.tfstate", "edited.tfstate"} {
			s.Put(storetest.Version{Key: key, Content: snapshotText(serial+1, "l")})
		}
		stack := tftest.NewStack(t, bin, map[string]string{"backend.tf": s.backendFile(""), "b.hcl": "bucket = \"acme\"\nkey = \"filed.tfstate\""})
		s.dir, s.env, stack.Env = stack.Dir, slices.Concat(s.env, stack.Env), slices.Concat(s.env, stack.Env)
		reads := func(args ...string) string {
			t.Helper()
			read := s.json("state", append(args, "--binary", bin.Path)...).exits(0).stack().State
			return fmt.Sprint(read.Source, " ", *read.Serial)
		}
		for _, config := range [][]string{{"bucket=acme"}, {"b.hcl", "key=given.tfstate"}, {"key=given.tfstate", "b.hcl"}} {
			var ours, theirs []string
			for _, item := range config {
				ours, theirs = append(ours, "--backend-config", item), append(theirs, "-backend-config="+item)
			}
			given := reads(ours...)
			stack.Run(append([]string{"init", "-reconfigure"}, theirs...)...)
			want := fmt.Sprint("backend ", decoded(t, stack.Run("state", "pull")).(map[string]any)["serial"])
			wantEqual(t, fmt.Sprint(config, ", given and as init recorded them"), []string{given, reads()}, []string{want, want})
		}

		stack.Write("backend.tf", strings.Replace(s.backendFile(`bucket = "acme"`), "app.tfstate", "edited.tfstate", 1))
		wantEqual(t, "after an edit with no init", reads(), "pull 4")
		s.timeline().failsOnce("has changed since the last init")
		s.json("state", "--backend-config", "teleport=true", "--binary", bin.Path).failsOnce("teleport")
	})
}

func TestAnEncryptedStateGoesThroughOpenTofu(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	s.env = append(s.env, "TF_ENCRYPTION="+encryption)
	bin := tftest.Tofu(t)
	s.applied(bin, 1, 2)
	got := s.json("state").exits(0).shows("as it is encrypted").stack().State
	wantEqual(t, "source and objects", fmt.Sprint(got.Source, got.Counts.Managed), "pull2")
	s.write(s.Contents(s.key)[1])
	wantEqual(t, "the incident", s.timeline().exits(0).shows("only serial and lineage").stack().Timeline.Incident.Kind, report.Rollback)
}

func TestAWrapperMayBringItsOwnCredentials(t *testing.T) {
	t.Parallel()
	bin, s := tftest.Terraform(t), newStored(t, "s3", nil)
	s.applied(bin, 1)
	s.Refuse = func(r *http.Request) storetest.Fault {
		if !strings.Contains(r.Header.Get("Authorization"), "=WRAPPED/") {
			return storetest.Denied
		}
		return ""
	}
	wrapper := filepath.Join(t.TempDir(), "terraform")
	succeed(t, os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\nAWS_ACCESS_KEY_ID=WRAPPED exec %q \"$@\"\n", bin.Path), 0o755))
	wantEqual(t, "source", s.json("state", "--binary", wrapper).exits(0).stack().State.Source, "pull")
	s.json("state", "--binary", bin.Path).failsOnce("access was denied", "s3:GetObject")
}

func TestAStateThatTerraformCannotReadIsNotOK(t *testing.T) {
	t.Parallel()
	bin, s := tftest.Terraform(t), newStored(t, "s3", nil)
	s.applied(bin, 1)
	s.write("\ufeff" + s.Contents(s.key)[1])
	s.json("state", "--binary", bin.Path).exits(1)
	s.run("state", s.url, "--backend-config", "endpoint=https://s3.test").exits(0).shows("1 managed")
}

func TestALiteralInTodaysCodeMakesNoSecretPublic(t *testing.T) {
	t.Parallel()
	s := newStored(t, "s3", nil)
	stack := s.applied(tftest.Terraform(t))
	stack.Write("main.tf", `variable "n" { type = number }
resource "terraform_data" "z" { input = var.n == 2 ? sensitive("CANARYlate") : "zz" }
resource "terraform_data" "y" { triggers_replace = var.n == 1 ? "CANARYlate" : "other" }`)
	stack.Run("apply", "-auto-approve", "-var=n=1")
	stack.Run("apply", "-auto-approve", "-var=n=2")
	s.run("timeline", "--backend", s.dir).exits(0).shows("output: changed (sensitive)")
}

func TestAnAuditSeesTheLockInTheStore(t *testing.T) {
	t.Parallel()
	bin, s := tftest.Terraform(t), newStored(t, "s3", nil)
	s.applied(bin, 1)
	s.Put(storetest.Version{Key: s.lockKey, Content: storetest.LockInfo("bob", "Apply")})
	wantEqual(t, "locks", len(findingsOf(s.json("audit", "--binary", bin.Path).exits(0).stack(), "stale-lock")), 1)
}
