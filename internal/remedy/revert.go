package remedy

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/sys/shell"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// revert readies an item to be undone by an apply, for which the code may first have to ask for the recorded value.
func (w *work) revert(i *item) {
	change, block := i.change, w.Code.Resource(i.resource)
	switch rule := w.ruleAgainstRevert(change); {
	case rule != nil:
		i.leave("ignore_changes (" + w.position(config.Pos{File: rule.File, Line: rule.Line}) + ") keeps any apply from undoing it")
	case change.Next == drift.Replaces && block != nil && block.PreventDestroy != nil:
		i.leave("an apply would replace the object, which prevent_destroy (" + w.position(*block.PreventDestroy) + ") forbids")
	case change.Contradicts != nil || !change.Outside():
		i.leave(w.whyNotWritten(i))
	case change.Class == drift.Deleted, change.Class == drift.Unmasked, change.Next != drift.Keeps && change.Next != drift.UnknownOutcome:
		i.Caution = cautionOf(change)
	case len(change.SharedWith) > 0:
		i.leave("no apply undoes it, and setting it in the code would fight with " + report.List(report.Texts(change.SharedWith), 3))
	case w.whyNotWritten(i) != "":
		i.leave("no apply undoes it, and " + w.whyNotWritten(i))
	default:
		actual, recorded := w.objects[i.address].attributes, change.Recorded
		if _, isList := change.Actual.([]any); isList && recorded == nil {
			recorded = []any{}
		}
		w.aim(i, valuesWith(actual, change.Path, recorded), valuesOf(actual))
	}
}

// ruleAgainstRevert returns the rule that masks a change or its copy in a map such as tags_all.
// With the copy ignored, a plan shows the change undone and the apply leaves it.
func (w *work) ruleAgainstRevert(change *drift.Change) *drift.Rule {
	if change.Class != drift.Unmasked || change.Next == drift.Replaces {
		return change.MaskedBy
	}
	o := w.objects[change.Address]
	for _, other := range w.masked[change.Address] {
		if value.DerivedFrom(o.attributes, o.shape, other.Path) == change.Path[0].Attr && slices.Equal(other.Path[1:], change.Path[1:]) {
			return other.MaskedBy
		}
	}
	return nil
}

func cautionOf(change *drift.Change) string {
	switch change.Next {
	case drift.Replaces:
		return "the apply replaces the object, and its data is lost"
	case drift.Creates:
		return "the apply creates a new, empty object"
	case drift.Overwrites:
		return "the apply sets what the code now says, which is not what state records"
	default:
		return ""
	}
}

// describeApply gives the targeted apply, and all else that it would change. It plans again whenever that leaves an item.
func (w *work) describeApply(fix *report.Fix) {
	for targets := w.targets(); len(targets) > 0; targets = w.targets() {
		changes, err := w.targetedChanges(w.finalDraft(), targets)
		holds := true
		for _, i := range w.items {
			p, isPlanned := changes[i.address]
			switch {
			case i.isLeft():
			case err != nil:
				i.Why, holds = "the targeted plan fails: "+oneLine(err), false
			case w.Checkout.Plan != nil && (!isPlanned || !i.deletes() && !p.touches(i.change.Path) && !p.replaces()):
				i.Why, holds = "the targeted plan does not undo it", false
			}
		}
		if holds {
			fix.Apply, fix.AlsoChanges = w.applyCommand(targets), w.otherChanges(changes)
			break
		}
	}
	for _, i := range w.items {
		i.ByHand = i.isLeft() && !i.deletes() && i.change.Outside() && i.change.Class != drift.Orphan
	}
}

// targets adds each object that is moved, since Terraform refuses a targeted plan that leaves out a move.
func (w *work) targets() (targets []string) {
	for _, i := range w.items {
		if !i.isLeft() {
			targets = append(targets, i.Address)
		}
	}
	if len(targets) > 0 && w.Normal != nil {
		for _, resource := range w.Normal.JSON.ResourceChanges {
			if resource.PreviousAddress != "" && resource.PreviousAddress != resource.Address {
				targets = append(targets, w.withoutSecretKeys(resource.PreviousAddress), w.withoutSecretKeys(resource.Address))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(targets)))
}

// withoutSecretKeys widens an address as far as it must to be printed.
func (w *work) withoutSecretKeys(address string) string {
	for w.Secrets().IsSecretPlace(address, "") && strings.Contains(address, `["`) {
		address = address[:strings.LastIndex(address, `["`)]
	}
	return address
}

// targetedChanges plans the targets, which are sorted. Where it cannot, it takes from the normal plan what they depend on.
func (w *work) targetedChanges(d *draft, targets []string) (plannedChanges, error) {
	if w.Checkout.Plan == nil && w.Normal == nil {
		return nil, nil
	}
	if w.Checkout.Plan != nil {
		plan, err := w.plan(d, targets)
		if err != nil {
			return nil, err
		}
		return w.changesIn(plan), nil
	}
	reached := map[addr.Resource]bool{}
	var reach func(addr.Resource)
	reach = func(resource addr.Resource) {
		for _, edge := range w.Dependencies(resource) {
			if !reached[edge.On] {
				reached[edge.On] = true
				reach(edge.On)
			}
		}
	}
	changes := w.changesIn(w.Normal)
	for _, target := range targets {
		if address, err := addr.ParseInstance(target); err == nil {
			reach(address.Resource())
		}
	}
	maps.DeleteFunc(changes, func(address addr.Instance, _ planned) bool {
		_, isTarget := slices.BinarySearch(targets, address.String())
		return !reached[address.Resource()] && !isTarget
	})
	return changes, nil
}

// otherChanges leaves out of some changes the reverts that were asked for.
func (w *work) otherChanges(changes plannedChanges) (others []report.OtherChange) {
	reverted := byObject(slices.DeleteFunc(slices.Clone(w.items), (*item).isLeft))
	for _, address := range slices.SortedFunc(maps.Keys(changes), addr.Instance.Compare) {
		p, own := changes[address], reverted[address]
		other := report.OtherChange{Address: address.String(), Action: string(p.action)}
		for _, d := range p.deltas {
			if !own.concerns(d) && !p.isFollowing(d) {
				other.Paths = append(other.Paths, d.Path.String())
			}
		}
		if len(own.items) == 0 || len(other.Paths) > 0 || p.action != planjson.Update && p.action != planjson.Create {
			others = append(others, other)
		}
	}
	return others
}

// applyCommand is for a POSIX shell in the current folder. It asks before it applies, as any apply does.
func (w *work) applyCommand(targets []string) string {
	dir := relpath.From(w.Here, w.Checkout.Dir)
	command := w.Checkout.Run.Program + " apply"
	switch {
	case w.Unit != nil && dir == ".":
		command = "terragrunt run -- apply"
	case w.Unit != nil:
		command = shell.Join("terragrunt", "run", "--working-dir", dir, "--", "apply")
	case dir != "." && !w.Checkout.IsBundle:
		command = shell.Join(w.Checkout.Run.Program, "-chdir="+dir, "apply")
	}
	lines := []string{evidence.InWorkspace(w.Checkout.Run.Workspace) + command + evidence.FlagsText(w.Checkout.Run.Flags, " -%s=")}
	for _, target := range targets {
		lines = append(lines, shell.Join("-target="+target))
	}
	return strings.Join(lines, " \\\n  ")
}
