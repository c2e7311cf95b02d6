package drift

import (
	"slices"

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

// pathIndex finds an object's changes by path. One map may have thousands.
type pathIndex struct {
	// at has each change under its path, and below under each path around it.
	at, below map[string][]int
	indexed   int
}

// changesAt returns the indexes of the changes at, in or around a path. It leaves out those that state has absorbed under a rule.
func (o *object) changesAt(path addr.Path) []int {
	x := &o.byPath
	if x.at == nil {
		x.at, x.below = map[string][]int{}, map[string][]int{}
	}
	for ; x.indexed < len(o.changes); x.indexed++ {
		change := o.changes[x.indexed]
		if change.Absorbed || len(change.Path) == 0 {
			continue
		}
		x.at[change.Path.String()] = append(x.at[change.Path.String()], x.indexed)
		for i := range change.Path {
			x.below[change.Path[:i].String()] = append(x.below[change.Path[:i].String()], x.indexed)
		}
	}
	found := slices.Clone(x.below[path.String()])
	for i := range path {
		found = append(found, x.at[path[:i+1].String()]...)
	}
	return found
}
