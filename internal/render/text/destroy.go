package text

import (
	"fmt"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Outcomes says what becomes of a resource's objects, such as "2 destroyed, 1 staying".
// It gives no number for a single object.
func Outcomes(node report.Node) string {
	outcomes := Join(", ", Some(node.Destroyed, "destroyed"), Some(node.Replaced, "replaced"), Some(node.Staying, "staying"))
	if node.Destroyed+node.Replaced+node.Staying == 1 {
		return strings.TrimPrefix(outcomes, "1 ")
	}
	return outcomes
}

// DestroyHeadline sums up a destroy.
func DestroyHeadline(d *report.Destroy) string {
	what := report.Count(len(d.Objects), "object")
	switch {
	case len(d.Objects)+len(d.Replaced) == 0 && d.Basis == "code":
		return "no block has left the code"
	case len(d.Objects)+len(d.Replaced) == 0:
		return "nothing to destroy"
	case d.Basis == "all":
		what = "a full destroy takes " + what
	case len(d.Replaced) > 0:
		what += fmt.Sprintf(" to destroy and %d to replace", len(d.Replaced))
	default:
		what += " to destroy"
	}
	return what + ", in " + report.Count(d.Waves, "wave")
}

// PlaceInOrder says when a stack goes.
func PlaceInOrder(s report.OrderedStack) string {
	words := fmt.Sprint("wave ", s.Wave)
	if s.Cyclic {
		words += ", in a cycle"
	}
	if s.NotRun {
		words += ", not in this run"
	}
	return words
}
