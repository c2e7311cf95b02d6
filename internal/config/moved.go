package config

import (
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// move is a moved block.
type move struct {
	from, to endpoint
	pos      Pos
}

// whole reports whether the block moves all instances, which keep their keys.
func (m *move) whole() bool { return m.from.key() == addr.Key{} && m.to.key() == addr.Key{} }

// moveIndex holds the moved blocks of one module.
type moveIndex struct {
	from map[selector]*move
	// mentioned holds the resources and module calls that either end names,
	// and the calls in which those resources lie.
	mentioned map[selector]bool
	// mentionsOwn is set where an end names a resource of this very module.
	mentionsOwn bool
}

// selector is an endpoint in comparable form. It names a module where the
// address has no Type.
type selector struct {
	address addr.Instance
	whole   bool
}

// selector returns the instance that e names or, if whole, all of its block.
func (e endpoint) selector(whole bool) selector {
	calls, address := e.calls, e.object
	if whole && e.isModule() {
		calls = slices.Clone(calls)
		calls[len(calls)-1].Key = addr.Key{}
	} else if whole {
		address.Key = addr.Key{}
	}
	address.Module = addr.ModuleInstance{}.Child(calls...)
	return selector{address, whole}
}

func (x *moveIndex) add(b *block) error {
	from, err := decodeEndpoint(b, "from")
	if err != nil {
		return err
	}
	to, err := decodeEndpoint(b, "to")
	if err != nil {
		return err
	}
	if from.isModule() != to.isModule() {
		return codeError(b.pos, "the moved block mixes a module and a resource", "name two modules or two resources")
	}
	if x.from == nil {
		x.from, x.mentioned = map[selector]*move{}, map[selector]bool{}
	}
	m := &move{from, to, b.pos}
	x.from[from.selector(m.whole())] = m
	x.mention(from)
	x.mention(to)
	return nil
}

func (x *moveIndex) mention(e endpoint) {
	x.mentioned[e.selector(true)] = true
	if len(e.calls) == 0 {
		x.mentionsOwn = true
	} else {
		x.mentioned[endpoint{calls: e.calls}.selector(true)] = true
	}
}

// Relocate returns the address that an instance in state has once the moved
// blocks are followed, and the first block that moves it.
//
// Where count was added to or taken off a resource, the instance with no key
// and [0] stand for each other, and by is nil. As in Terraform, this holds
// only for a resource that is still at its old address and that no moved
// block names. OpenTofu, unlike Terraform, does the same for module calls.
//
// Terraform skips a move to an address that state already uses. Only the
// caller can see that.
func (t *Tree) Relocate(instance addr.Instance) (to addr.Instance, by *Pos) {
	at := endpoint{instance.Module.Calls(), instance}
	at.object.Module = addr.ModuleInstance{}
	at = t.implied(at)
	// A block acts at most once, which also ends cycles.
	used := map[*move]bool{}
	for {
		m, depth := t.nextMove(at, used)
		if m == nil {
			break
		}
		if by == nil {
			by = new(m.pos)
		}
		used[m], at = true, m.apply(at, depth)
	}
	return at.selector(false).address, by
}

// implied makes the moves that need no block.
func (t *Tree) implied(at endpoint) endpoint {
	moved := endpoint{slices.Clone(at.calls), at.object}
	if r := t.Resource(at.resource(addr.Module{})); r != nil {
		moved.object.Key = t.impliedKey(at, r.Repeat)
	}
	if !t.tofu {
		return moved
	}
	for i, m := range t.enclosing(at)[1:] {
		// OpenTofu moves a call only if state has a resource directly in it.
		// Where the instance is not one, the code is the best sign of that.
		hasOwn := i == len(at.calls)-1 || len(m.resources) > 0
		if hasOwn && !m.moves.mentionsOwn {
			moved.calls[i].Key = t.impliedKey(endpoint{calls: at.calls[:i+1]}, m.Call.Repeat)
		}
	}
	return moved
}

// impliedKey returns the key that the end of an address takes in a block
// that now repeats as given.
func (t *Tree) impliedKey(at endpoint, repeat addr.KeyKind) addr.Key {
	var implied addr.Key
	switch key := at.key(); {
	case repeat == addr.CountKey && key == addr.Key{}:
		implied = addr.IntKey(0)
	case repeat != addr.NoKey || key != addr.IntKey(0):
		return key
	}
	for depth, m := range t.enclosing(at) {
		if m.moves.mentioned[endpoint{at.calls[depth:], at.object}.selector(true)] {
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
	for part := at; !part.isModule() || len(part.calls) > 0; part = part.container() {
		for _, whole := range []bool{false, true} {
			for depth, module := range t.enclosing(part) {
				if len(module.moves.from) == 0 {
					continue
				}
				if m := module.moves.from[endpoint{part.calls[depth:], part.object}.selector(whole)]; m != nil && !used[m] {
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
