package selector

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/sys/suggest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Resolve returns the objects that s covers. There are none for a block that
// has yet to be applied, and an error for an address that is nowhere. The code
// may be nil.
func (s Selector) Resolve(objects []*state.Object, code *config.Tree) ([]*state.Object, error) {
	var covered []*state.Object
	for _, object := range objects {
		if s.Covers(object.Address) {
			covered = append(covered, object)
		}
	}
	if len(covered) > 0 || s.Whole() && s.inCode(code) {
		return covered, nil
	}
	if code != nil && !s.isModule() {
		if to, by := code.Relocate(s.instance); by != nil {
			return nil, fmt.Errorf("%s is moved by the block at %s: give its new address, %s", s, by, to)
		}
	}
	where := "in state"
	if code != nil && s.Whole() {
		where += " or in the code"
	}
	return nil, fmt.Errorf("nothing %s has the address %s: %s", where, s,
		suggest.Fix(s.String(), s.candidates(objects, code), "`tfstrata order --all` lists the addresses"))
}

func (s Selector) inCode(code *config.Tree) bool {
	switch {
	case code == nil:
		return false
	case s.isModule():
		return code.Module(s.module) != nil || slices.ContainsFunc(code.Unloaded, func(c *config.Call) bool { return c.Address == s.module })
	default:
		return code.Resource(s.instance.Resource()) != nil
	}
}

// candidates lists the addresses that s may be a typo of.
func (s Selector) candidates(objects []*state.Object, code *config.Tree) []string {
	names := map[string]bool{}
	add := func(r addr.Resource) {
		names[r.String()] = true
		var module addr.Module
		for _, name := range r.Module.Calls() {
			module = module.Child(name)
			names[module.String()] = true
		}
	}
	for _, object := range objects {
		add(object.Address.Resource())
		if !s.Whole() {
			names[object.Address.String()], names[object.Address.Module.String()] = true, true
		}
	}
	if code != nil {
		for _, block := range code.Resources() {
			add(block.Address)
		}
	}
	return slices.Collect(maps.Keys(names))
}
