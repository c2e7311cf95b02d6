package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

var outputRules = []string{"output-in-use", "output-missing", "apply-order"}

// eachPair runs a test on two applied stacks, of which app reads the output zone of net: as plain
// root modules, and as units. It names the files that declare and read the output.
func eachPair(t *testing.T, test func(t *testing.T, e estate, declares, reads string)) {
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		units, plain, _ := twins(t, bin)
		for name, c := range map[string]struct {
			estate
			declares, reads string
		}{"units": {units, "modules/net/main.tf", "live/app/terragrunt.hcl"}, "plain": {plain, "live/net/main.tf", "live/app/main.tf"}} {
			t.Run(name, func(t *testing.T) {
				c.t = t
				c.apply("live/net", "live/app")
				test(t, c.estate, c.declares, c.reads)
			})
		}
	})
}

func rulesOf(s *report.Stack, rules ...string) (lines []string) {
	for _, line := range findingsAt(s, rules...) {
		lines = append(lines, strings.Join(strings.Fields(line)[:3], " "))
	}
	return lines
}

func TestARenamedOutputBreaksItsReader(t *testing.T) {
	t.Parallel()
	eachPair(t, func(t *testing.T, e estate, declares, reads string) {
		// The safe twin: nothing reads this one.
		e.replace(declares, `output "vpc_id"`, `output "network_id"`)
		s := e.json("check", "live/net", "--base", "HEAD").exits(0).stack()
		wantEqual(t, "an output that is not read", fmt.Sprint(s.Status, rulesOf(s, outputRules...)), "ok[]")
		e.apply("live/net")
		e.run("live/app", "plan", "-detailed-exitcode")

		e.replace(declares, `output "zone"`, `output "place"`)
		for _, flags := range [][]string{nil, {"--code-only", "--base", "HEAD"}} {
			s := e.json("check", "live/net", flags...).exits(2).shows("live/app (" + reads + ":").stack()
			wantEqual(t, fmt.Sprint("check ", flags), rulesOf(s, outputRules...), []string{"error output-in-use output.zone"})
			wantEqual(t, "the reader", findingsOf(s, "output-in-use")[0].Related, []string{"live/app"})
		}
		e.apply("live/net")
		if out, err := e.try("live/app", "plan"); err == nil || !strings.Contains(out, `"zone"`) {
			t.Errorf("the reader's plan gave %v, and was to fail:\n%s", err, out)
		}
		e.json("check", "live/app").exits(1)
	})
}

func TestAChangeOfBothSidesSaysWhichComesFirst(t *testing.T) {
	t.Parallel()
	eachPair(t, func(t *testing.T, e estate, declares, reads string) {
		e.replace(declares, `output "zone"`, `output "place"`)
		e.replace(reads, "outputs.zone", "outputs.place")
		run := e.json("check", "live", "-R", "--base", "HEAD").exits(0).shows("Apply live/net first, and then live/app")
		wantEqual(t, "net", rulesOf(run.stackNamed("live/net"), outputRules...), []string{"info apply-order output.place"})
		app := run.stackNamed("live/app")
		wantEqual(t, "app", fmt.Sprint(app.Status, " ", len(findingsOf(app, "apply-order"))), "partial 1")

		if out, err := e.try("live/app", "plan"); err == nil {
			t.Errorf("the reader could have gone first:\n%s", out)
		}
		e.apply("live/net")
		e.run("live/app", "plan", "-detailed-exitcode")
	})
}

func TestAReplacedSourceNamesWhatChangesDownstream(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		e := newEstate(t, bin, map[string]string{
			"net/main.tf": `resource "terraform_data" "vpc" { triggers_replace = 1 }
resource "terraform_data" "dns" {}
output "vpc_id" { value = terraform_data.vpc.id }
output "dns_id" { value = terraform_data.dns.id }
`,
			"app/main.tf": `data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "${path.module}/../net/terraform.tfstate" }
}
locals { net = data.terraform_remote_state.net.outputs }
resource "terraform_data" "web" { input = local.net.vpc_id }
resource "terraform_data" "record" { input = local.net.dns_id }
module "db" {
  source  = "./db"
  network = local.net
}
`,
			"app/db/main.tf": "variable \"network\" {}\nresource \"terraform_data\" \"main\" { input = var.network.vpc_id }\nresource \"terraform_data\" \"other\" {}\n",
		})
		e.apply("net", "app")
		users := []string{"module.db.terraform_data.main", "terraform_data.web"}
		var predicted []string
		for _, reader := range e.json("order", "net", "--remove", "terraform_data.vpc").exits(0).stack().Destroy.Removal.Readers {
			predicted = append(predicted, reader.Users...)
		}
		wantEqual(t, "on removal", slices.Sorted(slices.Values(predicted)), users)

		e.replace("net/main.tf", "triggers_replace = 1", "triggers_replace = 2")
		s := e.json("check", "net").exits(0).shows("as terraform_data.vpc is replaced", report.List(users, 2)+" in app").stack()
		wantEqual(t, "findings", rulesOf(s, outputRules...), []string{"warning output-in-use output.vpc_id"})

		e.apply("net")
		var changed []string
		for _, p := range e.json("drift", "app").exits(2).shows("the stack net").stack().Pending {
			changed = append(changed, p.Address)
			wantEqual(t, "the cause of "+p.Address, p.Cause+" "+p.FromStack, "input net")
		}
		wantEqual(t, "what then changes", slices.Sorted(slices.Values(changed)), users)
	})
}

func TestAnOutputThatLosesAKeyWarns(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		e := newEstate(t, bin, map[string]string{
			"net/main.tf": `resource "terraform_data" "x" { input = "a" }` + "\n" + `output "subnets" { value = { public = terraform_data.x.output, private = "b" } }`,
			"app/main.tf": stateReader("local", `path = "../net/terraform.tfstate"`) + `output "x" { value = data.terraform_remote_state.net.outputs.subnets.private }`,
		})
		e.apply("net", "app")
		e.replace("net/main.tf", `input = "a"`, `input = "c"`)
		wantEqual(t, "a key that is not known yet", rulesOf(e.json("check", "net").exits(0).stack(), outputRules...), []string{"info output-in-use output.subnets"})
		e.replace("net/main.tf", "private", "inner")
		wantEqual(t, "one that goes", rulesOf(e.json("check", "net").exits(0).stack(), outputRules...), []string{"warning output-in-use output.subnets"})
		e.apply("net")
		if out, err := e.try("app", "plan"); err == nil || !strings.Contains(out, `"private"`) {
			t.Errorf("the reader's plan gave %v, and was to fail:\n%s", err, out)
		}
	})
}

func TestALostPartWarnsThoughItHeldNothing(t *testing.T) {
	t.Parallel()
	const value = `{ id = "a", none = null, empty = [], list = [{}] }`
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		e := newEstate(t, bin, map[string]string{
			"net/main.tf": `output "x" { value = ` + value + ` }`,
			"app/main.tf": stateReader("local", `path = "../net/terraform.tfstate"`) + `output "x" { value = data.terraform_remote_state.net.outputs.x.id }`,
		})
		e.apply("net")
		for after, severity := range map[string]string{
			`{ id = "b", none = null, empty = [], list = [{}] }`: "info",
			`{ id = "a", empty = [], list = [{}] }`:              "warning",
			`{ id = "a", none = null, list = [{}] }`:             "warning",
			`{ id = "a", none = null, empty = [], list = [] }`:   "warning",
		} {
			e.replace("net/main.tf", value, after)
			wantEqual(t, after, rulesOf(e.json("check", "net").exits(0).stack(), outputRules...), []string{severity + " output-in-use output.x"})
			e.replace("net/main.tf", after, value)
		}
	})
}
