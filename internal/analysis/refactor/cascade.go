package refactor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// openCascades returns the cascades that no other rule explains, each under its
// first object that is replaced.
func (c checker) openCascades() map[*facts.Change][]facts.Link {
	open := func(l facts.Link) bool {
		return l.Action == planjson.Replace && !c.explained(l.Change) && (l.Object == nil || !l.Object.Tainted)
	}
	byFirst := map[*facts.Change][]facts.Link{}
	for _, chain := range c.Changes().Cascades() {
		if first := slices.IndexFunc(chain, open); first >= 0 {
			byFirst[chain[first].Change] = chain
		}
	}
	return byFirst
}

func (c checker) reportCascade(chain []facts.Link, stillUsed string) {
	const most = 8
	var steps, replaced []string
	var first *facts.Change
	for _, l := range chain {
		if len(steps) < most {
			steps = append(steps, describeLink(l))
		}
		if l.Action == planjson.Replace {
			replaced = append(replaced, l.String())
		}
		if first == nil && l.Action == planjson.Replace && !c.explained(l.Change) {
			first = l.Change
		}
	}
	wave := c.inWave(first)
	message := fmt.Sprintf("The apply replaces it%s%s.", wave, forcing(first))
	if len(chain) > 1 {
		message = fmt.Sprintf("One change replaces %s, this one%s: ", report.Count(len(replaced), "object"), wave)
		if len(replaced) == 1 {
			message = fmt.Sprintf("The apply replaces it%s: ", wave)
		}
		message += strings.Join(steps, "; ")
		if len(chain) > most {
			message += fmt.Sprintf("; and %d more", len(chain)-most)
		}
		message += "."
	}
	argument := ""
	if paths := first.ForcedBy(); len(paths) > 0 {
		argument = value.LastName(paths[0][:1])
	}
	finding := c.Report(destroy.Destroy, first.String(), c.position(first, argument), "%s%s", message, stillUsed)
	finding.Related = slices.DeleteFunc(replaced, func(address string) bool { return address == first.String() })
	switch root := chain[0].Change; {
	case root != first && c.Renames().Pairs[root] != nil:
		finding.Fix = fmt.Sprintf("Settle the rename to %s first, which this may follow from.", root)
	case root != first || argument == "" || config.IsDownloaded(finding.File):
		finding.Fix = "If that is not meant, undo the change that forces it."
	default:
		finding.Fix = "If that is not meant, undo the change, or keep the old value with:\nlifecycle {\n  ignore_changes = [" + argument + "]\n}"
	}
}

// describeLink says what happens at one link of a cascade.
func describeLink(l facts.Link) string {
	switch {
	case l.Action == planjson.Read && l.Cause == nil:
		return fmt.Sprintf("%s is read only during the apply", l)
	case l.Action == planjson.Read:
		return fmt.Sprintf("%s waits for %s, so it is read only during the apply", l, l.Cause)
	case l.Cause == nil && l.Action == planjson.Replace:
		return fmt.Sprintf("%s is replaced%s", l, forcing(l.Change))
	case l.Cause == nil:
		return fmt.Sprintf("the apply %s %s", verbs[l.Action], l)
	case l.Via.Via == config.ReplaceTrigger:
		return fmt.Sprintf("%s follows %s by replace_triggered_by", l, l.Cause)
	default:
		return fmt.Sprintf("%s follows, as its %s comes from %s", l, l.Via.Argument, l.Cause)
	}
}
