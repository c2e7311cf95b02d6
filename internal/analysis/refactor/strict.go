package refactor

import (
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

var notANoOp = report.Define(report.Rule{
	ID: "not-a-no-op", Severity: report.Error,
	Summary: "With --strict, the plan changes something. A move does not count as a change.",
	Why:     "A refactor that is meant to change only the code would change infrastructure, or what state holds.",
	Fix:     "Make the code match what exists, or apply the change separately.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.Strict, Run: ifAnswerable(checker.anyChange)})
}

// anyChange is --strict. Moves and reads change nothing.
func (c checker) anyChange() {
	for _, ch := range c.Changes().All {
		switch {
		case ch.Action == planjson.Update && len(ch.Changed()) > 0:
			c.Report(notANoOp, ch.String(), c.position(ch, ch.Changed()[0]), "The apply updates its %s.", report.List(ch.Changed(), 5))
		case ch.Action != planjson.NoOp && ch.Action != planjson.Read && ch.Reason != report.AlreadyGone:
			c.Report(notANoOp, ch.String(), c.position(ch, ""), "The apply %s it.", verbs[ch.Action])
		case ch.Imported:
			c.Report(notANoOp, ch.String(), c.position(ch, ""), "The apply imports it.")
		}
	}
	if !c.Planned() {
		return
	}
	for _, name := range planjson.ChangedOutputs(c.Normal.JSON) {
		var at config.Pos
		if c.Code != nil && c.Code.Root.Outputs[name] != nil {
			at = c.Code.Root.Outputs[name].Pos
		}
		verb := verbs[planjson.ActionOf(c.Normal.JSON.OutputChanges[name])]
		c.Report(notANoOp, addr.Path{{Attr: "output"}, value.Member(name)}.String(), at, "The apply %s this output, which other stacks may read.", verb)
	}
}
