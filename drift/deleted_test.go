package drift_test

import (
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/state/addr"
)

// OpenTofu and older Terraform do not say that a plan was made with -target.
func TestDeletedObjectThatAPlanLeavesOut(t *testing.T) {
	kept, _ := addr.ParseResource("t.kept")
	code := &drift.Code{Blocks: map[addr.Resource]*drift.Block{kept: {}}}
	for address, want := range map[string]string{"t.kept": "deleted unknown", "t.kept[3]": "orphan drops", "t.gone": "orphan drops"} {
		plan, err := drift.ReadPlan(strings.NewReader(`{"format_version": "1.2", "planned_values": {},
			"resource_drift": [{"address": "` + address + `", "change": {"actions": ["delete"], "before": {"id": "x"}}}],
			"resource_changes": [{"address": "t.other", "change": {"actions": ["no-op"], "before": {}, "after": {}}}]}`))
		if err != nil {
			t.Fatal(err)
		}
		changes := drift.Classify(drift.Input{Normal: plan, Code: code}).Changes
		if len(changes) != 1 || string(changes[0].Class)+" "+string(changes[0].Next) != want {
			t.Errorf("%s: got %+v, want %s", address, changes, want)
		}
	}
}
