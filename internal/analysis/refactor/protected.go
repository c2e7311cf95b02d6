package refactor

import (
	"fmt"
	"regexp"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

func init() { register(50, checker.protectedDestroys) }

// refused matches Terraform's complaint about a protected instance. Older
// versions leave that instance out of the failed plan.
var refused = regexp.MustCompile(`(?s)^Resource (?:instance )?(.+?) has (?:lifecycle\.)?prevent_destroy set`)

func (c checker) protectedDestroys() {
	refusals := map[string]bool{}
	for _, diagnostic := range c.Diagnostics {
		if match := refused.FindStringSubmatch(diagnostic.Detail); match != nil {
			refusals[match[1]] = true
		}
	}
	for _, ch := range c.Changes().All {
		if ch.Deposed != "" || !ch.Action.Destroys() && !refusals[ch.String()] {
			continue
		}
		what := "This change replaces it" + forcing(ch)
		if ch.Action == planjson.Destroy {
			what = fmt.Sprintf("This change destroys it (%s)", ch.Reason.Words())
		}
		base, _ := c.BaseBlock(ch)
		switch block := c.Block(ch.Address.Resource()); {
		case block != nil && block.PreventDestroy != nil:
			c.Report(destroy.ProtectedDestroy, ch.String(), *block.PreventDestroy, "%s, but its block has prevent_destroy, so every plan fails.", what).
				Fix = "Undo the change. If the object is meant to go, lift the guard in a change of its own."
		case base != nil && base.PreventDestroy != nil && block == nil:
			c.Report(destroy.ProtectedDestroy, ch.String(), *base.PreventDestroy,
				"%s. At %s its block had prevent_destroy, and the guard went with the block.", what, c.BaseName).
				Fix = "Restore the block, or keep the object and stop managing it:\n" + removedBlock(ch)
		case base != nil && base.PreventDestroy != nil:
			c.Report(destroy.ProtectedDestroy, ch.String(), block.Pos, "%s, and drops the prevent_destroy that its block had at %s.", what, c.BaseName).
				Fix = "If the object is meant to go, lift the guard in a change of its own. Otherwise restore it:\nlifecycle {\n  prevent_destroy = true\n}"
		}
	}
}

func forcing(ch *facts.Change) string {
	if paths := ch.ForcedBy(); len(paths) > 0 {
		return " (forced by " + report.List(report.Texts(paths), 3) + ")"
	}
	return ""
}

func removedBlock(ch *facts.Change) string {
	return fmt.Sprintf("removed {\n  from = %s\n\n  lifecycle {\n    destroy = false\n  }\n}", ch.Address.Resource())
}
