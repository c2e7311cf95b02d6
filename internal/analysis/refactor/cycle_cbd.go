package refactor

import (
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// createBeforeDestroyCycles finds a cycle that no dependency closes. An object under
// create_before_destroy goes last, after all that it needs is changed. A deleted one that
// it used waits for that. But without the setting, that one must go before those changes.
func (c checker) createBeforeDestroyCycles(refusedByTerraform bool) {
	declaredBy, recordedBy := c.createBeforeDestroy(), facts.RecordedBy(c.Code)
	reported := map[addr.Resource]bool{}
	for _, user := range c.Changes().All {
		resource := user.Address.Resource()
		if declaredBy[resource] == nil || user.Object == nil || user.Action.Vacates() || reported[resource] {
			continue
		}
		deleted, changed := c.between(user, recordedBy(resource))
		if deleted == nil || refusedByTerraform && !slices.Contains(c.RefusedCycle(), deleted.Address) {
			continue
		}
		reported[resource] = true
		finding := c.Report(destroy.Cycle, user.String(), declaredBy[resource].ArgumentPos("lifecycle"),
			"Under create_before_destroy its old object goes only after %s has changed. The deleted %s must go after that object, which used it, "+
				"and yet before %[1]s changes. ", changed, deleted)
		finding.Related = []string{deleted.String(), changed.String()}
		finding.Fix = fmt.Sprintf("Apply in two steps: keep the block of %s for this change, and delete it in the next.", deleted.Address.Resource())
		if refusedByTerraform {
			finding.Message += "Terraform finds no order, and stops with \"Error: Cycle\"."
		} else {
			finding.Severity = report.Warning
			finding.Message += "If the apply replaces this one, which only a plan can tell, Terraform stops with \"Error: Cycle\"."
		}
	}
}

// between returns a deleted object that a user records, and a changed one that both depend on.
func (c checker) between(user *facts.Change, needs []*addr.Resource) (deleted, changed *facts.Change) {
	for _, used := range user.Object.Dependencies {
		deleted = c.Changes().Counterpart(user, *used)
		if deleted == nil || deleted.Action != planjson.Destroy || deleted.Object == nil || deleted.Object.CreateBeforeDestroy {
			continue
		}
		for _, on := range needs {
			changed = c.Changes().Counterpart(user, *on)
			if changed != nil && (changed.Action == planjson.Update || changed.Action == planjson.Replace) && records(deleted, changed) {
				return deleted, changed
			}
		}
	}
	return nil, nil
}
