package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// runFixes runs the commands in the fixes of the renames.
func (r refactor) runFixes(found []report.Finding) {
	r.t.Helper()
	for _, finding := range findingsOf(&report.Stack{Findings: found}, "rename-without-moved") {
		r.runCommands(finding)
	}
}

func (r refactor) runCommands(finding report.Finding) {
	r.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(pasteable(finding))) {
		words := strings.Fields(strings.ReplaceAll(line, "'", ""))
		wantEqual(r.t, "binary", words[0], r.bin.Name)
		r.Run(words[1:]...)
	}
}

func TestSwapOfAddresses(t *testing.T) {
	code := func(a, b string) string {
		return named("a", a) + named("b", b) + member("in_a", "fixture_object.a.id") + member("in_b", "fixture_object.b.id")
	}
	eachRefactor(t, code("x", "y"), func(r refactor) {
		r.edit(code("y", "x")+movedBlock("fixture_object.a", "fixture_object.b")+movedBlock("fixture_object.b", "fixture_object.a")).
			terraform("plan", "Moved object still exists")

		r.edit(code("y", "x")).terraform("plan", "4 to destroy")
		found := r.findsEitherWay(2, "rename-without-moved fixture_member.in_b", "rename-without-moved fixture_object.b")
		r.holds(found[1].Message, "fixture_object.b is now fixture_object.a, fixture_object.a is now fixture_object.b")
		if run := execute(r.t, r.Env, "", "check", r.Dir, "--offline", "--emit-moved").exits(2).complains("no block for fixture_object.b"); run.stdout != "" {
			r.t.Errorf("Terraform would refuse:\n%s", run.stdout)
		}
		r.runFixes(found)
		r.terraform("plan", "No changes")
	})
}

func TestModulesHandOverAllTheyHold(t *testing.T) {
	code := func(names string) string {
		return fmt.Sprintf("module \"db\" {\n  source = \"./db\"\n  for_each = { %s }\n  name = each.value\n}\n", names)
	}
	module := tftest.Providers + `variable "name" {}
resource "terraform_data" "seed" { input = 16 }
resource "fixture_object" "this" {
  name        = var.name
  description = terraform_data.seed.id
}`
	eachRefactor(t, code(`a = "x", b = "y"`), func(r refactor) {
		found := r.edit(code(`b = "x", c = "y"`)).findsEitherWay(2, `rename-without-moved module.db["a"].fixture_object.this`)
		const shift = `module.db["a"] is now module.db["b"], module.db["b"] is now module.db["c"]`
		r.holds(found[0].Message, shift)
		r.Run("plan", "-out=../plan")
		r.Write("../plan.json", r.Run("show", "-json", "../plan"))
		offline(r.t, "check", filepath.Join(r.Dir, "../plan.json")).exits(2).shows(shift)
		r.runFixes(found)
		r.terraform("plan", "No changes")

		found = r.edit(code(`c = "x"`)).finds(2, "", `rename-without-moved module.db["b"].fixture_object.this`, `destroy module.db["c"].fixture_object.this`)
		r.runFixes(found)
		r.terraform("plan", "0 to add, 0 to change, 2 to destroy", `module.db_old["c"]`)
	}, "db/main.tf", module)
}

func TestAddressIsReused(t *testing.T) {
	eachRefactor(t, named("a", "x"), func(r refactor) {
		r.runFixes(r.edit(named("a", "new")+named("b", "x")).findsEitherWay(2, "rename-without-moved fixture_object.a"))
		r.terraform("plan", "1 to add, 0 to change, 0 to destroy")
	})
}

func TestMovedBlocksThatCross(t *testing.T) {
	keyed := "resource \"fixture_object\" \"a\" {\n  for_each = toset([\"x\", \"y\"])\n  name = each.key\n}\n"
	eachRefactor(t, "resource \"fixture_object\" \"a\" {\n  count = 2\n  name = [\"x\", \"y\"][count.index]\n}\n", func(r refactor) {
		r.edit(keyed + movedBlock("fixture_object.a[0]", `fixture_object.a["y"]`) + movedBlock("fixture_object.a[1]", `fixture_object.a["x"]`))
		found := r.findsEitherWay(2, `rename-without-moved fixture_object.a["y"]`)
		r.edit(keyed+pasteable(found[0])).terraform("plan", "0 to add, 0 to change, 0 to destroy")
	})
}

func TestEditsAreNoHandover(t *testing.T) {
	data := func(argument string, a, b int) string {
		return fmt.Sprintf("resource \"terraform_data\" \"%[1]s_a\" { %[1]s = %[2]d }\nresource \"terraform_data\" \"%[1]s_b\" { %[1]s = %[3]d }\n", argument, a, b)
	}
	objects := named("live", "prod", "size = 1") + named("next", "trial", "size = 2")
	eachRefactor(t, objects+data("input", 0, 100)+data("triggers_replace", 1, 2), func(r refactor) {
		r.edit(named("next", "prod", "size = 2")+data("input", 100, 0)+data("triggers_replace", 2, 3)).finds(2, "",
			"destroy-undoes-create fixture_object.next", "destroy fixture_object.live", "destroy fixture_object.next", "destroy terraform_data.triggers_replace_a", "destroy terraform_data.triggers_replace_b")
		r.edit(objects+data("input", 0, 100)+data("triggers_replace", 2, 1)).finds(2, "", "rename-without-moved terraform_data.triggers_replace_b")
	})
}
