package config

import (
	"maps"
	"slices"
	"strings"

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
	all  []*move
	from map[selector]*move
	// to is keyed by the address as it is printed.
	to map[string]*move
	// mentioned holds the resources, module calls and module instances that
	// either end names, and the module instances in which those resources lie.
	mentioned map[selector]bool
	// mentionsOwn is set where an end names a resource of this module, and not of a child.
	mentionsOwn bool
	// mostCalls is the number of module calls in the longest end. No block is about an address with more.
	mostCalls int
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
	m := &move{from, to, b.pos}
	x.all, x.from[from.selector(m.whole())] = append(x.all, m), m
	x.to[to.String()] = m
	x.mention(from, m.whole())
	x.mention(to, m.whole())
	return nil
}

func (x *moveIndex) mention(e endpoint, whole bool) {
	x.mostCalls = max(x.mostCalls, len(e.calls))
	x.mentioned[e.selector(whole || !e.isModule())] = true
	if len(e.calls) == 0 {
		x.mentionsOwn = true
	} else if !e.isModule() {
		x.mentioned[e.container().selector(false)] = true
	}
}

// dropRefusedMoves disables each move away from a block that m still declares.
// Terraform refuses to plan it, which [Evaluator.Refusals] reports.
func (t *Tree) dropRefusedMoves(m *Module) {
	maps.DeleteFunc(m.moves.from, func(_ selector, mv *move) bool {
		if from := mv.from; from.isModule() {
			return mv.whole() && len(from.calls) == 1 && m.Calls[from.calls[0].Name] != nil
		}
		return mv.whole() && len(mv.from.calls) == 0 && t.Resource(mv.from.resource(m.Address)) != nil
	})
}

// MoveTo returns the source and position of the root module's moved block that
// leads to an address. Terraform allows only one.
func (t *Tree) MoveTo(address string) (from string, at Pos, ok bool) {
	m := t.Root.moves.to[address]
	if m == nil {
		return "", Pos{}, false
	}
	return m.from.String(), m.pos, true
}

// EntryTo returns where a moved block of the root module must lead for an object to end at an
// address. A called module may have a block of its own that leads there, and only one may.
func (t *Tree) EntryTo(address string) string {
	at, ok := parseAddress(address)
	if !ok {
		return address
	}
	for followed := map[*move]bool{}; ; {
		before := len(followed)
		for depth, m := range t.enclosing(at) {
			if depth == 0 || len(at.calls)-depth > m.moves.mostCalls {
				continue
			}
			if mv := m.moves.to[endpoint{at.calls[depth:], at.object}.String()]; mv != nil && !followed[mv] {
				at, followed[mv] = endpoint{slices.Concat(at.calls[:depth], mv.from.calls), mv.from.object}, true
				break
			}
		}
		if len(followed) == before {
			return at.String()
		}
	}
}

// MovesKeysOf reports whether a moved block leads from some of the keys that an
// instance's [UnknownKey] stands for.
func (t *Tree) MovesKeysOf(instance addr.Instance) bool {
	text := instance.String()
	if !HasUnknownKey(instance) {
		return false
	}
	resource := instance.Resource()
	if IsCall(resource) {
		resource.Module = resource.Module.Child(resource.Name)
	}
	for _, m := range t.enclosing(endpointOf(instance)) {
		for _, mv := range m.moves.all {
			from, kind := mv.from.resource(m.Address), mv.from.key().Kind()
			if kind != addr.NoKey && strings.Contains(text, UnknownKey(kind).String()) && (from == resource || mv.from.isModule() && from.Module.Contains(resource.Module)) {
				return true
			}
		}
	}
	return false
}
