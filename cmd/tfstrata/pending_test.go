package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// pendingLines returns "action address cause origin from paths" for each cause of each pending change.
func pendingLines(s *report.Stack) (lines []string) {
	for _, p := range s.Pending {
		for _, c := range p.Causes() {
			words := append([]string{p.Action, strings.TrimPrefix(p.Address, "fixture_object."), c.Cause, c.Origin, c.From}, c.Paths...)
			lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
	}
	return lines
}

// applied returns an applied stack with the fixture provider. Further files come as pairs of name and text.
func applied(t *testing.T, bin tftest.Binary, code string, files ...string) *tftest.Stack {
	t.Helper()
	s := tftest.NewStack(t, bin, map[string]string{"versions.tf": tftest.Providers, "main.tf": code})
	for pair := range slices.Chunk(files, 2) {
		s.Write(pair[0], pair[1])
	}
	s.Apply()
	return s
}

func setOutside(s *tftest.Stack, name, attribute string, v any) {
	s.Edit(name, func(o map[string]any) { o[attribute] = v })
}

func remoteState(image, note string) string {
	return fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "l", "resources": [], "outputs": {"image": {"type": "string", "value": %q}, "note": {"type": "string", "value": %q}}}`, image, note)
}

const readsImages = `
data "terraform_remote_state" "images" {
  backend = "local"
  config  = { path = "images.json" }
}
resource "terraform_data" "gateway" { triggers_replace = data.terraform_remote_state.images.outputs.image }
resource "terraform_data" "dns" { input = terraform_data.gateway.id }
`

func TestAChangedInputFailsDrift(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t) // the state must be pulled before it can be compared
		s := applied(t, bin, backend.Block()+readsImages, "images.json", remoteState("image-1", "a"))
		quiet := live(t, bin, s, "drift").exits(0).stack()
		wantEqual(t, "a quiet run", append(quiet.Plans, quiet.Verdict), []string{"refresh-only", "no drift"})

		s.Write("images.json", remoteState("image-1", "b"))
		unread := live(t, bin, s, "drift").exits(0).stack()
		wantEqual(t, "a change that nothing reads", append(unread.Plans, unread.Verdict), []string{"refresh-only", "normal", "nothing to act on"})

		s.Write("images.json", remoteState("image-2", "b"))
		found := live(t, bin, s, "drift").exits(2).stack()
		wantEqual(t, "pending", pendingLines(found), []string{
			"update terraform_data.dns dependency input terraform_data.gateway input",
			"replace terraform_data.gateway input data.terraform_remote_state.images triggers_replace",
		})
		wantEqual(t, "findings", findingLines(found), []string{"error input-changed terraform_data.gateway", "warning input-changed terraform_data.dns"})
		live(t, bin, s, "drift", "--plans", "refresh-only").exits(0).shows(`"partial"`, "the new values of data.terraform_remote_state.images")
	})
}

func TestAPlanWithoutItsStateCannotClearADataSource(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := applied(t, bin, readsImages+block("web", "size = 1"), "images.json", remoteState("image-1", "a"))
	s.Write("images.json", remoteState("image-2", "a"))
	s.Write("main.tf", readsImages+block("web", "size = 2"))
	plan := savedPlan(t, s)
	alone := offline(t, "drift", plan, "--format", "json").exits(2).shows("which only the state can tell").stack()
	wantEqual(t, "findings", findingLines(alone), []string{
		"info pending-change fixture_object.web", "warning pending-unexplained terraform_data.dns", "warning pending-unexplained terraform_data.gateway",
	})
	withState := offline(t, "drift", plan, "--state", filepath.Join(s.Dir, "terraform.tfstate"), "--format", "json").exits(2).stack()
	wantEqual(t, "findings with the state", findingLines(withState), []string{
		"error input-changed terraform_data.gateway", "info pending-change fixture_object.web", "warning input-changed terraform_data.dns",
	})
	s.Remove("terraform.tfstate")
	inFolder := offline(t, "drift", s.Dir, "--offline", "--plan", plan, "--format", "json").exits(2).stack()
	wantEqual(t, "findings in a folder that lacks the state", findingLines(inFolder), findingLines(alone))
}

func TestEveryRoadFromOutsideFailsDrift(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := applied(t, bin, block("counter")+block("label", `description = "r${fixture_object.counter.revision}"`)+
			block("version")+block("disk", `zone = "r${fixture_object.version.revision}"`)+
			block("layout", `zone = jsonencode({ a = 1 })`)+
			block("ignored", `policy = jsonencode({ a = 1 })`, "lifecycle { ignore_changes = [policy] }")+block("hash", "zone = md5(fixture_object.ignored.policy)")+
			block("awaited", "size = 1")+block("late", "zone = data.fixture_object.late.tier")+
			"data \"fixture_object\" \"late\" {\n  name = \"awaited\"\n  depends_on = [fixture_object.awaited]\n}\n")
		setOutside(s, "counter", "revision", 9)
		setOutside(s, "version", "revision", 9)
		setOutside(s, "layout", "zone", `{ "a": 1 }`)
		setOutside(s, "ignored", "policy", `{ "a": 1 }`)
		setOutside(s, "awaited", "size", 2)
		found := live(t, bin, s, "drift").exits(2).stack()
		wantEqual(t, "pending", pendingLines(found), []string{
			"update awaited drift size",
			"replace disk drift fixture_object.version zone",
			"replace hash drift fixture_object.ignored zone",
			"update label drift fixture_object.counter description",
			"replace late dependency drift fixture_object.awaited zone",
			"replace layout drift zone",
		})
		wantEqual(t, "findings", findingLines(found), []string{
			"error drift-destructive fixture_object.awaited", "error drift-destructive fixture_object.ignored", "error drift-destructive fixture_object.layout",
			"error drift-destructive fixture_object.version", "warning drift-spreads fixture_object.counter",
		})
	})
}

func TestAnEditedDataSourceIsCode(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := applied(t, bin, readsImages, "images.json", remoteState("image-1", "a"), "other.json", remoteState("image-2", "a"))
	s.Write("main.tf", strings.Replace(readsImages, "images.json", "other.json", 1))
	found := live(t, bin, s, "drift").exits(0).stack()
	wantEqual(t, "pending", pendingLines(found), []string{
		"update terraform_data.dns dependency code terraform_data.gateway input",
		"replace terraform_data.gateway code data.terraform_remote_state.images triggers_replace",
	})
	wantEqual(t, "verdict", found.Verdict, "nothing to act on; 2 pending changes")
}

func TestUnappliedCode(t *testing.T) {
	eachRefactor(t, block("db", `zone = "a"`)+block("app", "size = 1")+block("old")+block("absorbed", "size = 1"), func(r refactor) {
		setOutside(r.Stack, "absorbed", "size", 5)
		r.Run("apply", "-refresh-only", "-auto-approve")
		r.edit(block("db", `zone = "b"`) + block("app", "size = 2") + block("extra", "size = 3") + block("absorbed", "size = 1") + `output "o" { value = 1 }`)
		run := live(r.t, r.bin, r.Stack, "audit", "--fail-on", "warning").exits(2).shows("replaces it, forced by zone")
		audit := run.stack()
		wantEqual(r.t, "pending", pendingLines(audit), []string{"update absorbed code size", "update app code size", "replace db code zone", "create extra code", "destroy old code"})
		wantEqual(r.t, "outputs", audit.PendingOutputs, []string{"o"})
		wantEqual(r.t, "findings", slices.DeleteFunc(findingLines(audit), func(line string) bool { return !strings.Contains(line, "fixture_object.") }), []string{
			"info pending-change fixture_object.absorbed", "info pending-change fixture_object.app", "info pending-change fixture_object.extra",
			"warning destroy fixture_object.db", "warning destroy fixture_object.old",
		})
		// Only the earlier code tells an edit from what state has absorbed.
		doubted := func(s *report.Stack) (addresses []string) {
			for _, p := range s.Pending {
				if strings.Contains(p.Verdict, "or state has absorbed") {
					addresses = append(addresses, strings.TrimPrefix(p.Address, "fixture_object."))
				}
			}
			return addresses
		}
		wantEqual(r.t, "in doubt", doubted(audit), []string{"absorbed", "app", "db", "extra"})
		wantEqual(r.t, "in doubt with --base", doubted(execute(r.t, r.Env, "", "check", r.Dir, "--binary", r.bin.Path, "--base", "HEAD", "--format", "json").stack()), []string{"absorbed"})
	})
}

func TestAFailedRefreshOnlyPlanIsNoFailure(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := applied(t, bin, named("f", "${each.key}", `for_each = toset(["a", "b"])`)+`output "o" { value = fixture_object.f["b"].id }`)
	s.Delete("b")
	live(t, bin, s, "drift", "--plans", "refresh-only").exits(1)
	for _, command := range []string{"drift", "audit"} {
		found := live(t, bin, s, command, "--fail-on", "warning").exits(2).stack()
		wantEqual(t, command, append(verdicts(found), found.Plans...), []string{`fixture_object.f["b"]  deleted creates`, "normal"})
	}
}

func TestOnlyANormalPlanResolvesUnappliedCode(t *testing.T) {
	images := filepath.Join(folderOf(t, map[string]string{"images.json": remoteState("image-1", "a")}), "images.json")
	code := strings.Replace(readsImages, "images.json", filepath.ToSlash(images), 1) + `resource "terraform_data" "app" { input = 1 }`
	c := newCronOf(t, code)
	succeed(t, os.WriteFile(images, []byte(remoteState("image-2", "a")), 0o600))
	c.Write("main.tf", tftest.Providers+strings.Replace(code, "input = 1", "input = 2", 1))
	c.tick(2, "2 new findings")
	c.flags = []string{"--plans", "refresh-only"}
	wantEqual(t, "resolved with no normal plan", len(c.tick(0).Resolved), 0)
	c.flags = nil
	c.Run("apply", "-auto-approve", "-target=terraform_data.dns")
	wantEqual(t, "resolved by a quiet refresh", len(c.tick(0, "2 resolved").Resolved), 2)
}

func TestDriftUnderAnotherRuleIsNoNews(t *testing.T) {
	c := newCronOf(t, block("web", "size = 1"))
	setOutside(c.Stack, "web", "size", 2)
	since := c.tick(2, "1 new finding").Findings[0].History.Since
	c.Write("main.tf", tftest.Providers+block("web", "size = 1", "lifecycle { ignore_changes = [size] }"))
	masked := c.tick(0, "1 resolved").Findings[0]
	wantEqual(t, "the age of "+masked.Rule, *masked.History, report.Age{Status: report.Ongoing, Since: since})
}

func TestOneOfManyChangedOutputsIsFound(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	outputs := func(text string) string {
		var all []string
		for i := range 40 {
			all = append(all, fmt.Sprintf(`"o%d": {"type": "string", "value": "%s%[1]d"}`, i, text))
		}
		return strings.Replace(remoteState("image-1", "a"), `"note"`, strings.Join(all, ",")+`,"note"`, 1)
	}
	code := readsImages + `resource "terraform_data" "key" { triggers_replace = 1 }
resource "terraform_data" "both" { input = "${terraform_data.key.id}/${data.terraform_remote_state.images.outputs.o9}" }`
	s := applied(t, bin, code, "images.json", outputs("old"))
	s.Write("images.json", outputs("new"))
	s.Write("main.tf", strings.Replace(code, "triggers_replace = 1", "triggers_replace = 2", 1))
	wantEqual(t, "pending", pendingLines(live(t, bin, s, "drift").exits(2).stack()), []string{
		"update terraform_data.both input data.terraform_remote_state.images input",
		"update terraform_data.both dependency code terraform_data.key input",
		"replace terraform_data.key code triggers_replace",
	})
}

func TestAReadThatIsPutOffHidesNoInput(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	code := "resource \"terraform_data\" \"first\" { input = 1 }\nmodule \"m\" {\n  source = \"./m\"\n  depends_on = [terraform_data.first]\n}\n"
	s := applied(t, bin, code, "m/main.tf", readsImages, "images.json", remoteState("image-1", "a"))
	s.Write("main.tf", strings.Replace(code, "input = 1", "input = 2", 1))
	const follows = "replace module.m.terraform_data.gateway dependency code terraform_data.first triggers_replace"
	for _, run := range []outcome{live(t, bin, s, "drift", "--plans", "both"), offline(t, "drift", savedPlan(t, s), "--format", "json")} {
		if lines := pendingLines(run.exits(0).stack()); !slices.Contains(lines, follows) {
			t.Errorf("got %q", lines)
		}
	}
	s.Write("images.json", remoteState("image-2", "a"))
	wantEqual(t, "the worst finding", findingLines(live(t, bin, s, "drift").exits(2).stack())[0], "error input-changed module.m.terraform_data.gateway")
}
