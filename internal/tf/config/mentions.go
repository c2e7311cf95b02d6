package config

import (
	"cmp"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Mention is a place where a block names a resource or a module call.
type Mention struct {
	// Block is spelled as an address, such as aws_instance.web, local.ids or output.id.
	Block string
	Via   Via
	Pos   Pos
}

// Compare orders mentions by position.
func (m Mention) Compare(other Mention) int {
	return cmp.Or(m.Pos.Compare(other.Pos), strings.Compare(m.Block, other.Block), cmp.Compare(m.Via, other.Via))
}

// Mentions returns, unsorted, the places in m that refer to each resource or module
// call. The keys are spelled as in aws_subnet.a or module.net.
func (m *Module) Mentions() map[string][]Mention {
	mentions := map[string][]Mention{}
	search := func(block string, via Via, refs []reference) {
		for _, ref := range refs {
			resource, _ := ref.resource(addr.Module{}) // module.net is spelled like a resource
			target := resource.String()
			mentions[target] = append(mentions[target], Mention{block, via, ref.pos})
		}
	}
	for local, expr := range m.locals {
		search("local."+local, Reference, usageOf(expr).references)
	}
	for _, b := range m.blocks {
		// These blocks may name what is no longer declared.
		if b.kind == "moved" || b.kind == "removed" {
			continue
		}
		// These arguments are constant, though in JSON syntax they may look like templates.
		if b.kind == "variable" {
			b = b.without("default", "description", "type")
		}
		block, lifecycle := b.address(), b.child("lifecycle")
		search(block, DependsOnArg, staticReferences(b.expr("depends_on")))
		search(block, ReplaceTrigger, staticReferences(lifecycle.expr("replace_triggered_by")))
		search(block, Reference, b.without("depends_on", "lifecycle").allReferences(nil))
		search(block, Reference, lifecycle.without("replace_triggered_by", "ignore_changes").allReferences(nil))
	}
	return mentions
}
