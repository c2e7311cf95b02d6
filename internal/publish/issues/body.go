package issues

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfstrata/tfstrata/internal/publish"
	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/publish/marker"
	"github.com/tfstrata/tfstrata/internal/render/markdown"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// The characters that the report and an addition to it may take. The rest of a body is for the marker.
const (
	reportRoom   = 42_000
	additionRoom = 8_000
)

// additionStart is a line that no page shows.
const additionStart = "<!-- tfstrata addition -->"

// reference matches where a forge starts to read a title as a mention, a link or an emoji.
var reference = regexp.MustCompile(`(?i)[@#!&%~$^:]|\bgh-|\bwww`)

// title holds no count, so that it never has to change, and stays as a person rewrites it.
// A title has no code spans, so a space of no width keeps a name from being a reference.
func title(run publish.Run, s publish.Subject) string {
	inert := func(name string) string { return reference.ReplaceAllString(text.Visible(name), "$0\u200b") }
	name := s.Name
	if name == "." {
		name = "the root module"
	}
	whole := "tfstrata " + inert(run.Command) + ": " + inert(report.Title(name, s.Workspace))
	if run.Key != "" {
		whole += " [" + inert(run.Key) + "]"
	}
	if letters := []rune(whole); len(letters) > forge.LongestTitle { // the ends of a path say the most
		return string(letters[:forge.LongestTitle/2]) + "…" + string(letters[len(letters)-forge.LongestTitle/2:])
	}
	return whole
}

// excerpt returns a stack with just some of its findings and, where values are published, their drift.
func excerpt(run publish.Run, s publish.Subject, findings []report.Finding) *report.Stack {
	shown := &report.Stack{Name: s.Name, Workspace: s.Workspace, Complete: s.Complete, Errors: s.Errors, NotChecked: s.NotChecked}
	places := map[report.Place]bool{}
	for _, f := range findings {
		places[report.Place{Address: f.Address, Path: f.Path}] = true
		f.History = settled(f.History)
		shown.Findings = append(shown.Findings, f)
	}
	for _, entry := range s.Drift {
		entry.History = nil
		if run.Values && places[report.Place{Address: entry.Address, Path: entry.Path}] {
			shown.Drift = append(shown.Drift, entry)
		}
	}
	if slices.ContainsFunc(shown.Drift, func(entry report.Drift) bool { return len(entry.Events) > 0 }) {
		shown.EventSearch = &report.EventSearch{}
	}
	return shown
}

// settled gives a finding's age in words that stay true, as "new in this run" does not.
func settled(age *report.Age) *report.Age {
	if age == nil {
		return nil
	}
	return &report.Age{Status: report.Ongoing, Since: age.Since}
}

// digest stands for what an excerpt reports, and for nothing that another run on the same stack would say otherwise.
func digest(shown *report.Stack) string {
	parts := []string{fmt.Sprint(shown.Complete)}
	for _, f := range shown.Findings {
		f.History = nil
		parts = append(parts, value.Encode(f))
	}
	for _, entry := range shown.Drift {
		entry.Window = nil
		parts = append(parts, value.Encode(entry))
	}
	return marker.Digest(16, slices.Sorted(slices.Values(parts))...)
}

// withAddition puts an addition, which may be "", in the place of the one that a text has.
func withAddition(said, addition string) string {
	said, _, _ = strings.Cut(said, "\n"+additionStart)
	if addition == "" {
		return said
	}
	return strings.TrimSpace(said) + "\n\n" + additionStart + "\n\n" + addition
}

// compose joins a marker and a text. Only a text that a person has added to can be too long.
func compose(id string, r record, said string) string {
	const cut = "\n\n_The rest was cut, to fit._"
	body := marker.Line(id, r) + "\n" + said
	if utf8.RuneCountInString(body) > forge.LongestBody {
		return string([]rune(body)[:forge.LongestBody-len(cut)]) + cut
	}
	return body
}

func (p *publisher) page(s publish.Subject, shown *report.Stack) markdown.Issue {
	return markdown.Issue{Stack: shown, Command: p.Command, Reproduce: s.Reproduce, LogURL: p.forge.LogURL}
}
