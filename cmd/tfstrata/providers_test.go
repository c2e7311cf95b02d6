package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/render"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// recording names a stack in fixtures/providers.
type recording string

var recordingSteps = []string{"clean", "edited", "drifted", "applied"}

func eachRecording(t *testing.T, test func(*testing.T, recording)) {
	t.Parallel()
	for _, r := range []recording{"aws", "aws-services", "kubernetes", "postgresql", "vault"} {
		t.Run(string(r), func(t *testing.T) { test(t, r) })
	}
}

func (r recording) dir() string { return filepath.Join("../../fixtures/providers", string(r)) }

func (r recording) file(name string) string {
	return filepath.Join(r.dir(), "captured", name+".json.gz")
}

func (r recording) drift(t *testing.T, step string, args ...string) outcome {
	t.Helper()
	return offline(t, append([]string{"drift", r.dir(), "--offline", "--plan", r.file(step), "--schema", r.file("schema"), "--format", "json"}, args...)...)
}

func (r recording) text(t *testing.T, name string) string {
	t.Helper()
	file, err := os.Open(r.file(name))
	succeed(t, err)
	defer file.Close()
	plain, err := gzip.NewReader(file)
	succeed(t, err)
	text, err := io.ReadAll(plain)
	succeed(t, err)
	return string(text)
}

func (r recording) plan(t *testing.T, step string) *drift.Plan {
	t.Helper()
	plan, err := drift.ReadPlan(strings.NewReader(r.text(t, step)))
	succeed(t, err)
	return plan
}

func TestProviderVerdicts(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		table, err := os.ReadFile(filepath.Join(r.dir(), "EXPECTED.tsv"))
		succeed(t, err)
		var got []string
		for _, step := range recordingSteps {
			for _, entry := range r.drift(t, step).stack().Drift {
				got = append(got, strings.Join([]string{step, entry.Address, entry.Path, entry.Class, entry.NextApply, string(entry.Severity)}, "\t"))
			}
		}
		want := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
		wantEqual(t, "verdicts", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		r.drift(t, "clean").exits(0)
		r.drift(t, "drifted").exits(2)
	})
}

func TestProviderAppliesDidWhatWasForetold(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		before, after := map[string]any{}, map[string]any{}
		for _, change := range r.plan(t, "drifted").JSON.ResourceDrift {
			before[change.Address+" reverts"], before[change.Address+" keeps"] = change.Change.Before, change.Change.After
		}
		for resource := range planjson.Prior(r.plan(t, "applied").JSON) {
			after[resource.Address] = resource.AttributeValues
		}
		s, checked := r.drift(t, "drifted").stack(), 0
		for _, entry := range s.Drift {
			if entry.NextApply == "creates" && after[entry.Address] == nil {
				t.Errorf("%s was not created again", entry.Address)
			}
			foretold := before[entry.Address+" "+entry.NextApply]
			if foretold == nil || entry.Class == "computed" && entry.NextApply == "keeps" || strings.Contains(entry.Verdict, "unless") {
				continue
			}
			path, err := addr.ParsePath(entry.Path)
			succeed(t, err)
			checked++
			got, want := value.Get(after[entry.Address], path), value.Get(foretold, path)
			holds := value.Equal(got, want, nil)
			if len(entriesAt(s, entry.Address, entry.Path)) > 1 { // the rest of the attribute has an outcome of its own
				holds = entry.Class == "sibling" || strings.Contains(value.Encode(got), value.Encode(entry.Details[0].Added))
			}
			if !holds {
				t.Errorf("%s %s %s: the apply left %s, not %s", entry.Address, entry.Path, entry.NextApply, value.Encode(got), value.Encode(want))
			}
		}
		if checked == 0 {
			t.Error("nothing was foretold")
		}
	})
}

func TestProviderVerdictsInWords(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		stack                           recording
		step, address, path, holds, say string
	}{
		{"vault", "drifted", "vault_identity_group.team", "policies", `[{"added":"admin"}]`, "no apply will ever correct this"},
		{"vault", "edited", "vault_identity_group.team", "member_entity_ids", `"removed"`, "harmless if the last apply removed or changed"},
		{"vault", "drifted", "vault_kv_secret_v2.db", `metadata["version"]`, "", "may not show a change to data_json"},
		{"postgresql", "applied", "postgresql_role.alice", "roles", `[{"added":"admin"}]`, "ignored and already in state"},
		{"kubernetes", "drifted", "kubernetes_service_v1.web", "spec[0].port[0].node_port", "", "unless undoing the object's other drift resets it"},
		{"aws", "drifted", "aws_s3_bucket.logs", "grant", "AllUsers", "managed by aws_s3_bucket_acl.logs, which changed outside Terraform"},
		{"aws", "applied", "aws_route_table.main", "route", "eni-", "made by aws_route.default"},
	} {
		entries := entriesAt(c.stack.drift(t, c.step).stack(), c.address, c.path)
		if len(entries) == 0 || !strings.Contains(value.Encode(entries[0].Details), c.holds) || !strings.Contains(entries[0].Verdict, c.say) {
			t.Errorf("%s %s: want %s and %q, got %s", c.address, c.path, c.holds, c.say, value.Encode(entries))
		}
	}
	recording("vault").drift(t, "drifted").shows("whether the secret in vault_kv_secret_v2.db")
}

// The harness fails any run that prints a canary.
func TestProvidersPrintNoSecret(t *testing.T) {
	eachRecording(t, func(t *testing.T, r recording) {
		for _, format := range render.Names() {
			if run := r.drift(t, "drifted", "--noise", "--format", format); run.code != 2 && !strings.Contains(run.stderr, "order") {
				t.Errorf("%s: exit %d: %s", format, run.code, run.stderr)
			}
		}
		for _, step := range []string{"drifted", "applied"} {
			offline(t, "audit", r.file(step), "--jq", `.. | strings | @base64d? // .`).exits(0)
			offline(t, "audit", r.dir(), "--offline", "--plan", r.file(step), "--jq", `.. | strings | @base64d? // .`).exits(0)
		}
	})
}

func TestProviderRecordingsHoldNoLocalPath(t *testing.T) {
	local := regexp.MustCompile(`"/(?:tmp|home|root|work|Users)/`)
	eachRecording(t, func(t *testing.T, r recording) {
		for _, name := range append([]string{"schema"}, recordingSteps...) {
			if path := local.FindString(r.text(t, name)); path != "" {
				t.Errorf("%s holds %s", name, path)
			}
		}
	})
}
