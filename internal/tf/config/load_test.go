package config_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

func TestErrorsGivePositionAndNoValues(t *testing.T) {
	for want, code := range map[string]files{
		"main.tf:2: Invalid multi-line":      {"main.tf": "locals {\na = \"CANARY\n}"},
		"main.tf.json:2: Invalid JSON":       {"main.tf.json": "{\n\"locals\": CANARY}"},
		"main.tf:1: Missing name":            {"main.tf": `resource "t" {}`},
		"main.tf:1: the resource block":      {"main.tf": `resource "t" "a.b" {}`},
		"b.tf:1: resource terraform_data.a":  {"a.tf": objects("a"), "b.tf": objects("a")},
		"override.tf:1: there is no":         {"override.tf": objects("a")},
		"main.tf:2: ignore_changes is not":   {"main.tf": objects(`a: lifecycle { ignore_changes = "CANARY" }`)},
		"main.tf:2: an entry of ignore":      {"main.tf": objects(`a: lifecycle { ignore_changes = [tags[var.k]] }`)},
		"main.tf:2: depends_on is not":       {"main.tf": objects(`a: depends_on = var.x`)},
		"main.tf:1: the moved block mixes":   {"main.tf": moves("t.a > module.b")},
		"main.tf:1: the moved block has no":  {"main.tf": "moved {}"},
		"main.tf:1: the module block has no": {"main.tf": `module "m" {}`},
		"m/main.tf:1: module.a.module.b cal": {"main.tf": calls("./m", "a"), "m/main.tf": calls("../", "b")},
	} {
		_, err := config.Load(memory(code), config.Options{})
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("got %v, want %s...", err, want)
		}
	}
	if _, err := config.Load(config.Dir(t.TempDir(), ""), config.Options{}); !errors.Is(err, config.ErrNoCode) {
		t.Errorf("an empty folder gives %v", err)
	}
}

func TestWhichFilesAreRead(t *testing.T) {
	read := func(tofu bool, names ...string) []string {
		code := files{}
		for _, name := range names {
			code[name] = ""
			if strings.HasSuffix(name, ".json") {
				code[name] = "{}"
			}
		}
		return slices.Sorted(maps.Keys(must(config.Load(memory(code), config.Options{Tofu: tofu})).Sources))
	}
	all := []string{"a.tf", "a.tofu", "a.tf.json", "b.tf.json", "b.tofu.json", "c.json", "c.tftest.hcl"}
	equal(t, "Terraform", []string{"a.tf", "a.tf.json", "b.tf.json"}, read(false, all...))
	equal(t, "OpenTofu", []string{"a.tf.json", "a.tofu", "b.tofu.json"}, read(true, all...))
	equal(t, "only .tofu", []string{"a.tofu"}, read(false, "a.tofu"))
}

func TestIgnoreForms(t *testing.T) {
	tree := load(files{
		"a.tf": "\uFEFF" + strings.ReplaceAll(`resource "t" "a" {
  lifecycle {
    ignore_changes = [
      tags.Name, tags["Name"],
      rule.0.port, "quoted.Name",
    ]
    prevent_destroy = true
  }
}
future "block" {}`, "\n", "\r\n"),
		"b.tf.json": `{"//": "note", "future": {}, "resource": {"t": {"b": {"lifecycle": {"ignore_changes": [
  "tags[\"a b\"]",
  "all"]}}}}}`,
	})
	var got []string
	for _, r := range tree.Resources() {
		for _, i := range r.Ignores {
			got = append(got, fmt.Sprint(i.Pos, " ", i.Text, " ", i.Path, " ", i.All))
		}
	}
	equal(t, "rules", []string{
		"a.tf:4 tags.Name tags.Name false", `a.tf:4 tags["Name"] tags["Name"] false`,
		"a.tf:5 rule.0.port rule[0].port false", `a.tf:5 "quoted.Name" quoted.Name false`,
		`b.tf.json:2 tags["a b"] tags["a b"] false`, "b.tf.json:3 all all false",
	}, got)
	equal(t, "guard", "    prevent_destroy = true", tree.Line(*tree.Resource(resource("t.a")).PreventDestroy))
	equal(t, "first line", `resource "t" "a" {`, tree.Line(config.Pos{File: "a.tf", Line: 1}))
}

// FuzzIgnorePath checks that an entry which is accepted prints as one that means the same.
func FuzzIgnorePath(f *testing.F) {
	for _, entry := range []string{"tags", `tags["a\n$${b}"]`, "rule.0.port", `"a.b"`, `"*"`, "a[*].b", "a[1.5]", "a[null]"} {
		f.Add(entry)
	}
	read := func(entry string) []config.Ignore {
		tree, err := config.Load(memory(files{"main.tf": objects("a: lifecycle {\nignore_changes = [" + entry + "]\n}")}), config.Options{})
		if err != nil {
			return nil
		}
		return tree.Resource(resource("terraform_data.a")).Ignores
	}
	f.Fuzz(func(t *testing.T, entry string) {
		for _, rule := range read(entry) {
			// The leading entry keeps a name such as `for` from being a keyword.
			if again := read("x, " + rule.Path.String()); !rule.All && (len(again) != 2 || !slices.Equal(again[1].Path, rule.Path)) {
				t.Errorf("%q is read as %s, and that as %v", entry, rule.Path, again)
			}
		}
	})
}

func TestSets(t *testing.T) {
	r := load(files{"main.tf": `resource "t" "r" {
  count = 1
  tags  = var.tags
  none  = null
  rule { port = 1 }
  rule {
    data { deep = 1 }
  }
  dynamic "disk" {
    for_each = var.disks
    content { size = 1 }
  }
}`}).Resource(resource("t.r"))
	for text, want := range map[string]bool{
		`tags["any"]`: true, "none": false, "absent": false, "count": false, "rule": true, "rule[0].port": true, "rule[1].port": false,
		"rule[2]": false, "rule.port": true, "rule[1].data[0].deep": true, "disk[7].size": true, "disk[0].type": false,
	} {
		equal(t, text, want, r.Sets(path(text)))
	}
	equal(t, "lines", []int{3, 9, 1}, []int{r.ArgumentPos("tags").Line, r.ArgumentPos("disk").Line, r.ArgumentPos("absent").Line})
}

func TestManifestDecidesWhatIsLoaded(t *testing.T) {
	for _, c := range []struct {
		call, recorded string
		loaded         bool
	}{
		{`a/b/aws//sub"` + "\nversion = \"~> 1.2", "registry.terraform.io/a/b/aws//sub", true},
		{`a/b/aws"` + "\nversion = \"~> 2.0", "registry.terraform.io/a/b/aws", false},
		{"a/c/aws", "registry.opentofu.org/a/b/aws", false},
		{"github.com/a/b/sub?ref=v1", "git::https://github.com/a/b.git//sub?ref=v1", true},
		{"git@github.com:a/b.git?ref=v1&depth=1", "git::ssh://git@github.com/a/b.git?depth=1&ref=v1", true},
		{"github.com/a/b?ref=v2", "git::https://github.com/a/b.git?ref=v1", false},
		{"${var.where}", "./anywhere", true},
		{"./missing", "./elsewhere", false},
	} {
		tree := load(files{
			"main.tf":                          calls(c.call, "m"),
			".terraform/modules/modules.json":  `{"Modules": [{"Key": "m", "Source": "` + c.recorded + `", "Version": "1.3.0", "Dir": ".terraform/modules/m/sub"}]}`,
			".terraform/modules/m/sub/main.tf": objects("x"),
		})
		equal(t, c.call, c.loaded, tree.Resource(resource("module.m.terraform_data.x")) != nil)
		equal(t, c.call+" is known", c.loaded, tree.Known(addr.Module{}.Child("m").Child("deeper")))
		equal(t, c.call+" is explained", !c.loaded, tree.Root.Calls["m"].Why != "")
	}
}

func TestModulesInstalledInAPrivateFolder(t *testing.T) {
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := newStack(t, bin, files{
			"../package/sub/main.tf":  calls("../leaf", "leaf"),
			"../package/leaf/main.tf": objects("x"),
		})
		// An absolute path is installed like a remote package.
		source := filepath.ToSlash(filepath.Join(filepath.Dir(stack.Dir), "package")) + "//sub"
		stack.Write("main.tf", calls(source, "remote")+calls("../package/leaf", "local"))
		equal(t, "unloaded before init", 1, len(loadStack(stack, bin).Unloaded))
		dataDir := t.TempDir()
		stack.Env = append(stack.Env, "TF_DATA_DIR="+dataDir)
		stack.Run("init")
		tree := must(config.Load(config.Dir(stack.Dir, dataDir), config.Options{}))
		if err := os.RemoveAll(dataDir); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, r := range must(config.Load(config.Memory(tree.Sources), config.Options{})).Resources() {
			got = append(got, r.Pos.File)
		}
		equal(t, "files", []string{"../package/leaf/main.tf", ".terraform/modules/remote/leaf/main.tf"}, got)
	})
}
