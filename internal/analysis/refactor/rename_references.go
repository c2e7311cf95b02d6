package refactor

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// byReferences pairs objects whose arguments cannot be evaluated but refer to
// another renamed one: the old object then holds that one's old value.
func (m *matcher) byReferences() {
	holders := map[[3]string][]*change{}
	pending := map[*change]bool{}
	for _, old := range m.olds {
		if old.action != destroy {
			continue
		}
		value.Leaves(old.before, func(path addr.Path, leaf any) {
			text, _ := leaf.(string)
			key := [3]string{old.address.Type, value.LastName(path[:1]), text}
			if list := holders[key]; text != "" && (len(list) == 0 || list[len(list)-1] != old) {
				holders[key] = append(list, old)
			}
		})
	}
	for _, ch := range m.news {
		pending[ch] = ch.action == create
	}
	taken := map[*change]bool{}
	var resolve func(ch *change)
	resolve = func(ch *change) {
		if !pending[ch] {
			return
		}
		pending[ch] = false
		for _, dependency := range m.dependencies(ch.address.Resource()) {
			source := m.counterpart(ch, dependency.On)
			if source == nil || dependency.Via != config.Reference || ch.known(dependency.Argument) {
				continue
			}
			if resolve(source); m.was[source] != nil {
				source = m.was[source]
			}
			source.load()
			text, _ := source.before[dependency.Attribute].(string)
			if old := soleLikeness(ch, holders[[3]string{ch.address.Type, dependency.Argument, text}], taken); old != nil {
				m.was[ch], taken[old] = old, true
				return
			}
		}
	}
	for _, ch := range m.news {
		resolve(ch)
	}
}

// soleLikeness returns the one free candidate with a created object's known
// arguments. A long list says little, and is left to the other passes.
func soleLikeness(ch *change, candidates []*change, taken map[*change]bool) *change {
	const most = 32
	if len(candidates) > most {
		return nil
	}
	names := telling(ch)
	alike := slices.DeleteFunc(slices.Clone(candidates), func(old *change) bool {
		return signature(old.before, names) != signature(ch.after, names)
	})
	if len(alike) != 1 || taken[alike[0]] {
		return nil
	}
	return alike[0]
}
