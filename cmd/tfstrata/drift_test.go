package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// outsideChanges are the ways in which the property test drifts an object, by path.
var outsideChanges = []struct {
	path  string
	apply func(object map[string]any)
}{
	{"size", func(o map[string]any) { o["size"] = 7 }},
	{"description", func(o map[string]any) { o["description"] = "outside" }},
	{"tier", func(o map[string]any) { o["tier"] = "premium" }},
	{"zone", func(o map[string]any) { o["zone"] = "b" }},
	{"ports", func(o map[string]any) { o["ports"] = []any{22, 443} }},
	{`tags["Owner"]`, func(o map[string]any) { o["tags"].(map[string]any)["Owner"] = "outside" }},
	{`tags["New"]`, func(o map[string]any) { o["tags"].(map[string]any)["New"] = "outside" }},
	{`tags["Env"]`, func(o map[string]any) { delete(o["tags"].(map[string]any), "Env") }},
	{"disk[0].size", func(o map[string]any) { o["disk"].([]any)[0].(map[string]any)["size"] = 99 }},
}

var ruleChoices = []string{
	"size", "description", "tier", "zone", "ports", "tags", `tags["Owner"]`, `tags["owner"]`, "tags.Owner", `tags["New"]`,
	`tags["Env"]`, "disk", "disk[0].size", "disk[0].kind",
}

// randomObject returns a block with random rules, with SIZE in place of its size.
func randomObject(rng *rand.Rand, name string) string {
	rules := "[" + strings.Join(slices.DeleteFunc(slices.Clone(ruleChoices), func(string) bool { return rng.IntN(5) > 0 }), ", ") + "]"
	if rng.IntN(10) == 0 {
		rules = "all"
	}
	optional := []string{"", `description = "code"`, `tier = "standard"`}[rng.IntN(3)]
	return fmt.Sprintf(`
resource "fixture_object" %[1]q {
  name  = %[1]q
  size  = SIZE
  zone  = "a"
  ports = [443]
  tags  = { Owner = "team", Env = "prod" }
  %s
  disk {
    size = 10
    kind = "ssd"
  }
  lifecycle {
    ignore_changes = %s
  }
}
`, name, optional, rules)
}

func TestNextApplyIsWhatApplyDoes(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		rng := rand.New(rand.NewPCG(3, uint64(len(bin.Name))))
		before, after := tftest.Providers, tftest.Providers
		names := make([]string, 80)
		for i := range names {
			names[i] = fmt.Sprint("o", i)
			block := randomObject(rng, names[i])
			before += strings.Replace(block, "SIZE", "2", 1)
			after += strings.Replace(block, "SIZE", []string{"2", "2", "7", "5"}[rng.IntN(4)], 1)
		}
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": before})
		s.Apply()
		made := driftAtRandom(rng, s, names)
		s.Write("main.tf", after)

		predicted := live(t, bin, s, "drift").exits(2).stack()
		events := s.Run("apply", "-auto-approve", "-no-color")
		outcomes := map[string]int{}
		for _, entry := range predicted.Drift {
			outcomes[entry.NextApply]++
			delete(made, entry.Address+" "+entry.Path)
			if got := whatApplyDid(s, entry, events); got != entry.NextApply {
				t.Errorf("%s %s (%s): predicted %s, but the apply %s", entry.Address, entry.Path, entry.Class, entry.NextApply, got)
			}
		}
		if len(made) > 0 {
			t.Errorf("changes that were not reported: %v", made)
		}
		for _, outcome := range []string{"keeps", "reverts", "overwrites", "replaces", "creates"} {
			if outcomes[outcome] == 0 {
				t.Errorf("the seed never gives %s: %v", outcome, outcomes)
			}
		}
	})
}

// driftAtRandom returns "address path" for each change that it makes.
func driftAtRandom(rng *rand.Rand, s *tftest.Stack, names []string) map[string]bool {
	made := map[string]bool{}
	for _, name := range names {
		if rng.IntN(15) == 0 {
			s.Delete(name)
			made["fixture_object."+name+" "] = true
			continue
		}
		for _, change := range outsideChanges {
			if rng.IntN(4) == 0 {
				s.Edit(name, change.apply)
				made["fixture_object."+name+" "+change.path] = true
			}
		}
	}
	return made
}

func whatApplyDid(s *tftest.Stack, entry report.Drift, events string) string {
	created := strings.Contains(events, entry.Address+": Creating...")
	if destroyed := strings.Contains(events, entry.Address+": Destroying..."); created && destroyed {
		return "replaces"
	} else if created {
		return "creates"
	}
	path, _ := addr.ParsePath(entry.Path)
	now := value.Get(s.Object(strings.TrimPrefix(entry.Address, "fixture_object.")), path)
	is := func(side *report.Value) bool {
		return side == nil && value.IsEmpty(now) || side != nil && value.Equal(now, side.JSON, nil)
	}
	switch {
	case is(entry.Actual):
		return "keeps"
	case is(entry.Recorded):
		return "reverts"
	default:
		return "overwrites"
	}
}

func TestDriftThatSpreads(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + `
resource "fixture_object" "pool" {
  count = 2
  name  = "pool${count.index}"
  size  = 2
  lifecycle { ignore_changes = [size] }
}
resource "fixture_object" "alarm" {
  count       = 2
  name        = "alarm${count.index}"
  description = "over ${fixture_object.pool[count.index].size}"
}
resource "fixture_object" "gone" { name = "gone" }
resource "fixture_object" "inside" {
  name = "inside"
  zone = fixture_object.gone.id
}
resource "fixture_object" "image" {
  name        = "image"
  description = "v1"
}
resource "fixture_object" "server" {
  name = "server"
  lifecycle { replace_triggered_by = [fixture_object.image.description] }
}`})
		s.Apply()
		if clean := live(t, bin, s, "drift").exits(0).stack(); len(clean.Drift) > 0 || clean.Noise.Count == 0 || clean.Status != report.StatusOK {
			t.Fatalf("after a clean apply: %+v", clean)
		}
		s.Edit("pool1", func(o map[string]any) { o["size"] = 5 })
		s.Edit("image", func(o map[string]any) { o["description"] = "v2" })
		s.Delete("gone")
		var got []string
		for _, entry := range live(t, bin, s, "drift").exits(2).stack().Drift {
			got = append(got, fmt.Sprint(entry.Address, " ", entry.Rule, " ", entry.Effects))
		}
		want := []string{
			"fixture_object.gone drift-destructive [{fixture_object.inside zone replaces}]",
			"fixture_object.image drift-destructive [{fixture_object.server  replaces}]",
			"fixture_object.pool[1] mask-will-not-hold [{fixture_object.alarm[1] description overwrites}]",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAbsorbedDriftAndCopiesOfSecrets(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + `
variable "key" { sensitive = true }
variable "size" {}
locals { size = var.size * 2 }
resource "fixture_object" "db" {
  name        = "db"
  size        = local.size
  password    = "CANARY-literal"
  description = "host=db key=${nonsensitive(var.key)}"
  policy      = jsonencode({ image = "v1", env = [{ name = "DB_PASSWORD", value = "CANARY-env" }] })
  tags        = { Owner = "team", Peer = fixture_object.peer.id, api_token = "CANARY-tag" }
  lifecycle { ignore_changes = [size, tags, password] }
}
resource "fixture_object" "peer" { name = "peer" }`, "terraform.tfvars": "size = 2\nkey = \"CANARY-var\"\n"})
		s.Apply()
		s.Edit("db", func(o map[string]any) {
			o["size"], o["password"] = 9, "CANARY-rotated"
			o["tags"] = map[string]any{"Owner": "ops", "Peer": "obj-peer", "api_token": "CANARY-new-tag"}
		})
		s.Apply()
		s.Edit("db", func(o map[string]any) {
			o["description"] = "host=db key=CANARY-unknown-to-terraform"
			o["policy"] = strings.Replace(o["policy"].(string), "v1", "v2", 1)
		})
		stack := live(t, bin, s, "drift").exits(2).stack()
		var got []string
		for _, entry := range stack.Drift {
			got = append(got, strings.Join([]string{entry.Path, entry.Class, value.Encode(entry.Code), value.Encode(entry.Actual), value.Encode(entry.Details)}, " "))
		}
		want := []string{
			`description unmasked "(sensitive)" "(sensitive)" null`,
			`password masked "(sensitive)" "(sensitive)" null`,
			`policy unmasked "(sensitive)" "(sensitive)" [{"where":"image","removed":"v1","added":"v2"}]`,
			`size masked 4 9 null`,
			`tags["api_token"] masked "(sensitive)" "(sensitive)" null`,
			`tags["Owner"] masked "team" "ops" null`,
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if len(stack.NotChecked) != 1 || !strings.Contains(stack.NotChecked[0], "1 ignored path") {
			t.Errorf(`tags["Peer"] cannot be evaluated, yet not_checked is %q`, stack.NotChecked)
		}
	})
}

func TestFailedPlanQuotesNoSecret(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	code := tftest.Providers + `resource "fixture_object" "db" {
  name     = "db"
  password = "CANARY-first"
}
`
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": code})
	s.Apply()
	s.Write("main.tf", code+`data "fixture_object" "x" { name = nonsensitive(fixture_object.db.password) }`)
	live(t, bin, s, "drift").exits(1).complains(report.Redacted)
}
