package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

func TestBundleGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		code := tftest.Providers + "variable \"size\" {}\nvariable \"key\" { sensitive = true }\nmodule \"m\" {\n  source = \"../shared\"\n  size = var.size\n}\n" +
			block("db", "password = var.key") + block("peer", "description = fixture_object.db.id", "lifecycle { ignore_changes = [description] }")
		s := tftest.NewStack(t, bin, map[string]string{
			"main.tf":           code + block("old"),
			"../shared/main.tf": tftest.Providers + "variable \"size\" {}\n" + block("pool", "size = var.size", "lifecycle { ignore_changes = [size] }"),
		})
		s.Env = append(s.Env, "TF_VAR_key=CANARY-env", "TF_VAR_size=2", "SOURCE_DATE_EPOCH=1700000000")
		s.Apply()
		s.Edit("pool", func(o map[string]any) { o["size"] = 5 })
		s.Edit("peer", func(o map[string]any) { o["description"] = "outside" })
		s.Apply()
		s.Edit("db", func(o map[string]any) { o["password"] = "CANARY-new" })
		s.Write("main.tf", code)

		location := filepath.Join(t.TempDir(), map[string]string{"terraform": "bundle", "tofu": "bundle.zip"}[bin.Name])
		before := tftest.HashTree(t, s.Dir)
		execute(t, s.Env, "", "capture", s.Dir, "--binary", bin.Path, "--deep", "--output", location).exits(0).complains("holds secrets")
		wantEqual(t, "the stack's folder", tftest.HashTree(t, s.Dir), before)
		wantPrivate(t, location)
		execute(t, s.Env, "", "capture", s.Dir, "--output", location).exits(1).complains("never overwritten")

		for _, args := range [][]string{{"audit", "--deep"}, {"state"}, {"order"}, {"lock"}, {"drift", "--deep"}, {"check"},
			{"lock", "--verify"}, {"order", "--remove", "fixture_object.db"}, {"order", "--why", "fixture_object.peer", "fixture_object.db"}} {
			// --deep is the one flag that a bundle has no use for.
			replayed := append(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--deep" }), location, "--format", "json")
			then, later := live(t, bin, s, args[0], args[1:]...), offline(t, replayed...)
			want, got := then.stack(), later.exits(then.code).stack()
			if args[0] == "audit" && (got.Provenance.CapturedAt.Unix() != 1700000000 || got.Provenance.Bundle == "" || len(got.Drift) != 3) {
				t.Errorf("provenance %+v, drift %q", got.Provenance, verdicts(got))
			}
			for _, piece := range got.EvidenceTimes {
				wantEqual(t, args[0]+": the time of the "+piece.Piece, fmt.Sprint(piece.Source, piece.At.Unix()), fmt.Sprint(report.BundledEvidence, 1700000000))
			}
			got.EvidenceTimes, want.EvidenceTimes = nil, nil
			got.Provenance, want.Provenance, got.Binary, want.Binary = nil, nil, nil, nil
			wantEqual(t, args[0], got, want)
		}
	})
}

// awsBundle captures the recorded AWS stack.
func awsBundle(t *testing.T, args ...string) string {
	t.Helper()
	location := filepath.Join(t.TempDir(), "bundle")
	offline(t, append([]string{"capture", awsFixture, "--offline", "--output", location,
		"--state", awsFixture + "/captured/state-before-refresh.tfstate", "--plan", awsFixture + "/captured/plan-normal.json"}, args...)...).exits(0)
	return location
}

func TestBundleRefusesWhatItCannotAnswer(t *testing.T) {
	t.Parallel()
	mirror := t.TempDir()
	location := awsBundle(t, "--mirror", mirror)
	offline(t, "state", location, "--workspace", "default").exits(0)
	offline(t, "state", location, "--workspace", "prod").exits(1).complains(`holds the workspace "default", not "prod"`)
	offline(t, "lock", location, "--mirror", mirror).exits(1).complains("give --mirror to `tfstrata capture`")
}

func wantPrivate(t *testing.T, location string) {
	t.Helper()
	err := filepath.Walk(location, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAlteredBundleIsRefused(t *testing.T) {
	t.Parallel()
	grow := func(path string) error {
		content, _ := os.ReadFile(path)
		return os.WriteFile(path, append(content, ' '), 0o600)
	}
	for _, c := range []struct {
		name  string
		alter func(path string) error
		want  string
	}{
		{"state.json", grow, "state.json does not match"},
		{"code/main.tf", grow, "code/main.tf does not match"},
		{"plan.json", os.Remove, "plan.json is missing"},
		{"code/extra.tf", grow, "code/extra.tf is not in the manifest"},
		{"manifest.json", grow, "manifest.json does not match"},
		{"manifest.json", os.Remove, "manifest.json does not match"},
		{"manifest.json", func(path string) error {
			content, _ := os.ReadFile(path)
			return os.WriteFile(path, []byte(strings.Replace(string(content), `"format_version": 1`, `"format_version": 2`, 1)), 0o600)
		}, "upgrade tfstrata"},
	} {
		location := awsBundle(t)
		offline(t, "state", location).exits(0)
		if err := c.alter(filepath.Join(location, c.name)); err != nil {
			t.Fatal(err)
		}
		offline(t, "state", location).exits(1).complains(c.want)
	}
}

func TestCaptureOfAFileOrABundleKeepsItsEvidence(t *testing.T) {
	t.Parallel()
	file := awsFixture + "/captured/state-before-refresh.tfstate"
	for _, target := range []string{file, awsBundle(t)} {
		location := filepath.Join(t.TempDir(), "copy.zip")
		offline(t, "capture", target, "--output", location).exits(0)
		want := offline(t, "state", target, "--format", "json").exits(0).stack()
		wantEqual(t, target, offline(t, "state", location, "--format", "json").exits(0).stack(), want)
	}
}
