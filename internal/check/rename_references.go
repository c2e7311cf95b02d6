package check

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/config"
	"github.com/tfstrata/tfstrata/internal/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// matchByReferences pairs objects whose arguments are unknown because they refer
// to another renamed one: the old object then holds that one's old value.
func (c *checker) matchByReferences(byType map[string]*matcher, was map[*change]*change) {
	holders := map[[3]string][]*change{}
	pending := map[*change]bool{}
	for _, m := range byType {
		for _, old := range m.olds {
			value.Leaves(old.before, func(path addr.Path, leaf any) {
				text, _ := leaf.(string)
				key := [3]string{old.address.Type, value.LastName(path[:1]), text}
				if list := holders[key]; text != "" && (len(list) == 0 || list[len(list)-1] != old) {
					holders[key] = append(list, old)
				}
			})
		}
		for _, ch := range m.news {
			pending[ch] = len(m.olds) > 0
		}
	}
	taken := map[*change]bool{}
	var resolve func(ch *change)
	resolve = func(ch *change) {
		if !pending[ch] {
			return
		}
		pending[ch] = false
		for _, dependency := range c.dependencies(ch.address.Resource()) {
			source := c.counterpart(ch, dependency.On)
			if source == nil || dependency.Via != config.Reference || ch.known(dependency.Argument) {
				continue
			}
			if resolve(source); was[source] != nil {
				source = was[source]
			}
			source.load()
			text, _ := source.before[dependency.Attribute].(string)
			if old := soleLikeness(ch, holders[[3]string{ch.address.Type, dependency.Argument, text}], taken); old != nil {
				was[ch], taken[old] = old, true
				return
			}
		}
	}
	for _, ch := range c.changes {
		resolve(ch)
	}
	for _, m := range byType {
		m.olds = slices.DeleteFunc(m.olds, func(old *change) bool { return taken[old] })
		m.news = slices.DeleteFunc(m.news, func(ch *change) bool { return was[ch] != nil })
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
