package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// layeredStack has a file for each block, so that a test can really delete one.
func layeredStack(t *testing.T, bin tftest.Binary) *tftest.Stack {
	s := tftest.NewStack(t, bin, map[string]string{
		"net.tf":    `resource "terraform_data" "net" {}`,
		"subnet.tf": "resource \"terraform_data\" \"subnet\" {\n  count = 2\n  input = local.net\n}",
		"locals.tf": `locals { net = terraform_data.net.id }`,
		"app.tf":    appCall(`["a", "b"]`),
		"app/main.tf": `variable "subnet" {}
resource "terraform_data" "disk" { input = var.subnet }
resource "terraform_data" "vm" { depends_on = [terraform_data.disk] }
output "port" { value = 80 }`,
		"dns.tf":          `resource "terraform_data" "dns" { input = module.app["a"].port }`,
		"alone.tf":        `resource "terraform_data" "alone" {}`,
		"outputs.tf.json": `{"output": {"net": {"value": 1, "depends_on": ["terraform_data.net"]}}}`,
	})
	s.Apply()
	return s
}

func appCall(keys string) string {
	return "module \"app\" {\n  source = \"./app\"\n  for_each = toset(" + keys + ")\n  subnet = terraform_data.subnet[0].id\n}"
}

// ask runs order with no Terraform at hand.
func ask(t *testing.T, s *tftest.Stack, args ...string) outcome {
	t.Helper()
	return offline(t, append(append([]string{"order"}, args...), s.Dir)...)
}

func askJSON(t *testing.T, s *tftest.Stack, args ...string) *report.Destroy {
	t.Helper()
	return ask(t, s, append(args, "--format", "json")...).exits(0).stack().Destroy
}

func plannedWaves(s *tftest.Stack) map[string]int {
	s.Run("plan", "-out=../plan")
	return graphWaves(s.Run("graph", "-plan=../plan"))
}

func wavesOf(d *report.Destroy) map[string]int {
	waves := map[string]int{}
	for _, object := range d.Objects {
		waves[object.Address] = object.Wave
	}
	return waves
}

func TestRemoveForetellsThePlan(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := layeredStack(t, bin)
		instance := askJSON(t, s, "--remove", `module.app["b"]`)
		layers := askJSON(t, s, "--remove", "module.app", "--remove", "terraform_data.subnet", "--remove", "terraform_data.dns")
		wantEqual(t, "references between what goes", layers.Removal.References, []report.Reference{})
		wantEqual(t, "longest chain", layers.LongestChain,
			[]string{`module.app["a"].terraform_data.vm`, `module.app["a"].terraform_data.disk`, "terraform_data.subnet[0]"})

		s.Write("app.tf", appCall(`["a"]`))
		wantEqual(t, "an instance", wavesOf(instance), plannedWaves(s))
		s.Remove("app.tf")
		s.Remove("dns.tf")
		halfway := askJSON(t, s, "--remove", "terraform_data.subnet", "--remove", "terraform_data.dns")
		s.Remove("subnet.tf")
		planned := plannedWaves(s)
		wantEqual(t, "blocks", wavesOf(layers), planned)
		wantEqual(t, "blocks, some deleted already", wavesOf(halfway), planned)
	})
}

func TestRemoveFindsWhatRefersToIt(t *testing.T) {
	t.Parallel()
	s := layeredStack(t, tftest.Terraform(t))
	ask(t, s, "--remove", "terraform_data.net").exits(0).shows(
		"terraform_data.subnet[1] depends on terraform_data.net",
		"locals.tf:1 local.net (reference: terraform_data.net)",
		"outputs.tf.json:1 output.net (depends_on: terraform_data.net)",
		"subnet.tf:3 terraform_data.subnet (indirect reference: terraform_data.net)", "No prevent_destroy")
	wantEqual(t, "a constant output", askJSON(t, s, "--remove", "module.app").Removal.References, []report.Reference{
		{Block: "terraform_data.dns", To: "module.app", Via: report.ViaReference, Position: report.Position{File: "dns.tf", Line: 1}},
	})
	ask(t, s, "--remove", "terraform_data.subnet[0]").exits(0).shows("they shift")
	offline(t, "order", filepath.Join(s.Dir, "terraform.tfstate"), "--remove", "terraform_data.net").exits(0).
		shows("1 object to destroy", "Not checked - what refers to it in the code")

	ask(t, s, "--remove", "terraform_data.subnte").exits(1).complains("did you mean terraform_data.subnet")
	ask(t, s, "--remove", `module.app["c"]`).exits(1).complains(`did you mean module.app["a"] or module.app["b"]`)
	ask(t, s, "--remove", "module.app[a]").exits(1).complains("keep the shell from taking the quotes")
	ask(t, s, "--remove", "net", "--all").exits(1).complains("give one of them")
	s.Write("alone.tf", "resource \"terraform_data\" \"solo\" {}\n"+movedBlock("terraform_data.alone", "terraform_data.solo"))
	ask(t, s, "--remove", "terraform_data.alone").exits(1).complains("give its new address, terraform_data.solo")
	wantEqual(t, "moved", wavesOf(askJSON(t, s, "--remove", "terraform_data.solo")), map[string]int{"terraform_data.solo": 1})
}

func TestRemoveKnowsWhetherAGuardHolds(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		call := func(n int) string { return fmt.Sprintf("module \"db\" {\n  source = \"./db\"\n  count = %d\n}", n) }
		s := tftest.NewStack(t, bin, map[string]string{
			"main.tf": call(2), "db/main.tf": "resource \"terraform_data\" \"db\" {\n  lifecycle { prevent_destroy = true }\n}",
		})
		s.Apply()
		ask(t, s, "--remove", "module.db", "--fail-on", "error").exits(2).shows("protected-destroy", "db/main.tf:2")
		whole, instance := askJSON(t, s, "--remove", "module.db"), askJSON(t, s, "--remove", "module.db[1]")
		for code, foretold := range map[string]*report.Destroy{"": whole, call(1): instance} {
			s.Write("main.tf", code)
			_, err := s.Try("plan")
			wantEqual(t, fmt.Sprint(foretold.Removal.Addresses, " is refused"), foretold.Removal.Guards[0].Holds, err != nil)
		}
	})
}

func TestWhyMarksEachEdge(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := layeredStack(t, bin)
		const vm, net = `module.app["a"].terraform_data.vm`, "terraform_data.net"
		const start = "module.app.terraform_data.vm -> module.app.terraform_data.disk (depends_on, app/main.tf:3) " +
			"-> terraform_data.subnet (reference, app/main.tf:2) "
		ask(t, s, "--why", vm, net).exits(0).shows(start + "-> terraform_data.net (reference, subnet.tf:3)")
		offline(t, "order", s.Dir, "--why", net, vm).exits(0).shows(start)
		ask(t, s, "--why", vm, "terraform_data.alone").exits(0).shows("No chain")
		ask(t, s, "--why", vm, `module.app["b"].terraform_data.disk`).exits(0).shows("No chain", "different instances of one module")
		offline(t, "order", "--why", vm, net, filepath.Join(s.Dir, "terraform.tfstate")).exits(0).shows("in 3 steps", "its code was not read")
		offline(t, "order", "--why", vm).exits(1).complains("--why takes two addresses")
		ask(t, s, "--why", vm, "terraform_data.nte").exits(1).complains("did you mean terraform_data.net")

		s.Write("locals.tf", `locals { net = "" }`)
		s.Write("net.tf", `resource "terraform_data" "net" { input = terraform_data.subnet[0].id }`)
		ask(t, s, "--why", "terraform_data.subnet", net).exits(0).shows(
			"terraform_data.subnet -> terraform_data.net (only remembered by state, subnet.tf:1)",
			"terraform_data.net -> terraform_data.subnet (reference, net.tf:1, not recorded in state)")
	})
}

func TestWhyGoesThroughADataSource(t *testing.T) {
	t.Parallel()
	s := tftest.NewStack(t, tftest.Terraform(t), map[string]string{"main.tf": `resource "terraform_data" "a" {}
data "terraform_remote_state" "b" {
  backend = "local"
  config = { path = "empty.json" }
  depends_on = [terraform_data.a]
}
resource "terraform_data" "c" { input = data.terraform_remote_state.b.backend }`, "empty.json": `{"version": 4}`})
	s.Apply()
	ask(t, s, "--why", "terraform_data.c", "terraform_data.a").exits(0).
		shows("-> data.terraform_remote_state.b (reference, main.tf:7) -> terraform_data.a (depends_on, main.tf:5)")
}

func edgeLines(g report.Graph) (lines []string) {
	for _, edge := range g.Edges {
		lines = append(lines, strings.ReplaceAll(fmt.Sprint(edge.From, " ", edge.To, " ", edge.Cyclic), "terraform_data.", ""))
	}
	return lines
}

func TestTheGraphIsReducedThroughWhatStays(t *testing.T) {
	t.Parallel()
	s := layeredStack(t, tftest.Terraform(t))
	wantEqual(t, "edges", edgeLines(askJSON(t, s, "--remove", "terraform_data.net").Graph),
		[]string{"subnet net false", "module.app.disk subnet false", "module.app.vm module.app.disk false"})
	ask(t, s, "--remove", "terraform_data.net", "--format", "dot").exits(0).shows(`label="module.app"`, `\ndestroyed, wave 1`, `\n2 staying`)
	ask(t, s, "--why", "module.app", "terraform_data.net", "--format", "mermaid").exits(0).shows(`-->|"reference"|`)
	offline(t, "audit", s.Dir, "--format", "dot").exits(1).complains("only `tfstrata order` draws a graph")
}

func TestTheGraphMarksACycle(t *testing.T) {
	t.Parallel()
	var resources []json.RawMessage
	for _, edge := range []string{"ab", "ba", "ca"} {
		resources = append(resources, fmt.Appendf(nil, `{"mode": "managed", "type": "terraform_data", "name": "%c",
			"provider": "provider[\"terraform.io/builtin/terraform\"]", "instances": [{"dependencies": ["terraform_data.%c"]}]}`, edge[0], edge[1]))
	}
	source, err := json.Marshal(map[string]any{"version": 4, "serial": 1, "resources": resources})
	succeed(t, err)
	file := filepath.Join(t.TempDir(), "cycle.tfstate")
	succeed(t, os.WriteFile(file, source, 0o600))
	d := offline(t, "order", file, "--format", "json").exits(0).stack().Destroy
	wantEqual(t, "edges", edgeLines(d.Graph), []string{"c a false", "a b true", "b a true"})
	wantEqual(t, "longest chain", d.LongestChain, []string{})
	offline(t, "order", file, "--format", "mermaid").exits(0).shows(`in a cycle"]:::cyclic`, `==>|"cycle"|`)
}
