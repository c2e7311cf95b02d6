package order

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// mark is the working state of one resource during a call of direct.
type mark struct {
	wave    int // its last wave among the groups being waited for; 0 if it has none there
	implied bool
}

// after returns the resources that a group waits for directly. The instances
// of a module nearly always agree, so answers are shared.
func (g *graph) after(group *node) []addr.Resource {
	all, local := group.waitsFor[0], group.waitsFor[1]
	if g.resources[group.resource].groups == 1 { // there is nobody to share with
		return g.direct(all, local)
	}
	g.key = binary.AppendUvarint(g.key[:0], uint64(group.resource))
	for _, dependent := range local.waitsFor {
		g.key = binary.AppendUvarint(binary.AppendUvarint(g.key, uint64(dependent.resource)), uint64(dependent.wave))
	}
	after, ok := g.afters[string(g.key)]
	if !ok {
		after = g.direct(all, local)
		g.afters[string(g.key)] = after
	}
	return after
}

// direct reduces the groups that some scopes wait for to the resources that no
// later one among them waits for too.
func (g *graph) direct(scopes ...*node) []addr.Resource {
	ids := g.ids[:0]
	for _, scope := range scopes {
		for _, dependent := range scope.waitsFor {
			m := &g.marks[dependent.resource]
			if m.wave == 0 {
				ids = append(ids, dependent.resource)
			}
			m.wave = max(m.wave, dependent.wave)
		}
	}
	g.ids = ids
	slices.SortFunc(ids, func(a, b int32) int { return cmp.Compare(g.marks[b].wave, g.marks[a].wave) })
	var direct []addr.Resource
	undecided := len(ids)
	for _, id := range ids {
		if g.marks[id].implied {
			continue
		}
		direct = append(direct, g.resources[id].address)
		undecided--
		if undecided > 0 {
			undecided -= g.imply(id)
		}
	}
	for _, id := range ids {
		g.marks[id] = mark{}
	}
	slices.SortFunc(direct, addr.Resource.Compare)
	return direct
}

// imply marks what the given resource waits for, and counts the new marks.
func (g *graph) imply(id int32) (marked int) {
	for _, earlier := range g.resources[id].dependents {
		if m := &g.marks[earlier]; m.wave > 0 && m.wave < g.marks[id].wave && !m.implied {
			m.implied = true
			marked++
		}
	}
	return marked
}
