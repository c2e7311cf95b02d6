package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// objectBlock returns a fixture_object with some more lines in it.
func objectBlock(name string, lines ...string) string {
	return "\nresource \"fixture_object\" \"" + name + "\" {\n  name = \"" + name + "\"\n  " + strings.Join(lines, "\n  ") + "\n}\n"
}

// set changes one attribute of each of some objects.
func (s fixable) set(attribute string, v any, names ...string) {
	for _, name := range names {
		s.Edit(name, func(o map[string]any) { o[attribute] = v })
	}
}

// wantAccount compares each line with the start of the one that is wanted, as reasons are long.
func wantAccount(t *testing.T, fix *report.Fix, want ...string) {
	t.Helper()
	got := accountOf(fix)
	for i := range min(len(got), len(want)) {
		if strings.Contains(want[i], ": ") && strings.HasPrefix(got[i], want[i]) {
			got[i] = want[i]
		}
	}
	wantEqual(t, "the account of --"+string(fix.Mode), got, want)
}

func TestAdoptLeavesWhatIsNotTheObjectsOwn(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	library := folderOf(t, map[string]string{"main.tf": tftest.Providers + `variable "size" { default = 1 }` + objectBlock("lib", "size = var.size", `description = "fixed"`)})
	commitAll(t, library, tftest.Env(t, t.TempDir()))
	s := newFixable(t, bin, map[string]string{
		"main.tf": tftest.Providers + "locals {\n  one = 1\n  two = 2\n  three = 3\n  tags = { Team = \"a\" }\n}\n" +
			objectBlock("a", "size = local.one") + objectBlock("b", "size = local.one") +
			objectBlock("c", "size = local.two") + objectBlock("d", "size = local.two") +
			objectBlock("e", "size = local.three") + objectBlock("f", "size = local.three", "lifecycle { ignore_changes = [size] }") +
			objectBlock("g", "size = 1") + objectBlock("h", "size = fixture_object.g.size") +
			objectBlock("i", `tags = merge(local.tags, { Name = "i" })`) + objectBlock("j", "tags = local.tags") +
			objectBlock("k", "") + objectBlock("l", "parent_id = fixture_object.k.id") +
			objectBlock("m", "size = 1") + objectBlock("n", "size = fixture_object.m.size") +
			"module \"lib\" {\n  source = \"git::file://" + filepath.ToSlash(library) + "\"\n}\nmodule \"common\" { source = \"../common\" }\n",
		"../common/main.tf": tftest.Providers + objectBlock("common", "size = 1"),
		"../other/main.tf":  tftest.Providers + "provider \"fixture\" {}\nmodule \"common\" { source = \"../common\" }\n",
	})
	s.set("size", 8, "a", "c", "d", "e", "g", "m", "n", "lib", "common")
	s.set("description", "edited", "lib")
	s.set("tags", map[string]string{"Name": "i", "Team": "b"}, "i")
	s.Delete("k")
	fix := s.fix("--adopt")
	wantAccount(t, fix,
		"fixture_object.a size: its value at stack/main.tf:10 is shared with fixture_object.b",
		"fixture_object.c size", "fixture_object.d size",
		"fixture_object.e size: its value at stack/main.tf:12 is shared with fixture_object.f",
		"fixture_object.g size: with the edit, the plan would also change size of fixture_object.h",
		`fixture_object.i tags["Team"]`,
		"fixture_object.k: the code still refers to it, in fixture_object.l",
		"fixture_object.m size", "fixture_object.n size",
		"module.common.fixture_object.common size: it is decided in common/main.tf, which other stacks share: other",
		"module.lib.fixture_object.lib description: it is decided inside module.lib, which is downloaded",
		"module.lib.fixture_object.lib size")
	s.applyPatch(fix.Patch)
	wantEqual(t, "what is still planned", report.List(placesOf(s.planned()), 10), "fixture_object.a size, fixture_object.e size, fixture_object.g size, fixture_object.k, "+
		"module.common.fixture_object.common size, module.lib.fixture_object.lib description")
}

func placesOf(places []report.Place) (texts []string) {
	for _, place := range places {
		texts = append(texts, strings.TrimSpace(place.Address+" "+place.Path))
	}
	return texts
}

// The harness fails any run that prints a canary.
func TestAPatchQuotesNoSecret(t *testing.T) {
	t.Parallel()
	s := newFixable(t, tftest.Terraform(t), map[string]string{
		"main.tf": tftest.Providers + "variable \"pin\" { sensitive = true }\nvariable \"size\" {}\nvariable \"other\" {}\n" +
			objectBlock("after", "size = 1", `password = "CANARY-after"`) +
			objectBlock("before", "# it was CANARY-comment", `password = "CANARY-before"`, "size = 1") +
			objectBlock("changed", "password = var.pin") +
			objectBlock("gone", `password = "CANARY-gone"`) +
			objectBlock("inside", `policy = jsonencode({`, `  Limit = 1`, `  Mode = "a"`, `  Password = "CANARY-inside"`, "})") +
			objectBlock("named", "size = 1") +
			objectBlock("referring", "size = 1", "password = var.pin") +
			objectBlock("short", "size = var.size") + objectBlock("unread", "size = var.other"),
		"terraform.tfvars": "unused = \"CANARY-unused\"\nother = 1\nsize = 1\npin = \"777\"\n",
	})
	s.set("size", 8, "after", "before", "referring", "short", "unread")
	s.set("password", "CANARY-new", "changed")
	s.set("policy", `{"Limit":2,"Mode":"a","Password":"CANARY-inside"}`, "inside")
	s.set("tags", map[string]string{"api_token": "CANARY-tag"}, "named")
	s.Delete("gone")
	fix := s.fix("--adopt")
	wantAccount(t, fix,
		"fixture_object.after size: a patch would have to quote stack/main.tf:16, which holds a secret: make the edit at stack/main.tf:15 by hand",
		"fixture_object.before size", "fixture_object.changed password: its value is a secret", "fixture_object.gone: a patch would have to quote",
		"fixture_object.inside policy", `fixture_object.named tags["api_token"]: its value is a secret`, "fixture_object.referring size",
		"fixture_object.short size: a patch would have to quote stack/terraform.tfvars:4", "fixture_object.unread size")
	s.applyPatch(fix.Patch)
	wantEqual(t, "objects still planned", len(s.planned()), len(fix.Left()))
	runIn(t, s.root(), s.Env, "git", "checkout", ".")
	for _, mode := range []string{"--ignore", "--revert"} {
		if run := s.ask(mode); strings.Contains(run.stdout+run.stderr, "777") && !strings.Contains(s.Dir, "777") {
			t.Errorf("%s printed the pin:\n%s", mode, run.stdout)
		}
	}
}

func TestAdoptSparesAProtectedObject(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		code := "\uFEFF" + objectBlock("db", `zone = "a"`, "lifecycle {", "  prevent_destroy = true", "}") + "output \"zone\" { value = fixture_object.db.zone }\n"
		s := newFixable(t, bin, map[string]string{"providers.tf": tftest.Providers, "my db.tf": strings.ReplaceAll(code, "\n", "\r\n")})
		s.set("zone", "b", "db")
		run := s.ask("--adopt").exits(0).complains("SETTLED: 1 of 1, proved by a plan", "fails on prevent_destroy", "These outputs follow at the next apply: zone.")
		s.ask("--revert").exits(2).shows("prevent_destroy (stack/my db.tf:6) forbids", `by hand, in zone of obj-db: set "a"`)
		s.applyPatch(run.stdout)
		wantEqual(t, "the file", fileText(t, filepath.Join(s.Dir, "my db.tf")), strings.NewReplacer("\n", "\r\n", `"a"`, `"b"`).Replace(code))
		wantEqual(t, "what is planned", s.planned(), nil)
		wantEqual(t, "a second patch", s.ask("--adopt").exits(0).complains("No drift to settle").stdout, "")
	})
}

func TestIgnoreIsNarrowAndMends(t *testing.T) {
	t.Parallel()
	repeated := "resource \"fixture_object\" \"r\" {\n  for_each = { x = 1, y = 1 }\n  name = each.key\n  size = each.value\n}\n"
	s := newFixable(t, tftest.Terraform(t), map[string]string{
		"main.tf": tftest.Providers + objectBlock("dot", `tags = { Name = "a" }`, "lifecycle { ignore_changes = [tags.Name] }") +
			objectBlock("disks", "disk { size = 1 }", "lifecycle { create_before_destroy = true }") + objectBlock("key", `tags = { A = "a", B = "b" }`),
		"r.tf": repeated,
	})
	s.Write("r.tf", strings.Replace(repeated, "y = 1", "y = 2", 1))
	s.set("size", 8, "x")
	s.set("tags", map[string]string{"Name": "b"}, "dot")
	s.set("tags", map[string]string{"A": "x", "B": "x"}, "key")
	s.set("disk", []any{map[string]int{"size": 2}}, "disks")
	fix := s.fix("--ignore", "--path", `tags["A"]`, "--path", `tags["Name"]`, "--path", "disk", "--path", "size")
	wantAccount(t, fix, "fixture_object.disks disk[0].size", `fixture_object.dot tags["Name"]`, `fixture_object.key tags["A"]`,
		`fixture_object.r["x"] size: the edit would also keep the plan from changing size of fixture_object.r["y"]`, "fixture_object.dot tags.Name")
	s.applyPatch(fix.Patch)
	wantEqual(t, "what is planned", placesOf(s.planned()), []string{`fixture_object.key tags["B"]`, `fixture_object.r["x"] size`, `fixture_object.r["y"] size`})
	for _, rule := range []string{`[tags["Name"]] }`, `[tags["A"]]`, "[disk[0].size]"} {
		if code := fileText(t, filepath.Join(s.Dir, "main.tf")); !strings.Contains(code, " = "+rule) {
			t.Errorf("no ignore_changes = %s in\n%s", rule, code)
		}
	}
}

func TestRevertSaysAllThatItsApplyDoes(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		rest := objectBlock("masked", "size = 1", "lifecycle { ignore_changes = [size] }") + objectBlock("tiered", "") + objectBlock("open", "") + objectBlock("group", "") +
			"resource \"fixture_member\" \"m\" {\n  object_id = fixture_object.group.id\n  member = \"alice\"\n}\n"
		web := func(description string) string {
			return objectBlock("web", "size = 1", "parent_id = fixture_object.net.id", "description = "+description)
		}
		s := newFixable(t, bin, map[string]string{"rest.tf": tftest.Providers + rest, "main.tf": web(`"a"`) + objectBlock("net", "size = 1") + objectBlock("far", "size = 1") + objectBlock("old", "")})
		s.Run("apply", "-refresh-only", "-auto-approve") // state now has the member too
		s.Write("main.tf", web(`"b"`)+objectBlock("net", "size = 2")+objectBlock("far", "size = 2")+
			strings.Replace(objectBlock("old", ""), `"old" {`, `"new" {`, 1)+"moved {\n  from = fixture_object.old\n  to = fixture_object.new\n}\n")
		s.set("size", 8, "web", "masked")
		s.set("tier", "premium", "tiered")
		s.set("members", []string{"mallory"}, "open")
		s.set("members", []string{"alice", "mallory"}, "group")

		wantAccount(t, s.fix("--adopt", "--address", "fixture_object.group"), "fixture_object.group members: its other elements are managed by fixture_member.m")
		s.ask("--revert", "--address", "fixture_object.masked").exits(2).shows("ignore_changes (stack/rest.tf:13) keeps any apply", "by hand, in size of obj-masked: set 1")
		text := s.ask("--revert").exits(2).shows(`by hand, in members of obj-group: remove "mallory"`, "That apply would also - update fixture_object.net: size - update fixture_object.web: description Left")
		s.applyPatch(text.stdout)
		runIn(t, s.root(), s.Env, "git", "checkout", "stack/rest.tf")

		fix := s.fix("--revert")
		wantAccount(t, fix, "fixture_object.group members: no apply undoes it", "fixture_object.open members", "fixture_object.tiered tier", "fixture_object.web size")
		s.applyPatch(fix.Patch)
		s.shell(fix.Apply)
		wantEqual(t, "what was reverted", []any{s.Object("web")["size"], s.Object("tiered")["tier"], s.Object("open")["members"]}, []any{1.0, "standard", []any{}})
		wantEqual(t, "what else changed", []any{s.Object("web")["description"], s.Object("net")["size"], s.Object("far")["size"]}, []any{"b", 2.0, 1.0})
	})
}

func TestFixFollowsVariablesOnlyIntoFiles(t *testing.T) {
	t.Parallel()
	s := newFixable(t, tftest.Terraform(t), map[string]string{
		"main.tf":       tftest.Providers + "variable \"size\" { default = 1 }\nvariable \"text\" { default = \"a\" }\n" + objectBlock("a", "size = var.size", "description = var.text"),
		".tfstrata.hcl": "version = 1\naccept {\n  address = \"fixture_object.a\"\n  path = \"enabled\"\n  reason = \"known\"\n}\n",
		"prod.tfvars":   "size = 1\n",
		"unused.tfvars": "size = 1\n",
	}, "prod.tfvars")
	s.Edit("a", func(o map[string]any) { o["size"], o["description"], o["enabled"] = 8, "b", true })
	fix := s.fix("--adopt", "--var", "text=a")
	wantAccount(t, fix, "fixture_object.a description: -var sets var.text", "fixture_object.a size")
	wantEqual(t, "the files", fix.Entries[1].Files, []string{"stack/prod.tfvars"})
	wantAccount(t, s.fix("--adopt", "--path", "enabled"), "fixture_object.a enabled")
	if apply := s.fix("--revert", "--var", "text=a").Apply; !strings.Contains(apply, `-var-file=prod.tfvars -var=text="${TEXT:?}"`) {
		t.Errorf("the command lacks the variables: %s", apply)
	}

	// A saved plan may have been made with a file that this run was not given.
	plan := filepath.Join(t.TempDir(), "plan")
	s.Run("plan", "-out", plan, "-var", "size=3")
	succeed(t, os.WriteFile(plan, []byte(s.Run("show", "-json", plan)), 0o600))
	wantAccount(t, s.fix("--adopt", "--offline", "--plan", plan, "--path", "size"), "fixture_object.a size: the plan has another value for var.size")
}

func TestFixEditsATerragruntUnit(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	files := unitFiles(bin, localStates)
	files["live/root.hcl"] += "inputs = { enabled = true }\n"
	files["modules/app/main.tf"] = `variable "name" {}` + "\n" + `variable "enabled" {}` + "\n" + `variable "tags" { type = map(string) }` + "\n" +
		strings.Replace(appModule, `name        = "web"`, "name = var.name\n  enabled = var.enabled\n  tags = var.tags\n  ports = [80]", 1)
	files["live/app/terragrunt.hcl"] = strings.Replace(appUnit, `"CANARY-input"`, `"CANARY-input"`+"\n  name     = \"web\"\n  tags     = { Owner = local.owner, Zone = dependency.net.outputs.zone }", 1) + "locals {\n  owner = \"a\"\n}\n"
	files["live/twin/terragrunt.hcl"], files["live/twin/size.tfvars"] = strings.Replace(files["live/app/terragrunt.hcl"], `"web"`, `"twin"`, 1), "size = 2\n"
	e := newEstate(t, bin, files)
	e.apply("live/net", "live/app")
	e.Edit("web", func(o map[string]any) {
		o["size"], o["enabled"], o["ports"], o["description"], o["tags"] = 8, false, []int{22}, "moved", map[string]string{"Owner": "b", "Zone": "zone-a"}
	})
	fix := e.ask("fix", "live/app", "--adopt", "--format", "json").fix()
	wantAccount(t, fix, "fixture_object.web description: it comes from dependency.net.outputs.zone (live/app/terragrunt.hcl:11)", "fixture_object.web enabled",
		"fixture_object.web ports: it is decided in modules/app/main.tf, which other stacks share: live/twin", "fixture_object.web size", `fixture_object.web tags["Owner"]`)
	gitApply(t, e.Dir, e.Env, fix.Patch)
	changed := runIn(t, e.Dir, e.Env, "git", "diff", "--name-only")
	wantEqual(t, "the files that the patch changes", strings.Fields(changed), []string{"live/app/size.tfvars", "live/app/terragrunt.hcl"})
	wantEqual(t, "drift with the patch", slices.DeleteFunc(verdicts(e.ask("drift", "live/app", "--format", "json").stack()), func(v string) bool { return strings.HasSuffix(v, "adopted keeps") }),
		[]string{"fixture_object.web description unmasked reverts", "fixture_object.web ports unmasked reverts"})
}

func TestFixSaysWhatItsProofCannotSee(t *testing.T) {
	t.Parallel()
	s := newFixable(t, tftest.Terraform(t), map[string]string{
		"main.tf": tftest.Providers + "variable \"size\" {}\nvariable \"text\" {}\n" + objectBlock("a", "size = var.size", "description = var.text") +
			objectBlock("spare", "count = 0", "size = var.size") + objectBlock("own", `policy = file("own.json")`) +
			objectBlock("b", `policy = file("both.json")`) + objectBlock("c", `policy = file("both.json")`),
		"own.json": "{\n  \"Limit\": 1\n}\n", "both.json": `{"Limit":1}`,
		"terraform.tfvars": "text = \"a\"\n", ".gitignore": "terraform.tfvars\n",
		"../all.tfvars": "size = 1\n", "../other/main.tf": "provider \"fixture\" {}\nvariable \"size\" {}\n",
	}, "../all.tfvars")
	s.Edit("a", func(o map[string]any) { o["size"], o["description"] = 8, "b" })
	s.set("policy", "{\n  \"Limit\": 2\n}\n", "own")
	s.set("policy", `{"Limit":2}`, "b")
	fix := s.fix("--adopt")
	wantAccount(t, fix, "fixture_object.a description", "fixture_object.a size", "fixture_object.b policy: with the edit, the plan would also change policy of fixture_object.c", "fixture_object.own policy")
	wantEqual(t, "the notes", fix.Notes, []string{
		"all.tfvars lies outside the stack. Check that no other stack reads it, such as other.",
		"Git ignores stack/terraform.tfvars, so its edit will be in no commit.",
		"These blocks make no object now, and read an edited value too: fixture_object.spare.",
	})
	s.applyPatch(fix.Patch)
	wantEqual(t, "what is planned", placesOf(s.planned()), []string{"fixture_object.b policy"})
}

func TestAdoptDeletesWhatOnlyGoesTogether(t *testing.T) {
	t.Parallel()
	counted := func(name string) string {
		return "resource \"fixture_object\" \"" + name + "\" {\n  count = 3\n  name = \"" + name + "${count.index}\"\n}\n"
	}
	s := newFixable(t, tftest.Terraform(t), map[string]string{
		"main.tf": tftest.Providers + objectBlock("a", "") + counted("first") + counted("last") + objectBlock("z", "parent_id = fixture_object.a.id"),
	})
	for _, name := range []string{"a", "first0", "last1", "last2", "z"} {
		s.Delete(name)
	}
	fix := s.fix("--adopt")
	wantAccount(t, fix, "fixture_object.a", "fixture_object.first[0]: taking it out of the code would also change fixture_object.first[1], fixture_object.first[2]",
		"fixture_object.last[1]", "fixture_object.last[2]", "fixture_object.z")
	s.applyPatch(fix.Patch)
	wantEqual(t, "what is planned", placesOf(s.planned()), []string{"fixture_object.first[0]"})
}
