package facts

import (
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Link is one object of a cascade, and the change that it follows from.
type Link struct {
	*Change
	Cause *Change
	Via   config.Dependency
}

// cascades groups replacements by the change that sets them off. Each group is
// in the order of cause and effect.
func (f *Facts) cascades() [][]Link {
	links := map[*Change]Link{}
	roots := map[*Change]*Change{}
	chains := map[*Change][]Link{}
	var follow func(ch *Change) *Change
	follow = func(ch *Change) *Change {
		if root, seen := roots[ch]; seen {
			return root
		}
		roots[ch], links[ch] = ch, f.causeOf(ch)
		if cause := links[ch].Cause; cause != nil {
			roots[ch] = follow(cause)
		}
		chains[roots[ch]] = append(chains[roots[ch]], links[ch])
		return roots[ch]
	}
	for _, ch := range f.Changes().All {
		if ch.Action == planjson.Replace {
			follow(ch)
		}
	}
	return slices.Collect(maps.Values(chains))
}

// causeOf finds the change that makes an object be replaced, or a read deferred.
func (f *Facts) causeOf(ch *Change) Link {
	if ch.Planned == nil || ch.Action != planjson.Replace && ch.Action != planjson.Read {
		return Link{Change: ch}
	}
	dependencies := f.Dependencies(ch.Address.Resource())
	if ch.Action == planjson.Read && len(dependencies) > 0 { // it waits for a change behind a module that has none
		dependencies = f.Code.AllDependencies(ch.Address.Resource(), config.Reference, config.DependsOnArg)
	}
	for _, dependency := range dependencies {
		source := f.pendingChange(ch, dependency.On)
		if source != nil && (ch.Action == planjson.Read || passesOn(source, dependency, ch)) {
			return Link{ch, source, dependency}
		}
	}
	return Link{Change: ch}
}

// pendingChange returns the instance of a resource that ch reads, if it changes.
func (f *Facts) pendingChange(ch *Change, resource addr.Resource) *Change {
	if source := f.Changes().Counterpart(ch, resource); source != nil && source.Action != planjson.NoOp {
		return source
	}
	instances := f.Changes().Instances(resource)
	if at := slices.IndexFunc(instances, func(other *Change) bool { return other.Action != planjson.NoOp }); at >= 0 {
		return instances[at]
	}
	return nil
}

// passesOn reports whether a dependency carries a change into what forces a replacement.
func passesOn(source *Change, dependency config.Dependency, ch *Change) bool {
	if ch.Planned.ActionReason == tfjson.ActionReasonReplaceByTriggers {
		return dependency.Via == config.ReplaceTrigger
	}
	attribute := dependency.Attribute
	moves := attribute == "" || !source.Known(attribute) || !value.Equal(source.Before[attribute], source.After[attribute], nil)
	return moves && dependency.Via == config.Reference &&
		slices.ContainsFunc(ch.ForcedBy(), func(path addr.Path) bool { return value.LastName(path[:1]) == dependency.Argument })
}
