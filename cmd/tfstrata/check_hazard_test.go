package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

func account(alias, folder string) string {
	return fmt.Sprintf("provider \"fixture\" {\n  alias = %q\n  directory = \"../%s\"\n}\n", alias, folder)
}

func TestProviderSwitchStrandsAnObject(t *testing.T) {
	call := func(alias string) string {
		return "module \"m\" {\n  source = \"./m\"\n  providers = { fixture = fixture." + alias + " }\n}\n"
	}
	accounts := account("a", "a") + account("b", "b")
	eachRefactor(t, accounts+block("db", "provider = fixture.a")+call("a"), func(r refactor) {
		r.edit(account("renamed", "a") + block("db", "provider = fixture.renamed") + call("renamed")).findsEitherWay(0)

		r.edit(accounts+block("db", "provider = fixture.a")+call("b")).findsEitherWay(2, "provider-switch module.m.fixture_object.inner")
		r.finds(2, "--code-only", "provider-switch module.m.fixture_object.inner")
		r.edit(accounts+named("other", "db", "provider = fixture.b")+call("a")).findsEitherWay(0, "destroy fixture_object.db")

		r.edit(account("a", "c")+block("db", "provider = fixture.a")+call("a")).finds(0, "--offline", "provider-switch fixture_object.db")
		r.holds(r.finds(2, "", "provider-switch fixture_object.db")[0].Message, "The directory of its provider configuration fixture.a has changed")

		r.edit(accounts + block("db", "provider = fixture.b") + call("a"))
		for _, command := range []string{"check", "drift"} {
			if run := execute(r.t, r.Env, "", command, r.Dir, "--binary", r.bin.Path).exits(2); strings.Contains(run.stdout, "deleted outside") {
				r.t.Errorf("%s blames somebody:\n%s", command, run.stdout)
			}
		}
		r.Apply()
		for _, folder := range []string{"a", "b"} {
			_, err := os.Stat(filepath.Join(r.Dir, "..", folder, "obj-db.json"))
			succeed(r.t, err)
		}
	}, "m/main.tf", tftest.Providers+block("inner"))
}

func TestProviderInstances(t *testing.T) {
	t.Parallel()
	code := func(regions, used, key string) string {
		return fmt.Sprintf("provider \"fixture\" {\n  alias = \"in\"\n  for_each = toset([%s])\n  directory = \"../${each.key}\"\n}\n", regions) +
			named("db", "db-${each.key}", "for_each = { for name in ["+used+"] : name => name }", "provider = fixture.in["+key+"]")
	}
	const both = `"eu", "us"`
	r := newRefactor(t, tftest.Tofu(t), code(both, both, "each.key"))
	r.findsEitherWay(0)
	r.edit(code(both, both, `"eu"`)).findsEitherWay(2, `provider-switch fixture_object.db["us"]`)

	r.edit(code(`"eu"`, `"eu"`, "each.key")).terraform("plan", "Provider instance not present")
	r.finds(2, "--offline", `missing-provider-config fixture_object.db["us"]`, `destroy fixture_object.db["us"]`)
	r.finds(1, "", `missing-provider-config fixture_object.db["us"]`, `destroy fixture_object.db["us"]`)
}

func TestAttachmentUnderCreateBeforeDestroy(t *testing.T) {
	code := func(release, who string) string {
		return block("role") + "resource \"terraform_data\" \"release\" { input = " + release + " }\n" + `resource "fixture_member" "grant" {
  object_id = fixture_object.role.id
  member    = "` + who + `"
  lifecycle {
    create_before_destroy = true
    replace_triggered_by  = [terraform_data.release]
  }
}`
	}
	eachRefactor(t, code("1", "reader"), func(r refactor) {
		r.edit(code("1", "writer")).finds(0, "", "destroy fixture_member.grant")
		r.edit(code("2", "reader")).finds(2, "", "create-before-destroy-conflict fixture_member.grant", "destroy fixture_member.grant")
		r.Apply()
		wantEqual(r.t, "members", fmt.Sprint(r.Object("role")["members"]), "[]")
	})
}

func TestDestroyProvisionerIsLost(t *testing.T) {
	const provisioner = "provisioner \"local-exec\" {\n  when = destroy\n  command = \"touch ../deregistered\"\n}\n"
	eachRefactor(t, block("a", provisioner), func(r refactor) {
		ran := func() bool {
			r.Apply()
			return os.Remove(filepath.Join(r.Dir, "../deregistered")) == nil
		}
		r.edit("").findsEitherWay(0, "destroy fixture_object.a", "destroy-provisioner-lost fixture_object.a")
		wantEqual(r.t, "it ran", ran(), false)

		r.edit(block("a", provisioner)).Apply()
		r.edit(block("a", "count = 0", provisioner)).findsEitherWay(0, "destroy fixture_object.a[0]")
		wantEqual(r.t, "it ran with count = 0", ran(), true)

		r.edit(block("a", provisioner)).Apply()
		r.edit("removed {\n  from = fixture_object.a\n  lifecycle { destroy = true }\n"+provisioner+"}\n").findsEitherWay(0, "destroy fixture_object.a")
		wantEqual(r.t, "it ran in a removed block", ran(), true)
	})
}

func TestCycleThroughCreateBeforeDestroy(t *testing.T) {
	data := func(label, argument, lines string) string {
		return fmt.Sprintf("resource \"terraform_data\" %q {\n  %s\n  %s\n}\n", label, argument, lines)
	}
	server := data("server", "input = terraform_data.firewall.id", "")
	edited := data("firewall", "triggers_replace = 2", "") + data("setup", "triggers_replace = terraform_data.firewall.id", "lifecycle { create_before_destroy = true }")
	eachRefactor(t, data("firewall", "triggers_replace = 1", "")+server+data("setup", "triggers_replace = terraform_data.server.id", ""), func(r refactor) {
		r.edit(edited).terraform("plan", "Error: Cycle")
		r.finds(0, "--offline", "destroy-cycle terraform_data.setup", "destroy terraform_data.server")
		s := r.check(1, "--base HEAD")
		r.holds(findingsOf(s, "destroy-cycle")[0].Fix, "keep the block of terraform_data.server")
		wantEqual(r.t, "waves", s.Destroy, nil)
		s = live(r.t, r.bin, r.Stack, "order").exits(1).stack()
		wantEqual(r.t, "waves of order", s.Destroy, nil)
		wantEqual(r.t, "cycles", len(findingsOf(s, "destroy-cycle")), 1)

		r.edit(edited + server).Apply()
		r.edit(edited).Apply()
	})
}

func TestAnInstanceIsKeptWithStateRm(t *testing.T) {
	tenants := func(keys string) string { return named("tenant", "${each.key}", "for_each = toset(["+keys+"])") }
	eachRefactor(t, tenants(`"north", "south"`), func(r refactor) {
		r.runCommands(r.edit(tenants(`"north"`)).findsEitherWay(0, `destroy fixture_object.tenant["south"]`)[0])
		r.terraform("plan", "No changes")
	})
}

func TestDisabledBlocks(t *testing.T) {
	t.Parallel()
	code := func(enabled string) string {
		switched := "lifecycle { enabled = " + enabled + " }"
		return block("a", switched) + "module \"m\" {\n  source = \"./m\"\n  " + switched + "\n}\n"
	}
	r := newRefactor(t, tftest.Tofu(t), code("true"), "m/main.tf", tftest.Providers+block("b"))
	r.edit(code("false"))
	for _, flags := range []string{"--offline", "--offline=false"} {
		for _, doomed := range r.check(0, flags).Destroy.Objects {
			wantEqual(t, "the reason of "+doomed.Address, doomed.Reason, report.Disabled)
		}
	}
	for _, finding := range r.findsEitherWay(0, "destroy fixture_object.a", "destroy module.m.fixture_object.b") {
		r.runCommands(finding)
	}
	r.terraform("plan", "No changes")
}

func TestAVariableSelectsTheModuleSource(t *testing.T) {
	t.Parallel()
	const code = "variable \"flavour\" { default = \"a\" }\nmodule \"m\" { source = \"./${var.flavour}\" }\n"
	r := newRefactor(t, tftest.Tofu(t), code, "a/main.tf", tftest.Providers+block("a"), "b/main.tf", tftest.Providers+block("b"))
	r.finds(0, "--offline")
	r.Write("terraform.tfvars", `flavour = "b"`)
	r.finds(0, "--offline", "destroy module.m.fixture_object.a")
	r.Run("get")
	r.terraform("plan", "1 to add, 0 to change, 1 to destroy")
}

func TestGuardIsLifted(t *testing.T) {
	eachRefactor(t, block("db", "lifecycle { prevent_destroy = true }"), func(r refactor) {
		r.edit(named("main", "db")+movedBlock("fixture_object.db", "fixture_object.main")).findsEitherWay(0, "guard-removed fixture_object.main")
	})
}
