package config_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

var referring = files{
	"main.tf": objects("a", "b", "c", "d", "e", "f", "many:"+two,
		"direct: input = T.many[0].id",
		"local: input = local.outer",
		"shadow: input = [for terraform_data in [{ a = 1 }] : T.a]",
		"counted: count = length(T.many)",
		"waits: depends_on = [T.a, module.plain]",
		"waits_output: depends_on = [module.plain.given]",
		"trigger: lifecycle { replace_triggered_by = [T.b.id] }",
		"checked: lifecycle {\nprecondition {\ncondition = T.c.id != \"\"\nerror_message = \"no\"\n}\n}",
		"provisioned: provisioner \"local-exec\" {\ncommand = \"echo ${self.id} ${T.d.id}\"\n}",
		"output: input = module.plain.given",
		"ordered: input = module.plain.late",
		"whole: input = module.plain",
		"indexed: input = module.gated[0].constant",
		"splat: input = module.gated[*].given",
		"computed: count = 1\ninput = module.gated[count.index].constant",
	) + calls("./m", "plain: in = T.a.id\nunused = T.f.id", "gated: count = length(T.many)\nin = T.b.id\ndepends_on = [T.c]") + `
locals {
  outer = local.inner
  inner = T.e.id
}`,
	"json.tf.json": `{"resource": {"terraform_data": {"json": {"input": {"k": ["${T.a.id}"]}, "depends_on": ["T.b"]}}}}`,
	"m/main.tf": objects("uses: input = var.in", "idle") + calls("../leaf", "leaf") + `
variable "in" {}
variable "unused" { default = null }
output "given" { value = var.in }
output "constant" { value = 1 }
output "late" {
  value      = 1
  depends_on = [T.idle]
}`,
	"leaf/main.tf": objects("x"),
}

func closure(tree *config.Tree, from addr.Resource, found map[string]bool) map[string]bool {
	for _, edge := range tree.Dependencies(from) {
		found[edge.On.String()] = true
		closure(tree, edge.On, found)
	}
	return found
}

func TestDependenciesAgreeWithState(t *testing.T) {
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := newStack(t, bin, referring)
		stack.Apply()
		tree := loadStack(stack, bin)
		recorded := decode[struct {
			Resources []struct {
				Module, Type, Name string
				Instances          []struct{ Dependencies []string }
			}
		}](stack.Run("state", "pull")).Resources
		equal(t, "resources in state", 32, len(recorded))
		for _, r := range recorded {
			address := resource(strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, "."))
			equal(t, address.String(), r.Instances[0].Dependencies, slices.Sorted(maps.Keys(closure(tree, address, map[string]bool{}))))
		}
	})
}

func TestDependencyDetails(t *testing.T) {
	tree := load(files{"main.tf": `resource "t" "r" {
  for_each = t.set
  a        = t.list[local.i].id
  b        = [t.list[*].arn, t.set["k"].name, data.t.d.out, local.loop]
  c        = each.value
  d        = module.m[each.key].out
  dynamic "rule" {
    for_each = t.one.rules
    iterator = t
    content { port = t.list }
  }
  depends_on = [t.one, module.m]
  lifecycle { replace_triggered_by = [t.set[each.key].id] }
}
resource "t" "one" {}
resource "t" "list" { count = 2 }
resource "t" "set" { for_each = {} }
check "c" {
  data "t" "d" {}
}
locals { loop = local.loop }
` + calls("./m", "m:"+keys), "m/main.tf": "resource \"t\" \"in\" {}\noutput \"out\" { value = t.in.id }"})
	var got []string
	for _, edge := range tree.Dependencies(resource("t.r")) {
		got = append(got, fmt.Sprintf("%d: %s <%d- %s %s", edge.Pos.Line, edge.Argument, edge.Via, edge.On, edge.Attribute))
	}
	equal(t, "edges", []string{
		"3: a <0- t.list id", "4: b <0- t.list arn", "8: rule <0- t.one rules", "12:  <1- t.one ",
		"2:  <0- t.set ", "4: b <0- t.set name", "5: c <0- t.set ", "13:  <2- t.set id", "4: b <0- data.t.d out",
		"6:  <0- module.m.t.in ", "6: d <0- module.m.t.in id", "12:  <1- module.m.t.in ", "12:  <1- module.m.t.in id",
	}, got)
	got = nil
	for _, entry := range tree.Resource(resource("t.r")).DependsOn {
		got = append(got, fmt.Sprint(entry.Text, " ", entry.Module, tree.Targets(entry)))
	}
	equal(t, "depends_on", []string{"t.one false [t.one]", "module.m true [module.m.t.in]"}, got)
}
