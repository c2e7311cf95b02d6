package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/report"
)

func whatHappened(change drift.Change) string {
	switch {
	case len(change.Path) == 0:
		return "It was deleted outside Terraform"
	case change.Absorbed:
		return change.Path.String() + " differs from the code"
	case change.Respelled:
		return change.Path.String() + " changed only in its spelling"
	case !change.Outside():
		return change.Path.String() + " changed"
	default:
		return change.Path.String() + " changed outside Terraform"
	}
}

var outcomePhrases = map[drift.Outcome]string{
	drift.Keeps:          "the next apply will keep this",
	drift.Reverts:        "the next apply will revert this",
	drift.Overwrites:     "the next apply will overwrite this with a new value",
	drift.Replaces:       "the next apply will replace the object",
	drift.Creates:        "the next apply will create it again",
	drift.Destroys:       "the next apply will destroy the object",
	drift.Forgets:        "the next apply will forget the object",
	drift.Drops:          "the next apply will only drop it from state",
	drift.UnknownOutcome: "what the next apply does is unknown",
}

// verdict says class and outcome in words for someone on call.
func verdict(change drift.Change) string {
	class, link, outcome := describeClass(change), "; ", outcomePhrases[change.Next]
	switch {
	case change.ForcesReplacement:
		outcome = "to undo this, the next apply will replace the object"
	case change.Discarded:
		link, outcome = ", but ", "the next apply will replace the object and lose this value"
	case change.Remembered && change.Class == drift.Unmasked && change.Next == drift.Overwrites:
		outcome = "the next apply will set it to what the code says"
	case change.Class == drift.Masked && change.Next == drift.Keeps:
		link = ", so "
	case change.Contradicts != nil && change.Next == drift.Keeps:
		link, outcome = ", and ", "the next apply will not correct this"
	case change.Class == drift.Unconfigured && change.Next == drift.Keeps:
		link, outcome = ", so ", "no apply will ever correct this"+unconfiguredCaveat(change)
	case !change.Outside() && change.Next == drift.UnknownOutcome,
		(!change.Outside() || change.Class == drift.Adopted) && change.Next == drift.Keeps:
		link, outcome = "", ""
	}
	if class == "" {
		link = ""
	}
	if change.Respelled {
		class = strings.TrimSuffix("only the spelling differs; "+class, "; ")
		link = "; "
	}
	if outcome == "" {
		link = ""
	}
	if change.Remembered {
		class = "state has absorbed it; " + class
	}
	return class + link + outcome + describeEffects(change.Effects)
}

func unconfiguredCaveat(change drift.Change) string {
	onlyLost := len(change.Path) == 1 && len(change.Details) > 0 &&
		!slices.ContainsFunc(change.Details, func(d drift.Detail) bool { return d.Where != "" || d.After != nil })
	switch {
	case change.MayReset:
		return ", unless undoing the object's other drift resets it"
	case onlyLost:
		return "; it is harmless if the last apply removed or changed the resource that made it"
	default:
		return ""
	}
}

func describeSiblings(change drift.Change) string {
	siblings := report.List(report.Texts(change.Siblings), 3)
	switch len(change.DriftedSiblings) {
	case 0:
		return "made by " + siblings
	case len(change.Siblings):
		return "managed by " + siblings + ", which changed outside Terraform"
	default:
		return "managed by " + siblings + "; " + report.List(report.Texts(change.DriftedSiblings), 3) + " changed outside Terraform"
	}
}

func describeClass(change drift.Change) string {
	switch change.Class {
	case drift.Masked:
		if change.Absorbed {
			return "ignored and already in state"
		}
		if change.Follows != nil {
			return "it repeats " + change.Follows.String() + ", which is ignored"
		}
		return "ignored"
	case drift.Unconfigured:
		return "not set in the code"
	case drift.Computed:
		return describeComputed(change)
	case drift.Sibling:
		return describeSiblings(change)
	case drift.Adopted:
		if change.Undone {
			return "this takes an earlier outside change back, and only state is behind"
		}
		return "the code already matches"
	case drift.Orphan:
		return "no longer in the code"
	case drift.UnknownClass:
		return "the evidence cannot show whether this is masked or harmless"
	default:
		return ""
	}
}

func describeComputed(change drift.Change) string {
	switch {
	case change.Contradicts != nil:
		return "it no longer agrees with what the code sets in " + change.Contradicts.String()
	case change.Follows != nil:
		return "it repeats " + change.Follows.String() + ", which is ignored"
	case len(change.Unread) > 0:
		return "something wrote a new version, and the provider may not show a change to " + report.List(report.Texts(change.Unread), 3)
	default:
		return "a value that the provider computes"
	}
}

func describeEffects(effects []drift.Effect) string {
	var lost, changed []string
	for _, effect := range effects {
		list := &changed
		if effect.Next == drift.Replaces || effect.Next == drift.Destroys {
			list = &lost
		}
		if !slices.Contains(*list, effect.Address.String()) {
			*list = append(*list, effect.Address.String())
		}
	}
	switch {
	case len(lost) > 0:
		return "; that replaces or destroys " + report.List(lost, 3)
	case len(changed) > 0:
		return "; it flows into a planned change to " + report.List(changed, 3)
	default:
		return ""
	}
}
