package rename

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// byReferences pairs objects whose arguments cannot be evaluated but refer to
// another renamed one: the old object then holds that one's old value.
func (m *matcher) byReferences() {
	valueIndex := map[[3]string][]*facts.Change{}
	pending := map[*facts.Change]bool{}
	for _, old := range m.sources {
		if old.Action != planjson.Destroy {
			continue
		}
		value.Leaves(old.Before, func(path addr.Path, leaf any) {
			text, _ := leaf.(string)
			key := [3]string{old.Address.Type, value.LastName(path[:1]), text}
			if list := valueIndex[key]; text != "" && (len(list) == 0 || list[len(list)-1] != old) {
				valueIndex[key] = append(list, old)
			}
		})
	}
	for _, ch := range m.targets {
		pending[ch] = ch.Action == planjson.Create
	}
	taken := map[*facts.Change]bool{}
	var resolve func(ch *facts.Change)
	resolve = func(ch *facts.Change) {
		if !pending[ch] {
			return
		}
		pending[ch] = false
		for _, dependency := range m.Dependencies(ch.Address.Resource()) {
			source := m.Changes().Counterpart(ch, dependency.On)
			if source == nil || dependency.Via != config.Reference || ch.Known(dependency.Argument) {
				continue
			}
			resolve(source)
			source = cmp.Or(m.Pairs[source], source)
			source.LoadAttributes()
			text, _ := source.Before[dependency.Attribute].(string)
			if old := soleMatch(ch, valueIndex[[3]string{ch.Address.Type, dependency.Argument, text}], taken); old != nil {
				m.Pairs[ch], taken[old] = old, true
				return
			}
		}
	}
	for _, ch := range m.targets {
		resolve(ch)
	}
}

// soleMatch returns the one free candidate with a created object's known
// arguments. A long list says little, and is left to the other passes.
func soleMatch(ch *facts.Change, candidates []*facts.Change, taken map[*facts.Change]bool) *facts.Change {
	const most = 32
	if len(candidates) > most {
		return nil
	}
	names := knownArguments(ch)
	alike := slices.DeleteFunc(slices.Clone(candidates), func(old *facts.Change) bool {
		return signature(old.Before, names) != signature(ch.After, names)
	})
	if len(alike) != 1 || taken[alike[0]] {
		return nil
	}
	return alike[0]
}
