package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/report"
)

// storedV1 holds what the release at commit ca29c4c wrote, and its API, flags and
// rules. They stand for what users have on disk and rely on, so they are never
// recorded again: a new version gets a new folder.
const storedV1 = "testdata/stored/v1/"

// lost returns the path of something in a stored document that a newer one lacks.
// The newer may have more.
func lost(stored, newer any, path string) string {
	switch stored := stored.(type) {
	case map[string]any:
		object, _ := newer.(map[string]any)
		for name, part := range stored {
			if at := lost(part, object[name], path+"."+name); at != "" {
				return at
			}
		}
	case []any:
		list, _ := newer.([]any)
		for _, element := range stored {
			if !slices.ContainsFunc(list, func(other any) bool { return lost(element, other, path) == "" }) {
				return lost(element, append(list, nil)[0], path+"[]")
			}
		}
	default:
		if stored != newer {
			return path
		}
	}
	return ""
}

func TestAStoredReportOpensWhole(t *testing.T) {
	t.Parallel()
	for _, file := range []string{storedV1 + "report.json", "testdata/stored/v1.2/report.json", "testdata/stored/v1.4/report.json"} {
		stored := decoded(t, fileText(t, file)).(map[string]any)
		delete(stored, "tfstrata_version") // merge may sign its own work
		delete(stored, "format_version")
		merged := atFixedTime(t, "", "merge", file, "--format", "json").exits(0).stdout
		wantEqual(t, "what is lost of "+file, lost(stored, decoded(t, merged), "report"), "")
	}
}

func TestAStoredBundleOpensWhole(t *testing.T) {
	t.Parallel()
	then := outcome{t: t, stdout: fileText(t, storedV1+"report.json")}.stack()
	now := atFixedTime(t, "", "audit", storedV1+"bundle.zip", "--format", "json").exits(0).stack()
	wantEqual(t, "drift", verdicts(now), verdicts(then))
	wantEqual(t, "masks", maskPositions(now), maskPositions(then))
	wantEqual(t, "destroy order", wavesOf(now.Destroy), wavesOf(then.Destroy))
	wantEqual(t, "counts", now.State.Counts, then.State.Counts)
	wantEqual(t, "hashes", now.Lock.Providers[0].Hashes, then.Lock.Providers[0].Hashes)
	wantEqual(t, "provenance", now.Provenance, then.Provenance)
}

func TestAStoredHistoryOpensWhole(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeed(t, os.CopyFS(dir, os.DirFS(storedV1+"history")))
	files, err := filepath.Glob(filepath.Join(dir, "drift", "*.json"))
	succeed(t, err)
	stored := decoded(t, fileText(t, files[0]))
	s := atFixedTime(t, "", "drift", storedV1+"bundle.zip", "--history", dir, "--new-only", "--format", "json").exits(0).stack()
	wantEqual(t, "the age of a finding", s.Findings[0].History.Status, report.Ongoing)
	wantEqual(t, "what is lost", lost(stored, decoded(t, fileText(t, files[0])), "history"), "")
}

func TestStoredSettingsOpenWhole(t *testing.T) {
	t.Parallel()
	const dir = storedV1 + "settings/"
	s := atFixedTime(t, "", "audit", storedV1+"bundle.zip", "--config", dir+settings.Name, "--format", "json").exits(0).stack()
	wantEqual(t, "a rule's severity", findingsOf(s, "drift-deleted")[0].Severity, report.Error)
	accepted := entriesAt(s, "fixture_object.firewall", "ports")[0].Accepted
	if accepted == nil || accepted.Expires != "2030-01-31" {
		t.Errorf("the acceptance is %+v", accepted)
	}
	file, err := settings.Read(dir + settings.Name)
	succeed(t, err)
	options := file.Configure(dir+"envs/prod", terraform.Options{Workspace: "eu"})
	wantEqual(t, "a stack's settings",
		slices.Concat(file.Workspaces(dir+"envs/prod"), options.BackendConfig, []string{options.Binary, filepath.Base(strings.Join(options.VarFiles, ""))}),
		[]string{"eu", "us", "bucket=acme-state", "tofu", "eu.tfvars"})
	wantEqual(t, "exclusion", file.Excludes(dir+"sandbox"), true)
}

// The release that stored these called all four keys (sensitive). Two of them
// are no secret, and the other two now have numbers.
const withheldKeysV1 = storedV1 + "withheld-keys/"

func TestAStoredHistoryOfWithheldKeysHasNoNews(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeed(t, os.CopyFS(dir, os.DirFS(withheldKeysV1+"history")))
	for range 2 {
		s := offline(t, "drift", withheldKeysV1+"bundle.zip", "--history", dir, "--new-only", "--format", "json").exits(0).stack()
		var ages []string
		for _, finding := range slices.Concat(s.Findings, s.Resolved) {
			ages = append(ages, fmt.Sprint(finding.Address, " ", finding.History.Since.Unix()))
		}
		wantEqual(t, "findings, and since when", ages, []string{
			`fixture_object.keyed["(sensitive)"] 1750000000`, `fixture_object.keyed["(sensitive)#2"] 1750000000`,
			`fixture_object.open["admin"] 1750000000`, `fixture_object.open["prod"] 1750000000`,
		})
	}
}

func TestAnAcceptBlockForAWithheldKeyCoversTheNumberedOnes(t *testing.T) {
	t.Parallel()
	for key, want := range map[string]int{"(sensitive)": 2, "(sensitive)#2": 1} {
		config := filepath.Join(t.TempDir(), settings.Name)
		block := fmt.Sprintf("accept {\n  address = %q\n  reason = \"known\"\n}\n", `fixture_object.*["`+key+`"]`)
		succeed(t, os.WriteFile(config, []byte(block), 0o600))
		r := offline(t, "drift", withheldKeysV1+"bundle.zip", "--config", config, "--format", "json").exits(2).report()
		wantEqual(t, "matches of "+key, r.Accepts[0].Matches, want)
	}
}

func TestStoredShardsMerge(t *testing.T) {
	t.Parallel()
	for dir, want := range map[string]string{storedV1 + "shards/": "error", storedV11: "warning"} {
		r := offline(t, "merge", dir+"1.json", dir+"2.json", "--format", "json").exits(0).report()
		wantEqual(t, "the finding across the shards in "+dir, string(findingsOf(r.Stacks[1], "shared-lineage")[0].Severity), want)
	}
}

// storedV11 holds a fleet of two stacks on one lineage, its shards' reports in format
// 1.1 with their history, and a bundle with settings.
const storedV11 = "testdata/stored/v1.1/"

func TestStoredClaimsHaveNoNews(t *testing.T) {
	dir := t.TempDir()
	succeed(t, os.CopyFS(dir, os.DirFS(storedV11)))
	t.Chdir(filepath.Join(dir, "fleet"))
	for _, i := range []string{"1", "2"} {
		offline(t, "audit", "-R", "--offline", "--shard", i+"/2", "--history", "../history", "--format", "json", "--output", "../"+i+".json").exits(0)
	}
	s := offline(t, "merge", "../1.json", "../2.json", "--new-only", "--fail-on", "warning", "--format", "json").exits(0).stack()
	wantEqual(t, "since when", findingsOf(s, "shared-lineage")[0].History.Since.Unix(), 1750000000)
}

func TestTheSettingsInAStoredBundleHold(t *testing.T) {
	t.Parallel()
	s := offline(t, "audit", storedV11+"bundle.zip", storedV11+"fleet/a/terraform.tfstate", "--offline", "--format", "json").exits(0).stack()
	wantEqual(t, "severity", findingsOf(s, "shared-lineage")[0].Severity, report.Warning)
}

func TestAStoredBundleOfAUnitKeepsItsInputsAndReaders(t *testing.T) {
	t.Parallel()
	var found []string
	for _, f := range offline(t, "check", "testdata/stored/v1.4/bundle.zip", "--format", "json").exits(0).stack().Findings {
		found = append(found, fmt.Sprintf("%s %s %s:%d", f.Rule, f.Address, f.File, f.Line))
	}
	wantEqual(t, "findings", found, []string{
		"destroy terraform_data.vpc terragrunt.hcl:10", "output-in-use output.vpc_id ../../modules/network/main.tf:7",
	})
}
