package tftest_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

const objects = tftest.Providers + `
resource "fixture_object" "bare" { name = "bare" }

resource "fixture_object" "full" {
  name        = "full"
  size        = 0.1
  enabled     = true
  description = "everything"
  policy      = jsonencode({ allow = ["read"] })
  parent_id   = fixture_object.bare.id
  zone        = "a"
  password    = "secret"
  tags        = { Owner = "team" }
  ports       = [443, 80]
  disk {
    size = 9007199254740993
    kind = "ssd"
  }
}

resource "fixture_member" "each" {
  for_each  = toset(["ann", "bob"])
  object_id = fixture_object.full.id
  member    = each.key
}

data "fixture_object" "full" { name = fixture_object.full.name }
`

// outcome maps addresses to the attributes that drifted, and to the planned actions.
type outcome struct{ Drift, Actions map[string]string }

func checkPlan(t *testing.T, s *tftest.Stack, want outcome) {
	t.Helper()
	got := outcome{map[string]string{}, map[string]string{}}
	for _, rc := range plan(t, s, "-refresh-only").ResourceDrift {
		got.Drift[rc.Address] = changedAttributes(rc.Change)
	}
	for _, rc := range plan(t, s).ResourceChanges {
		for _, action := range rc.Change.Actions {
			if action != tfjson.ActionNoop {
				got.Actions[rc.Address] = strings.TrimSpace(got.Actions[rc.Address] + " " + string(action))
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("plan (-want +got):\n%s", diff)
	}
}

func plan(t *testing.T, s *tftest.Stack, flags ...string) *tfjson.Plan {
	t.Helper()
	s.Run(append([]string{"plan", "-out=plan"}, flags...)...)
	var p tfjson.Plan
	if err := json.Unmarshal([]byte(s.Run("show", "-json", "plan")), &p); err != nil {
		t.Fatal(err)
	}
	return &p
}

func changedAttributes(change *tfjson.Change) string {
	before, _ := change.Before.(map[string]any)
	after, exists := change.After.(map[string]any)
	if !exists {
		return "deleted"
	}
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(name string) bool {
		return reflect.DeepEqual(before[name], after[name])
	}), " ")
}

func TestProviderDrifts(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": objects})
		s.Apply()
		checkPlan(t, s, outcome{
			Drift:   map[string]string{"fixture_object.bare": "tags", "fixture_object.full": "members"},
			Actions: map[string]string{},
		})

		s.Delete("bare")
		s.Edit("full", func(o map[string]any) {
			o["ports"], o["tier"], o["members"] = []int{22}, "gold", []string{"ann", "eve"}
		})
		s.Apply()
		got := s.Object("full")
		for name, want := range map[string]any{"ports": []any{80.0, 443.0}, "tier": "gold", "revision": 2.0, "members": []any{"ann", "eve", "bob"}} {
			if diff := cmp.Diff(want, got[name]); diff != "" {
				t.Errorf("%s after the apply (-want +got):\n%s", name, diff)
			}
		}
	})
}

func TestProviderImportsWhatItCannotCreate(t *testing.T) {
	t.Parallel()
	s := tftest.NewStack(t, tftest.Terraform(t), map[string]string{
		"main.tf": tftest.Providers + `resource "fixture_object" "a" { name = "a" }`,
	})
	s.Apply()
	s.Remove("terraform.tfstate")
	if _, err := s.Try("apply", "-auto-approve"); err == nil || !strings.Contains(err.Error(), "obj-a already exists") {
		t.Fatalf("second create: got %v, want a name clash", err)
	}
	s.Run("import", "fixture_object.a", "obj-a")
	s.Edit("a", func(o map[string]any) { o["zone"] = "b" })
	checkPlan(t, s, outcome{
		Drift:   map[string]string{"fixture_object.a": "zone"},
		Actions: map[string]string{"fixture_object.a": "delete create"},
	})
}
