package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
)

// randomFleet is a folder of stacks that share lineages, objects and providers by chance.
type randomFleet struct {
	*rand.Rand
	t    *testing.T
	root string
}

func (f randomFleet) pick(choices ...string) string { return choices[f.IntN(len(choices))] }

func (f randomFleet) write(name, text string) {
	succeed(f.t, os.MkdirAll(filepath.Dir(filepath.Join(f.root, name)), 0o755))
	succeed(f.t, os.WriteFile(filepath.Join(f.root, name), []byte(text), 0o644))
}

// changeStack writes a stack anew, damages its state or takes it out of the fleet.
func (f randomFleet) changeStack(name string) {
	f.write(name+"/main.tf", `resource "aws_vpc" "main" { for_each = {} }`)
	f.write(name+"/.terraform.lock.hcl", fmt.Sprintf("provider \"registry.terraform.io/hashicorp/aws\" {\n  version = %q\n  hashes = [%q]\n}\n",
		f.pick("5.0.0", "5.0.0", "6.0.0"), f.pick("zh:aa", "zh:aa", "zh:bb")))
	state := fmt.Sprintf(`{"version":4,"terraform_version":"1.9.0","serial":%d,"lineage":%q,"resources":[{"mode":"managed","type":"aws_vpc","name":"main",
		"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"index_key":%q,"attributes":{"id":%q,"password":"CANARY-of-%s"}}]}]}`,
		1+f.IntN(3), f.pick(name, name, name, "copied"), f.pick("eu", "CANARY-of-"+name), f.pick("vpc-0123456789", "vpc-abcdef0123", "by-name", name), name)
	switch f.IntN(8) {
	case 0:
		state = state[:len(state)/2]
	case 1:
		if name != "a" {
			succeed(f.t, os.RemoveAll(filepath.Join(f.root, name)))
			return
		}
	}
	f.write(name+"/terraform.tfstate", state)
}

func (f randomFleet) changeSettings() {
	rules := []string{"shared-lineage", "shared-object", "provider-skew", "conflicting-hashes", "lineage-changed"}
	text := fmt.Sprintf("rule %q { severity = %q }\n", f.pick(rules...), f.pick("info", "warning", "error"))
	for i := range f.IntN(4) {
		text += fmt.Sprintf("accept {\n  rule = %q\n  %s\n  reason = \"reason %d\"\n}\n", f.pick(rules...),
			f.pick("", "", `stack = "b"`, `stack = "nowhere"`, `address = "aws_vpc.main[\"eu\"]"`, `address = "*[\"CANARY-of-a\"]"`, `expires = "2001-01-01"`), i)
	}
	f.write(settings.Name, text)
}

// change changes some of the stacks and perhaps the settings, or else all.
func (f randomFleet) change(names []string, all bool) {
	for _, name := range names {
		if all || f.IntN(5) == 0 {
			f.changeStack(name)
		}
	}
	if all || f.IntN(4) == 0 {
		f.changeSettings()
	}
}

func TestARepeatedStackSharesNothingWithItself(t *testing.T) {
	t.Parallel()
	r := offline(t, "merge", storedV1+"report.json", storedV1+"report.json", "--format", "json").exits(1).complains("is repeated").report()
	wantEqual(t, "findings", len(findingsOf(r.Stacks[0], "shared-lineage")), 0)
}

func TestMergedShardsSayWhatOneRunSays(t *testing.T) {
	t.Parallel()
	var seen strings.Builder
	for seed := range uint64(12) {
		f := randomFleet{rand.New(rand.NewPCG(seed, 0)), t, t.TempDir()}
		work, names, shards := t.TempDir(), []string{"a", "a-b", "a/x", "b", "c", "d"}, 2+int(seed%3)
		for round := range 8 {
			f.change(names, round == 0)
			run := func(args ...string) outcome {
				return execute(t, []string{fmt.Sprint("SOURCE_DATE_EPOCH=", 1750000000+3600*round)}, "", append(args, "--format", "json", "--new-only", "--fail-on", "warning")...)
			}
			targets := []string{f.root, "-R"}
			if seed%2 == 1 { // named one by one, in any order, and not the same in every run
				targets = nil
				for _, i := range f.Perm(len(names))[:3+f.IntN(4)] {
					targets = append(targets, filepath.Join(f.root, names[i]))
				}
			}
			audit := func(args ...string) outcome {
				return run(slices.Concat([]string{"audit", "--offline"}, targets, args)...)
			}
			one := audit("--history", work+"/one")
			merge := []string{"merge"}
			for _, i := range f.Perm(shards) {
				merge = append(merge, fmt.Sprintf("%s/%d.json", work, i))
				audit("--history", work+"/shards", "--shard", fmt.Sprint(i, "/", shards), "--output", merge[len(merge)-1])
				if strings.Contains(fileText(t, merge[len(merge)-1]), "CANARY") {
					t.Fatalf("seed %d: a shard's report holds a secret", seed)
				}
			}
			wantEqual(t, fmt.Sprintf("seed %d, round %d", seed, round), run(merge...).exits(one.code).stdout, one.stdout)
			fmt.Fprint(&seen, one.stdout, "exit ", one.code)
		}
	}
	for _, want := range []string{
		`"shared-object"`, `"shared-lineage"`, `"conflicting-hashes"`, `"ongoing"`, `"resolved"`, `"used"`, `"unused"`, `"expired"`, "(sensitive)", "exit 0", "exit 1", "exit 2",
	} {
		if !strings.Contains(seen.String(), want) {
			t.Errorf("no random fleet gave %s", want)
		}
	}
}
