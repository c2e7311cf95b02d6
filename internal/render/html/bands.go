package html

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// A diagram of this many boxes and bands still fits one printed page.
const mostBoxes, mostBands = 30, 12

// band is the resources of one wave, or of a run of waves.
type band struct {
	title    string
	clusters []cluster
}

// cluster is the resources that one box stands for.
type cluster struct {
	name  string
	nodes []report.Node
}

// Resources that stay are drawn above the waves, since they depend on what is
// destroyed. A cycle belongs to no wave, and is drawn last.
const stays, cycle = 0, math.MaxInt

func rankOf(node report.Node) int {
	if node.Cyclic {
		return cycle
	}
	return node.Wave
}

// grouping names the cluster that a node can be folded into, or returns "".
type grouping func(report.Node) string

// byModule folds resources by module, then by outermost module and type.
var byModule = []grouping{func(node report.Node) string { return node.Module }, moduleOrType}

// fold sorts nodes into bands, and folds the fullest until all fit.
func fold(nodes []report.Node, groupings []grouping) []band {
	bands := bandsOf(nodes)
	room := mostBoxes
	for ; room > 1; room-- {
		boxes := 0
		for _, b := range bands {
			boxes += min(room, len(b.clusters))
		}
		if boxes <= mostBoxes {
			break
		}
	}
	for i := range bands {
		bands[i].clusters = fit(bands[i].clusters, room, groupings)
	}
	return bands
}

func bandsOf(nodes []report.Node) []band {
	nodes = slices.SortedStableFunc(slices.Values(nodes), func(a, b report.Node) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	var bands []band
	for i, node := range nodes {
		if i == 0 || rankOf(node) != rankOf(nodes[i-1]) {
			title := map[int]string{stays: "Stays", cycle: "Cycle"}[rankOf(node)]
			bands = append(bands, band{title: cmp.Or(title, fmt.Sprint("Wave ", node.Wave))})
		}
		last := &bands[len(bands)-1]
		last.clusters = append(last.clusters, cluster{cmp.Or(node.Instance, node.Address), []report.Node{node}})
	}
	if len(nodes) <= mostBoxes || len(bands) <= mostBands {
		return bands
	}
	from, to := mostBands/2, len(bands)-mostBands/2+1
	middle := band{title: fmt.Sprintf("Waves %d–%d", bands[from].clusters[0].nodes[0].Wave, bands[to-1].clusters[0].nodes[0].Wave)}
	for _, b := range bands[from:to] {
		middle.clusters = append(middle.clusters, b.clusters...)
	}
	return slices.Replace(bands, from, to, middle)
}

// fit folds by each grouping in turn, and at last puts the smallest clusters in one.
func fit(clusters []cluster, room int, groupings []grouping) []cluster {
	for _, nameOf := range groupings {
		if len(clusters) > room {
			clusters = gather(clusters, nameOf)
		}
	}
	if len(clusters) <= room {
		return clusters
	}
	slices.SortStableFunc(clusters, func(a, b cluster) int { return len(b.nodes) - len(a.nodes) })
	rest := cluster{name: "others"}
	for _, b := range clusters[room-1:] {
		rest.nodes = append(rest.nodes, b.nodes...)
	}
	return append(clusters[:room-1], rest)
}

// moduleOrType is the outermost module of a resource, or else its type.
func moduleOrType(node report.Node) string {
	if steps := strings.SplitN(node.Module, ".", 3); len(steps) > 1 {
		return steps[0] + "." + steps[1]
	}
	resourceType, _, _ := strings.Cut(node.Address, ".")
	return resourceType + ".*"
}

// gather merges the clusters for which nameOf gives the same name, unless that is "".
func gather(clusters []cluster, nameOf grouping) []cluster {
	var gathered []cluster
	places := map[string]int{}
	for _, b := range clusters {
		name := nameOf(b.nodes[0])
		if at, ok := places[name]; ok && name != "" {
			gathered[at].name, gathered[at].nodes = name, append(gathered[at].nodes, b.nodes...)
			continue
		}
		places[name], gathered = len(gathered), append(gathered, b)
	}
	return gathered
}
