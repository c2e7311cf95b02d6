package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// TestEachFormOfIgnorePath holds the verdicts on each rule that Terraform accepts to what its apply does.
func TestEachFormOfIgnorePath(t *testing.T) {
	t.Parallel()
	statuses := map[string]string{ // with the disks edited, with one more, and with one less
		"disk": "masking masking masking", "ports": "masking masking masking",
		"disk[0]": "masking masking masking", "disk[0].size": "masking masking masking", "disk.0.size": "masking masking masking",
		"disk[1]": "masking masking ineffective", "disk[1].size": "masking masking ineffective",
		"disk[2]": "idle ineffective idle", "disk[2].size": "idle ineffective idle",
		`disk["kind"]`: "too-broad too-broad too-broad", `disk["0"]`: "too-broad too-broad too-broad",
		`disk["0"].size`: "ineffective ineffective ineffective", "tags[0]": "ineffective ineffective ineffective",
	}
	rules, lengths := slices.Sorted(maps.Keys(statuses)), []int{2, 3, 1}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		var code strings.Builder
		for i, rule := range rules {
			for _, n := range lengths {
				code.WriteString(block(fmt.Sprint("o", i, "_", n), `ports = [1]`, `tags = { "0" = "code" }`,
					"disk {\nsize = 1\nkind = \"a\"\n}", "disk {\nsize = 1\nkind = \"b\"\n}", "lifecycle { ignore_changes = ["+rule+"] }"))
			}
		}
		s := applied(t, bin, code.String())
		disks := []map[string]any{{"size": 2, "kind": "x"}, {"size": 3, "kind": "y"}, {"size": 4, "kind": "z"}}
		for i := range rules {
			for _, n := range lengths {
				s.Edit(fmt.Sprint("o", i, "_", n), func(o map[string]any) {
					o["disk"], o["ports"], o["tags"] = disks[:n], []int{2}, map[string]string{"0": "outside"}
				})
			}
		}
		found := live(t, bin, s, "drift").exits(2).stack()
		status := map[string]string{}
		for _, entry := range found.Ignores {
			status[entry.Address] = entry.Status
		}
		for i, rule := range rules {
			address := fmt.Sprint("fixture_object.o", i, "_")
			wantEqual(t, rule, status[address+"2"]+" "+status[address+"3"]+" "+status[address+"1"], statuses[rule])
		}
		events := s.Run("apply", "-auto-approve", "-no-color")
		for _, entry := range found.Drift {
			if did := whatApplyDid(s, entry, events); did != entry.NextApply || (did == "keeps") != (entry.Class == "masked") {
				t.Errorf("%s %s is %s and %s, but the apply %s", entry.Address, entry.Path, entry.Class, entry.NextApply, did)
			}
		}
	})
}

func TestASiblingStaysOneAfterAnApplyAbsorbsIt(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := applied(t, bin, block("team", `members = ["lead"]`, "lifecycle { ignore_changes = [members] }")+member("m", "fixture_object.team.id"))
	for range 2 {
		wantEqual(t, "drift", verdicts(live(t, bin, s, "drift", "--plans", "both").exits(0).stack()), []string{"fixture_object.team members sibling keeps"})
		s.Apply()
	}
	s.Edit("team", func(o map[string]any) { o["members"] = []string{"lead"} })
	wantEqual(t, "drift", verdicts(live(t, bin, s, "drift").exits(2).stack()), []string{"fixture_member.m  deleted creates", "fixture_object.team members sibling reverts"})
}
