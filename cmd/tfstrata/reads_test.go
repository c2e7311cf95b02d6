package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

func backendBlock(kind, settings string) string {
	return fmt.Sprintf("terraform {\n  backend %q {\n    %s\n  }\n}\n", kind, strings.ReplaceAll(settings, ", ", "\n    "))
}

// stateReader returns the data source net, on four lines.
func stateReader(kind, settings string) string {
	return fmt.Sprintf("data \"terraform_remote_state\" \"net\" {\n  backend = %q\n  config = { %s }\n}\n", kind, settings)
}

func bucketState(key string) string { return fmt.Sprintf(`bucket = "acme", key = %q`, key) }

const (
	idOutput = `output "id" { value = "x" }` + "\n"
	readsID  = `resource "terraform_data" "x" { input = data.terraform_remote_state.net.outputs.id }` + "\n"
)

// byCode runs a command on the code alone, with git and no Terraform.
func byCode(t *testing.T, dir, command, target string, flags ...string) outcome {
	t.Helper()
	args := append([]string{command, filepath.Join(dir, target), "--code-only", "--binary", "/bin/false"}, flags...)
	return within(dir, execute(t, []string{"PATH=" + os.Getenv("PATH")}, "", args...))
}

func TestWhichStackIsRead(t *testing.T) {
	t.Parallel()
	onS3 := backendBlock("s3", bucketState("net.tfstate"))
	for name, c := range map[string]struct{ net, app, want string }{
		"s3":                 {onS3, stateReader("s3", bucketState("net.tfstate")), "net"},
		"another key":        {onS3, stateReader("s3", bucketState("net.tfstate.old")), "?"},
		"another bucket":     {onS3, stateReader("s3", `bucket = "other", key = "net.tfstate"`), "?"},
		"another backend":    {onS3, stateReader("gcs", `bucket = "acme", prefix = "net.tfstate"`), "?"},
		"a workspace's key":  {onS3, stateReader("s3", bucketState("env:/eu/net.tfstate")), "net eu"},
		"a workspace":        {onS3, strings.Replace(stateReader("s3", bucketState("net.tfstate")), "{\n", "{\n  workspace = \"eu\"\n", 1), "net eu"},
		"a partial backend":  {backendBlock("s3", `key = "net.tfstate"`), stateReader("s3", bucketState("net.tfstate")), "net"},
		"locals, variables":  {onS3, stateReader("s3", `bucket = "acme", key = local.key`) + "locals { key = \"${var.of}.tfstate\" }\nvariable \"of\" { default = \"net\" }\n", "net"},
		"an unset variable":  {onS3, stateReader("s3", `bucket = "acme", key = var.key`) + "variable \"key\" {}\n", "?"},
		"a key from a plan":  {onS3, stateReader("s3", `bucket = "acme", key = terraform_data.k.output`) + "resource \"terraform_data\" \"k\" {}\n", "?"},
		"gcs":                {backendBlock("gcs", `bucket = "acme", prefix = "net/"`), stateReader("gcs", `bucket = "acme", prefix = "net"`), "net"},
		"azurerm":            {backendBlock("azurerm", `storage_account_name = "a", container_name = "c", key = "k"`), stateReader("azurerm", `storage_account_name = "a", container_name = "c", key = "kenv:eu"`), "net eu"},
		"consul":             {backendBlock("consul", `path = "net"`), stateReader("consul", `path = "net"`), "net"},
		"http":               {backendBlock("http", `address = "https://u:CANARY@example.com/net"`), stateReader("http", `address = "https://u:CANARY@example.com/net"`), "net"},
		"local":              {"", stateReader("local", `path = "../net/terraform.tfstate"`), "net"},
		"a local workspace":  {"", stateReader("local", `path = "../net/terraform.tfstate.d/eu/terraform.tfstate"`), "net eu"},
		"a local other file": {"", stateReader("local", `path = "../net/old.tfstate"`), "?"},
		"cloud": {
			"terraform {\n  cloud {\n    organization = \"acme\"\n    workspaces { name = \"net\" }\n  }\n}\n",
			stateReader("remote", `organization = "acme", workspaces = { name = "net" }`), "net",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := folderOf(t, map[string]string{"net/main.tf": idOutput + c.net, "app/main.tf": readsID + c.app, "db/main.tf": backendBlock("s3", bucketState("db.tfstate"))})
			s := byCode(t, dir, "audit", "app", "--format", "json").exits(0).stack()
			wantEqual(t, "reads", readLines(s), []string{strings.Fields(c.want)[0] + " id main.tf:1"})
			if c.want != "?" {
				wantEqual(t, "the state", strings.TrimSuffix(s.Reads[0].Stack+" "+s.Reads[0].Workspace, " default"), c.want)
			}
			wantEqual(t, "it is named as not checked", strings.Contains(strings.Join(s.NotChecked, "\n"), "which stack data.terraform_remote_state.net reads"), c.want == "?")
		})
	}
}

func TestWhichOutputIsRead(t *testing.T) {
	t.Parallel()
	const outputs = "data.terraform_remote_state.net.outputs"
	use := func(expression string) string {
		return `resource "terraform_data" "x" { input = ` + expression + " }\n"
	}
	for name, c := range map[string]struct{ code, want string }{
		"an index":        {use(outputs + `["id"]`), "net id main.tf:1"},
		"a template":      {use(`"a-${` + outputs + `.id[0].name}"`), "net id main.tf:1"},
		"a local":         {use("local.net.id") + "locals { net = " + outputs + " }\n", "net id main.tf:1"},
		"a local object":  {use("local.all.net.outputs.id") + "locals { all = { net = data.terraform_remote_state.net } }\n", "net id main.tf:1"},
		"a module":        {"module \"m\" {\n  source = \"./m\"\n  net = " + outputs + "\n}\n", "net id m/main.tf:2"},
		"a provider":      {`provider "aws" { region = ` + outputs + ".id }\n", "net id main.tf:1"},
		"lookup":          {use("lookup(" + outputs + `, "id")`), "net id main.tf:1"},
		"lookup, default": {use("lookup(" + outputs + `, "id", "")`), "net id main.tf:1 optional"},
		"lookup inside":   {use("lookup(" + outputs + `.id, "key", "")`), "net id main.tf:1"},
		"try":             {use("try(" + outputs + `.id, "")`), "net id main.tf:1 optional"},
		"try's last":      {use("try(var.a.b, " + outputs + ".id)"), "net id main.tf:1"},
		"a merge":         {use("[local.all.id, local.all.own]") + "locals { all = merge({ own = 1 }, " + outputs + ") }\n", "net id main.tf:1"},
		"merged states":   {use("[for s in values(local.all) : [s.outputs.id, keys(local.all)]]") + "locals { all = merge({ net = data.terraform_remote_state.net }, {}) }\n", "net id main.tf:1"},
		"their names":     {use("keys(" + outputs + ")"), "net * main.tf:1"},
		"all at once":     {use("jsonencode(" + outputs + ")"), "net * main.tf:1"},
		"none":            {"", "net * main.tf:1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := folderOf(t, map[string]string{
				"net/main.tf": idOutput + backendBlock("s3", bucketState("net")), "app/main.tf": c.code + stateReader("s3", bucketState("net")),
				"app/m/main.tf": "variable \"net\" {}\n" + use("var.net.id"),
			})
			wantEqual(t, "reads", readLines(byCode(t, dir, "audit", "app", "--format", "json").exits(0).stack()), []string{c.want})
		})
	}
}

func TestReadsOfSeveralStacksAndOfHCP(t *testing.T) {
	t.Parallel()
	dir := pullRequest(t, map[string]string{
		"a/main.tf": idOutput + backendBlock("s3", bucketState("a")), "b/main.tf": idOutput + backendBlock("s3", bucketState("b")),
		"c/main.tf":            idOutput + "terraform {\n  cloud {\n    organization = \"acme\"\n    workspaces { name = \"core\" }\n  }\n}\n",
		"app/terraform.tfvars": `stacks = ["a", "b"]`,
		"app/main.tf": `output "all" { value = [for s in data.terraform_remote_state.each : s.outputs.id] }
output "one" { value = data.terraform_remote_state.each["b"].outputs.name }
output "hcp" { value = data.tfe_outputs.core.nonsensitive_values.id }
variable "stacks" { type = set(string) }
data "terraform_remote_state" "each" {
  for_each = var.stacks
  backend  = "s3"
  config   = { bucket = "acme", key = each.key }
}
data "tfe_outputs" "core" { workspace = "core" }
`,
	}, nil)
	s := byCode(t, dir, "check", "app", "--base", "HEAD", "--format", "json").stack()
	wantEqual(t, "reads", readLines(s), []string{"a id main.tf:1", "b id main.tf:1", "b name main.tf:2", "c id main.tf:3"})
	wantEqual(t, "findings", rulesOf(s, outputRules...), []string{`warning output-missing data.terraform_remote_state.each["b"]`})
}

func TestAReadBesideAMergeStillNeedsItsOutput(t *testing.T) {
	t.Parallel()
	const outputs = "data.terraform_remote_state.net.outputs"
	dir := folderOf(t, map[string]string{
		"net/main.tf": backendBlock("s3", bucketState("net")) + idOutput,
		"app/main.tf": stateReader("s3", bucketState("net")) + `output "x" { value = [merge({ own = 1 }, ` + outputs + `).own, ` + outputs + `.own] }`,
	})
	for range 20 { // the two are joined in the order of a map
		s := byCode(t, dir, "audit", "app", "--format", "json").exits(0).stack()
		wantEqual(t, "reads", readLines(s), []string{"net own main.tf:5"})
	}
}

func TestAnOutputIsRemovedInAPullRequest(t *testing.T) {
	t.Parallel()
	net, reader := backendBlock("s3", bucketState("net")), stateReader("s3", bucketState("net"))
	for name, c := range map[string]struct {
		app       string
		edited    map[string]string
		want, gap string
	}{
		"read":                 {app: reader + readsID, want: "error output-in-use output.id"},
		"with a default":       {app: strings.Replace(reader, "{\n", "{\n  defaults = { id = 1 }\n", 1) + readsID, want: "warning output-in-use output.id"},
		"from a merge":         {app: reader + `output "x" { value = merge(data.terraform_remote_state.net.outputs, { own = 1 }).id }`, want: "error output-in-use output.id"},
		"another is read":      {app: reader + strings.Replace(readsID, ".id", ".name", 1)},
		"of another stack":     {app: stateReader("s3", bucketState("other")) + readsID},
		"no longer read":       {app: reader + readsID, edited: map[string]string{"app/main.tf": reader}, want: "info apply-order output.id"},
		"all are taken":        {app: reader + `output "all" { value = data.terraform_remote_state.net.outputs }`, gap: "is needed by app"},
		"the key is not known": {app: stateReader("s3", `key = var.key`) + readsID + `variable "key" {}`, gap: "read by app (app/main.tf:5)"},
		"the state moves too":  {app: reader + readsID, edited: map[string]string{"net/main.tf": backendBlock("s3", bucketState("new"))}, gap: "no stack here now keeps"},
		"it does not parse":    {app: "resource {", gap: "is read by app"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			after := map[string]string{"net/main.tf": net}
			maps.Copy(after, c.edited)
			dir := pullRequest(t, map[string]string{"net/main.tf": net + idOutput, "app/main.tf": c.app}, after)
			s := byCode(t, dir, "check", "net", "--base", "HEAD", "--format", "json").stack()
			wantEqual(t, "findings", strings.Join(rulesOf(s, outputRules...), "\n"), c.want)
			wantGap(t, s, c.gap)
		})
	}
}

func TestAReaderIsFoundHoweverItIsRun(t *testing.T) {
	t.Parallel()
	const (
		byDefault = `variable "env" { default = "dev" }`
		inProd    = "with envs/prod.tfvars)"
		inDoubt   = "depends on its workspace"
	)
	prodFile := map[string]string{"app/envs/prod.tfvars": `env = "prod"`}
	for name, c := range map[string]struct {
		key, code  string
		more       map[string]string
		place, gap string
	}{
		"a file overrides a default": {key: "${var.env}/net", code: byDefault, more: prodFile, place: inProd},
		"or gives the only value":    {key: "${var.env}/net", code: `variable "env" {}`, more: prodFile, place: inProd},
		"with no file":               {key: "${var.env}/net", code: byDefault},
		"with that of another stack": {key: "${var.env}/net", code: byDefault, more: map[string]string{"app/x/prod.tfvars": `env = "prod"`, "app/x/main.tf": ""}},
		"the settings name another": {key: "${var.env}/net", code: byDefault, more: map[string]string{
			"app/prod.tfvars": `env = "prod"`, "app/dev.tfvars": "", ".tfstrata.hcl": `stack "app" { var_files = ["dev.tfvars"] }`,
		}},
		"the workspace is in the key": {key: "${terraform.workspace}/net", place: "in the workspace prod)"},
		"or chooses it":               {key: "${local.env}/net", code: `locals { env = terraform.workspace == "prod" ? "prod" : "dev" }`, place: "in the workspace prod)"},
		"by another name":             {key: "${local.env}/net", code: `locals { env = terraform.workspace == "live" ? "prod" : "dev" }`, gap: inDoubt},
		"the settings list them":      {key: "${terraform.workspace}/net", more: map[string]string{".tfstrata.hcl": `stack "app" { workspaces = ["dev"] }`}},
		"it is that of another stack": {key: "env:/${terraform.workspace}/dev/net"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			prod := backendBlock("s3", bucketState("prod/net"))
			files := map[string]string{
				"net/prod/main.tf": prod + idOutput, "net/dev/main.tf": backendBlock("s3", bucketState("dev/net")) + idOutput,
				"app/main.tf": stateReader("s3", bucketState(c.key)) + readsID + c.code,
			}
			maps.Copy(files, c.more)
			s := byCode(t, pullRequest(t, files, map[string]string{"net/prod/main.tf": prod}), "check", "net/prod", "--base", "HEAD", "--format", "json").stack()
			if found := findingsOf(s, "output-in-use"); len(found) != len(s.Findings) || (len(found) > 0) != (c.place != "") || len(found) > 0 && !strings.Contains(found[0].Message, c.place) {
				t.Errorf("findings: %+v\nwant %q", s.Findings, c.place)
			}
			wantGap(t, s, c.gap)
		})
	}
}

// wantGap looks for one beside that of --code-only, or for none.
func wantGap(t *testing.T, s *report.Stack, gap string) {
	t.Helper()
	if gaps := strings.Join(s.NotChecked, "\n"); !strings.Contains(gaps, gap) || gap == "" && len(s.NotChecked) != 1 {
		t.Errorf("not checked:\n%s\nwant %q", gaps, gap)
	}
}

func TestWhatAUnitReads(t *testing.T) {
	t.Parallel()
	const net = `dependency "net" { config_path = "../net" }` + "\n"
	for name, c := range map[string]struct {
		unit string
		want []string
	}{
		"an input":       {net + "inputs = { id = dependency.net.outputs.id }", []string{"net id terragrunt.hcl:2"}},
		"with a default": {net + `inputs = { id = try(dependency.net.outputs["id"], 1) }`, []string{"net id terragrunt.hcl:2 optional"}},
		"as inputs":      {net + "inputs = dependency.net.outputs", []string{"net id terragrunt.hcl:2", "net name terragrunt.hcl:2 optional"}},
		"but for one":    {net + "inputs = merge(dependency.net.outputs, { name = 1 })", []string{"net id terragrunt.hcl:2"}},
		"in one input":   {net + "inputs = { id = dependency.net.outputs }", []string{"net * terragrunt.hcl:2"}},
		"in an include":  {`include "common" { path = "../common.hcl" }`, []string{"net id ../common.hcl:2"}},
		"only the order": {`dependencies { paths = ["../net"] }`, []string{"net * terragrunt.hcl:1"}},
		"from a command": {`dependency "net" { config_path = run_cmd("false") }` + "\ninputs = { id = dependency.net.outputs.id }", []string{"? id terragrunt.hcl:2"}},
		"disabled":       {"dependency \"net\" {\n  config_path = \"../net\"\n  enabled = false\n}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := folderOf(t, map[string]string{
				"net/terragrunt.hcl": "", "net/main.tf": idOutput + `output "name" { value = "x" }`,
				"app/terragrunt.hcl": c.unit, "app/main.tf": "variable \"id\" {}\nvariable \"name\" { default = 1 }\nvariable \"own\" { default = 1 }\n",
				"common.hcl": "dependency \"net\" { config_path = \"${get_terragrunt_dir()}/../net\" }\ninputs = { id = dependency.net.outputs.id }\n",
			})
			wantEqual(t, "reads", readLines(byCode(t, dir, "audit", "app", "--format", "json").exits(0).stack()), c.want)
		})
	}
}

func TestRemovingAnOutputListsItsReaders(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{
		"net/main.tf": idOutput + backendBlock("s3", bucketState("net")),
		"app/main.tf": readsID + stateReader("s3", bucketState("net")), "db/main.tf": stateReader("s3", bucketState("net")),
	})
	removal := within(dir, offline(t, "order", filepath.Join(dir, "net"), "--remove", "output.id", "--format", "json")).exits(0).stack().Destroy.Removal
	wantEqual(t, "readers", removal.Readers, []report.Reader{{Stack: "app", Output: "id", File: "main.tf", Line: 1, Users: []string{"terraform_data.x"}}})
	offline(t, "order", filepath.Join(dir, "net"), "--remove", "output.idd").exits(1).complains("no output named idd", "id")
}

// stacksThatRead returns a stack for each name, which reads those in its value.
func stacksThatRead(reads map[string][]string) map[string]string {
	files := map[string]string{}
	for name, others := range reads {
		files[name+"/main.tf"] = idOutput + backendBlock("s3", bucketState(name))
		for _, other := range others {
			files[name+"/"+other+".tf"] = strings.ReplaceAll(stateReader("s3", bucketState(other))+strings.Replace(readsID, `"x"`, `"net"`, 1), "net", other)
		}
	}
	return files
}

func TestOrderOfStacks(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, stacksThatRead(map[string][]string{"app": {"db", "vpc"}, "db": {"vpc"}, "vpc": {"dns"}, "dns": {"vpc", "org"}, "org": nil, "lone": nil}))
	var lines []string
	for _, s := range byCode(t, dir, "order", ".", "-R", "--format", "json").exits(0).report().Order.Stacks {
		lines = append(lines, fmt.Sprint(s.Wave, " ", s.Name, " ", s.After, " ", s.Cyclic))
	}
	wantEqual(t, "order", lines, []string{"1 app [] false", "1 lone [] false", "2 db [app] false", "3 dns [vpc] true", "3 vpc [app db dns] true", "4 org [dns] false"})
	byCode(t, dir, "order", ".", "-R").shows("6 stacks can be destroyed in 4 waves; 2 in a cycle")
	for format, edge := range map[string]string{"dot": " -> ", "mermaid": `-->|==>`} {
		graph := byCode(t, dir, "order", ".", "-R", "--format", format).exits(0).shows("cycle").stdout
		wantEqual(t, "edges in "+format, len(regexp.MustCompile(edge).FindAllString(graph, -1)), 6)
	}
	byCode(t, dir, "audit", ".", "-R", "--format", "html").shows("Order of stacks", "<svg")
	byCode(t, dir, "order", ".", "-R", "--include", "app").shows("not in this run")
}

// manyStacks returns 100 plain stacks and 100 units. Each but the first of its kind reads two others.
func manyStacks() map[string]string {
	reads, units := map[string][]string{"s0": nil}, map[string]string{
		"modules/thing/main.tf": idOutput + "variable \"ids\" {}\nresource \"terraform_data\" \"x\" { input = var.ids }\n",
		"root.hcl":              "remote_state {\n  backend = \"s3\"\n  config = { " + bucketState("${path_relative_to_include()}") + " }\n}\nterraform { source = \"../modules/thing\" }\n",
		"u0/terragrunt.hcl":     includeRoot,
	}
	for i := 1; i < 100; i++ {
		reads[fmt.Sprint("s", i)] = []string{fmt.Sprint("s", i-1), fmt.Sprint("u", i)}
		units[fmt.Sprintf("u%d/terragrunt.hcl", i)] = includeRoot + fmt.Sprintf(`dependency "a" { config_path = "../u%d" }
dependency "b" { config_path = "../u0" }
inputs = { ids = [dependency.a.outputs.id, dependency.b.outputs.id] }
`, i-1)
	}
	maps.Copy(units, stacksThatRead(reads))
	return units
}

func TestEdgesOf200StacksStartNoProgram(t *testing.T) {
	t.Parallel()
	const tattler = "#!/bin/sh\necho started > \"${0%/*}/log\"\n"
	dir, programs := folderOf(t, manyStacks()), folderOf(t, map[string]string{"terraform": tattler, "tofu": tattler, "terragrunt": tattler, "log": ""})
	for _, name := range []string{"terraform", "tofu", "terragrunt"} {
		succeed(t, os.Chmod(filepath.Join(programs, name), 0o755))
	}
	order := execute(t, []string{"PATH=" + programs}, "", "order", dir, "-R", "--code-only", "--format", "json").exits(0).report().Order
	// Both of the second unit's dependencies are the first.
	wantEqual(t, "stacks, edges and waves", []int{len(order.Stacks), len(order.Edges), order.Waves}, []int{200, 4*99 - 1, 101})
	wantEqual(t, "programs", fileText(t, filepath.Join(programs, "log")), "")
}

func BenchmarkEdgesOf200Stacks(b *testing.B) {
	dir := folderOf(b, manyStacks())
	for b.Loop() {
		offline(b, "order", dir, "-R", "--code-only").exits(0)
	}
}
