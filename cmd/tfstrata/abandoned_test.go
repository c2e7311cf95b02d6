package main

import (
	"encoding/json"
	"slices"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

// abandonedFixture was recorded with OpenTofu 1.12, as no binary that the tests install knows lifecycle { destroy = false }.
const (
	abandonedFixture = "../../fixtures/abandoned/"
	abandonedState   = abandonedFixture + "captured/state.json"
)

// forgottenIn returns the objects that a recorded plan forgets.
func forgottenIn(t *testing.T, name string) (addresses []string) {
	var plan tfjson.Plan
	succeed(t, json.Unmarshal([]byte(fileText(t, abandonedFixture+"captured/"+name+".json")), &plan))
	for _, change := range plan.ResourceChanges {
		if slices.Contains(change.Change.Actions, tfjson.ActionForget) {
			addresses = append(addresses, change.Address)
		}
	}
	return slices.Sorted(slices.Values(addresses))
}

func releasedBy(t *testing.T, args ...string) (addresses []string) {
	for _, object := range offline(t, append(args, "--format", "json")...).exits(0).stack().Destroy.Released {
		addresses = append(addresses, object.Address)
	}
	return addresses
}

func TestWhatIsForgottenIsPredicted(t *testing.T) {
	t.Parallel()
	on := func(command, code string, flags ...string) []string {
		return releasedBy(t, append([]string{command, abandonedFixture + code, "--offline", "--state", abandonedState}, flags...)...)
	}
	wantEqual(t, "the next apply", on("check", "after"), forgottenIn(t, "after"))
	wantEqual(t, "a full destroy", on("order", "after", "--all"), forgottenIn(t, "destroy"))
	wantEqual(t, "a state alone", releasedBy(t, "order", abandonedState), forgottenIn(t, "emptied"))

	everything := []string{"--remove", "module.queue"}
	for _, label := range []string{"shrunk", "shrunk_as_set", "shrunk_as_lifted", "disabled", "lifted", "tainted_as_set", "tainted_as_lifted", "deleted", "released", "overridden"} {
		everything = append(everything, "--remove", "terraform_data."+label)
	}
	wantEqual(t, "deleting every block", on("order", "before", everything...), forgottenIn(t, "emptied"))
	wantEqual(t, "an instance, whose block stays", on("order", "after", "--remove", "terraform_data.shrunk_as_set[0]"), []string{"terraform_data.shrunk_as_set[0]"})
	wantEqual(t, "a block whose setting was never applied", on("order", "after", "--remove", "terraform_data.shrunk_as_set"), nil)
}

func TestAbandonedObjects(t *testing.T) {
	t.Parallel()
	want := []string{
		"abandoned-object module.queue.terraform_data.this",
		"abandoned-object terraform_data.deleted",
		"abandoned-object terraform_data.disabled",
		"abandoned-object terraform_data.shrunk[1]",
		"abandoned-object terraform_data.shrunk_as_lifted[0]",
		"abandoned-object terraform_data.shrunk_as_set[0]",
		"destroy terraform_data.overridden",
		"destroy terraform_data.tainted_as_set",
		"tainted-object terraform_data.tainted_as_lifted",
	}
	for _, target := range [][]string{{abandonedFixture + "after", "--offline", "--state", abandonedState}, {abandonedFixture + "captured/after.json"}} {
		run := offline(t, append([]string{"check", "--format", "json"}, target...)...).exits(0).shows("forgets the old object")
		found := slices.DeleteFunc(ruleAndAddress(run.stack()), func(line string) bool { return line == "pending-change terraform_data.released" })
		wantEqual(t, "findings on "+target[0], slices.Sorted(slices.Values(found)), want)
	}
}
