package refactor

import (
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// link is one object of a cascade, and the change that it follows from.
type link struct {
	*change
	cause *change
	via   config.Dependency
}

// cascades groups replacements by the change that sets them off. Each group, in
// the order of cause and effect, stands under its first replaced object.
func (c *checker) cascades() map[*change][]link {
	links := map[*change]link{}
	roots := map[*change]*change{}
	chains := map[*change][]link{}
	var follow func(ch *change) *change
	follow = func(ch *change) *change {
		if root, seen := roots[ch]; seen {
			return root
		}
		roots[ch], links[ch] = ch, c.causeOf(ch)
		if cause := links[ch].cause; cause != nil {
			roots[ch] = follow(cause)
		}
		chains[roots[ch]] = append(chains[roots[ch]], links[ch])
		return roots[ch]
	}
	for _, ch := range c.changes {
		if ch.action == replace {
			follow(ch)
		}
	}
	byFirst := map[*change][]link{}
	for _, chain := range chains {
		open := func(l link) bool {
			return l.action == replace && !l.explained && (l.object == nil || !l.object.Tainted)
		}
		if first := slices.IndexFunc(chain, open); first >= 0 {
			byFirst[chain[first].change] = chain
		}
	}
	return byFirst
}

// causeOf finds the change that makes an object be replaced, or a read deferred.
func (c *checker) causeOf(ch *change) link {
	if ch.planned == nil || ch.action != replace && ch.action != read {
		return link{change: ch}
	}
	for _, dependency := range c.dependencies(ch.address.Resource()) {
		source := c.pendingChange(ch, dependency.On)
		if source != nil && (ch.action == read || passesOn(source, dependency, ch)) {
			return link{ch, source, dependency}
		}
	}
	return link{change: ch}
}

// pendingChange returns the instance of a resource that ch reads, if it changes.
func (c *checker) pendingChange(ch *change, resource addr.Resource) *change {
	if source := c.counterpart(ch, resource); source != nil && source.action != keep {
		return source
	}
	instances := c.byResource[resource]
	if at := slices.IndexFunc(instances, func(other *change) bool { return other.action != keep }); at >= 0 {
		return instances[at]
	}
	return nil
}

// passesOn reports whether a dependency carries a change into what forces a replacement.
func passesOn(source *change, dependency config.Dependency, ch *change) bool {
	if ch.planned.ActionReason == tfjson.ActionReasonReplaceByTriggers {
		return dependency.Via == config.ReplaceTrigger
	}
	attribute := dependency.Attribute
	moves := attribute == "" || !source.known(attribute) || !value.Equal(source.before[attribute], source.after[attribute], nil)
	return moves && dependency.Via == config.Reference &&
		slices.ContainsFunc(ch.forcedBy(), func(path addr.Path) bool { return value.LastName(path[:1]) == dependency.Argument })
}

func (c *checker) reportCascade(chain []link, stillUsed string) {
	const most = 8
	var steps, replaced []string
	var first *change
	for _, l := range chain {
		if len(steps) < most {
			steps = append(steps, l.words())
		}
		if l.action == replace {
			replaced = append(replaced, l.String())
		}
		if first == nil && l.action == replace && !l.explained {
			first = l.change
		}
	}
	wave := c.steps[first.object].Wave
	message := fmt.Sprintf("The apply replaces it in wave %d%s.", wave, forcing(first))
	if len(chain) > 1 {
		message = fmt.Sprintf("One change replaces %s, this one in wave %d: ", report.Count(len(replaced), "object"), wave)
		if len(replaced) == 1 {
			message = fmt.Sprintf("The apply replaces it in wave %d: ", wave)
		}
		message += strings.Join(steps, "; ")
		if len(chain) > most {
			message += fmt.Sprintf("; and %d more", len(chain)-most)
		}
		message += "."
	}
	argument := ""
	if paths := first.forcedBy(); len(paths) > 0 {
		argument = value.LastName(paths[0][:1])
	}
	finding := c.report(rules.Destroy, first, c.position(first, argument), "%s%s", message, stillUsed)
	finding.Related = slices.DeleteFunc(replaced, func(address string) bool { return address == first.String() })
	switch root := chain[0].change; {
	case root != first && root.renamed:
		finding.Fix = fmt.Sprintf("Settle the rename to %s first, which this may follow from.", root)
	case root != first || argument == "":
		finding.Fix = "If that is not meant, undo the change that forces it."
	default:
		finding.Fix = "If that is not meant, undo the change, or keep the old value with:\nlifecycle {\n  ignore_changes = [" + argument + "]\n}"
	}
}

// words says what happens at one link of a cascade.
func (l link) words() string {
	switch {
	case l.action == read && l.cause == nil:
		return fmt.Sprintf("%s is read only during the apply", l)
	case l.action == read:
		return fmt.Sprintf("%s waits for %s, so it is read only during the apply", l, l.cause)
	case l.cause == nil && l.action == replace:
		return fmt.Sprintf("%s is replaced%s", l, forcing(l.change))
	case l.cause == nil:
		return fmt.Sprintf("the apply %s %s", l.action, l)
	case l.via.Via == config.ReplaceTrigger:
		return fmt.Sprintf("%s follows %s by replace_triggered_by", l, l.cause)
	default:
		return fmt.Sprintf("%s follows, as its %s comes from %s", l, l.via.Argument, l.cause)
	}
}
