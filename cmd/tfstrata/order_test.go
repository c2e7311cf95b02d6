package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// destroyLines returns "wave address reason [after]" for each destroyed object.
func destroyLines(s *report.Stack) []string {
	var lines []string
	for _, o := range s.Destroy.Objects {
		lines = append(lines, fmt.Sprint(o.Wave, " ", o.Address, " ", o.Reason, " ", o.After))
	}
	return lines
}

// destroyAll runs a destroy, and returns the objects in the order in which it began on them.
func destroyAll(s *tftest.Stack) (addresses []string) {
	for _, match := range regexp.MustCompile(`(?m)^(.+): Destroying`).FindAllStringSubmatch(s.Run("destroy", "-auto-approve", "-no-color"), -1) {
		addresses = append(addresses, match[1])
	}
	return addresses
}

func movedBlock(from, to string) string {
	return fmt.Sprintf("moved {\n  from = %s\n  to = %s\n}\n", from, to)
}

func TestOrderSaysWhyEachObjectGoes(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{
			"m/main.tf": `resource "terraform_data" "x" {}`,
			"main.tf": `
resource "terraform_data" "net" {}
resource "terraform_data" "vm" { input = terraform_data.net.id }
resource "terraform_data" "stays" { depends_on = [terraform_data.net] }
resource "terraform_data" "counted" { count = 2 }
resource "terraform_data" "keyed" { for_each = toset(["a", "b c"]) }
resource "terraform_data" "old" {}
resource "terraform_data" "released" {}
module "m" { source = "./m" }`,
		})
		s.Apply()
		// OpenTofu's removed block never destroys, and older versions take no lifecycle.
		keep := map[string]string{"terraform": "lifecycle { destroy = false }"}[bin.Name]
		s.Write("main.tf", `
resource "terraform_data" "stays" {}
resource "terraform_data" "counted" { count = 1 }
resource "terraform_data" "keyed" { for_each = toset(["a"]) }
resource "terraform_data" "new" {}
removed {
  from = terraform_data.released
  `+keep+"\n}\n"+movedBlock("terraform_data.old", "terraform_data.new"))

		fromCode := []string{
			"1 terraform_data.vm block-deleted []",
			"1 module.m.terraform_data.x module-deleted []",
			"2 terraform_data.net block-deleted [terraform_data.vm]",
		}
		fromPlan := append([]string{"1 terraform_data.counted[1] count-shrunk []", `1 terraform_data.keyed["b c"] key-gone []`}, fromCode...)
		planned, read := live(t, bin, s, "order").exits(0).stack(), live(t, bin, s, "order", "--offline").exits(0).stack()
		wantEqual(t, "live", destroyLines(planned), fromPlan)
		wantEqual(t, "live gaps", planned.NotChecked, []string{})
		wantEqual(t, "offline", destroyLines(read), fromCode)
		if gaps := strings.Join(read.NotChecked, "\n"); !strings.Contains(gaps, "count") || !strings.Contains(gaps, "for_each") {
			t.Errorf("--offline does not own up to its limits: %q", gaps)
		}
		for _, d := range []*report.Destroy{planned.Destroy, read.Destroy} {
			wantEqual(t, d.Basis, d.Released, []report.Released{{Address: "terraform_data.released", Reason: report.RemovedBlock}})
			wantEqual(t, d.Basis, d.Dependents, []report.Dependent{{Address: "terraform_data.stays", DependsOn: []string{"terraform_data.net"}}})
		}

		// The code has dropped a dependency and moved an object, which a state alone cannot know.
		alone := offline(t, "order", filepath.Join(s.Dir, "terraform.tfstate"), "--format", "json").exits(0).shows("terraform_data.old").stack()
		wantEqual(t, "a state alone", destroyLines(alone)[9:], []string{"2 terraform_data.net full-destroy [terraform_data.stays terraform_data.vm]"})
		all := live(t, bin, s, "order", "--all").exits(0).stack()
		wantEqual(t, "--all", destroyLines(all)[9:], []string{"2 terraform_data.net full-destroy [terraform_data.vm]"})
		var predicted []string
		for _, doomed := range all.Destroy.Objects {
			predicted = append(predicted, doomed.Address)
		}
		wantEqual(t, "destroyed", slices.Sorted(slices.Values(predicted)), slices.Sorted(slices.Values(destroyAll(s))))
	})
}

func TestOrderBlamesTheModuleCallThatShrank(t *testing.T) {
	t.Parallel()
	outer := func(sizes string) string {
		return "module \"outer\" {\n  source = \"./outer\"\n  for_each = " + sizes + "\n  n = each.value\n}"
	}
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{
		"main.tf":       outer("{ a = 2, b = 1 }"),
		"outer/main.tf": "variable \"n\" {}\nmodule \"inner\" {\n  source = \"../inner\"\n  count = var.n\n}",
		"inner/main.tf": `resource "terraform_data" "x" {}`,
	})
	s.Apply()
	s.Write("main.tf", outer("{ a = 1 }"))
	wantEqual(t, "destroy", destroyLines(live(t, bin, s, "order").exits(0).stack()), []string{
		`1 module.outer["a"].module.inner[1].terraform_data.x count-shrunk []`,
		`1 module.outer["b"].module.inner[0].terraform_data.x key-gone []`,
	})
}

func TestOrderListsDeposedObjects(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		code := func(command string) string {
			return fmt.Sprintf(`resource "terraform_data" "a" {
  triggers_replace = %[1]q
  provisioner "local-exec" { command = %[1]q }
  lifecycle { create_before_destroy = true }
}`, command)
		}
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": code("exit 0")})
		s.Apply()
		s.Write("main.tf", code("exit 1"))
		if _, err := s.Try("apply", "-auto-approve"); err == nil {
			t.Fatal("the replacement did not fail")
		}
		for _, mode := range []string{"--offline=false", "--offline"} {
			got := live(t, bin, s, "order", mode).exits(0).stack()
			wantEqual(t, mode, destroyLines(got), []string{"1 terraform_data.a deposed []"})
			wantEqual(t, "length of the deposed key", len(got.Destroy.Objects[0].Deposed), 8)
		}
	})
}

func TestAFullDestroyFollowsTheCode(t *testing.T) {
	t.Parallel()
	data := func(label, lines string) string {
		return fmt.Sprintf("resource \"terraform_data\" %q { %s }\n", label, lines)
	}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": data("left", "") + data("right", "depends_on = [terraform_data.left]")})
		s.Apply()
		s.Write("main.tf", data("left", "depends_on = [terraform_data.right]")+data("right", ""))
		run := live(t, bin, s, "order", "--all").exits(0).shows("the code has the reverse")
		wantEqual(t, "order", run.stack().Destroy.LongestChain, destroyAll(s))

		s.Write("main.tf", data("left", "")+data("right", "input = terraform_data.left.id"))
		s.Apply()
		s.Write("main.tf", data("left", "input = terraform_data.right.id")+data("right", ""))
		wantEqual(t, "warnings", ruleAndAddress(live(t, bin, s, "order", "--all").stack()), []string{"destroy-cycle terraform_data.right"})
		if _, err := s.Try("destroy", "-auto-approve"); err == nil || !strings.Contains(err.Error(), "Cycle") {
			t.Errorf("the destroy gave %v", err)
		}
	})
}

func TestAReplacedObjectDoesNotStay(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	const code = "resource \"terraform_data\" \"old\" {}\nresource \"terraform_data\" \"user\" { triggers_replace = terraform_data.old.id }\n"
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": code})
	s.Apply()
	s.Write("main.tf", strings.ReplaceAll(code, "old", "new"))
	order := live(t, bin, s, "order").exits(0).stack().Destroy
	wantEqual(t, "replaced", order.Replaced[0].Address, "terraform_data.user")
	wantEqual(t, "staying", order.Dependents, []report.Dependent{})
}
