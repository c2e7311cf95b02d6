package markdown

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func init() { tftest.SeedProperties(100) }

// parsed is a page as a GFM parser reads it.
type parsed struct {
	source string
	// elements lists every element but code spans, in order.
	elements []string
	// prose is the text outside code, and codes holds each span and fence.
	prose string
	codes []string
}

// parse fails unless every element that is opened is closed, in order.
func parse(t rapid.TB, r *report.Report) (p parsed) {
	t.Helper()
	var source, page strings.Builder
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := errors.Join(Write(&source, r), gfm.Convert([]byte(source.String()), &page)); err != nil {
		t.Fatal(err)
	}
	p.source = source.String()
	decoder := xml.NewDecoder(strings.NewReader(strings.NewReplacer("<br>", "<br/>", "<details open>", "<details>").Replace(page.String())))
	for inCode := false; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return p
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, p.source)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if inCode = token.Name.Local == "code"; !inCode {
				p.elements = append(p.elements, token.Name.Local)
			}
		case xml.EndElement:
			inCode = false
		case xml.CharData:
			if inCode {
				p.codes = append(p.codes, string(token))
			} else {
				p.prose += string(token)
			}
		default:
			t.Fatalf("a comment or the like in:\n%s", p.source)
		}
	}
}

func concluded(stacks ...*report.Stack) *report.Report {
	r := &report.Report{Command: "audit", Stacks: stacks}
	for _, s := range stacks {
		s.Conclude()
	}
	r.Conclude()
	return r
}

// everywhere has one text in each place of each section that can hold a user's.
func everywhere(s string) *report.Stack {
	at, list, v := report.Position{File: s, Line: 3}, []string{s}, &report.Value{JSON: s}
	accepted := &report.Acceptance{Reason: s}
	attribute := report.AttributeChange{Path: s, Before: v, After: v}
	changes := report.Changes{
		Objects:    []report.ObjectChange{{Address: s, Action: s, From: s, Attributes: []report.AttributeChange{attribute}}},
		Outputs:    []report.OutputChange{{Action: s, AttributeChange: attribute}},
		Properties: []report.PropertyChange{{Name: s, After: s}},
	}
	snapshot := report.SnapshotInfo{Name: s, Lineage: &s}
	return &report.Stack{
		Name: s, Workspace: s, Errors: list, NotChecked: list, Notes: list, Binary: &report.Binary{Version: s},
		Provenance: &report.Provenance{GitRevision: s, Evidence: []report.Digest{{Name: s}}},
		State:      &report.State{Lineage: &s, ByModule: []report.Tally{{Name: s}}, Secrets: []report.Secret{{Address: s, Path: s}}},
		Lock:       &report.Lock{File: s, Providers: []report.Provider{{Address: s, Version: s, Constraints: s, Hashes: list}}},
		Destroy: &report.Destroy{
			Objects: []report.Doomed{{Address: s, After: list}}, Released: []report.Released{{Address: s}},
			Dependents: []report.Dependent{{Address: s, DependsOn: list}}, Graph: report.Graph{Nodes: []report.Node{{Address: s}}},
			Removal: &report.Removal{Addresses: list, References: []report.Reference{{Block: s, To: s, Position: at}}},
		},
		Drift: []report.Drift{
			{Address: s, Path: s, Recorded: v, Actual: v, Verdict: s, MaskedBy: &report.Mask{Rule: s, Position: at}, Accepted: accepted},
			{Address: s, Path: s, Details: []report.Detail{{Where: s, Added: v}}},
		},
		Noise:    &report.Noise{Items: []report.Place{{Address: s}}},
		Ignores:  []report.Ignore{{Address: s, Mask: report.Mask{Rule: s, Position: at}, Reason: s}},
		Diff:     &report.Diff{Older: &snapshot, Newer: &snapshot, Changes: changes, Providers: []report.ProviderChange{{Address: s, After: s}}},
		Timeline: &report.Timeline{Address: s, Lineages: []report.Lineage{{Lineage: s, Steps: []report.Step{{SnapshotInfo: snapshot, Changes: changes}}}}},
		Findings: []report.Finding{
			{Rule: s, Severity: report.Error, Address: s, Position: at, Message: s, Fix: "Paste:\n" + s + "\n```\n~~~"},
			{Rule: s, Severity: report.Info, Message: s, Accepted: accepted},
		},
		Resolved: []report.Finding{{Rule: s, Address: s, Path: s}},
	}
}

var markup = []string{
	"`", "``", "```", "|", `\`, `\|`, "\n", "\r", "\n\n", "\t", " ", "    ", `"`, "'", "(", ")", ".", ":", "*", "**", "_", "~~", "$", "# ", "- ", "1. ", "1) ", "> ",
	"---", "=", "<", "<b>", "</details>", "</summary>", "</code>", "<!--", "<img src=x>", "&lt;", "[ ] ", "[a](b)", "![a](b)", "[^1]",
	"https://example.com", "www.example.com", "me@example.com", "@team", "#12", "GH-12", ":tada:", "\x1b[31m", "\u202e", "\xff", "word", "é",
}

// live matches what GitHub would act on, if it stood outside code.
var live = regexp.MustCompile("[@#$<>*`|~\\\\\x1b\u202e]|example\\.com|GH-12|:tada:")

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	pages := func(t rapid.TB, s string) []parsed {
		fleet := concluded(everywhere(s), everywhere(s))
		fleet.Errors, fleet.Skipped = []string{s}, []report.Skipped{{Name: s, Reason: s}}
		return []parsed{parse(t, concluded(everywhere(s))), parse(t, fleet)}
	}
	harmless := pages(t, "word")
	check := func(t rapid.TB, s string) {
		for i, p := range pages(t, s) {
			if !slices.Equal(p.elements, harmless[i].elements) {
				t.Fatalf("%q changes the structure of the page:\n%s", s, p.source)
			}
			if found := live.FindString(p.prose); found != "" {
				t.Fatalf("%q leaves %q outside code:\n%s", s, found, p.source)
			}
			if !slices.Contains(p.codes, text.Visible(s)) {
				t.Fatalf("%q is not shown as it is:\n%s", s, p.source)
			}
		}
	}
	for _, s := range markup {
		if strings.Trim(s, " \n") != "" {
			check(t, s)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(markup), 2, 8).Draw(t, "pieces"), "")+"x")
	})
}

func TestAFixCanBePasted(t *testing.T) {
	t.Parallel()
	block := "moved {\n  from = a.b[\"```|<b>\"]\n  to   = a.c\n}\n````\n"
	p := parse(t, concluded(&report.Stack{Findings: []report.Finding{{Rule: "r", Severity: report.Error, Fix: "Add:\n" + block}}}))
	if !slices.Contains(p.codes, block) {
		t.Errorf("no fence holds the block:\n%s", p.source)
	}
}

func TestCodeToPasteIsMarkedWithItsLanguage(t *testing.T) {
	t.Parallel()
	for source, language := range map[string]string{
		"terraform untaint a.b": "sh", "tofu state mv 'a.b[0]' a.c": "sh", "aws dynamodb delete-item --key '{}'": "sh", "gcloud storage cp a b": "sh",
		"moved {\n}": "hcl", "provider \"aws\" {\n}": "hcl", "terraform {\n}": "hcl", "ignore_changes = [tags]": "hcl",
	} {
		p := parse(t, concluded(&report.Stack{Findings: []report.Finding{{Rule: "r", Severity: report.Error, Fix: "Use:\n" + source}}}))
		if !strings.Contains(p.source, "```"+language+"\n"+source) {
			t.Errorf("%q is not marked as %s:\n%s", source, language, p.source)
		}
	}
}

func manyFindings(n int, severity report.Severity) (findings []report.Finding) {
	for i := range n {
		findings = append(findings, report.Finding{Rule: "r", Severity: severity, Address: fmt.Sprintf("a.%s[%d]", severity, i), Message: "It changed."})
	}
	return findings
}

func TestALongReportLosesTheLeastImportant(t *testing.T) {
	t.Parallel()
	huge := report.Finding{Rule: "huge", Severity: report.Error, Fix: "Add:\n" + strings.Repeat("moved {}\n", 10_000)}
	s := &report.Stack{NotChecked: []string{"the lock file"}, Findings: slices.Concat(
		manyFindings(50, report.Info), manyFindings(5000, report.Warning), []report.Finding{huge}, manyFindings(100, report.Error))}
	p := parse(t, concluded(s))
	if n := len(p.source); n >= 65_536 || n < 60_000 {
		t.Errorf("the page has %d bytes, want just under the limit", n)
	}
	shown := func(severity report.Severity) int { return strings.Count(p.source, "`a."+string(severity)+"[") }
	if shown(report.Error) != 100 || shown(report.Warning) == 0 || shown(report.Info) != 0 {
		t.Errorf("it shows %d errors, %d warnings and %d others", shown(report.Error), shown(report.Warning), shown(report.Info))
	}
	for _, want := range []string{fmt.Sprintf("%d items left out", len(s.Findings)-100-shown(report.Warning)), "the lock file"} {
		if !strings.Contains(p.prose, want) {
			t.Errorf("the page lacks %q:\n%.600s", want, p.source)
		}
	}
}

func TestALargeFleetFitsAndKeepsItsFailures(t *testing.T) {
	t.Parallel()
	var stacks []*report.Stack
	for i := range 300 {
		s := everywhere(fmt.Sprint("stäck|", i))
		s.Errors = nil
		stacks = append(stacks, s)
	}
	p := parse(t, concluded(append(stacks, &report.Stack{Name: "last", Errors: []string{"the backend refused"}})...))
	if len(p.source) >= 65_536 || strings.Contains(p.prose, "|") {
		t.Errorf("the page has %d bytes, or a broken table:\n%s", len(p.source), p.source)
	}
	for _, want := range []string{"## ⛔ INCOMPLETE", "| `last` | ? | ? | ? |", "the backend refused", "items left out"} {
		if !strings.Contains(p.source, want) {
			t.Errorf("the page lacks %q:\n%.600s", want, p.source)
		}
	}
}

func TestWhatWasNotCheckedIsNeverFolded(t *testing.T) {
	t.Parallel()
	s := &report.Stack{Name: "prod", NotChecked: []string{"drift, as there is no plan"}, State: &report.State{}}
	visible, _, _ := strings.Cut(parse(t, concluded(s)).source, "<details")
	if !strings.HasPrefix(visible, "## ❔ PARTIAL") || !strings.Contains(visible, s.NotChecked[0]) {
		t.Errorf("the page starts:\n%s", visible)
	}
}
