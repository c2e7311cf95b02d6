package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/cmd/cli"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/report"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestAFindingIsNewUntilItsReportIsDelivered(t *testing.T) {
	t.Parallel()
	args := []string{"drift", storedV1 + "bundle.zip", "--history", t.TempDir(), "--new-only"}
	for _, format := range []string{"table", "json", "markdown", "html", "sarif", "junit", "prometheus"} {
		wantEqual(t, "exit on a full disk, in "+format, cli.Run(t.Context(), append(args, "--format", format), cli.Streams{Out: fullDisk{}}), 1)
	}
	offline(t, append(args, "--output", t.TempDir()+"/no/such/folder")...).exits(1)
	offline(t, append(args, "--jq", `error("no")`)...).exits(1)
	offline(t, args...).exits(2)
	offline(t, args...).exits(0)
}

func TestABundleKeepsTheSettingsThatWereInForce(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + block("a", "size = 1") + block("b", "size = 1"), settings.Name: `
rule "drift-unmasked" { severity = "error" }
accept {
  address = "fixture_object.a"
  reason  = "known"
}
accept {
  address = "fixture_object.b"
  reason  = "long ago"
  expires = "2020-01-31"
}`})
	s.Env = append(s.Env, "SOURCE_DATE_EPOCH=315532800")
	s.Apply()
	for _, name := range []string{"a", "b"} {
		s.Edit(name, func(o map[string]any) { o["size"] = 2 })
	}
	bundle := filepath.Join(t.TempDir(), "evidence.zip")
	execute(t, s.Env, "", "capture", s.Dir, "--binary", bin.Path, "--output", bundle).exits(0)
	then := live(t, bin, s, "audit").report()
	wantEqual(t, "the live verdict", then.Verdict, "1 error; 1 accepted")

	other := filepath.Join(filepath.Dir(bundle), settings.Name)
	succeed(t, os.WriteFile(other, []byte(`rule "drift-unmasked" { severity = "info" }`), 0o600))
	later := offline(t, "audit", bundle, "--format", "json").report()
	wantEqual(t, "findings", later.Stacks[0].Findings, then.Stacks[0].Findings)
	wantEqual(t, "accepts", later.Accepts, then.Accepts)
	wantEqual(t, "with other settings", offline(t, "audit", bundle, "--config", other, "--format", "json").report().Verdict, "nothing to act on; 2 pending changes")
}

// The number of a withheld key changes when another that sorts before it comes or goes.
func TestTheHistoryFollowsAnObjectWhoseKeyIsSecret(t *testing.T) {
	t.Parallel()
	bin, dir := tftest.Terraform(t), t.TempDir()
	code := func(first int) string {
		return tftest.Providers + fmt.Sprintf(`
variable "passwords" {
  sensitive = true
  default   = ["CANARY-key-a", "CANARY-key-b", "CANARY-key-c"]
}
resource "fixture_object" "keyed" {
  for_each = toset(slice(nonsensitive(var.passwords), %d, 3))
  name     = substr(each.key, -1, 1)
}`, first)
	}
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": code(1)})
	s.Apply()
	run := func(exit int) (ages []string) {
		stack := live(t, bin, s, "drift", "--history", dir, "--new-only").exits(exit).stack()
		for _, f := range append(stack.Findings, stack.Resolved...) {
			if f.Severity != report.Info {
				ages = append(ages, fmt.Sprint(strings.TrimPrefix(f.Address, "fixture_object.keyed"), " ", f.History.Status))
			}
		}
		return ages
	}
	s.Edit("b", func(o map[string]any) { o["members"] = []any{"mallory"} })
	wantEqual(t, "at first", run(2), []string{`["(sensitive)"] new`})
	s.Write("main.tf", code(0))
	s.Apply()
	wantEqual(t, "renumbered, and absorbed by the apply", run(0), []string{`["(sensitive)#2"] ongoing`})
	s.Edit("a", func(o map[string]any) { o["members"] = []any{"mallory"} })
	s.Edit("b", func(o map[string]any) { o["members"] = []any{} })
	wantEqual(t, "the same drift on another", run(2), []string{`["(sensitive)"] new`, `["(sensitive)#2"] resolved`})
	succeed(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(fileText(t, path), "CANARY") {
			t.Errorf("%s holds a secret", path)
		}
		return err
	}))
}
