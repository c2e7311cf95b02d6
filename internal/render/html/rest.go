package html

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// piece is a part of a text. The words that stand for the end of a list, such as "and 5 more", have a Rest.
type piece struct {
	Text string
	Rest *rest
}

// rest is the names that a text leaves out. Many objects can share a long list, so only
// the first place has its Names, and the others link to that.
type rest struct{ ID, Names string }

// mostRepeated is the longest rest that is written out at each place.
const mostRepeated = 20

// lists finds what texts leave out. Findings and sections word a long list as its first names
// and a count, for every format alike. The report has the whole list, and the page has room for it.
type lists struct {
	shelves map[shelf][][]string
	// openings holds the lists of a shelf by their first names, as far as texts have asked for them.
	openings map[cutting]*openings
	// written holds the ids of the long rests so far, by their names. All lists of a page share it.
	written map[string]string
}

// shelf is the lists of one length: those of any owner, or those of the one with an address or a name.
type shelf struct {
	length   int
	owner    string
	anyOwner bool
}

// cutting is a way to word the lists of a shelf: some names shown, and then a count left out.
type cutting struct {
	shelf
	shown, count int
	separator    string
}

// openings holds what a cutting leaves out, by the text that it shows. That is nil where lists differ in it.
type openings struct {
	rests map[string][]string
	// sizes are the lengths of those texts.
	sizes map[int]bool
}

// newLists gathers the lists in a part of a report. It goes by reflection, so that no field added later is missed.
func newLists(part any, written map[string]string) *lists {
	l := &lists{shelves: map[shelf][][]string{}, openings: map[cutting]*openings{}, written: written}
	l.gather(reflect.ValueOf(part), "")
	return l
}

func (l *lists) gather(v reflect.Value, owner string) {
	switch v.Kind() {
	case reflect.Pointer:
		l.gather(v.Elem(), owner)
	case reflect.Struct:
		for _, name := range []string{"Name", "Address"} {
			if field := v.FieldByName(name); field.Kind() == reflect.String {
				owner = field.String()
			}
		}
		for _, field := range v.Fields() {
			if field.CanInterface() {
				l.gather(field, owner)
			}
		}
	case reflect.Slice:
		if names := namesIn(v.Interface()); len(names) > 1 {
			for _, s := range []shelf{{length: len(names), owner: owner}, {length: len(names), anyOwner: true}} {
				l.shelves[s] = append(l.shelves[s], names)
			}
		}
		for i := range v.Len() {
			l.gather(v.Index(i), owner)
		}
	default:
	}
}

// cut matches how a list ends early, and how a chain skips its middle.
var cut = regexp.MustCompile(`\band ([1-9]\d{0,8}) more\b|\(([1-9]\d{0,8}) more\)`)

// mostShown is the most names that any text shows of a list.
const mostShown = 200

// split returns nil unless a text leaves out names that the report has. The names that it
// shows may start in the lines before it. The subject tells apart lists that start alike.
func (l *lists) split(before, content, subject string) (pieces []piece) {
	if !strings.Contains(content, " more") {
		return nil
	}
	done := 0
	for _, at := range cut.FindAllStringSubmatchIndex(content, -1) {
		shown, separator, digits := before+content[:at[0]], ", ", at[2:4]
		if digits[0] < 0 {
			separator, digits = " -> ", at[4:6]
		}
		count, _ := strconv.Atoi(content[digits[0]:digits[1]]) // they are digits, and few
		if names := l.find(strings.TrimRight(shown, separator), separator, count, subject); names != nil {
			pieces = append(pieces, piece{Text: content[done:at[0]]}, piece{content[at[0]:at[1]], l.rest(strings.Join(names, separator))})
			done = at[1]
		}
	}
	if pieces == nil {
		return nil
	}
	return append(pieces, piece{Text: content[done:]})
}

// find returns the names that follow those at the end of a text. It does not guess: where
// several lists fit, and the subject's own does not settle it, it returns nil.
func (l *lists) find(shown, separator string, count int, subject string) []string {
	ends := 1
	if separator != ", " {
		ends = 2 // a chain shows as many names at its end as at its start
	}
	var found [][]string
	for _, s := range []shelf{{owner: subject}, {anyOwner: true}} {
		for n := 1; n <= mostShown; n++ {
			s.length = ends*n + count
			if l.shelves[s] != nil {
				found = append(found, l.openingsOf(cutting{s, n, count, separator}).restsAfter(shown)...)
			}
		}
		if found != nil {
			break
		}
	}
	if found = slices.CompactFunc(found, slices.Equal); len(found) != 1 {
		return nil
	}
	return found[0]
}

func (l *lists) openingsOf(c cutting) *openings {
	if known := l.openings[c]; known != nil {
		return known
	}
	o := &openings{map[string][]string{}, map[int]bool{}}
	for _, names := range l.shelves[c.shelf] {
		opening, left := strings.Join(names[:c.shown], c.separator), names[c.shown:c.shown+c.count]
		if other, isShared := o.rests[opening]; isShared && !slices.Equal(other, left) {
			left = nil
		}
		o.rests[opening], o.sizes[len(opening)] = left, true
	}
	l.openings[c] = o
	return o
}

// restsAfter returns the rest of each opening that a text ends in.
func (o *openings) restsAfter(text string) (found [][]string) {
	for size := range o.sizes {
		if size > len(text) {
			continue
		}
		if left, fits := o.rests[text[len(text)-size:]]; fits {
			found = append(found, left)
		}
	}
	return found
}

func (l *lists) rest(names string) *rest {
	if strings.Count(names, ", ") < mostRepeated {
		return &rest{Names: names}
	}
	if id := l.written[names]; id != "" {
		return &rest{ID: id}
	}
	l.written[names] = fmt.Sprint("list", len(l.written)+1)
	return &rest{l.written[names], names}
}

// shorten returns the first few of some names, and the rest folded.
func (l *lists) shorten(names []string, most int) []piece {
	if len(names) <= most {
		return []piece{{Text: report.List(names, most)}}
	}
	return []piece{{Text: strings.Join(names[:most], ", ") + " "}, {fmt.Sprintf("and %d more", len(names)-most), l.rest(strings.Join(names[most:], ", "))}}
}

// namesIn returns the elements of a list as texts name them, or nil for a list that none names.
func namesIn(elements any) (names []string) {
	switch elements := elements.(type) {
	case []string:
		return elements
	case []report.Gap:
		for _, gap := range elements {
			names = append(names, gap.Path)
		}
		slices.Sort(names)
		return slices.Compact(names)
	case []report.Effect:
		for _, effect := range elements {
			names = append(names, effect.Address)
		}
		return slices.Compact(names)
	case []report.PropertyChange:
		for _, property := range elements {
			names = append(names, text.Property(property))
		}
	}
	return names
}
