package follow_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/remedy/follow"
	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// A case's files mark each edit as «before→after». A file's name follows "-- " on a line of its own.
type example struct {
	name, files, address, path string
	// want is the JSON of the object's attributes, or "" for one that was deleted.
	want string
	// refusal is a part of the reason, where there is no edit.
	refusal string
}

const vpc = `resource "aws_vpc" "a" `

var examples = []example{
	{name: "a literal keeps its comment", path: "cidr_block", want: `{"cidr_block":"b"}`, files: vpc + "{\n  cidr_block = «\"a\"→\"b\"» # why\n}\n"},
	{name: "text stays text", path: "cidr_block", want: `{"cidr_block":"${x} %{y}\n\"\u001b"}`, files: vpc + `{ cidr_block = «"a"→"$${x} %%{y}\n\"\u001b"» }`},
	{name: "an argument that was left out", path: "enable_dns_hostnames", want: `{"enable_dns_hostnames":true}`,
		files: vpc + "{\n\tcidr_block = \"a\" // here\n«→\tenable_dns_hostnames = true\n»\n\tlifecycle {}\n}\n"},
	{name: "a block on one line", path: "enable_dns_hostnames", want: `{"enable_dns_hostnames":true}`,
		files: vpc + "{« cidr_block = \"a\" →\n  cidr_block = \"a\"\n  enable_dns_hostnames = true\n»}\n"},
	{name: "an argument that is gone", path: "cidr_block", want: `{}`, files: vpc + "{\n«  cidr_block = \"a\"\n→»}\n"},
	{name: "Windows line endings", path: `tags["B"]`, want: `{"tags":{"B":"b"}}`, files: vpc + "{\r\n  tags = {\r\n    A = \"a\" # c\r\n«→    B = \"b\"\r\n»  }\r\n}\r\n"},
	{name: "a key that needs quotes", path: `tags["a/b"]`, want: `{"tags":{"a/b":"b"}}`, files: vpc + `{ tags = { A = 1«→, "a/b" = "b"» } }`},
	{name: "a number in a tag stays one", path: `tags["A"]`, want: `{"tags":{"A":"2"}}`, files: vpc + `{ tags = { A = «1→2» } }`},
	{name: "a key that is gone", path: `tags["A"]`, want: `{"tags":{"B":"b"}}`, files: vpc + `{ tags = { «A = "a", →»B = "b" } }`},
	{name: "a key goes from every map of a merge", path: `tags["A"]`, want: `{"tags":{}}`,
		files: "locals { t = {« A = 1 →»} }\n" + vpc + `{ tags = merge(local.t, { B = 2«, A = 2→» }) }`},
	{name: "the map of a merge that has the key", path: `tags["A"]`, want: `{"tags":{"A":"b"}}`,
		files: "locals { t = { A = «\"a\"→\"b\"» } }\n" + vpc + `{ tags = merge(local.t, { B = 2 }) }`},
	{name: "a part of a template", path: "cidr_block", want: `{"cidr_block":"10.1.0.0/24"}`,
		files: "locals { n = 1 }\n" + vpc + `{ cidr_block = "10.${local.n}«.0.0/16→.0.0/24»" }`},
	{name: "what a template refers to", path: "cidr_block", want: `{"cidr_block":"10.7.0.0/16"}`,
		files: "locals { n = «1→7» }\n" + vpc + `{ cidr_block = "10.${local.n}.0.0/16" }`},
	{name: "a heredoc stays one", path: "cidr_block", want: `{"cidr_block":"a\n  ${b}\n"}`,
		files: vpc + "{\n  cidr_block = <<-EOT\n    a\n«→      $${b}\n»  EOT\n}\n"},
	{name: "a heredoc with a reference", path: "cidr_block", want: `{"cidr_block":"a 1\n  c\n\nd\n1\n"}`,
		files: "locals { n = 1 }\n" + vpc + "{\n  cidr_block = <<-EOT\n    a ${local.n}\n      «b→c\n\n    d»\n    ${local.n}\n  EOT\n}\n"},
	{name: "a policy in a heredoc", address: "aws_iam_role.a", path: "assume_role_policy", want: `{"assume_role_policy":"{\"A\":[\"x\",\"y\"],\"R\":\"b-2/*\",\"V\":1}"}`,
		files: "locals { b = «1→2» }\nresource \"aws_iam_role\" \"a\" {\n  assume_role_policy = <<-EOT\n    {\n      \"V\": 1,\n      \"A\": [\"x\"«→, \"y\"»],\n      \"R\": \"b-${local.b}/*\"\n    }\n  EOT\n}\n"},
	{name: "a policy in a file", address: "aws_iam_role.a", path: "assume_role_policy", want: `{"assume_role_policy":"{\"A\":\"${y}\"}"}`,
		files: `resource "aws_iam_role" "a" { assume_role_policy = file("${path.module}/p.json") }` + "\n-- p.json\n{ \"A\": «\"x\"→\"${y}\"» }\n"},
	{name: "a policy in a template", address: "aws_iam_role.a", path: "assume_role_policy", want: `{"assume_role_policy":"{\"A\":\"y\",\"B\":\"c\"}"}`,
		files: `resource "aws_iam_role" "a" { assume_role_policy = templatefile("p.tftpl", { b = «"b"→"c"» }) }` + "\n-- p.tftpl\n{ \"A\": «\"x\"→\"y\"», \"B\": \"${b}\" }\n"},
	{name: "a policy of a data source", address: "aws_iam_role.a", path: "assume_role_policy",
		want: `{"assume_role_policy":"{\"Statement\":[{\"Action\":[\"b\",\"a\"],\"Principal\":{\"AWS\":\"y\"}},{\"Effect\":\"Deny\",\"Action\":\"c\",\"Condition\":{\"Bool\":{\"k\":\"false\"}}}]}"}`,
		files: `resource "aws_iam_role" "a" { assume_role_policy = data.aws_iam_policy_document.p.json }` + `
data "aws_iam_policy_document" "p" {
  statement {
    actions = ["a"«→, "b"»]
    principals {
      type        = "AWS"
      identifiers = [«"x"→"y"»]
    }
  }
«→  statement {
    actions = ["c"]
    effect  = "Deny"
    condition {
      test     = "Bool"
      values   = ["false"]
      variable = "k"
    }
  }
»}
`},
	{name: "a document in YAML", path: "cidr_block", want: `{"cidr_block":"image: app:2\nn: 1\n"}`, files: vpc + `{ cidr_block = yamlencode({ image = «"app:1"→"app:2"», n = 1 }) }`},
	{name: "a comment goes with its element", address: "aws_autoscaling_group.a", path: "vpc_zone_identifier", want: `{"vpc_zone_identifier":["b","c"]}`,
		files: "resource \"aws_autoscaling_group\" \"a\" {\n  vpc_zone_identifier = [\n«    \"a\", # about a\n→»    \"b\",\n«→    \"c\",\n»  ]\n}\n"},
	{name: "an entry before the defaults that it is merged over", address: `aws_vpc.a["x"]`, path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: vpc + "{\n  for_each = { for k, v in { x = {«→ c = \"b\" »} } : k => merge({ c = \"a\" }, v) }\n  cidr_block = each.value.c\n}\n"},
	{name: "a new rule of a dynamic block", address: "aws_security_group.a", path: "ingress",
		want:  `{"ingress":[{"from_port":80,"protocol":"tcp"},{"from_port":22,"protocol":"tcp","description":"","self":false}]}`,
		files: "variable \"r\" { default = [{ port = 80 }«→, { port = 22 }»] }\nresource \"aws_security_group\" \"a\" {\n  dynamic \"ingress\" {\n    for_each = var.r\n    content {\n      from_port = ingress.value.port\n      protocol = \"tcp\"\n      description = try(ingress.value.text, null)\n    }\n  }\n}\n"},
	{name: "a rule that a dynamic block cannot make", address: "aws_security_group.a", path: "ingress", want: `{"ingress":[{"from_port":80,"protocol":"tcp"},{"from_port":53,"protocol":"udp"}]}`,
		files: "resource \"aws_security_group\" \"a\" {\n  dynamic \"ingress\" {\n    for_each = [80]\n    content {\n      from_port = ingress.value\n      protocol = \"tcp\"\n    }\n  }\n«→  ingress {\n    from_port = 53\n    protocol  = \"udp\"\n  }\n»}\n"},
	{name: "a switch", path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: "variable \"big\" { default = «false→true» }\n" + vpc + `{ cidr_block = var.big ? "b" : "a" }`},
	{name: "the result that is taken", path: "cidr_block", want: `{"cidr_block":"c"}`,
		files: vpc + `{ cidr_block = terraform.workspace == "prod" ? «"b"→"c"» : "a" }`},
	{name: "the last tfvars file", path: "cidr_block", want: `{"cidr_block":"d"}`,
		files: "variable \"c\" { default = \"a\" }\n" + vpc + "{ cidr_block = var.c }\n-- terraform.tfvars\nc = \"b\"\n-- x.auto.tfvars\nc = «\"c\"→\"d\"»\n"},
	{name: "a named file gets what the default gave", path: "cidr_block", want: `{"cidr_block":"d"}`,
		files: "variable \"c\" { default = \"a\" }\n" + vpc + "{ cidr_block = var.c }\n-- prod.tfvars\nx = 1«→\nc = \"d\"\n»"},
	{name: "a tfvars file in JSON", path: `tags["B"]`, want: `{"tags":{"B":"${b}"}}`,
		files: "variable \"t\" {}\n" + vpc + "{ tags = var.t }\n-- terraform.tfvars.json\n{\n  \"t\": {\n    \"A\": \"a\"«→,\n    \"B\": \"${b}\"»\n  }\n}"},
	{name: "code in JSON", path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: "locals { c = «\"a\"→\"b\"» }\n-- x.tf.json\n" + `{"resource":{"aws_vpc":{"a":{"cidr_block":"${local.c}"}}}}`},
	{name: "an override file", path: "cidr_block", want: `{"cidr_block":"c"}`,
		files: vpc + "{ cidr_block = \"a\" }\n-- override.tf\n" + vpc + `{ cidr_block = «"b"→"c"» }`},
	{name: "an optional attribute", address: `aws_vpc.a["y"]`, path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: "variable \"v\" {\n  type = map(object({ c = optional(string, \"a\") }))\n  default = { x = {}, y = {«→ c = \"b\" »} }\n}\n" + vpc + "{\n  for_each = var.v\n  cidr_block = each.value.c\n}\n"},
	{name: "what try falls back from", address: `aws_vpc.a["y"]`, path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: vpc + "{\n  for_each = { x = {}, y = {«→ c = \"b\" »} }\n  cidr_block = try(each.value.c, \"a\")\n}\n"},
	{name: "what lookup lacks", path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: vpc + `{ cidr_block = lookup({ dev = "d"«→, prod = "b"» }, terraform.workspace, "a") }`},
	{name: "a list that is made a map", address: `aws_vpc.a["y"]`, path: "cidr_block", want: `{"cidr_block":"c"}`,
		files: "locals { l = [{ n = \"x\", c = \"a\" }, { n = \"y\", c = «\"a\"→\"c\"» }] }\n" + vpc + "{\n  for_each = { for v in local.l : v.n => v }\n  cidr_block = each.value.c\n}\n"},
	{name: "lists that are flattened", address: `aws_vpc.a["y1"]`, path: "cidr_block", want: `{"cidr_block":"c"}`,
		files: "locals { m = { x = [\"a\"], y = [\"a\", «\"b\"→\"c\"»] } }\n" + vpc +
			"{\n  for_each = { for v in flatten([for k, l in local.m : [for i, c in l : { n = \"${k}${i}\", c = c }]]) : v.n => v }\n  cidr_block = each.value.c\n}\n"},
	{name: "maps that are merged from a list", path: `tags["B"]`, want: `{"tags":{"B":"c"}}`, files: vpc + `{ tags = merge(values({ x = { B = "a" }, y = { B = «"b"→"c"» } })...) }`},
	{name: "a list that is joined", path: "cidr_block", want: `{"cidr_block":"a,c,b"}`, files: vpc + `{ cidr_block = lower(join(",", ["a", «→"c", »"b"])) }`},
	{name: "a text that is split", address: "aws_autoscaling_group.a", path: "vpc_zone_identifier", want: `{"vpc_zone_identifier":["a","c"]}`,
		files: `resource "aws_autoscaling_group" "a" { vpc_zone_identifier = split(",", «"a,b"→"a,c"») }`},
	{name: "an element by its count", address: `aws_vpc.a[1]`, path: "cidr_block", want: `{"cidr_block":"c"}`,
		files: vpc + "{\n  count = 2\n  cidr_block = element([\"a\", «\"b\"→\"c\"»], count.index)\n}\n"},
	{name: "a module's default gets an argument", address: "module.m.aws_vpc.a", path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: "module \"m\" {\n  source = \"./m\"\n«→  c = \"b\"\n»}\n-- m/main.tf\nvariable \"c\" { default = \"a\" }\n" + vpc + "{ cidr_block = var.c }\n"},
	{name: "a module's output", path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: "module \"m\" { source = \"./m\" }\n" + vpc + "{ cidr_block = module.m.c }\n-- m/main.tf\noutput \"c\" { value = «\"a\"→\"b\"» }\n"},
	{name: "a field of a policy", address: "aws_iam_role.a", path: "assume_role_policy", want: `{"assume_role_policy":"{\"S\":[{\"A\":[\"x\",\"y\"],\"N\":\"1\"}]}"}`,
		files: `resource "aws_iam_role" "a" { assume_role_policy = jsonencode({ S = [{ A = ["x"«→, "y"»], N = «1→"1"»«, Sid = ""→» }] }) }`},
	{name: "one of joined lists", address: "aws_autoscaling_group.a", path: "vpc_zone_identifier", want: `{"vpc_zone_identifier":["d","a"]}`,
		files: "locals {\n  l = [\n    \"a\",\n«    \"b\", # old\n→»  ]\n}\n" + `resource "aws_autoscaling_group" "a" { vpc_zone_identifier = concat([«"c"→"d"»], local.l) }`},
	{name: "a rule like its neighbours", address: "aws_security_group.a", path: "ingress",
		want:  `{"ingress":[{"to_port":22,"from_port":22,"description":""},{"to_port":443,"from_port":443}]}`,
		files: "resource \"aws_security_group\" \"a\" {\n\n  ingress {\n    to_port   = 443\n    from_port = 443\n  }\n«→\n  ingress {\n    to_port   = 22\n    from_port = 22\n  }\n»}\n"},
	{name: "a rule of a dynamic block over a set", address: "aws_security_group.a", path: "ingress", want: `{"ingress":[{"from_port":80},{"from_port":8443}]}`,
		files: "resource \"aws_security_group\" \"a\" {\n  dynamic \"ingress\" {\n    for_each = toset([«443→8443», 80«, 9000→»])\n    content { from_port = ingress.value }\n  }\n}\n"},
	{name: "the last rule", address: "aws_security_group.a", path: "ingress", want: `{"ingress":[]}`,
		files: "resource \"aws_security_group\" \"a\" {\n  ingress «{ from_port = 1 }→= []»\n}\n"},
	{name: "a block that was left out", address: "aws_ecr_repository.a", path: "image_scanning_configuration[0].scan_on_push", want: `{"image_scanning_configuration":[{"scan_on_push":true}]}`,
		files: "resource \"aws_ecr_repository\" \"a\" {\n  name = \"a\"\n«→\n  image_scanning_configuration {\n    scan_on_push = true\n  }\n»}\n"},

	{name: "a deleted object takes its comment along", files: "# File.\n\n«# About a.\n" + vpc + "{}\n\n→»# About b.\nresource \"aws_vpc\" \"b\" {}\n"},
	{name: "a deleted key", address: `aws_vpc.a["y"]`, files: vpc + `{ for_each = toset(["x"«, "y"→»]) }`},
	{name: "a deleted switch", address: `aws_vpc.a[0]`, files: "variable \"on\" { default = «true→false» }\n" + vpc + `{ count = var.on ? 1 : 0 }`},
	{name: "the deleted last of a count", address: `aws_vpc.a[2]`, files: vpc + `{ count = «3→2» }`},

	{name: "a count that is a length", address: `aws_vpc.a[0]`, files: vpc + `{ count = length(["a"]) }`, refusal: "length() computes it, which cannot be worked back (main.tf:1)"},
	{name: "arithmetic", path: "cidr_block", want: `{"cidr_block":"3"}`, files: vpc + `{ cidr_block = 1 + 1 }`, refusal: "an expression computes it"},
	{name: "a function", path: "cidr_block", want: `{"cidr_block":"b"}`, files: vpc + `{ cidr_block = format("%s", "a") }`, refusal: "format() computes it"},
	{name: "another resource", path: "cidr_block", want: `{"cidr_block":"b"}`,
		files: "resource \"aws_vpc\" \"b\" {}\n" + vpc + `{ cidr_block = aws_vpc.b.tags["CANARY"] }`, refusal: "it comes from aws_vpc.b.tags (main.tf:2)"},
	{name: "the environment", path: "cidr_block", want: `{"cidr_block":"b"}`, files: "variable \"env\" {}\n" + vpc + `{ cidr_block = var.env }`, refusal: "TF_VAR_env sets it"},
	{name: "locals in a ring", path: "cidr_block", want: `{"cidr_block":"b"}`, files: "locals { a = local.a }\n" + vpc + `{ cidr_block = local.a }`, refusal: "computes it"},
}

func TestEdits(t *testing.T) {
	t.Parallel()
	// Both are cut from what the AWS provider 6.46.0 gives.
	var schemas tfjson.ProviderSchemas
	var policy tfjson.Schema
	for name, into := range map[string]any{"../../../fixtures/aws/captured/schema.json": &schemas, "testdata/aws_iam_policy_document.json": &policy} {
		text, err := os.ReadFile(name)
		if err = errors.Join(err, json.Unmarshal(text, into)); err != nil {
			t.Fatal(err)
		}
	}
	schemas.Schemas["registry.terraform.io/hashicorp/aws"].DataSourceSchemas = map[string]*tfjson.Schema{"aws_iam_policy_document": &policy}
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			files := version(e.files, 0)
			err := e.solve(t, files, value.NewShapes(&schemas))
			if (err == nil) != (e.refusal == "") || err != nil && !strings.Contains(err.Error(), e.refusal) {
				t.Errorf("got the reason %v, want %q", err, e.refusal)
			}
			if diff := cmp.Diff(version(e.files, 1), files); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// version takes one side of each edit.
func version(marked string, side int) map[string]string {
	for strings.Contains(marked, "«") {
		before, rest, _ := strings.Cut(marked, "«")
		edit, after, _ := strings.Cut(rest, "»")
		marked = before + strings.Split(edit, "→")[side] + after
	}
	files := map[string]string{}
	for _, file := range strings.Split("main.tf\n"+marked, "-- ") {
		name, text, _ := strings.Cut(file, "\n")
		files[name] = text
	}
	return files
}

// solve edits the files until no edit is left.
func (e example) solve(t *testing.T, files map[string]string, shapes *value.Shapes) error {
	t.Helper()
	address, _ := addr.ParseInstance(map[bool]string{true: "aws_vpc.a", false: e.address}[e.address == ""])
	target := follow.Target{Address: address, Shape: shapes.Of("", addr.Managed, address.Type)}
	target.Path, _ = addr.ParsePath(e.path)
	wanted, _ := value.Decode([]byte(e.want))
	target.Want = func(at addr.Path) any { return value.Get(wanted, at) }
	target.Was = func(addr.Path) any { return nil }
	for range 10 {
		code := load(t, maps.Clone(files))
		code.Shapes = shapes
		next := func() (*hcledit.Edit, error) { return code.Set(target) }
		if e.want == "" {
			next = func() (*hcledit.Edit, error) { return code.Delete(address) }
		}
		edit, err := next()
		if edit == nil && err == nil && e.want != "" && misses(code, target) {
			t.Error("there is no more to edit, and the code does not give the value")
		}
		if edit == nil {
			return err
		}
		files[edit.File] = string(hcledit.Apply([]byte(files[edit.File]), []hcledit.Edit{*edit}))
	}
	return errors.New("the edits come to no end")
}

// misses is false for a JSON document, which may come of a file or a data source, and which the files show anyway.
func misses(code *follow.Code, target follow.Target) bool {
	meets, known := code.Meets(target)
	_, isDocument := value.Document(target.Want(target.Path))
	return known && !meets && !isDocument
}

func load(t *testing.T, files map[string]string) *follow.Code {
	t.Helper()
	memory, inputs := config.Memory{}, config.Inputs{Workspace: "prod", Env: []string{"TF_VAR_env=a"}}
	for name, text := range files {
		memory[name] = []byte(text)
	}
	if source, named := memory["prod.tfvars"]; named {
		inputs.Files = []config.VarFile{{Name: "prod.tfvars", Source: source}}
	}
	tree, err := config.Load(memory, config.Options{})
	if err != nil {
		t.Fatalf("%v in %q", err, files)
	}
	return &follow.Code{
		Tree: tree, Inputs: inputs, Evaluator: tree.Evaluator(inputs), Position: config.Pos.String,
		Open:   func(name string) bool { return memory[name] != nil },
		Source: func(name string) []byte { return memory[name] }, Allow: func(hcledit.Edit) error { return nil },
	}
}
