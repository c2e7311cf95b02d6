package refactor

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// A handover is a rename from or onto an address that stays in use, as in a swap.
// A plan shows it as an edit, so it takes more proof than a destroy and a create.

func isHandover(old, created *change) bool { return old != created && (old.inUse() || created.inUse()) }

// admit lets an address in use take part. A shifted list has a rule of its own.
func (m *matcher) admit(ch *change) {
	if ch.inUse() && !ch.shifted && !m.admitted[ch] {
		ch.load()
		m.admitted[ch], m.olds, m.news = true, append(m.olds, ch), append(m.news, ch)
	}
}

// admitFollowers admits what may go along with a handover, though the plan leaves
// it alone: what refers to it, and what lies in the same module.
func (m *matcher) admitFollowers() {
	modules := map[addr.ModuleInstance]bool{}
	for created, old := range m.was {
		if isHandover(old, created) {
			m.handedOver[old.address.Resource()], m.handedOver[created.address.Resource()] = true, true
			if old.address.Module != created.address.Module {
				modules[old.address.Module], modules[created.address.Module] = true, true
			}
		}
	}
	if len(m.handedOver) == 0 {
		return
	}
	for _, ch := range m.changes {
		if m.readsHandedOver(ch, "") || slices.ContainsFunc(modulesAround(ch.address.Module), func(module addr.ModuleInstance) bool { return modules[module] }) {
			m.admit(ch)
		}
	}
}

// readsHandedOver reports whether an argument, or any for "", refers to a resource with a handover.
func (m *matcher) readsHandedOver(ch *change, argument string) bool {
	return len(m.handedOver) > 0 && slices.ContainsFunc(m.dependencies(ch.address.Resource()), func(d config.Dependency) bool {
		return m.handedOver[d.On] && d.Argument != "" && (argument == "" || d.Argument == argument)
	})
}

// changesIdentifier reports whether an address in use is to get another name.
func changesIdentifier(ch *change, wanted map[string]any) bool {
	name := identifier(ch.address.Type, ch.before)
	return name != "" && wanted[name] != nil && signature(wanted, []string{name}) != signature(ch.before, []string{name})
}

// withTheirModule pairs the rest of a module whose objects are handed over, such
// as the random_password that is alike in every instance of it.
func (m *matcher) withTheirModule() {
	if len(m.handedOver) == 0 {
		return
	}
	origins := moduleOrigins(m.was)
	// An object that is named and stays shows that the module did not move as a whole.
	for _, ch := range m.news {
		name := identifier(ch.address.Type, ch.before)
		if ch.inUse() && name != "" && !changesIdentifier(ch, m.fullLook(ch).values) && m.fullLook(ch).values[name] != nil {
			if peer := m.at(origins.formerAddress(ch.address)); peer == nil || sharedIdentifier(ch, peer.before) == "" {
				delete(origins, ch.address.Module)
			}
		}
	}
	moved := func(ch *change) *look {
		if origins.formerAddress(ch.address) == ch.address {
			return nil
		}
		return m.fullLook(ch)
	}
	m.pair(m.alike(likeness{look: moved, inUse: true, oldKey: (*change).String, newKey: origins.former}),
		func(old, created *change, _ *look) bool { return isHandover(old, created) })
}

// handoversByIdentifier comes before the ways that go by arguments, which would
// pair the look-alikes in two modules across a third.
func (m *matcher) handoversByIdentifier() {
	if len(m.admitted) > 0 {
		m.pair(m.namesakes(), func(old, created *change, _ *look) bool {
			return isHandover(old, created) && m.fitsBetter(old, created)
		})
	}
}

// byAllArguments pairs on every argument, and so lets addresses in use take part.
func (m *matcher) byAllArguments() {
	paired, taken := len(m.was), takenOf(m.was)
	for _, ch := range m.news {
		if ch.inUse() && !taken[ch] && !m.fullLook(ch).partial && len(m.fullLook(ch).differences(ch.before)) == 0 {
			m.was[ch] = ch
		}
	}
	if len(m.was) > paired {
		return
	}
	whole := func(ch *change) *look {
		if l := m.fullLook(ch); !l.partial {
			return l
		}
		return nil
	}
	unproven := map[*change]bool{}
	m.pair(m.alike(likeness{look: whole, inUse: true}), func(old, created *change, l *look) bool {
		if isHandover(old, created) && !m.readsHandedOver(created, "") && !m.passesItsName(old, created) {
			// Values that change places without a replacement are an ordinary edit.
			if old.action == update || old.action == keep || created.action == update || created.action == keep {
				return false
			}
			unproven[created] = true
		}
		return l.size() > 0
	})
	m.dropLooseEnds(unproven)
}

func (m *matcher) passesItsName(old, created *change) bool {
	gives := func(ch *change) bool { return !ch.inUse() || changesIdentifier(ch, m.fullLook(ch).values) }
	return sharedIdentifier(old, m.fullLook(created).values) != "" && gives(old) && gives(created)
}

// dropLooseEnds keeps handovers of nameless objects only where each address in use
// both gives and gets one. Two counters that go from 1 to 2 and from 2 to 3 are no rename.
func (m *matcher) dropLooseEnds(unproven map[*change]bool) {
	for left := -1; left != len(m.was); {
		left = len(m.was)
		taken := takenOf(m.was)
		maps.DeleteFunc(m.was, func(created, old *change) bool {
			return unproven[created] && (created.inUse() && !taken[created] || old.inUse() && m.was[old] == nil)
		})
	}
}

// fitsBetter reports whether a pair has more in common than either of its addresses
// has with its own object. If not, only the name is passed on, as in a cutover.
func (m *matcher) fitsBetter(old, created *change) bool {
	distance := func(ch, holder *change) int {
		// What a reference reads may yet change hands.
		return len(slices.DeleteFunc(m.fullLook(ch).differences(holder.before), func(name string) bool {
			return name != identifier(ch.address.Type, holder.before) &&
				slices.ContainsFunc(m.dependencies(ch.address.Resource()), func(d config.Dependency) bool { return d.Argument == name })
		}))
	}
	across := distance(created, old)
	// Without the code a reference looks like any argument, so a tie goes to the rename.
	if m.block(created.address.Resource()) == nil {
		across--
	}
	return !slices.ContainsFunc([]*change{old, created}, func(ch *change) bool { return ch.inUse() && distance(ch, ch) <= across })
}
