package text

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Length says whether long values are written whole.
type Length bool

// The lengths. Short keeps the parts that differ, and marks each cut with "…".
const (
	Whole Length = false
	Short Length = true
)

// The sizes of a short value, in characters.
const (
	// longValue is the most that is never cut.
	longValue = 80
	// context is what stays on each side of a difference.
	context = 24
	// longDifference is the most that is kept of the differing part itself.
	longDifference = 200
	// longestCompared bounds the search for what two differing parts share.
	longestCompared = 20_000
)

// Change writes a value before and after a change.
func (l Length) Change(before, after *report.Value) string {
	was, is := l.Contrast(before, after)
	return was + " → " + is
}

// Contrast writes two values that are to be read against each other.
func (l Length) Contrast(a, b *report.Value) (string, string) {
	x, y := []rune(Value(a)), []rune(Value(b))
	if l == Whole || max(len(x), len(y)) <= longValue {
		return string(x), string(y)
	}
	start, end := sharedEnds(x, y)
	was, is := withoutSharedRuns(string(x[start:len(x)-end]), string(y[start:len(y)-end]))
	head, tail := string(x[:start]), string(x[len(x)-end:])
	if start > 2*context {
		head = string(x[0]) + "…" + string(x[start-context:start])
	}
	if end > 2*context {
		tail = string(x[len(x)-end:len(x)-end+context]) + "…" + string(x[len(x)-1])
	}
	return head + ends(was, longDifference) + tail, head + ends(is, longDifference) + tail
}

// withoutSharedRuns shortens each long run of characters that two texts have in common.
func withoutSharedRuns(x, y string) (string, string) {
	if len(x)+len(y) > longestCompared {
		return x, y
	}
	var was, is strings.Builder
	at := 0
	for _, edit := range udiff.Strings(x, y) {
		shared := ends(x[at:edit.Start], 2*context)
		was.WriteString(shared + x[edit.Start:edit.End])
		is.WriteString(shared + edit.New)
		at = edit.End
	}
	return was.String() + x[at:], is.String() + x[at:]
}

// ends keeps about so many characters of a text, from its start and its end.
func ends(text string, most int) string {
	s := []rune(text)
	if len(s) <= most+context {
		return text
	}
	return string(s[:most-context]) + "…" + string(s[len(s)-context:])
}

// sharedEnds counts the characters that two texts share at their start and, beyond those, at their end.
func sharedEnds(x, y []rune) (start, end int) {
	shortest := min(len(x), len(y))
	for start < shortest && x[start] == y[start] {
		start++
	}
	for end < shortest-start && x[len(x)-1-end] == y[len(y)-1-end] {
		end++
	}
	return start, end
}
