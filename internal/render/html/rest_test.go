package html

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/report"
)

func TestWhatATextLeavesOutIsFoundAndNeverGuessed(t *testing.T) {
	l := newLists(&report.Destroy{
		LongestChain: []string{"p", "q", "r", "s"},
		Objects:      []report.Doomed{{Address: "one", After: []string{"a", "b", "c"}}, {Address: "two", After: []string{"a", "b", "d"}}},
		Dependents:   []report.Dependent{{Address: "three", DependsOn: []string{"x", "y", "z"}}},
	}, map[string]string{})
	for _, c := range []struct{ text, subject, want string }{
		{"after a, b and 1 more.", "one", "after a, b [c]."},
		{"after a, b and 1 more.", "two", "after a, b [d]."},
		{"after a, b and 1 more.", "neither", ""},
		{"x and 2 more, and a and 2 more", "one", "x [y, z], and a [b, c]"},
		{"p -> (2 more) -> s", "", "p -> [q -> r] -> s"},
		{"x and 5 more", "three", ""},
		{"x and 99999999999999999999 more", "three", ""},
	} {
		var got strings.Builder
		for _, p := range l.split("", c.text, c.subject) {
			if p.Rest == nil {
				got.WriteString(p.Text)
			} else {
				got.WriteString("[" + p.Rest.Names + "]")
			}
		}
		if diff := cmp.Diff(c.want, got.String()); diff != "" {
			t.Errorf("%q about %s:\n%s", c.text, c.subject, diff)
		}
	}
}

// The lists end their first names alike, so that a look at each would have to join those names.
func TestFindingAListDoesNotLookAtAllOfItsLength(t *testing.T) {
	allocations := func(n int) float64 {
		d := &report.Destroy{}
		for i := range n {
			d.Objects = append(d.Objects, report.Doomed{Address: fmt.Sprint("t.r", i), After: []string{fmt.Sprint("t.first", i), "t.shared", fmt.Sprint("t.last", i)}})
		}
		return testing.AllocsPerRun(1, func() {
			l := newLists(d, map[string]string{})
			for _, o := range d.Objects {
				if diff := cmp.Diff(o.After[2:], l.find("after "+o.After[0]+", t.shared", ", ", 1, "another")); diff != "" {
					t.Fatal(diff)
				}
			}
		})
	}
	if growth := allocations(1000) / allocations(250); growth > 5 {
		t.Errorf("four times the lists take %.1f times the allocations", growth)
	}
}

func TestALongListThatManyShareIsWrittenOnce(t *testing.T) {
	var after []string
	d := &report.Destroy{}
	for i := range 200 {
		after = append(after, fmt.Sprint("t.user", i))
	}
	for i := range 200 {
		d.Objects = append(d.Objects, report.Doomed{Address: fmt.Sprint("t.used", i), Wave: 1, After: after})
	}
	page := render(t, &report.Report{Stacks: []*report.Stack{{Destroy: d}}})
	if names, links := strings.Count(page, "t.user199"), strings.Count(page, `<a href="#list1">and 190 more</a>`); names != 1 || links != 199 {
		t.Errorf("the list is written %d times and has %d links, want 1 and 199", names, links)
	}
}
