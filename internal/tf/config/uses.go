package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Use is a place where the code reads an output of another stack.
type Use struct {
	// Source is the data source. Key is the instance of it, or zero for any.
	Source addr.Resource
	Key    addr.Key
	// Output is "" where all are taken at once, or the name is computed.
	Output string
	Pos    Pos
	// Optional is set where try, can or lookup makes up for a missing output.
	Optional bool
	// Merged is set where it is read from a merge, so that the name may be of another object in that.
	Merged bool
}

// Uses says where the outputs of other stacks, and the root's variables, go.
type Uses struct {
	// Outputs and Variables lead to the resources, providers and root outputs that get the value.
	Outputs   map[Use][]string
	Variables map[string][]string
}

// Uses follows them through locals and module calls, and not through resources.
func (e *Evaluator) Uses() Uses {
	e.mu.Lock()
	defer e.mu.Unlock()
	f, uses := e.flow(), Uses{map[Use][]string{}, map[string][]string{}}
	for _, m := range e.tree.Modules() {
		for _, name := range slices.Sorted(maps.Keys(m.locals)) {
			uses.add(completed(f.expr(site{module: m}, m.locals[name])), "")
		}
		for _, b := range m.blocks {
			uses.add(f.block(m, b))
		}
	}
	return uses
}

func (e *Evaluator) flow() *flow {
	if e.flows == nil {
		e.flows = &flow{evaluator: e, symbols: map[symbol][]trail{}}
	}
	return e.flows
}

// block returns the trails that end in a block, and its address unless it only passes them on.
func (f *flow) block(m *Module, b *block) (trails []trail, user string) {
	if b.kind == "variable" || b.kind == "moved" || b.kind == "removed" {
		return nil, ""
	}
	at := f.siteOf(m, b)
	for _, name := range b.names() {
		switch name {
		case "depends_on":
		case "count", "for_each":
			trails = append(trails, completed(f.member(at, b, name))...)
		default:
			trails = append(trails, f.member(at, b, name)...)
		}
	}
	if b.kind == "module" && m.Calls[b.labels[0]].module != nil || b.kind == "output" && m.Call != nil {
		return completed(trails), ""
	}
	return trails, strings.TrimPrefix(m.Address.String()+"."+b.address(), ".")
}

func (u Uses) add(trails []trail, user string) {
	with := func(users []string) []string {
		at, found := slices.BinarySearch(users, user)
		if found || user == "" {
			return users
		}
		return slices.Insert(users, at, user)
	}
	for _, t := range trails {
		if t.source == nil {
			u.Variables[t.variable] = with(u.Variables[t.variable])
		} else if use, ok := t.use(); ok {
			u.Outputs[use] = with(u.Outputs[use])
		}
	}
}

// use reports false for a trail into another attribute than the outputs.
func (t *trail) use() (Use, bool) {
	use := Use{Source: t.source.Address, Output: field(t.path, t.outputAt()), Pos: t.pos, Optional: t.optional, Merged: t.merged}
	if t.source.Repeat != addr.NoKey && len(t.path) > 0 {
		use.Key = t.path[0].Key
		if t.path[0].Attr != "" {
			use.Key = addr.StringKey(t.path[0].Attr)
		}
	}
	return use, slices.Contains([]string{"", "outputs", "values", "nonsensitive_values"}, field(t.path, t.outputAt()-1))
}

// VariablesIn returns the root variables that flow into an argument of a resource, or for ""
// into what makes its instances. Plain is set where the argument is just one of them.
func (e *Evaluator) VariablesIn(resource addr.Resource, argument string) (names []string, plain bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(resource)
	if r == nil {
		return nil, false
	}
	f, m := e.flow(), e.tree.Module(resource.Module)
	trails := f.member(f.siteOf(m, r.block), r.body, argument)
	for b := r.block; argument == ""; m, b = m.Call.parent, m.Call.block {
		at := site{module: m}
		trails = slices.Concat(trails, f.expr(at, b.expr("count")), f.expr(at, b.expr("for_each")), f.expr(at, b.child("lifecycle").expr("enabled")))
		if m.Call == nil {
			break
		}
	}
	for _, t := range trails {
		if t.source == nil && !slices.Contains(names, t.variable) {
			names = append(names, t.variable)
		}
	}
	return names, len(trails) == 1 && len(names) == 1 && trails[0].whole && len(trails[0].inside) == 0
}

// OutputSources returns the resources whose attributes flow into an output of the root module, sorted.
func (t *Tree) OutputSources(name string) (sources []addr.Resource) {
	if t.Root.Outputs[name] == nil {
		return nil
	}
	t.graph.mu.Lock()
	defer t.graph.mu.Unlock()
	for _, o := range t.graph.output(t.Root, name) {
		if !o.orderOnly {
			sources = append(sources, o.resource)
		}
	}
	slices.SortFunc(sources, addr.Resource.Compare)
	return slices.Compact(sources)
}

// Variables returns the names of a module's variables, sorted.
func (m *Module) Variables() []string { return slices.Sorted(maps.Keys(m.variables)) }

// IsSensitive reports whether a variable is declared sensitive or ephemeral.
func (m *Module) IsSensitive(variable string) bool {
	return m.variables[variable] != nil && m.variables[variable].secret
}

// Requires reports whether a variable has no default.
func (m *Module) Requires(variable string) bool {
	return m.variables[variable] != nil && m.variables[variable].required
}
