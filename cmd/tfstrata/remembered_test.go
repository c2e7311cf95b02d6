package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

func memberBlock(name string) string {
	return `resource "fixture_member" "` + name + `" {
  object_id = fixture_object.admins.id
  member    = "` + name + `"
}
`
}

func (c *cron) code(blocks ...string) { c.Write("main.tf", tftest.Providers+strings.Join(blocks, "")) }

func (c *cron) setMembers(names ...any) {
	c.Edit("admins", func(o map[string]any) { o["members"] = names })
}

// wantRemembered checks that the one thing to act on is known from the history alone.
func wantRemembered(t *testing.T, s *report.Stack, verdict string) report.Drift {
	t.Helper()
	var urgent []report.Drift
	for _, entry := range s.Drift {
		if entry.Severity != report.Info {
			urgent = append(urgent, entry)
		}
	}
	wantEqual(t, "drift", verdicts(&report.Stack{Drift: urgent}), []string{verdict})
	if len(urgent) != 1 || !urgent[0].Remembered {
		t.Fatalf("not remembered: %+v", urgent)
	}
	return urgent[0]
}

func TestARogueElementOutlivesAnApply(t *testing.T) {
	const rogue = "fixture_object.admins members unconfigured keeps"
	c := newCronOf(t, block("admins")+memberBlock("ann"))
	c.setMembers("ann", "mallory")
	c.tick(2, "1 new finding")
	c.Apply()
	wantEqual(t, "what Terraform alone shows", verdicts(live(t, c.bin, c.Stack, "drift").exits(0).stack()), nil)
	entry := wantRemembered(t, c.tick(0), rogue)
	wantEqual(t, "details", entry.Details, []report.Detail{{Added: &report.Value{JSON: "mallory"}}})
	wantEqual(t, "since", entry.History.Since.Unix(), 3600)
	if _, content := c.historyFile(); strings.Contains(content, "mallory") {
		t.Errorf("the history holds a value:\n%s", content)
	}

	// A new sibling is no news, and a second rogue element is.
	c.code(block("admins"), memberBlock("ann"), memberBlock("bob"))
	c.Apply()
	wantRemembered(t, c.tick(0), rogue)
	c.setMembers("ann", "bob", "mallory", "trudy")
	c.tick(2, "1 new finding")
	c.Apply()
	wantEqual(t, "elements", len(wantRemembered(t, c.tick(0), rogue).Details), 2)

	// One is brought into the code, and the other taken out.
	c.code(block("admins"), memberBlock("ann"), memberBlock("bob"), memberBlock("trudy"))
	c.Run("import", "fixture_member.trudy", "obj-admins/trudy")
	wantEqual(t, "details", wantRemembered(t, c.tick(0), rogue).Details, entry.Details)
	c.setMembers("ann", "bob", "trudy")
	c.tick(0, "1 resolved")
	wantEqual(t, "drift", verdicts(c.tick(0)), []string{"fixture_object.admins members adopted keeps"})
	c.Apply()
	wantEqual(t, "drift", verdicts(c.tick(0)), nil)
}

func TestARememberedValueFollowsItsObject(t *testing.T) {
	c := newCronOf(t, block("web"))
	c.Edit("web", func(o map[string]any) { o["tier"] = "gold" })
	c.tick(2, "1 new finding")
	moved := `resource "fixture_object" "site" {
  name = "web"
  #tier
}
moved {
  from = fixture_object.web
  to   = fixture_object.site
}`
	c.code(moved)
	c.Apply()
	wantRemembered(t, c.tick(0), "fixture_object.site tier unconfigured keeps")
	execute(t, c.Env, "", "drift", c.Dir, "--binary", c.bin.Path, "--history", c.history).exits(2).
		shows(`tier: still "gold"`, "no apply will ever correct this")
	c.Edit("web", func(o map[string]any) { o["tier"] = "standard" })
	wantEqual(t, "drift once undone", verdicts(c.tick(0, "1 resolved")), []string{"fixture_object.site tier adopted keeps"})
	c.Edit("web", func(o map[string]any) { o["tier"] = "gold" })
	wantRemembered(t, c.tick(2, "1 new finding"), "fixture_object.site tier unconfigured keeps")
	c.code(strings.Replace(moved, "#tier", `tier = "gold"`, 1))
	wantEqual(t, "drift", verdicts(c.tick(0, "1 resolved")), nil)
}

func TestARefreshOnlyApplyResolvesNothing(t *testing.T) {
	c := newCronOf(t, block("web", `password = "CANARY-first"`)+block("db"))
	c.Edit("web", func(o map[string]any) { o["password"] = "CANARY-second" })
	c.Delete("db")
	c.tick(2, "2 new findings")
	c.Run("apply", "-refresh-only", "-auto-approve")
	c.flags = []string{"--plans", "refresh-only"}
	c.tick(0)
	c.flags = nil
	for range 2 {
		wantEqual(t, "drift", verdicts(c.tick(0)), []string{"fixture_object.db  deleted creates", "fixture_object.web password unmasked overwrites"})
	}
	c.Apply()
	wantEqual(t, "drift", verdicts(c.tick(0, "2 resolved")), nil)
}

func TestAWSDriftOutlivesARefreshOnlyApply(t *testing.T) {
	t.Parallel()
	history := t.TempDir()
	urgent := func(plan string, code int) (places []string) {
		s := offline(t, "drift", awsFixture, "--offline", "--schema", awsFixture+"/captured/schema.json", "--plan", awsFixture+"/captured/plan-"+plan+".json",
			"--history", history, "--new-only", "--format", "json").exits(code).stack()
		for _, entry := range s.Drift {
			if entry.Severity != report.Info {
				places = append(places, strings.Join([]string{entry.Address, entry.Path, entry.Rule}, " "))
			}
		}
		return places
	}
	before := urgent("normal", 2)
	wantEqual(t, "drift to act on", urgent("normal-after-refresh-only-apply", 0), before)
}

func TestOnlyTheOldValueResolvesAChange(t *testing.T) {
	c := newCronOf(t, block("admins", `members = ["office"]`)+block("web", `size = 1`))
	c.code(block("admins"), block("web", `size = 1`))
	set := func(tier string, size int) {
		c.Edit("web", func(o map[string]any) { o["tier"], o["size"] = tier, size })
	}
	c.setMembers("world")
	set("gold", 5)
	c.tick(2, "3 new findings")
	c.Run("apply", "-refresh-only", "-auto-approve")
	set("gold", 7)
	c.tick(2, "1 new finding")
	set("platinum", 5)
	c.Run("apply", "-refresh-only", "-auto-approve")
	c.tick(2, "2 new findings")
	c.setMembers("office")
	set("standard", 1)
	c.tick(0, "3 resolved")
	c.Apply()
	wantEqual(t, "drift", verdicts(c.tick(0)), nil)
	if _, content := c.historyFile(); strings.Contains(content, "traces") {
		t.Errorf("traces are left:\n%s", content)
	}
}

func TestWhatARemovedSiblingMadeIsDriftIfItReturns(t *testing.T) {
	c := newCronOf(t, block("admins")+memberBlock("ann"))
	c.Apply()
	c.code(block("admins"))
	c.Apply()
	c.tick(2, "1 new finding")
	c.Apply()
	c.tick(0, "1 resolved")
	c.setMembers("ann")
	c.tick(2, "1 new finding")
}

func TestRememberedDriftOutlastsAMaskAndAMissingMove(t *testing.T) {
	c := newCronOf(t, block("web"))
	c.Edit("web", func(o map[string]any) { o["tier"] = "gold" })
	c.tick(2, "1 new finding")
	c.Apply()
	for _, code := range []string{block("web", "lifecycle { ignore_changes = [tier] }"), block("other")} {
		c.code(code)
		c.tick(0, "1 resolved")
		c.code(block("web"))
		wantRemembered(t, c.tick(2, "1 new finding"), "fixture_object.web tier unconfigured keeps")
	}
}

// The harness fails any run that prints a canary.
func TestARememberedSecretStaysOne(t *testing.T) {
	c := newCronOf(t, block("web")+block("db", `password = "CANARY-first"`))
	c.Edit("web", func(o map[string]any) { o["tier"] = "CANARY-first" })
	c.Apply()
	c.Edit("web", func(o map[string]any) { o["tier"] = "CANARY-second" })
	c.tick(2, "1 new finding")
	c.Apply()
	wantEqual(t, "sensitive", wantRemembered(t, c.tick(0), "fixture_object.web tier unconfigured keeps").Sensitive, true)
	if _, content := c.historyFile(); regexp.MustCompile(`"(?:check|was)": "\w{3}|"seen": \[\s*"\w{3}`).MatchString(content) {
		t.Errorf("more than 8 bits of a secret's digest are kept:\n%s", content)
	}
}
