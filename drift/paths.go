package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// attributeOf returns the top-level attribute of a path, or "" for the whole object.
func attributeOf(path addr.Path) string { return value.LastName(path[:min(1, len(path))]) }

// attributePath is the opposite of [attributeOf].
func attributePath(name string) addr.Path {
	if name == "" {
		return nil
	}
	return addr.Path{value.Member(name)}
}

// changesAt returns the indexes of the changes at, in or around a path. It leaves out those that state has absorbed under a rule.
func (o *object) changesAt(path addr.Path) []int {
	for ; o.indexed < len(o.changes); o.indexed++ {
		if change := &o.changes[o.indexed]; !change.Absorbed && len(change.Path) > 0 {
			o.byPath.Add(change.Path, o.indexed)
		}
	}
	return o.byPath.Overlapping(path)
}

// hasChangeAt reports whether a test holds for any of [object.changesAt].
func (o *object) hasChangeAt(path addr.Path, test func(*Change) bool) bool {
	return slices.ContainsFunc(o.changesAt(path), func(i int) bool { return test(&o.changes[i]) })
}

// sortedByPath sorts changes without regard to case. It spells each path once.
func sortedByPath(changes []Change) []Change {
	texts, order := make([]string, len(changes)), make([]int, len(changes))
	for i, change := range changes {
		texts[i], order[i] = strings.ToLower(change.Path.String()), i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(strings.Compare(texts[a], texts[b]), a-b) })
	sorted := make([]Change, len(changes))
	for i, from := range order {
		sorted[i] = changes[from]
	}
	return sorted
}
