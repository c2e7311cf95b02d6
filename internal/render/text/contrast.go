package text

import "github.com/tfstrata/tfstrata/internal/report"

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
	return around(x, start, end), around(y, start, end)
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

// around returns what lies between a text's shared ends, with a little of each, and with its opening and closing quote or bracket.
func around(s []rune, start, end int) string {
	head, middle, tail := string(s[:start]), string(s[start:len(s)-end]), string(s[len(s)-end:])
	if start > 2*context {
		head = string(s[0]) + "…" + string(s[start-context:start])
	}
	if len(s)-start-end > longDifference+context {
		middle = string(s[start:start+longDifference-context]) + "…" + string(s[len(s)-end-context:len(s)-end])
	}
	if end > 2*context {
		tail = string(s[len(s)-end:len(s)-end+context]) + "…" + string(s[len(s)-1])
	}
	return head + middle + tail
}
