package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

// objects knows which rows of a stack are about which object. A finding links to those of
// its own, and the search counts the rows about one change once.
type objects struct {
	prefix string
	// at has the first row of each section about a place, and within the first about that place or anything in it.
	at, within map[report.Place][]mention
	// numbers stand for addresses and paths, so that no attribute repeats users' text.
	numbers map[string]int
	// added counts the rows, and linked those that have an id.
	added, linked int
}

// mention is a row about an object, or about one of its attributes.
type mention struct {
	*row
	section string
	// order is the row's place in the page.
	order int
}

// link leads to a place in the page.
type link struct{ Text, ID string }

// inventories are the sections whose rows have no values of a finding.
var inventories = []string{"", section.NameState, section.NameSecrets, section.NameReads, section.NameProvenance}

func newObjects(prefix string) *objects {
	return &objects{prefix: prefix, at: map[report.Place][]mention{}, within: map[report.Place][]mention{}, numbers: map[string]int{}}
}

func (o *objects) add(r *row, at place, address, path string) {
	if address == "" {
		return
	}
	address, _, _ = strings.Cut(address, " (deposed ")
	r.About = o.about(at.title+address, path) // each step of a timeline is another change
	if slices.Contains(inventories, at.name) {
		return
	}
	o.added++
	o.index(mention{r, at.name, o.added}, address, path)
	if key := strings.LastIndex(address, "["); key > 0 && strings.HasSuffix(address, "]") { // a finding may name the whole resource
		o.index(mention{r, at.name, o.added}, address[:key], path)
	}
}

func (o *objects) index(m mention, address, path string) {
	note := func(index map[report.Place][]mention, path string) {
		key := report.Place{Address: address, Path: path}
		if !slices.ContainsFunc(index[key], func(earlier mention) bool { return earlier.section == m.section }) {
			index[key] = append(index[key], m)
		}
	}
	note(o.at, path)
	for _, outer := range enclosing(path) {
		note(o.within, outer)
	}
}

// about returns a key for an object, followed by one for its attribute if there is a path.
func (o *objects) about(address, path string) string {
	number := func(name string) int {
		if o.numbers[name] == 0 {
			o.numbers[name] = len(o.numbers) + 1
		}
		return o.numbers[name]
	}
	switch {
	case address == "":
		return ""
	case path == "":
		return fmt.Sprint(o.prefix, "-", number(address))
	default:
		return fmt.Sprint(o.prefix, "-", number(address), " ", number(path))
	}
}

// links returns one link for each section that has a row about a finding's object, or else about an object related to it.
func (o *objects) links(f report.Finding) (links []link) {
	for _, address := range append([]string{f.Address}, f.Related...) {
		found := slices.Clone(o.within[report.Place{Address: address, Path: f.Path}])
		for _, outer := range enclosing(f.Path) {
			found = append(found, o.at[report.Place{Address: address, Path: outer}]...)
		}
		slices.SortFunc(found, func(a, b mention) int { return a.order - b.order })
		for _, m := range found {
			if slices.ContainsFunc(links, func(l link) bool { return l.Text == m.section }) {
				continue
			}
			if m.ID == "" {
				o.linked++
				m.ID = fmt.Sprint(o.prefix, "-r", o.linked)
			}
			links = append(links, link{m.section, m.ID})
		}
		if links != nil {
			break
		}
	}
	return links
}

// enclosing returns the paths that lead to one, from "" for the whole object to the path itself.
func enclosing(path string) []string {
	paths := []string{""}
	for i, c := range path {
		if c == '.' || c == '[' {
			paths = append(paths, path[:i])
		}
	}
	return append(paths, path)
}
