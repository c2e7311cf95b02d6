package lockfile

import (
	"slices"
	"strings"
)

// Action says what became of a provider.
type Action string

// The actions.
const (
	Added      Action = "added"
	Removed    Action = "removed"
	Upgraded   Action = "upgraded"
	Downgraded Action = "downgraded"
	// HashesReplaced means that under one version, hashes went and others came.
	// No init does that: it only adds to the hashes of a locked version.
	HashesReplaced Action = "hashes-replaced"
	// Changed covers the rest: other constraints, or hashes only added or only removed.
	Changed Action = "changed"
)

// Change is what became of one provider between two lock files.
type Change struct {
	Address string
	Action  Action
	// Before is zero for what was added, and After for what was removed.
	Before, After Provider
	// HashesAdded and HashesRemoved are sorted. They are set only under an
	// unchanged version, as another version has other packages.
	HashesAdded, HashesRemoved []Hash
}

// Compare returns the providers that differ, by address.
func Compare(older, newer *File) []Change {
	pairs := map[string]Change{}
	for _, provider := range older.Providers {
		pairs[provider.Address] = Change{Before: provider}
	}
	for _, provider := range newer.Providers {
		pairs[provider.Address] = Change{Before: pairs[provider.Address].Before, After: provider}
	}
	var changes []Change
	for address, change := range pairs {
		if change.Before.Version == change.After.Version {
			change.HashesAdded = hashesWithout(change.After.Hashes, change.Before.Hashes)
			change.HashesRemoved = hashesWithout(change.Before.Hashes, change.After.Hashes)
		}
		change.Address, change.Action = address, change.action()
		if change.Action != "" {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Address, b.Address) })
	return changes
}

// action returns "" where nothing happened.
func (c Change) action() Action {
	before, _ := parseVersion(c.Before.Version) // Parse has checked them
	after, _ := parseVersion(c.After.Version)
	switch {
	case c.Before.Address == "":
		return Added
	case c.After.Address == "":
		return Removed
	case before.LessThan(after):
		return Upgraded
	case after.LessThan(before):
		return Downgraded
	case len(c.HashesAdded) > 0 && len(c.HashesRemoved) > 0:
		return HashesReplaced
	case len(c.HashesAdded)+len(c.HashesRemoved) > 0, c.Before.Version != c.After.Version, c.Before.Constraints != c.After.Constraints:
		return Changed
	default:
		return ""
	}
}

func hashesWithout(list, others []Hash) []Hash {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(list))), func(hash Hash) bool {
		_, found := slices.BinarySearch(others, hash)
		return found
	})
}
