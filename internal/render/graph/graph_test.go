package graph

import (
	"encoding/xml"
	"html"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

const awkward = "a.b[\"q\\\"]\n```<b>#35; &lt; \\N *x* _y_ $$z$$ %%{init} fa:fa-car direction LR é\\\"]"

func sample() []*report.Stack {
	return []*report.Stack{{Name: awkward, Complete: true, Destroy: &report.Destroy{Graph: report.Graph{
		Nodes: []report.Node{
			{Address: "a.b", Instance: awkward, Destroyed: 1, Wave: 1},
			{Address: "module.module.module.y.c.d", Module: "module.module.module.y", Staying: 2},
		},
		Edges: []report.Edge{{From: "module.module.module.y.c.d", To: "a.b"}},
	}}}}
}

func TestGraphvizShowsTextAsItIs(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	var source strings.Builder
	if err := DOT(&source, nil, sample()); err != nil {
		t.Fatal(err)
	}
	dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	dot.Stdin = strings.NewReader(source.String())
	svg, err := dot.CombinedOutput()
	var drawn struct {
		Texts []string `xml:"g>g>text"`
	}
	if err != nil || xml.Unmarshal(svg, &drawn) != nil {
		t.Fatalf("%v:\n%s\n%s", err, source.String(), svg)
	}
	want := []string{text.Visible(awkward), "module.module", "module.module.module.y", text.Visible(awkward), "destroyed, wave 1", "c.d", "2 staying"}
	if !slices.Equal(drawn.Texts, want) {
		t.Errorf("drawn %q\nwant  %q", drawn.Texts, want)
	}
}

func mermaid(t *testing.T, stacks []*report.Stack, limit int) string {
	t.Helper()
	var source strings.Builder
	if err := Mermaid(&source, nil, stacks, limit); err != nil {
		t.Fatal(err)
	}
	return source.String()
}

func TestMermaidLabelsHoldNoSyntax(t *testing.T) {
	source := mermaid(t, sample(), 0)
	title := regexp.MustCompile(`subgraph g1\["((?:[\pL\d .,/-]|#\d+;)*)"\]\n`).FindStringSubmatch(source)
	if title == nil || strings.Contains(source, "`") || strings.Contains(source, "direction ") {
		t.Fatalf("a label has syntax in it:\n%s", source)
	}
	if got := html.UnescapeString(strings.ReplaceAll(title[1], "#", "&#")); got != text.Visible(awkward) {
		t.Errorf("the title reads %q", got)
	}
}

func TestAGraphOwnsUpToWhatItLeavesOut(t *testing.T) {
	stacks := append(sample(), &report.Stack{Name: "broken", Verdict: "the run did not finish"})
	stacks[0].NotChecked = []string{"counts"}
	source := mermaid(t, stacks, 1)
	for text, want := range map[string]bool{
		"1 more resource not drawn": true, "1 thing not checked": true, "the run did not finish": true, "c.d": false, "->": false,
	} {
		if strings.Contains(source, text) != want {
			t.Errorf("want %q to be there: %v\n%s", text, want, source)
		}
	}
}
