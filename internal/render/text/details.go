package text

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// mostPaired is the number of pieces up to which each is held against every other.
const mostPaired = 200

// Details writes each piece of a change to a collection, a JSON string or a text. A set knows
// no edit, only an element that went and one that came. Two that are alike are written as one edit.
func (l Length) Details(details []report.Detail) (lines []string) {
	partners := partnersOf(details)
	for i, d := range details {
		partner, isPaired := partners[i]
		switch {
		case isPaired && d.Removed == nil: // written with its partner
		case isPaired:
			lines = append(lines, l.edit(d.Where, d.Removed, details[partner].Added)...)
		case d.Removed == nil:
			lines = append(lines, "+ "+Join(": ", d.Where, Value(d.Added)))
		case d.Added == nil:
			lines = append(lines, "- "+Join(": ", d.Where, Value(d.Removed)))
		default:
			lines = append(lines, "~ "+Join(": ", d.Where, l.Change(d.Removed, d.Added)))
		}
	}
	return lines
}

// partnersOf pairs, by their indexes, each removed and added element that are more like each other than like any third.
func partnersOf(details []report.Detail) map[int]int {
	if len(details) > mostPaired {
		return nil
	}
	fields := make([]map[string]string, len(details))
	for i, d := range details {
		fields[i] = fieldsOf(elementOf(d))
	}
	likest := make([]int, len(details))
	for i, d := range details {
		likest[i] = -1
		best := 0
		for j, other := range details {
			isOpposite := d.Removed == nil && other.Added == nil || d.Added == nil && other.Removed == nil
			if !isOpposite || d.Where != other.Where {
				continue
			}
			score := max(sharedFields(fields[i], fields[j]), sharedText(elementOf(d), elementOf(other)))
			if score > best {
				best, likest[i] = score, j
			} else if score == best {
				likest[i] = -1
			}
		}
	}
	partners := map[int]int{}
	for i, j := range likest {
		if j >= 0 && likest[j] == i {
			partners[i] = j
		}
	}
	return partners
}

func elementOf(d report.Detail) any {
	for _, side := range []*report.Value{d.Removed, d.Added} {
		if side != nil {
			return side.JSON
		}
	}
	return nil
}

// fieldsOf writes each attribute that an object sets. It is nil for any other value.
func fieldsOf(element any) map[string]string {
	object, isObject := element.(map[string]any)
	if !isObject {
		return nil
	}
	fields := map[string]string{}
	for name, v := range object {
		if !value.IsEmpty(v) {
			fields[name] = compact(v)
		}
	}
	return fields
}

// namingFields tell one element from its neighbours, in the order of preference.
var namingFields = []string{"name", "key", "Sid", "id", "device_name"}

// sharedFields scores two objects that have one name, or else agree in half of their attributes. Any others get 0.
func sharedFields(a, b map[string]string) (score int) {
	for name, written := range a {
		if b[name] == written {
			score++
		}
	}
	for _, name := range namingFields {
		switch {
		case a[name] == "" || b[name] == "" || a[name] == value.Encode(report.Redacted):
		case a[name] == b[name]:
			return score
		default:
			return 0
		}
	}
	if 2*score < max(len(a), len(b)) {
		return 0
	}
	return score
}

// sharedText scores two long strings that are half alike. Any others get 0.
func sharedText(a, b any) int {
	x, _ := a.(string)
	y, _ := b.(string)
	if min(len(x), len(y)) <= longValue {
		return 0
	}
	start, end := sharedEnds([]rune(x), []rune(y))
	if 2*(start+end) < max(len(x), len(y)) {
		return 0
	}
	return start + end
}

// edit writes what stayed of an element, by which it is known, and then a line for each attribute that changed.
func (l Length) edit(where string, before, after *report.Value) []string {
	was, is := fieldsOf(before.JSON), fieldsOf(after.JSON)
	if was == nil {
		return []string{"~ " + Join(": ", where, l.Change(before, after))}
	}
	var kept []string
	isCut := false
	for _, name := range slices.Sorted(maps.Keys(was)) {
		switch {
		case was[name] != is[name]:
		case l == Short && len(was[name]) > 2*context && !slices.Contains(namingFields, name):
			isCut = true
		default:
			kept = append(kept, name+"="+was[name])
		}
	}
	if isCut {
		kept = append(kept, "…")
	}
	changes := l.innerChanges(nil, before.JSON, after.JSON)
	if len(changes) == 0 {
		changes = []string{"  changed in a part that is not shown"}
	}
	return append([]string{"~ " + Join(": ", where, "in {"+strings.Join(kept, ", ")+"}")}, changes...)
}

// innerChanges goes down into objects, JSON strings and lists of one length, to the values that differ.
// The calls share the array of path, and none keeps it.
func (l Length) innerChanges(path addr.Path, before, after any) (lines []string) {
	if value.IsEmpty(before) && value.IsEmpty(after) {
		return nil
	}
	if document, ok := value.Document(before); ok {
		before = document
	}
	if document, ok := value.Document(after); ok {
		after = document
	}
	was, wasObject := before.(map[string]any)
	is, isObject := after.(map[string]any)
	wasList, _ := before.([]any)
	isList, _ := after.([]any)
	switch {
	case wasObject && isObject:
		names := maps.Clone(was)
		maps.Copy(names, is)
		for _, name := range slices.Sorted(maps.Keys(names)) {
			lines = append(lines, l.innerChanges(append(path, value.Member(name)), was[name], is[name])...)
		}
	case len(wasList) > 0 && len(wasList) == len(isList) && isMap(wasList[0]):
		for i := range wasList {
			lines = append(lines, l.innerChanges(append(path, addr.Step{Key: addr.IntKey(i)}), wasList[i], isList[i])...)
		}
	case compact(before) != compact(after):
		lines = []string{"  " + path.String() + ": " + l.Change(report.UnlessNull(before), report.UnlessNull(after))}
	}
	return lines
}

func isMap(v any) bool {
	_, is := v.(map[string]any)
	return is
}
