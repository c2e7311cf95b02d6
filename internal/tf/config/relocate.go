package config

import (
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Relocate returns the address that an instance in state has once the moved
// blocks are followed, and the first block that moves it.
//
// Where count was added to or taken off a resource, the instance with no key
// and [0] stand for each other, and by is nil. As in Terraform, this holds
// only for a resource that is still at its old address and that no moved
// block names. OpenTofu, unlike Terraform, does the same for module calls.
//
// It assumes that no destination is already in state: see [Tree.RelocateAll].
func (t *Tree) Relocate(instance addr.Instance) (to addr.Instance, by *Pos) {
	return t.relocate(instance, nil)
}

// RelocateAll returns the new address of each instance of a state that moves.
// Terraform skips a move to an instance, resource or module that state has already.
func (t *Tree) RelocateAll(stored []addr.Instance) map[addr.Instance]addr.Instance {
	moved := map[addr.Instance]addr.Instance{}
	for _, instance := range stored {
		if to, _ := t.Relocate(instance); to != instance {
			moved[instance] = to
		}
	}
	if len(moved) == 0 {
		return moved
	}
	occupied := map[selector]bool{}
	for _, instance := range stored {
		at := endpointOf(instance)
		for _, place := range []selector{at.selector(false), at.selector(true), at.container().selector(false)} {
			occupied[place] = true
		}
	}
	for instance := range moved {
		moved[instance], _ = t.relocate(instance, occupied)
		if moved[instance] == instance {
			delete(moved, instance)
		}
	}
	return moved
}

func (t *Tree) relocate(instance addr.Instance, occupied map[selector]bool) (to addr.Instance, by *Pos) {
	if instance.Type == callType {
		return t.relocateCall(instance, occupied)
	}
	at := endpointOf(instance)
	if implied := t.implied(at); !occupied[implied.selector(false)] {
		at = implied
	}
	// A block acts at most once, which also ends cycles.
	used := map[*move]bool{}
	for {
		m, depth := t.nextMove(at, used)
		if m == nil {
			return at.selector(false).address, by
		}
		used[m] = true
		next := m.apply(at, depth)
		place := next.selector(m.whole())
		if m.to.isModule() {
			place = next.container().selector(false)
		}
		if occupied[place] {
			continue
		}
		at = next
		if by == nil {
			by = new(m.pos)
		}
	}
}

// implied applies the moves that need no moved block, between no key and [0].
func (t *Tree) implied(at endpoint) endpoint {
	moved := endpoint{slices.Clone(at.calls), at.object}
	if r := t.Resource(at.resource(addr.Module{})); r != nil {
		moved.object.Key = t.impliedKey(at, r.Repeat)
	}
	if !t.tofu {
		return moved
	}
	for i, m := range t.enclosing(at)[1:] {
		// OpenTofu moves a call only if state has a resource directly in it. For an
		// outer call state is not at hand, so its declaring a resource stands in.
		hasOwn := i == len(at.calls)-1 || len(m.resources) > 0
		if hasOwn && !m.moves.mentionsOwn {
			moved.calls[i].Key = t.impliedKey(endpoint{calls: at.calls[:i+1]}, m.Call.Repeat)
		}
	}
	return moved
}

// impliedKey returns the last key of an address after an implied move. repeat says
// whether its block now has count, for_each or neither.
func (t *Tree) impliedKey(at endpoint, repeat addr.KeyKind) addr.Key {
	var implied addr.Key
	switch key := at.key(); {
	case repeat == addr.CountKey && key == addr.Key{}:
		implied = addr.IntKey(0)
	case repeat != addr.NoKey || key != addr.IntKey(0):
		return key
	}
	for depth, m := range t.enclosing(at) {
		inner := endpoint{at.calls[depth:], at.object}
		if len(inner.calls) <= m.moves.mostCalls && (m.moves.mentioned[inner.selector(true)] || m.moves.mentioned[inner.selector(false)]) {
			return at.key()
		}
	}
	return implied
}

// enclosing returns the modules whose moved blocks can name an address, root first.
func (t *Tree) enclosing(at endpoint) []*Module {
	calls := at.calls
	if at.isModule() {
		calls = calls[:len(calls)-1]
	}
	modules := []*Module{t.Root}
	for i, step := range calls {
		call := modules[i].Calls[step.Name]
		if call == nil || call.module == nil {
			break
		}
		modules = append(modules, call.module)
	}
	return modules
}

// nextMove returns the unused block that acts on an address next, and the
// depth of the module that declares it. What is inside a module moves before
// the module does, so the narrowest block wins.
func (t *Tree) nextMove(at endpoint, used map[*move]bool) (*move, int) {
	modules := t.enclosing(at)
	var moving []int
	for depth, module := range modules {
		if len(module.moves.from) > 0 {
			moving = append(moving, depth)
		}
	}
	for part := at; !part.isModule() || len(part.calls) > 0; part = part.container() {
		for _, whole := range []bool{false, true} {
			for _, depth := range moving {
				moves := &modules[depth].moves
				if depth > len(part.container().calls) || len(part.calls)-depth > moves.mostCalls {
					continue
				}
				if m := moves.from[endpoint{part.calls[depth:], part.object}.selector(whole)]; m != nil && !used[m] {
					return m, depth
				}
			}
		}
	}
	return nil, 0
}

// container returns the module instance that e lies in.
func (e endpoint) container() endpoint {
	if e.isModule() {
		return endpoint{calls: e.calls[:len(e.calls)-1]}
	}
	return endpoint{calls: e.calls}
}

// apply moves an address that m matches from the module at the given depth.
func (m *move) apply(at endpoint, depth int) endpoint {
	matched := depth + len(m.from.calls)
	moved := endpoint{slices.Concat(at.calls[:depth], m.to.calls, at.calls[matched:]), at.object}
	if !m.to.isModule() {
		moved.object = m.to.object
		if m.whole() {
			moved.object.Key = at.object.Key
		}
	} else if m.whole() {
		moved.calls[depth+len(m.to.calls)-1].Key = at.calls[matched-1].Key
	}
	return moved
}
