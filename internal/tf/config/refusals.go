package config

import (
	"fmt"
	"slices"
)

// Refusal is a moved, removed or import block that fails every plan.
type Refusal struct {
	// Address is the one at fault, as the block has it.
	Address string
	Pos     Pos
	// Why and Fix are whole sentences.
	Why, Fix string
}

// Refusals returns the blocks that Terraform is sure to refuse, by position.
func (e *Evaluator) Refusals() []Refusal {
	e.mu.Lock()
	defer e.mu.Unlock()
	var all []Refusal
	for _, m := range e.tree.Modules() {
		all = append(append(all, e.refusedMoves(m)...), e.tree.refusedImports(m)...)
	}
	all = append(all, e.tree.refusedRemovals()...)
	slices.SortStableFunc(all, func(a, b Refusal) int { return a.Pos.Compare(b.Pos) })
	// A module that is called twice has its blocks twice.
	return slices.CompactFunc(all, func(a, b Refusal) bool { return a.Pos == b.Pos })
}

func (e *Evaluator) refusedMoves(m *Module) (refusals []Refusal) {
	if len(m.moves.all) == 0 {
		return nil
	}
	// Terraform looks at a module's blocks once for each of its instances.
	scopes, _ := e.scopes(m.Address, (*expansion).keys)
	if len(scopes) == 0 {
		return nil
	}
	leaving, arriving := map[selector]*move{}, map[selector]*move{}
	for _, mv := range m.moves.all {
		from, to := mv.from.selector(mv.whole()), mv.to.selector(mv.whole())
		refuse := func(fix, format string, args ...any) {
			refusals = append(refusals, Refusal{mv.from.String(), mv.pos, fmt.Sprintf(format, args...), fix})
		}
		switch rival := leaving[from]; {
		case from == to:
			refuse("Delete the block.", "The moved block leads from %s to the same address.", mv.from)
		case slices.ContainsFunc(scopes, func(s *scope) bool { return s.declares(mv.from, mv.whole()) }):
			refuse("Delete the block, or rename what the code now has at that address.",
				"The moved block leads away from %s, which the code still declares.", mv.from)
		case rival != nil && rival.to.selector(rival.whole()) != to:
			refuse("Keep one of the two. For a second rename, move on from where the first block ends.",
				"The moved block takes %s to %s, but the one at %s takes it to %s.", mv.from, mv.to, rival.pos, rival.to)
		case arriving[to] != nil && arriving[to].from.selector(mv.whole()) != from:
			refuse("Keep one of the two.",
				"The moved block leads from %s to %s, and so does the one at %s from %s.", mv.from, mv.to, arriving[to].pos, arriving[to].from)
		default:
			leaving[from], arriving[to] = mv, mv
		}
	}
	return refusals
}

// StillDeclares reports whether Terraform is sure to refuse a moved block in the
// root module, because the code still has what it leads away from.
func (e *Evaluator) StillDeclares(from, to string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	source, okFrom := parseAddress(from)
	target, okTo := parseAddress(to)
	return okFrom && okTo && e.root.declares(source, (&move{from: source, to: target}).whole())
}

// declares reports whether the code certainly makes the instance at an address
// or, if whole, has its block.
func (s *scope) declares(at endpoint, whole bool) bool {
	for i, step := range at.calls {
		call := s.module.Calls[step.Name]
		switch {
		case call == nil:
			return false
		case at.isModule() && i == len(at.calls)-1:
			return whole || s.expand(call.block).has(step.Key)
		case call.module == nil || !s.expand(call.block).has(step.Key):
			return false
		}
		s = s.child(call, step.Key)
	}
	r := s.evaluator.tree.Resource(endpoint{object: at.object}.resource(s.module.Address))
	return r != nil && (whole || s.expand(r.block).has(at.object.Key))
}

func (t *Tree) refusedRemovals() (refusals []Refusal) {
	for target, removed := range t.removals {
		address, declared := target.Module.String(), t.Module(target.Module) != nil
		if target.Type != "" {
			address, declared = target.String(), t.Resource(target) != nil
		}
		if declared {
			refusals = append(refusals, Refusal{address, removed.Pos,
				"The removed block names " + address + ", which the code still declares.", "Delete one of the two blocks."})
		}
	}
	return refusals
}

func (t *Tree) refusedImports(m *Module) (refusals []Refusal) {
	for _, b := range m.imports {
		if t.Known(b.to.Module) && t.Resource(b.to) == nil {
			refusals = append(refusals, Refusal{b.to.String(), b.pos,
				"The import block leads to " + b.to.String() + ", which the code does not declare.",
				"Correct its address, or delete it if the import is done."})
		}
	}
	return refusals
}
