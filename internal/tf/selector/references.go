package selector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Reference is a place in the code that uses what a selector names.
type Reference struct {
	config.Mention
	// Module is where the block is.
	Module addr.Module
	// Indirect is set where the use goes through a local, a variable or an output.
	Indirect bool
}

// Within reports whether the block that makes the reference is one of those that s names.
func (r Reference) Within(s Selector) bool {
	home, name := s.declared()
	return s.coversModule(r.Module) || r.Module == home && r.Block == name
}

// Address returns the block with its module.
func (r Reference) Address() string {
	return strings.TrimPrefix(r.Module.String()+"."+r.Block, ".")
}

// References returns, by position, the blocks of any kind that name what s
// names, and the resources that use it indirectly.
func (s Selector) References(code *config.Tree) []Reference {
	var references []Reference
	taken := map[config.Pos]bool{}
	// Dependencies link only resources, but an output or a local fails a plan just as well.
	home, name := s.declared()
	if module := code.Module(home); module != nil {
		for _, mention := range module.Mentions()[name] {
			references = append(references, Reference{Module: home, Mention: mention})
			taken[mention.Pos] = true
		}
	}
	for _, block := range code.Resources() {
		for _, edge := range code.Dependencies(block.Address) {
			if s.CoversResource(edge.On) && !taken[edge.Pos] && !s.CoversResource(block.Address) {
				taken[edge.Pos] = true
				mention := config.Mention{Block: localName(block.Address), Via: edge.Via, Pos: edge.Pos}
				references = append(references, Reference{Mention: mention, Module: block.Address.Module, Indirect: true})
			}
		}
	}
	slices.SortFunc(references, func(a, b Reference) int {
		return cmp.Or(a.Pos.Compare(b.Pos), strings.Compare(a.Address(), b.Address()), cmp.Compare(a.Via, b.Via))
	})
	return slices.Compact(references)
}

func localName(r addr.Resource) string {
	r.Module = addr.Module{}
	return r.String()
}

// declared returns the module that declares what s names, and its name there.
func (s Selector) declared() (addr.Module, string) {
	if !s.isModule() {
		return s.module, localName(s.instance.Resource())
	}
	var parent addr.Module
	for _, call := range s.calls[:len(s.calls)-1] {
		parent = parent.Child(call.Name)
	}
	return parent, "module." + s.calls[len(s.calls)-1].Name
}
