package value

import (
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Marks makes the sensitive paths of an object in raw state true of its
// [Attributes], which lack the step "value" into a wrapper. That step may also
// be a real member, so such a path stands both with it and without.
func Marks(paths []addr.Path) []addr.Path {
	marks := slices.Clip(paths)
	for _, path := range paths {
		if len(path) > 1 && path[1].Attr == "value" {
			marks = append(marks, slices.Concat(path[:1], path[2:]))
		}
	}
	return marks
}
