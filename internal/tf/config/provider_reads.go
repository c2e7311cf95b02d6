package config

import "github.com/tfstrata/tfstrata/state/addr"

// ProviderDependencies returns the edges from all provider blocks to the resources that configure them.
func (t *Tree) ProviderDependencies() []Dependency {
	g := &t.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	var edges []Dependency
	for _, m := range t.Modules() {
		for _, b := range m.providerBlocks {
			for _, name := range b.names() {
				edges = append(edges, tracer{graph: g}.follow(m, b, b.references(name, nil), Reference, name)...)
			}
		}
	}
	return uniqueEdges(addr.Resource{}, edges)
}
