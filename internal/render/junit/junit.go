// Package junit renders a report as JUnit XML: a suite for each stack, and a case for
// each finding and each gap. The only case that passes is that of a clean stack.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/repopath"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Write renders a report. The findings that fail the run, by failOn and newOnly, are its failures.
func Write(w io.Writer, r *report.Report, failOn report.Severity, newOnly bool) error {
	d := &document{
		testSuites: testSuites{Name: text.Visible("tfstrata " + r.Command)},
		failOn:     failOn, newOnly: newOnly, taken: map[[2]string]int{},
	}
	if len(r.Errors) > 0 {
		d.addSuite("(the whole run)", nil, d.unfinished(r.Errors))
	}
	for _, s := range r.Stacks {
		d.addSuite(s.Title(), s.Run, d.casesOf(s)...)
	}
	for _, folder := range r.Skipped {
		d.addSuite(folder.Name, nil, testCase{Name: d.Name, Skipped: because("skipped, as " + folder.Reason)})
	}
	if d.Tests == 0 { // some readers fail on a file without a case
		d.addSuite("(the whole run)", nil, testCase{Name: d.Name, Skipped: because("there was no stack to check")})
	}
	encoded, err := xml.MarshalIndent(d.testSuites, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	return err
}

type document struct {
	testSuites
	failOn  report.Severity
	newOnly bool
	// taken counts the uses of each pair of class name and name.
	taken map[[2]string]int
}

func (d *document) addSuite(name string, run *report.Run, cases ...testCase) {
	suite := testSuite{Name: text.Visible(name)}
	if run != nil {
		suite.Seconds = run.Seconds
	}
	for _, c := range cases {
		c.Classname, c.Name = suite.Name, d.unique(suite.Name, text.Visible(c.Name))
		suite.Cases = append(suite.Cases, c)
		suite.add(c)
		d.add(c)
	}
	d.Suites = append(d.Suites, suite)
}

// unique numbers a name that is taken, as GitLab shows only the first case of a name.
func (d *document) unique(classname, name string) string {
	key := [2]string{classname, name}
	d.taken[key]++
	if d.taken[key] == 1 {
		return name
	}
	return d.unique(classname, fmt.Sprintf("%s (%d)", name, d.taken[key]))
}

func (d *document) casesOf(s *report.Stack) (cases []testCase) {
	if !s.Complete {
		cases = append(cases, d.unfinished(s.Errors))
	}
	clean := s.Status == report.StatusOK
	for _, f := range s.Findings {
		c := d.caseOf(s, f)
		cases, clean = append(cases, c), clean && c.Failure == nil
	}
	for _, gap := range s.NotChecked {
		cases = append(cases, testCase{Name: "not checked: " + text.OneLine(gap), Skipped: because("not checked: " + text.OneLine(gap))})
	}
	if clean {
		return append([]testCase{{Name: d.Name}}, cases...)
	}
	return cases
}

// unfinished has the name of the case that passes for a clean stack, so that a reader sees it break and recover.
func (d *document) unfinished(errors []string) testCase {
	return testCase{Name: d.Name, Error: because("the run did not finish", errors...)}
}

// caseOf names a finding by what stays the same from run to run.
func (d *document) caseOf(s *report.Stack, f report.Finding) testCase {
	c := testCase{Name: text.Join(" ", f.Rule, f.Address, f.Path)}
	details := text.Standing(f.History, nil)
	if f.File != "" {
		c.File, c.Line = text.Visible(repopath.Of(s, f.File)), f.Line
		details = append(details, "at "+report.Position{File: c.File, Line: c.Line}.String())
	}
	if f.Fix != "" {
		details = append(details, "Fix: "+f.Fix)
	}
	finding := fmt.Sprintf("%s: %s", f.Severity, text.Visible(f.Message))
	if excuse := d.excuse(f); excuse != "" {
		c.Skipped = because(excuse, append([]string{finding}, details...)...)
	} else {
		c.Failure = because(finding, details...)
		c.Failure.Type = text.Visible(f.Rule)
	}
	return c
}

// excuse says why a finding does not fail the run, or is "" if it does.
func (d *document) excuse(f report.Finding) string {
	switch {
	case f.Accepted != nil:
		return text.Standing(nil, f.Accepted)[0]
	case !f.Counts(d.failOn):
		return fmt.Sprintf("%s does not fail a run with --fail-on %s", f.Severity, d.failOn)
	case d.newOnly && f.History != nil && f.History.Status != report.New:
		return "an ongoing finding does not fail a run with --new-only"
	default:
		return ""
	}
}

// because spells out control characters, which XML cannot hold in any form.
func because(message string, details ...string) *outcome {
	lines := []string{text.Visible(message)}
	for _, detail := range details {
		lines = append(lines, text.VisibleLines(detail))
	}
	return &outcome{Message: lines[0], Text: strings.Join(lines, "\n")}
}
