package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// ByWave lists what is destroyed or replaced, in the order in which it goes.
func ByWave(d *report.Destroy) []report.Doomed {
	all := slices.Concat(d.Objects, d.Replaced)
	slices.SortStableFunc(all, func(a, b report.Doomed) int { return cmp.Compare(a.Wave, b.Wave) })
	return all
}

// LongestChain names the objects at both ends of a chain, or none if it has no step.
func LongestChain(chain []string) string {
	const ends = 4
	n := len(chain)
	if n < 2 {
		return ""
	}
	if n > 2*ends+1 {
		chain = slices.Concat(chain[:ends], []string{fmt.Sprintf("(%d more)", n-2*ends)}, chain[n-ends:])
	}
	return strings.Join(chain, " -> ")
}

// ChainHeadline sums up a chain of dependencies.
func ChainHeadline(chain []report.Link) string {
	return fmt.Sprintf("%s depends on %s, in %s", chain[0].From, chain[len(chain)-1].To, report.Count(len(chain), "step"))
}

// Link writes where a step of a chain leads, and what makes it.
func Link(link report.Link) string {
	how := link.Via.Words()
	if at := link.String(); at != "" {
		how += ", " + at
	}
	if link.Unrecorded {
		how += ", not recorded in state"
	}
	return link.To + "  (" + how + ")"
}

// Reference writes a use of something that is removed.
func Reference(use report.Reference) string {
	how := use.Via.Words()
	if use.Indirect {
		how = "indirect " + how
	}
	return fmt.Sprintf("%s  %s (%s: %s)", use.Position, use.Block, how, use.To)
}

// Outcomes says what becomes of the objects of a node.
func Outcomes(node report.Node) (outcomes []string) {
	alone := node.Destroyed+node.Replaced+node.Staying == 1
	for _, outcome := range []struct {
		n    int
		word string
	}{{node.Destroyed, "destroyed"}, {node.Replaced, "replaced"}, {node.Staying, "staying"}} {
		if outcome.n > 0 && alone {
			outcomes = append(outcomes, outcome.word)
		} else if outcome.n > 0 {
			outcomes = append(outcomes, fmt.Sprint(outcome.n, " ", outcome.word))
		}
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

// NoChain says that nothing joins two addresses.
func NoChain(why *report.Why) string {
	return "neither " + why.Between[0] + " nor " + why.Between[1] + " depends on the other"
}
