package refactor

import (
	"fmt"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/health"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

var abandonedObject = report.Define(report.Rule{
	ID: "abandoned-object", Severity: report.Warning,
	Summary: "An object leaves state under lifecycle { destroy = false }, with no removed block to say so.",
	Why:     "It goes on running and costing, and nothing manages it. OpenTofu keeps the setting in state, so it outlasts its block.",
	Fix:     "If it is meant to stay managed, undo the edit. If it is meant to go, take destroy = false out and apply that first.",
})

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
	var deleted []*facts.Change
	for _, ch := range c.Changes().All {
		stillUsed := ""
		if names := dependents[ch.Address.Resource()]; len(names) > 0 && ch.Action.Destroys() {
			stillUsed = " Still depending on it: " + report.List(names, 5) + "."
		}
		switch {
		case ch.Deposed != "" && ch.Action == planjson.Destroy:
			c.Report(health.DeposedObject, ch.String(), c.position(ch, ""), "An earlier replacement left the old object %s behind, and this apply destroys it.", ch.Deposed)
		case ch.Action == planjson.Destroy && !c.explained(ch) && c.CodeOnly:
			deleted = append(deleted, ch)
		case ch.Action == planjson.Destroy && !c.explained(ch):
			c.Report(destroy.Destroy, ch.String(), c.position(ch, ""), "The apply destroys it%s (%s).%s%s", c.inWave(ch), ch.Reason.Words(), stillUsed, c.remarks(ch)).
				Fix = c.keeping(ch, ch.Address.Resource().String())
		case ch.Reason == report.Abandoned && !c.Renames().Explained[ch]:
			c.Report(abandonedObject, ch.String(), c.position(ch, "lifecycle"), "The apply forgets it, under destroy = false. It stays, and is no longer managed.")
		case ch.Action == planjson.ForgetAndCreate:
			c.Report(destroy.Destroy, ch.String(), c.position(ch, "lifecycle"),
				"The apply replaces it%s, and forgets the old object, which stays and is no longer managed.", forcing(ch)).
				Fix = "If that is not meant, undo the change that forces it. Otherwise delete the old object by hand afterwards."
		case ch.Action == planjson.Replace && ch.Object != nil && ch.Object.Tainted:
			c.Report(health.TaintedObject, ch.String(), c.position(ch, ""), "It is tainted, so this apply replaces it.").
				Fix = "If it is sound, keep it with:\n" + c.command("untaint", ch.Previous.String())
		}
		if chain := chains[ch]; chain != nil {
			c.reportCascade(chain, stillUsed+skipsDestroy(ch))
		}
	}
	c.reportDeletions(deleted)
}

// explained reports whether another rule accounts for an object's destroy or replacement.
func (c checker) explained(ch *facts.Change) bool {
	block := c.Block(ch.Address.Resource())
	base, _ := c.BaseBlock(ch)
	return c.Renames().Explained[ch] || block != nil && block.PreventDestroy != nil || base != nil && base.PreventDestroy != nil
}

// remarks returns the sentences on what else bears on a destroy.
func (c checker) remarks(ch *facts.Change) (text string) {
	if at, skipped := c.skippedMove(ch); skipped {
		text += " " + skippedWords(at)
	}
	if why := c.Renames().LookAlikes[ch]; why != "" {
		text += " " + why
	}
	return text + skipsDestroy(ch)
}

// skipsDestroy is for the provider's own argument, by which its delete does nothing.
func skipsDestroy(ch *facts.Change) string {
	if ch.Before["skip_destroy"] == true {
		return " State has skip_destroy set, so the old object is only abandoned: it stays, and is no longer managed."
	}
	return ""
}

// keeping says how to keep an object that is destroyed, or all that a block covers. A removed
// block cannot name an instance or what is still declared, and after a rename it would make a twin.
func (c checker) keeping(ch *facts.Change, block string) string {
	mayBeRenamed := c.Renames().LookAlikes[ch] != "" || c.Renames().Explained[ch] || c.Code != nil && !c.CodeOnly && len(c.Code.Unloaded) > 0
	switch {
	case ch.Reason == report.RemovedBlock:
		return "If it should stay, set destroy = false in the removed block."
	case mayBeRenamed:
		return "If it only has a new address, add a moved block to that. If it should stay as it was, undo the edit."
	case ch.Reason == report.BlockDeleted || ch.Reason == report.ModuleDeleted || ch.Reason == report.MovedNowhere:
		// One removed block covers all instances.
		if c.Changes().Instances(ch.Address.Resource())[0] != ch {
			return "If that is not meant, restore its block, or give it one removed block for all its instances."
		}
		return "If that is not meant, restore its block, or keep the object and stop managing it:\n" +
			fmt.Sprintf("removed {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}", block)
	case config.HasUnknownKey(ch.Address):
		return "If that is not meant, undo the edit."
	}
	return "If that is not meant, undo the edit, or keep the object and stop managing it. Run this right before the apply:\n" + c.command("state rm", ch.Previous.String())
}
