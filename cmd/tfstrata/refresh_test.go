//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// costlySteps runs a command, and returns the processes that started providers for a plan or for reading one.
func costlySteps(t *testing.T, bin tftest.Binary, s *tftest.Stack, command string, args ...string) (outcome, string) {
	t.Helper()
	spy, steps := spyOnSteps(t, bin)
	run := live(t, spy, s, command, args...)
	return run, steps()
}

// spyOnSteps returns a binary, and a function that lists the costly steps that it has run.
func spyOnSteps(t *testing.T, bin tftest.Binary) (tftest.Binary, func() string) {
	log := filepath.Join(t.TempDir(), "log")
	return shimmed(t, bin, fmt.Sprintf(`echo "$* $TF_CLI_ARGS_plan" >> %q`, log)), func() string {
		var steps []string
		for line := range strings.Lines(fileText(t, log)) {
			switch name, _, _ := strings.Cut(line, " "); {
			case name == "plan" && !strings.Contains(line, "-refresh=false"):
				steps = append(steps, "refresh")
			case name == "plan" || name == "show":
				steps = append(steps, name)
			}
		}
		return strings.Join(steps, " ")
	}
}

// verdictsOf returns all that a report concludes from its plans.
func verdictsOf(s *report.Stack) string {
	return value.Encode([]any{s.Findings, s.Drift, s.Pending, s.PendingOutputs, s.Noise, s.Ignores, s.NotChecked})
}

// settled returns an applied stack whose next refresh changes nothing, not even null to {}.
func settled(t *testing.T, bin tftest.Binary, code string, files ...string) *tftest.Stack {
	t.Helper()
	s := applied(t, bin, code, files...)
	s.Run("apply", "-auto-approve", "-refresh-only")
	return s
}

var refreshCases = []struct {
	name, code string
	files      []string
	change     func(s *tftest.Stack)
	steps      string
}{
	{
		name: "nothing changed",
		code: `variable "size" { default = 1 }
variable "tags" { type = map(string) }
data "fixture_object" "seen" { name = fixture_object.web.name }
resource "terraform_data" "any" {
  input = { size = var.size, list = [1, "a"] }
  lifecycle { ignore_changes = [input] }
}
output "size" { value = fixture_object.web.size }
` + block("web", "size = var.size", "tags = var.tags", `password = "CANARY-password"`, `lifecycle { ignore_changes = [size, tags["a"], tags["B"]] }`) +
			block("db", "description = fixture_object.web.id", "lifecycle { ignore_changes = [description] }"),
		files:  []string{"terraform.tfvars", `tags = { a = "one", b = "two" }`},
		change: func(*tftest.Stack) {},
		steps:  "refresh",
	},
	{
		name:   "a variable has left an ignored value behind",
		code:   "variable \"key\" { default = \"CANARY-first\" }\n" + block("web", "password = var.key", "lifecycle { ignore_changes = [password] }"),
		change: func(s *tftest.Stack) { s.Env = append(s.Env, "TF_VAR_key=CANARY-second") },
		steps:  "refresh plan show",
	},
	{
		name: "drift beside moves, a deletion and an output",
		code: block("web", "size = 1") + block("old") + block("gone") + block("one") + block("orphan") + block("kept", "size = 1") +
			"output \"size\" { value = fixture_object.web.size }\nmodule \"m\" { source = \"./m\" }\n",
		files: []string{"m/main.tf", tftest.Providers + block("inner", "description = abspath(path.module)")},
		change: func(s *tftest.Stack) {
			setOutside(s, "web", "size", 2)
			setOutside(s, "kept", "size", 2)
			s.Delete("gone")
			s.Delete("orphan")
			s.Write("main.tf", tftest.Providers+block("web", "size = 3")+named("new", "old", "size = 1")+named("back", "gone")+block("one", "count = 1")+`
output "size" { value = fixture_object.web.size }
module "n" { source = "./m" }
`+movedBlock("module.m", "module.n")+movedBlock("fixture_object.old", "fixture_object.new")+movedBlock("fixture_object.gone", "fixture_object.back")+forgetting("kept"))
			s.Remove("versions.tf")
			s.Run("init")
		},
		steps: "refresh plan show",
	},
	{
		name: "a data source has a new result",
		code: readsImages, files: []string{"images.json", remoteState("image-1", "a")},
		change: func(s *tftest.Stack) { s.Write("images.json", remoteState("image-2", "a")) },
		steps:  "refresh plan show",
	},
	{
		name: "an import",
		code: block("web", "size = 1") + block("found"),
		change: func(s *tftest.Stack) {
			s.Run("state", "rm", "fixture_object.found")
			setOutside(s, "web", "size", 2)
			s.Write("import.tf", "import {\n  to = fixture_object.found\n  id = \"obj-found\"\n}\n")
		},
		steps: "refresh plan show",
	},
	{
		name: "a forgotten object is gone",
		code: block("kept") + block("web"),
		change: func(s *tftest.Stack) {
			s.Delete("kept")
			s.Write("main.tf", block("web")+forgetting("kept"))
		},
		steps: "refresh plan show refresh show show",
	},
	{
		name: "a move leads to no block",
		code: block("old") + block("web", "size = 1"),
		change: func(s *tftest.Stack) {
			setOutside(s, "web", "size", 2)
			s.Write("main.tf", block("web", "size = 1")+movedBlock("fixture_object.old", "fixture_object.new"))
		},
		steps: "refresh plan show refresh show show",
	},
	{
		name: "a deletion frees the target of a move",
		code: block("old") + block("new"),
		change: func(s *tftest.Stack) {
			s.Delete("new")
			s.Write("main.tf", block("new")+movedBlock("fixture_object.old", "fixture_object.new"))
		},
		steps: "refresh plan refresh show show",
	},
}

func forgetting(label string) string {
	return "removed {\n  from = fixture_object." + label + "\n  lifecycle { destroy = false }\n}\n"
}

// sameAsTwoRefreshes checks a live run against one that is given the binary's own plans, each with its own refresh.
func sameAsTwoRefreshes(t *testing.T, bin tftest.Binary, s *tftest.Stack, steps string) {
	t.Helper()
	before := tftest.HashTree(t, s.Dir)
	run, ran := costlySteps(t, bin, s, "drift")
	wantEqual(t, "steps", ran, steps)
	wantEqual(t, "the stack's files", tftest.HashTree(t, s.Dir), before)
	args := []string{"--plan", savedPlan(t, s, "-refresh-only")}
	if slices.Contains(run.stack().Plans, report.NormalPlan) {
		args = append(args, "--plan", savedPlan(t, s))
	}
	oracle := live(t, bin, s, "drift", args...).exits(run.code)
	wantEqual(t, "verdicts", verdictsOf(run.stack()), verdictsOf(oracle.stack()))
}

func TestOneRefreshGivesTheVerdictsOfTwo(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		for _, c := range refreshCases {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				s := settled(t, bin, c.code, c.files...)
				c.change(s)
				sameAsTwoRefreshes(t, bin, s, c.steps)
			})
		}
	})
}

func TestAProviderWithNewSettingsRefreshesAgain(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, nil)
	code := func(directory string, note int) string {
		return tftest.Providers + block("web", "size = 1") + fmt.Sprintf(`resource "terraform_data" "place" {
  input = %q
  triggers_replace = %d
}
locals { directory = terraform_data.place.input }
provider "fixture" { directory = local.directory }
`, directory, note)
	}
	s.Write("main.tf", code(s.Cloud, 1))
	s.Apply()
	setOutside(s, "web", "size", 2)
	s.Write("main.tf", code(s.Cloud, 2))
	sameAsTwoRefreshes(t, bin, s, "refresh plan show")
	s.Write("main.tf", code(t.TempDir(), 1))
	sameAsTwoRefreshes(t, bin, s, "refresh plan show refresh show show")
}

func TestEveryCommandRefreshesOnce(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		s := applied(t, bin, backend.Block()+block("web", "size = 1")+block("db", "description = fixture_object.web.id", "lifecycle { ignore_changes = [description] }"))
		commitAll(t, s.Dir, s.Env)
		setOutside(s, "web", "size", 2)
		state := backend.State()
		for _, command := range [][]string{
			{"drift"}, {"drift", "--deep"}, {"drift", "--plans", "both"}, {"audit", "--deep"}, {"check"}, {"order"}, {"fix", "--adopt"}, {"fix", "--ignore"}, {"fix", "--revert"},
		} {
			run, steps := costlySteps(t, bin, s, command[0], command[1:]...)
			if run.code == 1 || strings.Count(steps, "refresh") != 1 {
				t.Errorf("%q exits %d after: %s\n%s", command, run.code, steps, run.stderr)
			}
		}
		wantEqual(t, "the state", backend.State(), state)
	})
}

func TestAUnitRefreshesOnce(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		units := newEstate(t, bin, unitFiles(bin, localStates))
		units.apply("live/net", "live/app")
		setOutside(units.Stack, "web", "size", 9)
		spy, steps := spyOnSteps(t, bin)
		run := units.json("drift", "live/app", "--binary", spy.Path).exits(2)
		wantEqual(t, "drift and steps", append(verdicts(run.stack()), steps()), []string{"fixture_object.web size unmasked reverts", "refresh plan show"})
	})
}

func TestLocalExecutionRefreshesOnce(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		h := newHosted(t, bin)
		for _, block := range []string{cloudByName, cloudByTags, remoteByName} {
			h.on(t, block, func(w *tftest.HCPWorkspace) { w.Local = true })
			var steps func() string
			h.bin, steps = spyOnSteps(t, bin)
			run := h.run(t, "drift").exits(2)
			wantEqual(t, block, append(verdicts(run.stack()), steps()), append(slices.Clip(sizeReverts), "refresh plan show"))
		}
	})
}

func TestAWorkspaceIsPlannedOnItsRefreshedState(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		code := fmt.Sprintf("terraform {\n  backend \"local\" { workspace_dir = %q }\n}\n", t.TempDir())
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + code + block("web", "size = 1", "description = terraform.workspace")})
		s.Run("init")
		s.Run("workspace", "new", "prod")
		s.Apply()
		setOutside(s, "web", "size", 2)
		sameAsTwoRefreshes(t, bin, s, "refresh plan show")
		if _, err := os.Stat(filepath.Join(s.Dir, "terraform.tfstate.d")); err == nil {
			t.Error("the plan has made a folder for its workspace")
		}
	})
}

func TestTheSettingsChooseThePlans(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := applied(t, bin, block("web", "size = 1"), ".tfstrata.hcl", `stack "**" { plans = "normal" }`)
	setOutside(s, "web", "size", 2)
	run, steps := costlySteps(t, bin, s, "drift")
	wantEqual(t, "by the settings", append(run.exits(2).stack().Plans, steps), []string{"normal", "refresh show"})
	wantEqual(t, "by the flag", live(t, bin, s, "drift", "--plans", "auto").exits(2).stack().Plans, []string{"refresh-only", "normal"})
	s.Write(".tfstrata.hcl", `stack "**" { plans = "refresh-only" }`)
	wantEqual(t, "what check plans", len(live(t, bin, s, "check").stack().Pending), 1)
	s.Write(".tfstrata.hcl", `stack "**" { plans = "quick" }`)
	live(t, bin, s, "drift").exits(1).complains(".tfstrata.hcl:1", "write auto, refresh-only, normal or both")
}

func TestAnEncryptedPlanIsShown(t *testing.T) {
	t.Parallel()
	bin := tftest.Tofu(t)
	s := settled(t, bin, block("web", "size = 1")+`terraform {
  encryption {
    key_provider "pbkdf2" "key" { passphrase = "CANARY-a-long-passphrase" }
    method "aes_gcm" "gcm" { keys = key_provider.pbkdf2.key }
    plan { method = method.aes_gcm.gcm }
  }
}
`)
	sameAsTwoRefreshes(t, bin, s, "refresh show")
	setOutside(s, "web", "size", 2)
	sameAsTwoRefreshes(t, bin, s, "refresh show refresh show")
}
