package between

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/digraph"
)

// Order puts stacks in the order in which they can be destroyed, by their reads.
func Order(stacks []*report.Stack) *report.StackOrder {
	wasRun, reads := map[string]bool{}, map[string][]string{}
	var names []string
	for _, s := range stacks {
		wasRun[s.Name], names = true, append(names, s.Name)
		for _, r := range s.Reads {
			if r.Stack != "" && r.Stack != s.Name {
				reads[s.Name], names = append(reads[s.Name], r.Stack), append(names, r.Stack)
			}
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	readers := make(digraph.Graph, len(names))
	for from, name := range names {
		for _, read := range slices.Compact(slices.Sorted(slices.Values(reads[name]))) {
			to, _ := slices.BinarySearch(names, read)
			readers[to] = append(readers[to], int32(from))
		}
	}
	order := &report.StackOrder{Stacks: make([]report.OrderedStack, len(names)), Edges: []report.Edge{}}
	for _, component := range readers.Components() {
		wave, within := 1, map[int32]bool{}
		for _, node := range component {
			within[node] = true
			for _, reader := range readers[node] {
				wave = max(wave, order.Stacks[reader].Wave+1)
			}
		}
		for _, node := range component {
			placed := report.OrderedStack{Name: names[node], Wave: wave, After: []string{}, Cyclic: len(component) > 1, NotRun: !wasRun[names[node]]}
			for _, reader := range readers[node] {
				placed.After = append(placed.After, names[reader])
				order.Edges = append(order.Edges, report.Edge{From: names[reader], To: names[node], Cyclic: within[reader]})
			}
			order.Stacks[node], order.Waves = placed, max(order.Waves, wave)
		}
	}
	slices.SortStableFunc(order.Stacks, func(a, b report.OrderedStack) int { return a.Wave - b.Wave })
	slices.SortFunc(order.Edges, func(a, b report.Edge) int {
		return cmp.Or(strings.Compare(a.From, b.From), strings.Compare(a.To, b.To))
	})
	return order
}
