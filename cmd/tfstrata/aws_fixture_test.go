package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/render"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

const awsFixture = "../../fixtures/aws"

// absorbedPlan started from a later state than the recorded one.
const absorbedPlan = "normal-after-refresh-only-apply"

// awsArgs gives a command the recorded AWS stack with the named plans.
func awsArgs(command string, plans ...string) []string {
	args := []string{command, awsFixture, "--offline", "--format", "json", "--schema", awsFixture + "/captured/schema.json"}
	if !slices.Contains(plans, absorbedPlan) {
		args = append(args, "--state", awsFixture+"/captured/state-before-refresh.tfstate")
	}
	for _, plan := range plans {
		args = append(args, "--plan", awsFixture+"/captured/plan-"+plan+".json")
	}
	return args
}

func entriesAt(s *report.Stack, address, path string) []report.Drift {
	return slices.DeleteFunc(slices.Clone(s.Drift), func(entry report.Drift) bool {
		return entry.Address != address || entry.Path != path && !slices.Contains(entry.Twins, path)
	})
}

func TestAWSVerdicts(t *testing.T) {
	t.Parallel()
	s := offline(t, awsArgs("drift", "refresh-only", "normal")...).exits(2).stack()
	table, err := os.ReadFile(awsFixture + "/EXPECTED.tsv")
	if err != nil {
		t.Fatal(err)
	}
	words := strings.NewReplacer("code-matches-reality", "adopted", "orphan-deleted", "orphan", "masked-code-edit", "masked", "perpetual-diff", "reverts")
	expected := map[report.Place]bool{}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		row := strings.Split(line, "\t")
		address, class, next := row[0], words.Replace(row[2]), words.Replace(row[3])
		path := strings.NewReplacer("-", "", "version_stages[0]", "version_stages").Replace(row[1]) // a set has no index
		entries := entriesAt(s, address, path)
		if slices.Contains([]string{"moved", "code-edit", "downstream", "invisible"}, class) {
			if len(entries) > 0 {
				t.Errorf("%s %s is no drift, but is reported", address, path)
			}
			continue
		}
		expected[report.Place{Address: address, Path: path}] = true
		if len(entries) == 0 || entries[0].Class != class || entries[0].NextApply != next {
			t.Errorf("%s %s: want %s %s, got %+v", address, path, class, next, entries)
		}
	}
	for _, entry := range s.Drift {
		if !expected[report.Place{Address: entry.Address, Path: entry.Path}] {
			t.Errorf("%s %s is reported, but did not change", entry.Address, entry.Path)
		}
	}
}

func TestAWSSeverities(t *testing.T) {
	t.Parallel()
	s := offline(t, awsArgs("drift", "normal")...).exits(2).stack()
	for _, c := range []struct{ address, path, rule string }{
		{"aws_ecr_repository.replaced", "encryption_configuration[0].encryption_type", "drift-destructive"},
		{"aws_ecr_repository.replaced", `tags["Owner"]`, "mask-will-not-hold"},
		{"aws_autoscaling_group.web", "desired_capacity", "mask-will-not-hold"},
		{"aws_autoscaling_group.mixed", "desired_capacity", "drift-masked"},
		{"aws_cloudwatch_log_group.orphan", "retention_in_days", "drift-orphan"},
	} {
		if entries := entriesAt(s, c.address, c.path); len(entries) != 1 || entries[0].Rule != c.rule {
			t.Errorf("%s %s: want %s, got %+v", c.address, c.path, c.rule, entries)
		}
	}
	third := entriesAt(s, "aws_cloudwatch_log_group.code_third", "retention_in_days")[0]
	wantEqual(t, "code, recorded and actual", value.Encode([]any{third.Code, third.Recorded, third.Actual}), "[90,7,30]")
	if got := len(findingsOf(s, "drift-destructive")); got != 1 {
		t.Errorf("%d errors, want 1", got)
	}
}

func TestAWSRogueElementsAreNotExcused(t *testing.T) {
	t.Parallel()
	for _, plan := range []string{"refresh-only", "normal"} {
		s := offline(t, awsArgs("drift", plan)...).exits(2).stack()
		for _, c := range []struct{ address, path, rogue, sibling string }{
			{"aws_security_group.sibling", "ingress", "0.0.0.0/0", "aws_vpc_security_group_ingress_rule.https"},
			{"aws_iam_role.sibling", "inline_policy", "rogue", "aws_iam_role_policy.p"},
		} {
			entries := entriesAt(s, c.address, c.path)
			if len(entries) != 2 {
				t.Fatalf("%s: want the rogue part and the sibling's, got %+v", c.address, entries)
			}
			rogue, made := entries[0], entries[1]
			if rogue.Class != "unconfigured" || rogue.Severity != report.Warning || len(rogue.Details) != 1 || !strings.Contains(value.Encode(rogue.Actual), c.rogue) {
				t.Errorf("%s, %s: the rogue part is %+v", plan, c.address, rogue)
			}
			if !slices.Equal(made.Siblings, []string{c.sibling}) || strings.Contains(value.Encode(made.Actual), c.rogue) {
				t.Errorf("%s, %s: the sibling's part is %+v", plan, c.address, made)
			}
		}
	}
}

func TestAWSCleanApplyPasses(t *testing.T) {
	t.Parallel()
	s := offline(t, append(awsArgs("drift", "refresh-only-clean"), "--noise")...).exits(0).stack()
	objects := map[string]bool{}
	for _, noise := range s.Noise.Items {
		objects[noise.Address] = true
	}
	if len(objects) < 26 || s.Noise.Count != len(s.Noise.Items) {
		t.Errorf("noise on %d objects, counted as %d of %d", len(objects), s.Noise.Count, len(s.Noise.Items))
	}
}

func TestAWSAbsorbedDriftStillShows(t *testing.T) {
	t.Parallel()
	s := offline(t, awsArgs("drift", absorbedPlan)...).stack()
	for _, c := range []struct{ address, path, want string }{
		{"aws_autoscaling_group.web", "desired_capacity", "2 3"},
		{"aws_autoscaling_group.mixed", "desired_capacity", "2 3"},
		{"aws_vpc.key", `tags["LastModified"]`, `"code" "oob"`},
		{"aws_vpc.all", `tags["Owner"]`, `"team" "oob"`},
		{`module.svc["b.c"].aws_cloudwatch_log_group.this`, "retention_in_days", "14 30"},
		{"aws_ssm_parameter.masked", "value", `"(sensitive)" "(sensitive)"`},
	} {
		entries := entriesAt(s, c.address, c.path)
		if len(entries) != 1 || entries[0].Class != "masked" || !entries[0].Absorbed ||
			value.Encode(entries[0].Code)+" "+value.Encode(entries[0].Actual) != c.want {
			t.Errorf("%s %s: want code and actual %s, got %s", c.address, c.path, c.want, value.Encode(entries))
		}
	}
}

func TestAWSInventory(t *testing.T) {
	t.Parallel()
	s := offline(t, awsArgs("audit", "normal")...).exits(0).stack()
	got := map[string]string{}
	for _, ignore := range s.Ignores {
		got[ignore.Address+" "+ignore.Rule] = strings.Join(append([]string{ignore.Status}, ignore.Instead...), " ")
	}
	want := map[string]string{
		"aws_vpc.dot tags.Name":                       `ineffective tags["Name"]`,
		`aws_vpc.key_wrong_case tags["lastmodified"]`: `ineffective tags["LastModified"]`,
		"aws_vpc.tags_all_only tags_all":              "ineffective tags tags_all",
		"aws_vpc.whole tags":                          `too-broad tags["Owner"]`,
		"aws_vpc.all_deleted all":                     "too-broad",
		`aws_vpc.key tags["LastModified"]`:            "masking",
		"aws_vpc.dt_removed tags":                     "idle",
	}
	for key := range got {
		if want[key] == "" {
			delete(got, key)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if found := findingsOf(s, "ineffective-ignore"); len(found) != 3 || found[0].Severity != report.Warning || found[0].Line == 0 {
		t.Errorf("got %+v", found)
	}
}

func TestAWSPlanAloneIsUnknownWhereKept(t *testing.T) {
	t.Parallel()
	got := verdicts(offline(t, "drift", awsFixture+"/captured/plan-normal.json", "--format", "json").exits(2).stack())
	for _, want := range []string{"aws_autoscaling_group.web desired_capacity unknown keeps", "aws_autoscaling_group.mixed max_size unmasked reverts"} {
		if !slices.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

// The harness fails any run that prints a canary.
func TestAWSPrintsNoSecretWithAnyEvidence(t *testing.T) {
	t.Parallel()
	for _, plan := range []string{"refresh-only", "normal", absorbedPlan} {
		for _, format := range render.Names() {
			if run := offline(t, append(awsArgs("audit", plan), "--format", format)...); run.stdout == "" && !strings.Contains(run.stderr, "order") {
				t.Errorf("%s printed nothing: %s", format, run.stderr)
			}
		}
		file := awsFixture + "/captured/plan-" + plan + ".json"
		offline(t, "audit", file, "--jq", `.. | strings | @base64d? // .`).exits(0)
		offline(t, "audit", file, "--jq", `.stacks[0].drift | error`).exits(1)
	}
	for _, entry := range offline(t, append(awsArgs("drift", "normal"), "--values", "none")...).stack().Drift {
		if entry.Recorded != nil || entry.Actual != nil || entry.Code != nil || entry.Details != nil {
			t.Errorf("--values none left %+v", entry)
		}
	}
}
