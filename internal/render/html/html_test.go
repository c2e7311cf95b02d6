package html

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

func render(t *testing.T, r *report.Report) string {
	t.Helper()
	var b strings.Builder
	if err := Write(&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// fill sets every field that it reaches, so that none added later is missed.
func fill(v reflect.Value, content string) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), content)
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Unix(1700000000, 0)))
			return
		}
		for i := range v.NumField() {
			fill(v.Field(i), content)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), fmt.Sprint(content, i))
		}
	case reflect.String:
		v.SetString(content)
	case reflect.Interface:
		v.Set(reflect.ValueOf(map[string]any{content: content}))
	case reflect.Int:
		v.SetInt(2)
	default:
	}
}

func TestUsersTextStaysText(t *testing.T) {
	var r report.Report
	fill(reflect.ValueOf(&r).Elem(), "\"'><evil>&evil;\x1b[2J\u202e\r")
	s := r.Stacks[0]
	s.Destroy.Why, s.Findings[0].Accepted, s.Findings[0].Severity = nil, nil, report.Error
	s.Destroy.Graph.Edges[0] = report.Edge{From: s.Destroy.Graph.Nodes[0].Address, To: s.Destroy.Graph.Nodes[1].Address}
	fleet := render(t, &r)
	r.Stacks, r.Shard = r.Stacks[:1], nil
	for _, page := range []string{fleet, render(t, &r)} {
		if raw := regexp.MustCompile("(?s).{0,80}(<evil|&evil|\"'|\x1b|\u202e|\r|ZgotmplZ)").FindString(page); raw != "" {
			t.Errorf("text is not escaped: %q", raw)
		}
		if !strings.Contains(page, `&lt;evil&gt;&amp;evil;\x1b[2J\u202e\r`) || !strings.Contains(page, `class="wire"`) {
			t.Error("the page lacks the text, or its diagram")
		}
		for _, link := range regexp.MustCompile(`<a [^>]*href="#?([^"]*)"`).FindAllStringSubmatch(page, -1) {
			if strings.Count(page, ` id="`+link[1]+`"`) != 1 {
				t.Errorf("the link to %s has no single target", link[1])
			}
		}
	}
}

func TestWhatWasNotCheckedIsNotShownAsClean(t *testing.T) {
	s := &report.Stack{Name: "a", Errors: []string{"the plan failed"}, NotChecked: []string{"drift"}}
	s.Conclude()
	r := &report.Report{Command: "audit", Stacks: []*report.Stack{s}}
	r.Conclude()
	page := render(t, r)
	for part, want := range map[string]bool{
		"The run did not finish": true, "the plan failed": true, "<dt>Errors</dt><dd>?": true, "every check": false, `id="s1-drift"`: false,
	} {
		if strings.Contains(page, part) != want {
			t.Errorf("the page has %q: %t, want %t", part, !want, want)
		}
	}
}

func TestLongTablesFoldAndLoseNoRow(t *testing.T) {
	s := &report.Stack{}
	for i := range 5000 {
		s.Drift = append(s.Drift, report.Drift{
			Address: fmt.Sprintf("t.a[%d]", i), Path: "size", Class: "unmasked", Severity: report.Warning,
			Recorded: &report.Value{JSON: "1"}, Actual: &report.Value{JSON: "2"},
		})
	}
	page := render(t, &report.Report{Stacks: []*report.Stack{s}})
	if rows := strings.Count(page, `data-class="unmasked"`); rows != 5000 || !strings.Contains(page, "4950 more rows") || len(page) > 3<<20 {
		t.Errorf("%d rows in %d bytes, want 5000 in under 3 MB, of which 4950 are folded", rows, len(page))
	}
}

func TestAnErrorThatStacksShareIsSaidOnceAtTheTop(t *testing.T) {
	r := &report.Report{}
	for i := range 5 {
		name := fmt.Sprint("envs/", i)
		r.Stacks = append(r.Stacks, &report.Stack{Name: name, Errors: []string{"The plan failed.\nNo value for var." + name + "\nAdd --var."}})
	}
	top, _, _ := strings.Cut(render(t, r), `id="details"`)
	if strings.Count(top, "The plan failed. Add --var.") != 1 || !strings.Contains(top, "<summary>and 3 more</summary>") {
		t.Errorf("the overview is:\n%s", top)
	}
}
