package refactor

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// anyChange is --strict. Moves and reads change nothing.
func (c *checker) anyChange() {
	for _, ch := range c.changes {
		switch {
		case ch.action == update && len(ch.changed()) > 0:
			c.report(rules.NotANoOp, ch, c.position(ch, ch.changed()[0]), "The apply updates its %s.", report.List(ch.changed(), 5))
		case ch.action != keep && ch.action != read && ch.reason != report.AlreadyGone:
			c.report(rules.NotANoOp, ch, c.position(ch, ""), "The apply %s it.", ch.action)
		case ch.imported:
			c.report(rules.NotANoOp, ch, c.position(ch, ""), "The apply imports it.")
		}
	}
	if !c.planned {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(c.Normal.JSON.OutputChanges)) {
		if output := c.Normal.JSON.OutputChanges[name]; output != nil && !output.Actions.NoOp() {
			var at config.Pos
			if c.Code != nil && c.Code.Root.Outputs[name] != nil {
				at = c.Code.Root.Outputs[name].Pos
			}
			c.report(rules.NotANoOp, addr.Path{{Attr: "output"}, value.Member(name)}, at, "The apply %s this output, which other stacks may read.", actionOf(output.Actions))
		}
	}
}
