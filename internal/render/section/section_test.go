package section_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render"
	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

func write(t *testing.T, format string) string {
	t.Helper()
	var out strings.Builder
	if err := render.Find(format)(&out, &report.Report{Stacks: []*report.Stack{{Complete: true}}}, render.Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestANewSectionIsShownEscapedInEveryFormat(t *testing.T) {
	places := 0
	hostile := func() string { // Each place has its own number, which a terminal's capitals leave alone.
		places++
		return fmt.Sprintf("<%d>\x1b", places)
	}
	texts := func(kind section.Kind) section.Lines {
		return section.Lines{{Label: hostile(), Content: hostile(), Kind: kind, At: report.Position{File: hostile()}}}
	}
	detailed := section.Lines{{Content: hostile(), Kind: section.Value, Details: texts(section.Value)}}
	columns := []section.Column{{Title: hostile()}, {Title: hostile()}}
	pending := section.Section{Name: "Pending changes", Title: hostile(), Headline: hostile(), Blocks: []section.Block{
		texts(""),
		section.Facts(texts(section.Code)),
		section.Table{Title: hostile(), Rows: []section.Row{{Subject: texts(section.Code)}}},
		section.Table{Columns: columns, Rows: []section.Row{{Cells: []section.Lines{texts(section.Badge), detailed}, Footer: texts("")}}},
		section.Table{Subject: "Object", Columns: columns, Rows: []section.Row{{Subject: texts(section.Code), Cells: []section.Lines{nil, texts("")}}}},
		section.Table{Outline: true, Columns: columns, Rows: []section.Row{{Cells: []section.Lines{texts(section.Badge), texts(section.Code)}}}},
		section.Section{Title: hostile(), Headline: hostile(), Blocks: []section.Block{texts(section.Value)}},
	}}
	section.Add(t, func(section.View) []section.Section { return []section.Section{pending} })

	for format, spellings := range map[string][]string{
		"table":    {`<%d>\x1b`},
		"markdown": {"`<%d>\\x1b`", `<code>&lt;%d&gt;\x1b</code>`},
		"html":     {`&lt;%d&gt;\x1b`},
	} {
		out := write(t, format)
		for place := 1; place <= places; place++ {
			rest := out
			for _, spelling := range spellings {
				rest = strings.ReplaceAll(rest, fmt.Sprintf(spelling, place), "")
			}
			if rest == out || strings.Contains(rest, fmt.Sprintf("<%d>", place)) || strings.Contains(rest, "\x1b") {
				t.Fatalf("%s: text %d is missing or not escaped:\n%s", format, place, out)
			}
		}
	}
	if page := write(t, "html"); !strings.Contains(page, `<a href="#s1-pending-changes">Pending changes</a>`) {
		t.Error("the page's contents lack the section")
	}
}

func TestColumnsWithNoWidthShareTheTerminal(t *testing.T) {
	long := section.Lines{{Content: strings.Repeat("word ", 50)}}
	table := section.Table{
		Columns: []section.Column{{Title: "One"}, {Title: "Two"}, {Title: "Three"}},
		Rows:    []section.Row{{Cells: []section.Lines{long, {{Content: "short"}}, long}}},
	}
	section.Add(t, func(section.View) []section.Section { return []section.Section{{Blocks: []section.Block{table}}} })
	out := write(t, "table")
	if n := strings.Count(out, "word"); n != 100 {
		t.Errorf("%d of 100 words are shown:\n%s", n, out)
	}
	for line := range strings.SplitSeq(out, "\n") {
		if runewidth.StringWidth(line) > 100 {
			t.Errorf("too wide: %s", line)
		}
	}
}
