package config_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

func TestValuesAgreeWithPlan(t *testing.T) {
	code := files{
		"main.tf": `
variable "env" { default = "default" }
variable "file" { default = "default" }
variable "auto" { default = "default" }
variable "flag_last" { default = "default" }
variable "file_last" { default = "default" }
variable "untyped" {}
variable "number" { type = number }
variable "list" { type = list(string) }
variable "shape" {
  type    = object({ a = optional(string, 5), b = optional(list(object({ c = optional(bool, true) })), [{}]), d = optional(string) })
  default = {}
}
` + objects(
			"order: input = [var.env, var.file, var.auto, var.flag_last, var.file_last]",
			"types: input = [var.untyped, var.number, var.list, var.shape, 12345678901234567890.5]",
			"where: input = [terraform.workspace, path.module, path.root]",
			"counted: count = 2\ninput = count.index * 2",
			"each: for_each = { a = [1], b = [2] }\ninput = [each.key, each.value]",
			"outputs: input = [module.a.out, module.many[*].out, module.keyed[lower(\"A\")].out, module.keyed]",
		) + calls("./m", "a: in = module.b.dir", "b: in = module.a.dir", "many: count = 2\nin = count.index", "keyed:"+keys+"\nin = each.value\nstrict = null"),
		"json.tf.json": `{"variable": {"j": {"type": "list(string)", "default": [1, "${raw}"]}},
			"resource": {"terraform_data": {"json": {"input": ["${var.j}", "${upper(var.env)}!"]}}}}`,
		"m/main.tf": objects("x: input = [var.in, var.strict, path.module]") + `
variable "in" { type = string }
variable "strict" {
  default  = "fallback"
  nullable = false
}
output "out" { value = "<${var.in}>" }
output "dir" { value = path.module }`,
		"terraform.tfvars":   "file = \"tfvars\"\nauto = \"tfvars\"",
		"a.auto.tfvars":      `auto = "a"`,
		"b.auto.tfvars.json": `{"auto": "b"}`,
		"given.tfvars":       "flag_last = \"file\"\nfile_last = \"file\"",
	}
	env := []string{"TF_VAR_env=env", "TF_VAR_file=env", "TF_VAR_untyped=[1]", "TF_VAR_number=07", "TF_VAR_list=[1, true]"}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := newStack(t, bin, code)
		stack.Env = append(stack.Env, env...)
		changes := plan(stack, "-var=file_last=flag", "-var-file=given.tfvars", "-var=flag_last=a=b")
		evaluator := loadStack(stack, bin).Evaluator(config.Inputs{Workspace: "default", Env: env, Files: []config.VarFile{
			config.Var("file_last=flag"), {Name: "given.tfvars", Source: []byte(code["given.tfvars"])}, config.Var("flag_last=a=b"),
		}})
		equal(t, "changes", 15, len(changes))
		for _, c := range changes {
			equal(t, c.Address, config.Value{Status: config.Known, JSON: c.Change.After["input"]}, evaluator.ValueLike(instance(c.Address), path("input"), nil))
		}
	})
}

func TestInstancesFollowOtherResources(t *testing.T) {
	code := files{"main.tf": objects("keyed:"+keys, "counted:"+two, "none: count = 0",
		"each: for_each = T.keyed", "length: count = length(T.counted)", "tried: count = try(T.none[0].output, 1)",
		"names: for_each = { for key, object in resource.T.keyed : upper(key) => object.id }")}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := newStack(t, bin, code)
		var want, got []string
		for _, c := range plan(stack) {
			want = append(want, c.Address)
		}
		tree := loadStack(stack, bin)
		for _, r := range tree.Resources() {
			instances, known := tree.Evaluator(config.Inputs{}).Instances(r.Address)
			equal(t, r.Address.String()+" is known", true, known)
			for _, i := range instances {
				got = append(got, i.String())
			}
		}
		equal(t, "instances", want, got)
	})
}

// describe writes a value as its JSON, "unset" or "? why", with a ! in front if it is sensitive.
func describe(v config.Value) string {
	text := map[config.Status]string{config.Known: string(must(json.Marshal(v.JSON))), config.Unset: "unset", config.Unknown: "? " + v.Why}[v.Status]
	if v.Sensitive {
		return "!" + text
	}
	return text
}

func TestValues(t *testing.T) {
	evaluator := load(files{"main.tf": `resource "t" "r" {
  broken  = 1 / 0 - 1 / 0
  tags    = merge({ A = "a", Id = aws_vpc.main.id }, { Token = var.token })
  time    = timestamp()
  tried   = try(file("x"), "fallback")
  able    = can(data.t.d.out)
  missing = try(var.missing.a, "fallback")
  loop    = local.loop
  none    = null
  space   = terraform.workspace
  remote  = try(module.remote.out, "fallback")
  set     = toset(["b", "a"])
  huge    = 1e99999
  planned = var.planned
  rule {
    port = 1
    note = null
  }
  dynamic "rule" {
    for_each = { x = [2, 3] }
    content {
      dynamic "sub" {
        for_each = rule.value
        iterator = it
        content { name = "${rule.key}${it.value}" }
      }
    }
  }
  dynamic "empty" {
    for_each = []
    content {}
  }
  dynamic "open" {
    for_each = t.other.list
    content {}
  }
  timeouts { create = "1m" }
}
variable "missing" {}
variable "planned" { default = 1 }
variable "token" {
  default   = "s"
  sensitive = true
}
locals { loop = local.loop }
` + calls("a/b/c", "remote")}).Evaluator(config.Inputs{Known: map[string]any{"planned": json.Number("9007199254740993")}})
	for text, want := range map[string]string{
		`tags["A"]`: `"a"`, "tags.Token": `!"s"`, "tags.Other": "unset", "tags.Id": "? refers to aws_vpc.main.id", "tags": "!? refers to aws_vpc.main.id",
		"time": "? calls timestamp()", "tried": "? calls file()", "able": "? refers to data.t.d.out",
		"missing": "? refers to var.missing, which has no value", "loop": "? local.loop refers to itself",
		"none": "unset", "absent.deep": "unset", "space": "? refers to terraform.workspace",
		"remote": "? refers to module.remote, which is not loaded", "broken": "? the expression at main.tf:2 cannot be evaluated",
		"set": `["a","b"]`, "set[0]": "? the path does not fit the value in the code", "huge": "? the expression at main.tf:13 has a number past the limit of 1,200 digits",
		"planned": "9007199254740993", "rule": `[{"port":1},{"sub":[{"name":"x2"},{"name":"x3"}]}]`, "rule[0].port": "1", "rule[2]": "unset",
		"empty": "unset", "open": "? refers to t.other.list", "timeouts.create": `"1m"`,
	} {
		equal(t, text, want, describe(evaluator.ValueLike(instance("t.r"), path(text), nil)))
	}
	for _, address := range []string{"t.r[0]", "t.gone", "module.remote.t.r"} {
		equal(t, address, "? the instance is not in the code", describe(evaluator.ValueLike(instance(address), path("none"), nil)))
	}
	equal(t, "lone block", `{"create":"1m"}`, describe(evaluator.ValueLike(instance("t.r"), path("timeouts"), map[string]any{})))
}

func TestObjectsInJSONSyntax(t *testing.T) {
	evaluator := load(files{"main.tf.json": `{"resource": {"t": {"r": {
		"rule": {"//": "note", "port": 1},
		"outer": {"dynamic": {"x": {"for_each": [], "content": {}}}},
		"dynamic": {"disk": {"for_each": [5], "content": {"size": "${disk.value}"}}}}}}}`}).Evaluator(config.Inputs{})
	r := instance("t.r")
	equal(t, "no shape", config.Unknown, evaluator.ValueLike(r, path("rule"), nil).Status)
	equal(t, "block", `[{"port":1}]`, describe(evaluator.ValueLike(r, path("rule"), decode[any](`[{"port": 2}]`))))
	equal(t, "inside", "1", describe(evaluator.ValueLike(r, path("rule[0].port"), nil)))
	equal(t, "dynamic", `[{"size":5}]`, describe(evaluator.ValueLike(r, path("disk"), nil)))
	equal(t, "nested dynamic", config.Unknown, evaluator.ValueLike(r, path("outer[0].x"), nil).Status)
}

func TestBrokenVarFileHidesDefaults(t *testing.T) {
	tree := load(files{"main.tf": "variable \"v\" { default = 1 }\n" + objects("a: input = var.v"), "terraform.tfvars": "v = ["})
	got := tree.Evaluator(config.Inputs{}).ValueLike(instance("terraform_data.a"), path("input"), nil)
	equal(t, "value", "? depends on terraform.tfvars, which cannot be read", describe(got))
}

func TestSecrets(t *testing.T) {
	tree := load(files{"main.tf": `
variable "token" {
  default   = "default"
  sensitive = true
}
variable "short" {
  ephemeral = true
  default   = { pin = 1234, on = true, empty = "" }
}
variable "public" { default = "public" }
locals { mixed = { a = sensitive("local"), b = "public", c = upper(var.token) } }
output "o" {
  value     = ["output", t.r.id]
  sensitive = true
}
` + calls("./m", "keyed:"+keys+"\nin = \"key-${each.key}\"", "open: for_each = t.r.set\nin = \"constant\""),
		"m/main.tf": "variable \"in\" {\nsensitive = true\ndefault = \"child\"\n}",
	})
	got := tree.Evaluator(config.Inputs{Env: []string{"TF_VAR_token=env"}, Files: []config.VarFile{config.Var("token=flag")}}).Secrets()
	var texts []string
	for _, secret := range got {
		texts = append(texts, secret.Name+"="+value.Encode(secret.JSON))
	}
	equal(t, "secrets", []string{
		`c="FLAG"`, `in="child"`, `in="constant"`, `token="default"`, `token="env"`, `token="flag"`, `in="key-a"`, `in="key-b"`, `a="local"`,
		`o=["output",null]`, `short={"empty":"","on":true,"pin":1234}`,
	}, texts)
}

func TestLiterals(t *testing.T) {
	tree := load(files{"main.tf": `
variable "hidden" {
  sensitive = true
  default   = "hidden-key"
}
locals {
  keys   = ["local-key"]
  unused = "unused"
}
resource "t" "r" {
  for_each = toset(concat(local.keys, ["own-key", nonsensitive(var.hidden)]))
  name     = each.key == "condition" ? "yes" : "${each.key}-suffix"
  policy   = jsonencode({ a = ["deep"], b = sensitive("wrapped") })
  dynamic "rule" {
    for_each = []
    content { cidr = "in-block" }
  }
}`})
	var texts []string
	for _, literal := range tree.Evaluator(config.Inputs{}).Literals() {
		texts = append(texts, strings.Join(literal.Names, ".")+"="+literal.Text)
	}
	slices.Sort(texts)
	equal(t, "literals", []string{"=local-key", "=own-key", "name=yes", "policy=a", "policy=b", "policy=deep", "rule.cidr=in-block"}, texts)
}
