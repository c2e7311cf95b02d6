package compare

import (
	"regexp"
	"slices"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

func (c *comparison) dependencies(before, after *state.Object) (gained, lost []addr.Resource) {
	was, is := before.Dependencies, after.Dependencies
	// An upgrade of the format drops what was recorded the old way.
	if len(was)+len(is) == 0 || len(is) == 0 && dropsDependencies(c.older, c.newer) || len(was) == 0 && dropsDependencies(c.newer, c.older) {
		return nil, nil
	}
	// The instances of a resource share one list, and follow each other.
	last := &c.lastDependencies
	if !isOneList(last.was, was) || !isOneList(last.is, is) {
		*last = dependencyChange{was: was, is: is}
		if !slices.EqualFunc(was, is, func(a, b *addr.Resource) bool { return *a == *b }) {
			last.gained, last.lost = without(is, was), without(was, is)
		}
	}
	return last.gained, last.lost
}

// dependencyChange is the difference between two lists.
type dependencyChange struct {
	was, is      []*addr.Resource
	gained, lost []addr.Resource
}

func isOneList(a, b []*addr.Resource) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

var oldWriter = regexp.MustCompile(`^0\.(\d|1[0-2])\.`)

// dropsDependencies reports whether one snapshot may be another in a newer
// format. Up to Terraform 0.12, format 4 too has dependencies the old way.
func dropsDependencies(from, to *state.State) bool {
	isOld := func(s *state.State) bool { return isLegacy(s) || !s.Shown && oldWriter.MatchString(s.TerraformVersion) }
	return isLegacy(from) && !isLegacy(to) || isOld(from) && !isOld(to)
}

func without(list, others []*addr.Resource) []addr.Resource {
	has := make(map[addr.Resource]bool, len(others))
	for _, resource := range others {
		has[*resource] = true
	}
	var rest []addr.Resource
	for _, resource := range list {
		if !has[*resource] {
			rest = append(rest, *resource)
		}
	}
	slices.SortFunc(rest, addr.Resource.Compare)
	return slices.Compact(rest)
}
