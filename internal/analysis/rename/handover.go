package rename

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// A handover is a rename from or onto an address that stays in use, as in a swap.
// A plan shows it as an edit, so it takes more proof than a destroy and a create.

// IsHandover reports whether a pair is one.
func IsHandover(old, created *facts.Change) bool {
	return old != created && (old.InUse() || created.InUse())
}

// admit lets an address in use take part. A shifted list has a rule of its own.
func (m *matcher) admit(ch *facts.Change) {
	if ch.InUse() && !m.shifted[ch] && !m.admitted[ch] {
		ch.LoadAttributes()
		m.admitted[ch], m.sources, m.targets = true, append(m.sources, ch), append(m.targets, ch)
	}
}

// admitFollowers admits what may go along with a handover, though the plan leaves
// it alone: what refers to it, and what lies in the same module.
func (m *matcher) admitFollowers() {
	modules := map[addr.ModuleInstance]bool{}
	for created, old := range m.Pairs {
		if IsHandover(old, created) {
			m.handedOver[old.Address.Resource()], m.handedOver[created.Address.Resource()] = true, true
			if old.Address.Module != created.Address.Module {
				modules[old.Address.Module], modules[created.Address.Module] = true, true
			}
		}
	}
	if len(m.handedOver) == 0 {
		return
	}
	for _, ch := range m.Changes().All {
		if m.readsHandedOver(ch, "") || slices.ContainsFunc(ModulesAround(ch.Address.Module), func(module addr.ModuleInstance) bool { return modules[module] }) {
			m.admit(ch)
		}
	}
}

// readsHandedOver reports whether an argument, or any for "", refers to a resource with a handover.
func (m *matcher) readsHandedOver(ch *facts.Change, argument string) bool {
	return len(m.handedOver) > 0 && slices.ContainsFunc(m.Dependencies(ch.Address.Resource()), func(d config.Dependency) bool {
		return m.handedOver[d.On] && d.Argument != "" && (argument == "" || d.Argument == argument)
	})
}

// changesIdentifier reports whether an address in use is to get another name.
func changesIdentifier(ch *facts.Change, wanted map[string]any) bool {
	name := facts.Identifier(ch.Address.Type, ch.Before)
	return name != "" && wanted[name] != nil && signature(wanted, []string{name}) != signature(ch.Before, []string{name})
}

// withTheirModule pairs the rest of a module whose objects are handed over, such
// as the random_password that is alike in every instance of it.
func (m *matcher) withTheirModule() {
	if len(m.handedOver) == 0 {
		return
	}
	origins := moduleOrigins(m.Pairs)
	// An object that is named and stays shows that the module did not move as a whole.
	for _, ch := range m.targets {
		name := facts.Identifier(ch.Address.Type, ch.Before)
		if ch.InUse() && name != "" && !changesIdentifier(ch, m.desiredAfterRenames(ch).values) && m.desiredAfterRenames(ch).values[name] != nil {
			if peer := m.Changes().At(origins.formerAddress(ch.Address)); peer == nil || sharedIdentifier(ch, peer.Before) == "" {
				delete(origins, ch.Address.Module)
			}
		}
	}
	moved := func(ch *facts.Change) *desired {
		if origins.formerAddress(ch.Address) == ch.Address {
			return nil
		}
		return m.desiredAfterRenames(ch)
	}
	m.pair(m.alike(matchKey{desired: moved, inUse: true, oldKey: (*facts.Change).String, newKey: origins.former}),
		func(old, created *facts.Change, _ *desired) bool { return IsHandover(old, created) })
}

// handoversByIdentifier comes before the ways that go by arguments, which would
// pair the look-alikes in two modules across a third.
func (m *matcher) handoversByIdentifier() {
	if len(m.admitted) > 0 {
		m.pair(m.namesakes(), func(old, created *facts.Change, _ *desired) bool {
			return IsHandover(old, created) && m.fitsBetter(old, created)
		})
	}
}

// byAllArguments pairs on every argument, and so lets addresses in use take part.
func (m *matcher) byAllArguments() {
	paired, taken := len(m.Pairs), Taken(m.Pairs)
	for _, ch := range m.targets {
		if ch.InUse() && !taken[ch] && !m.desiredAfterRenames(ch).partial && len(m.desiredAfterRenames(ch).differences(ch.Before)) == 0 {
			m.Pairs[ch] = ch
		}
	}
	if len(m.Pairs) > paired {
		return
	}
	whole := func(ch *facts.Change) *desired {
		if want := m.desiredAfterRenames(ch); !want.partial {
			return want
		}
		return nil
	}
	unproven := map[*facts.Change]bool{}
	m.pair(m.alike(matchKey{desired: whole, inUse: true}), func(old, created *facts.Change, want *desired) bool {
		if IsHandover(old, created) && !m.readsHandedOver(created, "") && !m.passesItsName(old, created) {
			// Values that change places without a replacement are an ordinary edit.
			if old.Action == planjson.Update || old.Action == planjson.NoOp || created.Action == planjson.Update || created.Action == planjson.NoOp {
				return false
			}
			unproven[created] = true
		}
		return want.size() > 0
	})
	m.dropLooseEnds(unproven)
}

func (m *matcher) passesItsName(old, created *facts.Change) bool {
	gives := func(ch *facts.Change) bool {
		return !ch.InUse() || changesIdentifier(ch, m.desiredAfterRenames(ch).values)
	}
	return sharedIdentifier(old, m.desiredAfterRenames(created).values) != "" && gives(old) && gives(created)
}

// dropLooseEnds keeps handovers of nameless objects only where each address in use
// both gives and gets one. Two counters that go from 1 to 2 and from 2 to 3 are no rename.
func (m *matcher) dropLooseEnds(unproven map[*facts.Change]bool) {
	for left := -1; left != len(m.Pairs); {
		left = len(m.Pairs)
		taken := Taken(m.Pairs)
		maps.DeleteFunc(m.Pairs, func(created, old *facts.Change) bool {
			return unproven[created] && (created.InUse() && !taken[created] || old.InUse() && m.Pairs[old] == nil)
		})
	}
}

// fitsBetter reports whether a pair has more in common than either of its addresses
// has with its own object. If not, only the name is passed on, as in a cutover.
func (m *matcher) fitsBetter(old, created *facts.Change) bool {
	distance := func(ch, holder *facts.Change) int {
		// What a reference reads may yet change hands.
		return len(slices.DeleteFunc(m.desiredAfterRenames(ch).differences(holder.Before), func(name string) bool {
			return name != facts.Identifier(ch.Address.Type, holder.Before) &&
				slices.ContainsFunc(m.Dependencies(ch.Address.Resource()), func(d config.Dependency) bool { return d.Argument == name })
		}))
	}
	across := distance(created, old)
	// Without the code a reference looks like any argument, so a tie goes to the rename.
	if m.Block(created.Address.Resource()) == nil {
		across--
	}
	return !slices.ContainsFunc([]*facts.Change{old, created}, func(ch *facts.Change) bool { return ch.InUse() && distance(ch, ch) <= across })
}
