// Package suggest finds what a mistyped name was meant to be.
package suggest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

const most = 3

// nearest returns up to three candidates, best first, that are a few edits away
// from a name or that contain it.
func nearest(name string, candidates []string) []string {
	name = strings.ToLower(name)
	limit := min(1+len(name)/4, 4)
	distances := map[string]int{}
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		if extra := len(lower) - len(name); len(name) > 2 && strings.Contains(lower, name) {
			distances[candidate] = min(extra, limit+1)
		} else if max(extra, -extra) <= limit {
			if distance := levenshtein.Distance(name, lower, nil); distance <= limit {
				distances[candidate] = distance
			}
		}
	}
	near := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), strings.Compare(a, b))
	})
	return near[:min(len(near), most)]
}

// Fix asks whether one of the near candidates was meant, or else gives the fallback.
func Fix(name string, candidates []string, fallback string) string {
	if near := nearest(name, candidates); len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	return fallback
}
