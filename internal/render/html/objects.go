package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// objects knows which rows of a stack are about which object. A finding links to those of
// its own, and the search counts the rows about one change once.
type objects struct {
	prefix string
	rows   map[string][]mention
	// numbers stand for addresses and paths, so that no attribute repeats users' text.
	numbers map[string]int
	linked  int
}

// mention is a row about an object, or about one of its attributes.
type mention struct {
	*row
	section, path string
}

// link leads to a place in the page.
type link struct{ Text, ID string }

// inventories are the sections whose rows have no values of a finding.
var inventories = []string{"", "State", "Secrets", "Reads", "Provenance"}

func newObjects(prefix string) *objects {
	return &objects{prefix: prefix, rows: map[string][]mention{}, numbers: map[string]int{}}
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
	o.rows[address] = append(o.rows[address], mention{r, at.name, path})
	if key := strings.LastIndex(address, "["); key > 0 && strings.HasSuffix(address, "]") { // a finding may name the whole resource
		o.rows[address[:key]] = append(o.rows[address[:key]], mention{r, at.name, path})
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
		for _, m := range o.rows[address] {
			isLinked := slices.ContainsFunc(links, func(l link) bool { return l.Text == m.section })
			if isLinked || f.Path != "" && m.path != "" && !within(m.path, f.Path) && !within(f.Path, m.path) {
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

// within reports whether a path is another, or lies below it.
func within(path, outer string) bool {
	below, found := strings.CutPrefix(path, outer)
	return found && (below == "" || below[0] == '.' || below[0] == '[')
}
