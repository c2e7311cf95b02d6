package config

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Tree is a root module with all the modules that it calls. Callers must not
// change it, nor the slices that its methods return.
type Tree struct {
	Root *Module
	// Unloaded lists the calls whose code was not found.
	Unloaded []*Call
	// Sources holds every file that was read, the root's tfvars files included.
	Sources map[string][]byte

	tofu      bool
	modules   map[addr.Module]*Module
	resources map[addr.Resource]*Resource
	sorted    []*Resource
	varFiles  []VarFile
	// removals is keyed by resource. The key for a whole module has only Module set.
	removals map[addr.Resource]Removed
	graph    graph
	// lines holds the Sources that [Tree.Line] has split.
	lines   map[string][]string
	linesMu sync.Mutex
}

// link fills in what can be known only once all modules are read.
func (t *Tree) link() {
	t.sorted = slices.SortedFunc(maps.Values(t.resources), func(a, b *Resource) int { return a.Address.Compare(b.Address) })
	t.lines = map[string][]string{}
	t.graph = graph{tree: t, symbols: map[symbol][]origin{}, edges: map[edgesKey][]Dependency{}}
	for _, m := range t.Modules() {
		t.dropRefusedMoves(m)
		for _, r := range m.resources {
			t.graph.resolve(m, r.DependsOn)
		}
		for _, call := range m.Calls {
			t.graph.resolve(m, call.DependsOn)
		}
	}
}

// Tofu reports whether the code was read as OpenTofu reads it.
func (t *Tree) Tofu() bool { return t.tofu }

// Modules returns the loaded modules, sorted by address.
func (t *Tree) Modules() []*Module {
	return slices.SortedFunc(maps.Values(t.modules), func(a, b *Module) int {
		return strings.Compare(a.Address.String(), b.Address.String())
	})
}

// Module returns a loaded module, or nil.
func (t *Tree) Module(address addr.Module) *Module { return t.modules[address] }

// Resources returns the resources of all modules, sorted by address.
func (t *Tree) Resources() []*Resource { return t.sorted }

// Resource returns a resource, or nil.
func (t *Tree) Resource(address addr.Resource) *Resource { return t.resources[address] }

// Known reports whether a module lies outside all unloaded calls. Inside one,
// absence from the tree proves nothing.
func (t *Tree) Known(module addr.Module) bool {
	if len(t.Unloaded) == 0 || t.modules[module] != nil {
		return true
	}
	m := t.Root
	for _, name := range module.Calls() {
		call := m.Calls[name]
		if call == nil || call.module == nil {
			return call == nil
		}
		m = call.module
	}
	return true
}

// Line returns a line of source without its ending, or "" if there is none.
// It is not redacted.
func (t *Tree) Line(pos Pos) string {
	t.linesMu.Lock()
	defer t.linesMu.Unlock()
	if t.lines[pos.File] == nil {
		t.lines[pos.File] = slices.Collect(strings.Lines(string(limit.WithoutBOM(t.Sources[pos.File]))))
	}
	if lines := t.lines[pos.File]; 1 <= pos.Line && pos.Line <= len(lines) {
		return strings.TrimRight(lines[pos.Line-1], "\r\n")
	}
	return ""
}

// text returns an expression as it is written, less the quoting that JSON forces on it.
func (t *Tree) text(expr hcl.Expression) string {
	if text, ok := literalString(expr); ok && isJSON(expr) {
		return text
	}
	return string(expr.Range().SliceBytes(limit.WithoutBOM(t.Sources[expr.Range().Filename])))
}

// CallThatDownloads returns the outermost call through which a file was downloaded, or nil. The tree may be nil.
func (t *Tree) CallThatDownloads(file string) *Call {
	if t == nil {
		return nil
	}
	for _, m := range t.Modules() {
		if m.Dir != path.Dir(file) {
			continue
		}
		for IsDownloaded(m.Call.Pos.File) {
			m = m.Call.parent
		}
		return m.Call
	}
	return nil
}
