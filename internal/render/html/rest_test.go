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
