package planjson

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

func TestEveryListOfActionsHasOneMeaning(t *testing.T) {
	for _, c := range []struct {
		actions           tfjson.Actions
		want              Action
		destroys, vacates bool
	}{
		{tfjson.Actions{"no-op"}, NoOp, false, false},
		{tfjson.Actions{"open"}, Read, false, false},
		{tfjson.Actions{"delete"}, Destroy, true, true},
		{tfjson.Actions{"forget"}, Forget, false, true},
		{tfjson.Actions{"create", "delete"}, Replace, true, false},
		{tfjson.Actions{"forget", "create"}, ForgetAndCreate, false, false},
	} {
		got := ActionOf(&tfjson.Change{Actions: c.actions})
		if got != c.want || got.Destroys() != c.destroys || got.Vacates() != c.vacates {
			t.Errorf("%v is %s, which destroys: %v, and vacates: %v", c.actions, got, got.Destroys(), got.Vacates())
		}
	}
}
