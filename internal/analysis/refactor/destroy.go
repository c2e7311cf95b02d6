package refactor

import (
	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/health"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

func init() { register(90, checker.destroys) }

// destroys reports every destroy and replacement that no other rule explains.
func (c checker) destroys() {
	dependents := map[addr.Resource][]string{}
	for _, dependent := range order.Dependents(c.Changes().Outcome.Staying, append(c.Changes().Outcome.Gone(), c.Changes().Outcome.Replaced...)) {
		for _, on := range dependent.On {
			dependents[on] = append(dependents[on], dependent.Object.Address.String())
		}
	}
	chains := c.openCascades()
	for _, ch := range c.Changes().All {
		stillUsed := ""
		if names := dependents[ch.Address.Resource()]; len(names) > 0 && ch.Action.Destroys() {
			stillUsed = " Still depending on it: " + report.List(names, 5) + "."
		}
		switch {
		case ch.Deposed != "" && ch.Action == planjson.Destroy:
			c.Report(health.DeposedObject, ch.String(), c.position(ch, ""), "An earlier replacement left the old object %s behind, and this apply destroys it.", ch.Deposed)
		case ch.Action == planjson.Destroy && !c.explained(ch):
			finding := c.Report(destroy.Destroy, ch.String(), c.position(ch, ""), "The apply destroys it in wave %d (%s).%s", c.Changes().Waves[ch.Object], ch.Reason.Words(), stillUsed)
			if at, skipped := c.skippedMove(ch); skipped {
				finding.Message += " " + skippedWords(at)
			}
			if why := c.Renames().Rejected[ch]; why != "" {
				finding.Message += " " + why
			}
			// One removed block covers all instances.
			undeclared := ch.Reason == report.BlockDeleted || ch.Reason == report.ModuleDeleted || ch.Reason == report.MovedNowhere
			if undeclared && c.Changes().Instances(ch.Address.Resource())[0] == ch {
				finding.Fix = "If that is not meant, restore its block, or keep the object and stop managing it:\n" + removedBlock(ch)
			}
		case ch.Action == planjson.ForgetAndCreate:
			c.Report(destroy.Destroy, ch.String(), c.position(ch, "lifecycle"),
				"The apply replaces it%s, and forgets the old object, which stays and is no longer managed.", forcing(ch)).
				Fix = "If that is not meant, undo the change that forces it. Otherwise delete the old object by hand afterwards."
		case ch.Action == planjson.Replace && ch.Object != nil && ch.Object.Tainted:
			c.Report(health.TaintedObject, ch.String(), c.position(ch, ""), "It is tainted, so this apply replaces it.").
				Fix = "If it is sound, keep it with:\n" + c.command("untaint", ch.Previous.String())
		}
		if chain := chains[ch]; chain != nil {
			c.reportCascade(chain, stillUsed)
		}
	}
}

// explained reports whether another rule accounts for an object's destroy or replacement.
func (c checker) explained(ch *facts.Change) bool {
	block := c.Block(ch.Address.Resource())
	base, _ := c.BaseBlock(ch)
	return c.Renames().Explained[ch] || block != nil && block.PreventDestroy != nil || base != nil && base.PreventDestroy != nil
}
