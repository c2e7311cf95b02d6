package refactor

import (
	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

// destroys reports every destroy and replacement that no other rule explains.
func (c *checker) destroys() {
	dependents := map[addr.Resource][]string{}
	for _, dependent := range order.Dependents(c.Fates.Staying, append(c.Fates.Gone(), c.Fates.Replaced...)) {
		for _, on := range dependent.On {
			dependents[on] = append(dependents[on], dependent.Object.Address.String())
		}
	}
	chains := c.cascades()
	for _, ch := range c.changes {
		stillUsed := ""
		if names := dependents[ch.address.Resource()]; len(names) > 0 && ch.goes() {
			stillUsed = " Still depending on it: " + report.List(names, 5) + "."
		}
		switch {
		case ch.deposed != "" && ch.action == destroy:
			c.report(rules.DeposedObject, ch, c.position(ch, ""), "An earlier replacement left the old object %s behind, and this apply destroys it.", ch.deposed)
		case ch.action == destroy && !ch.explained:
			finding := c.report(rules.Destroy, ch, c.position(ch, ""), "The apply destroys it in wave %d (%s).%s", c.steps[ch.object].Wave, ch.reason.Words(), stillUsed)
			if at, skipped := c.skippedMove(ch); skipped {
				finding.Message += " " + skippedWords(at)
			}
			if ch.lookAlike != "" {
				finding.Message += " " + ch.lookAlike
			}
			// One removed block covers all instances.
			undeclared := ch.reason == report.BlockDeleted || ch.reason == report.ModuleDeleted || ch.reason == report.MovedNowhere
			if undeclared && c.byResource[ch.address.Resource()][0] == ch {
				finding.Fix = "If that is not meant, restore its block, or keep the object and stop managing it:\n" + removedBlock(ch)
			}
		case ch.action == replace && ch.object != nil && ch.object.Tainted:
			c.report(rules.TaintedObject, ch, c.position(ch, ""), "It is tainted, so this apply replaces it.").
				Fix = "If it is sound, keep it with:\n" + c.command("untaint", ch.previous.String())
		}
		if chain := chains[ch]; chain != nil {
			c.reportCascade(chain, stillUsed)
		}
	}
}
