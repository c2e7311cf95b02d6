package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// maskedObject returns an object whose description is ignored.
func maskedObject(name, description string) string {
	return fmt.Sprintf(`
resource "fixture_object" %[1]q {
  name        = %[1]q
  description = %s
  lifecycle { ignore_changes = [description] }
}
`, name, description)
}

// absorb changes the description of each object, and applies.
func absorb(s *tftest.Stack, names ...string) {
	for _, name := range names {
		s.Edit(name, func(o map[string]any) { o["description"] = "outside" })
	}
	s.Apply()
}

// codeValues returns what the code asks for at each masked path.
func codeValues(s *report.Stack) map[string]string {
	values := map[string]string{}
	for _, entry := range s.Drift {
		if entry.Class == "masked" && entry.Code != nil {
			values[entry.Address+" "+entry.Path] = value.Encode(entry.Code)
		}
	}
	return values
}

func rulesThatAre(s *report.Stack, status string) (addresses []string) {
	for _, rule := range s.Ignores {
		if rule.Status == status {
			addresses = append(addresses, rule.Address)
		}
	}
	return addresses
}

// deep runs drift --deep, and checks that it leaves nothing behind.
func deep(t *testing.T, bin tftest.Binary, s *tftest.Stack, args ...string) outcome {
	t.Helper()
	before, temp := tftest.HashTree(t, filepath.Dir(s.Dir)), t.TempDir()
	got := execute(t, append(slices.Clone(s.Env), "TMPDIR="+temp), "",
		append([]string{"drift", s.Dir, "--deep", "--binary", bin.Path, "--format", "json"}, args...)...)
	wantEqual(t, "the stack's files", tftest.HashTree(t, filepath.Dir(s.Dir)), before)
	if left, _ := filepath.Glob(filepath.Join(temp, "tfstrata-*")); len(left) > 0 {
		t.Errorf("scratch folders are left: %v", left)
	}
	return got
}

// moduleArchive returns the source address of a module that init has to unpack.
func moduleArchive(t *testing.T, files fstest.MapFS) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "module.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	archive := zip.NewWriter(file)
	if err := errors.Join(archive.AddFS(files), archive.Close()); err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(file.Name())
}

func TestDeepReachesEveryKindOfCode(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		const fromFile = `"${file("${path.module}/note.txt")} in ${path.module}"`
		source := moduleArchive(t, fstest.MapFS{
			"main.tf":  {Data: []byte(tftest.Providers + maskedObject("fetched", fromFile)), Mode: 0o644},
			"note.txt": {Data: []byte("fetched"), Mode: 0o644},
		})
		s := tftest.NewStack(t, bin, map[string]string{
			"main.tf": tftest.Providers + `
resource "fixture_object" "base" { name = "base" }
module "inner" { source = "./inner" }
module "outer" { source = "../outer" }
module "fetched" { source = "` + source + `" }
resource "fixture_object" "overridden" {
  name        = "overridden"
  description = templatefile("note.tftpl", { tier = fixture_object.base.tier })
}
resource "fixture_object" "guarded" {
  name = "guarded"
  zone = fixture_object.base.tier
  lifecycle {
    prevent_destroy = true
    ignore_changes  = all
  }
}` + maskedObject("referring", "fixture_object.base.tier") + maskedObject("equal", "fixture_object.base.tier"),
			"note.tftpl":  "tier ${tier}",
			"override.tf": "resource \"fixture_object\" \"overridden\" {\n lifecycle { ignore_changes = [description] }\n}",
			"more.tf.json": `{"resource": {"fixture_object": {"json": {
				"name": "json", "description": "${fixture_object.base.tier}", "lifecycle": {"ignore_changes": ["description"]}}}}}`,
			"inner/main" + map[string]string{"terraform": ".tf", "tofu": ".tofu"}[bin.Name]: tftest.Providers + maskedObject("inner", fromFile),
			"inner/note.txt":    "inner",
			"../outer/main.tf":  tftest.Providers + maskedObject("outer", fromFile),
			"../outer/note.txt": "outer",
		})
		s.Apply()
		s.Edit("guarded", func(o map[string]any) { o["zone"] = "outside" })
		absorb(s, "referring", "overridden", "json", "inner", "outer", "fetched")

		shallow := live(t, bin, s, "drift").exits(0).stack()
		if len(shallow.Drift) > 0 || len(rulesThatAre(shallow, "not-evaluated")) != 7 || !strings.Contains(fmt.Sprint(shallow.NotChecked), "--deep") {
			t.Errorf("without --deep: drift %v, rules %+v, not checked %v", verdicts(shallow), shallow.Ignores, shallow.NotChecked)
		}
		check := func() {
			got := deep(t, bin, s).exits(0).stack()
			wantEqual(t, "the code's values", codeValues(got), map[string]string{
				"fixture_object.guarded zone":                       `"standard"`,
				"fixture_object.json description":                   `"standard"`,
				"fixture_object.overridden description":             `"tier standard"`,
				"fixture_object.referring description":              `"standard"`,
				"module.fetched.fixture_object.fetched description": `"fetched in .terraform/modules/fetched"`,
				"module.inner.fixture_object.inner description":     `"inner in inner"`,
				"module.outer.fixture_object.outer description":     `"outer in ../outer"`,
			})
			wantEqual(t, "idle rules", rulesThatAre(got, "idle"), []string{"fixture_object.equal"})
		}
		check()
		s.Remove(".terraform/providers") // a private init, with the stack's own downloads
		check()
		s.Remove(".terraform")
		s.Remove(".terraform.lock.hcl")
		check()
	})
}

func TestDeepInventsNoDifferences(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{
			"main.tf": tftest.Providers + `variable "v" { default = "default" }` +
				maskedObject("cwd", "path.cwd") +
				maskedObject("hashed", `md5("${abspath("${path.cwd}/x")} ${abspath("../y")}")`) +
				maskedObject("workspace", `"${terraform.workspace} ${var.v} ${fixture_object.cwd.tier}"`) +
				maskedObject("clock", "timestamp()") +
				maskedObject("planned", "plantimestamp()") +
				maskedObject("template", `templatefile("where.tftpl", {})`) +
				maskedObject("elsewhere", `abspath("x")`),
			"where.tftpl": `in ${abspath(".")}`,
			"more.tf.json": `{"resource": {"fixture_object": {"json": {
				"name": "json", "description": "${md5(abspath(\".\"))}", "lifecycle": {"ignore_changes": ["description"]}}}}}`,
		})
		s.Run("init")
		s.Run("workspace", "new", "blue")
		s.Run("apply", "-auto-approve", "-var", "v=given")
		s.Edit("elsewhere", func(o map[string]any) { o["description"] = "/another/checkout/x" })
		s.Run("apply", "-auto-approve", "-var", "v=given")
		s.Run("workspace", "select", "default")

		got := deep(t, bin, s, "--workspace", "blue", "--var", "v=given").exits(0).stack()
		wantEqual(t, "drift", verdicts(got), nil)
		wantEqual(t, "idle rules", rulesThatAre(got, "idle"),
			[]string{"fixture_object.cwd", "fixture_object.hashed", "fixture_object.json", "fixture_object.workspace"})
		wantEqual(t, "rules not evaluated", rulesThatAre(got, "not-evaluated"),
			[]string{"fixture_object.clock", "fixture_object.elsewhere", "fixture_object.planned", "fixture_object.template"})
	})
}

// absorbedNote returns a stack with the given settings and one absorbed change.
func absorbedNote(t *testing.T, bin tftest.Binary, settings string, env ...string) *tftest.Stack {
	t.Helper()
	s := tftest.NewStack(t, bin, map[string]string{
		"main.tf": tftest.Providers + maskedObject("a", `file("note.txt")`), "settings.tf": settings, "note.txt": "coded",
	})
	s.Env = append(s.Env, env...)
	s.Apply()
	absorb(s, "a")
	return s
}

var codedNote = map[string]string{"fixture_object.a description": `"coded"`}

func TestDeepLeavesTheBackendAlone(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		s := absorbedNote(t, bin, backend.Block())
		backend.Reset()
		live(t, bin, s, "drift").exits(0)
		usual := backend.Requests()
		backend.Reset()
		wantEqual(t, "the code's values", codeValues(deep(t, bin, s).exits(0).stack()), codedNote)
		wantEqual(t, "requests", backend.Requests(), usual)

		s.Run("plan", "-out=saved")
		s.Write("saved.json", s.Run("show", "-json", "saved"))
		got := deep(t, bin, s, "--plan", filepath.Join(s.Dir, "saved.json")).exits(0).stack()
		wantEqual(t, "the code's values beside a saved plan", codeValues(got), codedNote)
	})
}

const encryption = `
key_provider "pbkdf2" "k" {
  passphrase = "CANARY-long-enough-passphrase"
  iterations = 200000
}
method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
state {
  method   = method.aes_gcm.m
  enforced = true
}
plan { method = method.aes_gcm.m }
`

func TestDeepOnEncryptedState(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		if bin.Name != "tofu" {
			t.Skip("only OpenTofu encrypts")
		}
		for where, s := range map[string]*tftest.Stack{
			"code":        absorbedNote(t, bin, "terraform {\nencryption {"+encryption+"}\n}"),
			"environment": absorbedNote(t, bin, "", "TF_ENCRYPTION="+encryption),
		} {
			wantEqual(t, "with encryption set in the "+where, codeValues(deep(t, bin, s).exits(0).stack()), codedNote)
		}
	})
}

func TestDeepFailureIsReported(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	// Without its rule the object is replaced, which leaves the count unknown.
	s := absorbedNote(t, bin, `
variable "zone" {
  default   = "CANARY-zone"
  sensitive = true
}
resource "fixture_object" "b" {
  name = "b"
  zone = "${var.zone}${fixture_object.a.tier}"
  lifecycle { ignore_changes = [zone] }
}`)
	s.Write("more.tf", `resource "terraform_data" "c" { count = min(1, fixture_object.b.revision) }`)
	s.Apply()
	s.Edit("b", func(o map[string]any) { o["zone"] = "CANARY-other" })
	s.Apply()
	got := deep(t, bin, s).exits(1).complains("--deep", "more.tf").stack()
	wantEqual(t, "what the plan did reach", codeValues(got)["fixture_object.a description"], `"coded"`)
}
