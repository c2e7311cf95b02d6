package capture

import (
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// isExact reports whether a normal plan that was made on the refreshed state is what one with its own refresh would be.
func (g *Gatherer) isExact(plan *tfjson.Plan, refresh terraform.PlanLog) bool {
	return g.Code != nil && len(plan.ResourceDrift) == refresh.Drifted && hasMoves(plan, refresh.Moved) &&
		!forgetsWhatIsGone(plan, g.Code) && !reconfiguresProvider(plan, g.Code)
}

// hasMoves reports whether the plan tells of each move as its own would. The refresh reports none of a deposed object
// that stands alone. And only the plan that moves an object knows that it destroys it for want of a block there.
func hasMoves(plan *tfjson.Plan, moved map[string]string) bool {
	current := map[string]bool{}
	for resource := range planjson.Prior(plan) {
		current[resource.Address] = current[resource.Address] || resource.DeposedKey == ""
	}
	return !slices.ContainsFunc(plan.ResourceChanges, func(change *tfjson.ResourceChange) bool {
		return change.PreviousAddress != moved[change.Address] || change.DeposedKey != "" && !current[change.Address] ||
			change.PreviousAddress != "" && change.ActionReason == tfjson.ActionReasonDeleteBecauseNoResourceConfig
	})
}

// forgetsWhatIsGone reports whether a removed block keeps an object that the refresh has dropped. Terraform's
// normal plan does not look for such an object, and so plans to forget it.
func forgetsWhatIsGone(plan *tfjson.Plan, code *config.Tree) bool {
	return slices.ContainsFunc(plan.ResourceDrift, func(change *tfjson.ResourceChange) bool {
		instance, _ := addr.ParseInstance(change.Address) // the plan's reader has checked it
		removed, isRemoved := code.Removed(instance.Resource())
		return isRemoved && !removed.Destroy && change.Change.After == nil
	})
}

// reconfiguresProvider reports whether a provider block reads a value that the plan changes. A normal
// plan then refreshes with the new one, as in another region, and may find other objects or fail.
func reconfiguresProvider(plan *tfjson.Plan, code *config.Tree) bool {
	edges := code.ProviderDependencies()
	if len(edges) == 0 {
		return false
	}
	changes := map[addr.Resource][]*tfjson.Change{}
	for _, change := range plan.ResourceChanges {
		instance, _ := addr.ParseInstance(change.Address) // the plan's reader has checked it
		if planjson.ActionOf(change.Change) != planjson.NoOp && change.DeposedKey == "" {
			changes[instance.Resource()] = append(changes[instance.Resource()], change.Change)
		}
	}
	followed := map[addr.Resource]bool{}
	for i := 0; i < len(edges); i++ {
		edge := edges[i]
		if slices.ContainsFunc(changes[edge.On], func(change *tfjson.Change) bool { return alters(change, edge.Attribute) }) {
			return true
		}
		// What is not stored is read anew, with the planned values.
		if edge.On.Mode != addr.Managed && !followed[edge.On] {
			followed[edge.On], edges = true, append(edges, code.Dependencies(edge.On)...)
		}
	}
	return false
}

// alters reports whether a change gives an attribute another value, or for "" any.
func alters(change *tfjson.Change, attribute string) bool {
	if attribute == "" || change.Before == nil || change.After == nil {
		return true
	}
	path := addr.Path{{Attr: attribute}}
	return value.FlaggedWithin(change.AfterUnknown, path) || !reflect.DeepEqual(value.Get(change.Before, path), value.Get(change.After, path))
}
