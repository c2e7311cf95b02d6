package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

const helmFixture = "../../fixtures/helm"

func helmDrift(t *testing.T, step string, args ...string) outcome {
	t.Helper()
	at := helmFixture + "/captured/"
	return offline(t, append([]string{
		"drift", helmFixture, "--offline", "--format", "json", "--schema", at + "schema.json.gz",
		"--state", at + step + ".tfstate.gz", "--plan", at + step + "-refresh.json.gz", "--plan", at + step + "-normal.json.gz",
	}, args...)...)
}

func TestHelmVerdicts(t *testing.T) {
	t.Parallel()
	var got []string
	for step, code := range map[string]int{"clean": 0, "drifted": 2, "after": 0, "isolated": 2} {
		s := helmDrift(t, step).exits(code).stack()
		for _, entry := range s.Drift {
			got = append(got, strings.Join([]string{step, entry.Address, entry.Path, entry.Class, entry.NextApply, string(entry.Severity)}, "\t"))
		}
		for _, p := range s.Pending {
			wantEqual(t, "the cause of "+p.Address, p.Cause, "drift")
		}
	}
	want := strings.Split(strings.TrimSpace(fileText(t, helmFixture+"/EXPECTED.tsv")), "\n")[1:]
	wantEqual(t, "verdicts", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func TestHelmChangesThatOnlyComputedValuesShow(t *testing.T) {
	t.Parallel()
	run := helmDrift(t, "drifted").shows("no longer agrees with what the code sets in values", "it repeats set, which is ignored", "whether the secret in helm_release.secret")
	wantEqual(t, "rules that mask", rulesThatAre(run.stack(), "masking"), []string{"helm_release.ci"})
}

func TestAContradictionOutlivesTheApplyThatAbsorbsIt(t *testing.T) {
	t.Parallel()
	history := []string{"--history", t.TempDir(), "--new-only"}
	helmDrift(t, "drifted", history...).exits(2)
	entries := entriesAt(helmDrift(t, "after", history...).exits(0).stack(), `helm_release.app["values"]`, "metadata.values")
	if len(entries) != 1 || entries[0].Rule != "drift-contradicts" || !entries[0].Remembered {
		t.Errorf("got %s", value.Encode(entries))
	}
}
