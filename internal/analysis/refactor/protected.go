package refactor

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

var guardRemoved = report.Define(report.Rule{
	ID: "guard-removed", Severity: report.Warning,
	Summary: "A block loses the prevent_destroy that it had at the base revision, and keeps its objects.",
	Why:     "Nothing is destroyed yet, so no plan shows it. The next change that replaces the object goes through.",
	Fix:     "Restore it, unless the object is about to go.",
})

func init() {
	register(50, checker.protectedDestroys)
	register(125, checker.liftedGuards)
}

// guardError matches Terraform's complaint about a protected instance. Older
// versions leave that instance out of the failed plan.
var guardError = regexp.MustCompile(`(?s)^Resource (?:instance )?(.+?) has (?:lifecycle\.)?prevent_destroy set`)

func (c checker) protectedDestroys() {
	refusals := map[string]bool{}
	for _, diagnostic := range c.Diagnostics {
		if match := guardError.FindStringSubmatch(diagnostic.Detail); match != nil {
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
				Fix = c.keeping(ch, ch.Address.Resource().String())
		case base != nil && base.PreventDestroy != nil:
			c.Report(destroy.ProtectedDestroy, ch.String(), block.Pos, "%s, and drops the prevent_destroy that its block had at %s.", what, c.BaseName).
				Fix = editing(block.Pos, "If the object is meant to go, lift the guard in a change of its own. Otherwise restore it:\n"+guardBlock)
		}
	}
}

func forcing(ch *facts.Change) string {
	if paths := ch.ForcedBy(); len(paths) > 0 {
		return " (forced by " + report.List(report.Texts(paths), 3) + ")"
	}
	return ""
}

const guardBlock = "lifecycle {\n  prevent_destroy = true\n}"

// liftedGuards reports each block that loses its prevent_destroy and keeps its objects.
func (c checker) liftedGuards() {
	for _, e := range c.editedBlocks() {
		if e.base.PreventDestroy != nil && e.block.PreventDestroy == nil {
			c.Report(guardRemoved, e.block.Address.String(), e.block.Pos, "At %s it had prevent_destroy (%s). Without it, any later change may destroy it.", c.BaseName, e.base.PreventDestroy).
				Fix = editing(e.block.Pos, "If that is not meant, restore it:\n"+guardBlock)
		}
	}
}

// editedBlock is the two versions of a block.
type editedBlock struct{ base, block *config.Resource }

// editedBlocks returns the blocks that keep an object, under the same name or a new one.
// Those of a module that is called many times come once.
func (c checker) editedBlocks() (edited []editedBlock) {
	seen := map[[2]config.Pos]bool{}
	for _, ch := range c.Changes().All {
		old := cmp.Or(c.Renames().Pairs[ch], ch)
		if c.Base == nil || ch.Action.Destroys() || old.Action == planjson.Create {
			continue
		}
		base, _ := c.BaseBlock(old)
		if block := c.Block(ch.Address.Resource()); base != nil && block != nil && !seen[[2]config.Pos{base.Pos, block.Pos}] {
			seen[[2]config.Pos{base.Pos, block.Pos}], edited = true, append(edited, editedBlock{base, block})
		}
	}
	return edited
}
