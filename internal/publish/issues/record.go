package issues

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/publish"
	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/publish/marker"
	"github.com/tfstrata/tfstrata/internal/report"
)

// These keep the marker a small part of the body.
const (
	mostFingerprints = 600
	mostGaps         = 100
)

// record is what an issue's marker holds. It is a stored format.
type record struct {
	Command string `json:"command"`
	Stack   string `json:"stack"`
	// Resolved is set once a run found the stack clean, and Duplicate where another issue took this one's place.
	Resolved  bool `json:"resolved,omitempty"`
	Duplicate bool `json:"duplicate,omitempty"`
	// Content is a digest of what the issue reports, and Addition of what a run that checked less added to it.
	Content  string `json:"content,omitempty"`
	Addition string `json:"addition,omitempty"`
	// Checked is when the run started that last wrote the issue.
	Checked time.Time `json:"checked,omitzero"`
	// Asked is all that the settings have asked for, whatever became of it.
	Asked forge.Routing `json:"asked,omitzero"`

	// The rest says what it takes to check the stack as well as the run did that wrote the issue.

	Threshold report.Severity `json:"threshold,omitempty"`
	// Findings holds fingerprints, by the evidence that they need.
	Findings map[publish.Evidence][]string `json:"findings,omitempty"`
	// Added is the evidence that the findings of the additions need.
	Added []publish.Evidence `json:"added,omitempty"`
	// More is set where there were too many to hold them all.
	More bool `json:"more,omitempty"`
	// Had is the evidence that any finding needs, and Gaps holds digests of what was not checked.
	Had  []publish.Evidence `json:"had,omitempty"`
	Gaps []string           `json:"gaps,omitempty"`
	// Stacks is the size of the fleet.
	Stacks int `json:"stacks,omitempty"`
}

func fingerprint(f report.Finding) string { return marker.Digest(8, f.Rule, f.Address, f.Path) }

// reports reports whether a finding is among the issue's.
func (r record) reports(f report.Finding) bool {
	wanted := fingerprint(f)
	for _, fingerprints := range r.Findings {
		if slices.Contains(fingerprints, wanted) {
			return true
		}
	}
	return false
}

// take notes the findings that the issue now reports, and how the stack was checked.
func (r *record) take(s publish.Subject, findings []report.Finding) {
	r.Findings, r.More = map[publish.Evidence][]string{}, len(findings) > mostFingerprints
	r.Gaps, r.Addition, r.Added = nil, "", nil
	for i, f := range findings {
		if needs := s.Needs(f); i < mostFingerprints || r.Findings[needs] == nil {
			r.Findings[needs] = append(r.Findings[needs], fingerprint(f))
		}
	}
	for _, gap := range s.NotChecked[:min(len(s.NotChecked), mostGaps)] {
		r.Gaps = append(r.Gaps, gapDigest(gap))
	}
	for _, evidence := range []publish.Evidence{publish.Live, publish.Mainline} {
		if slices.Contains(s.Had, evidence) && !slices.Contains(r.Had, evidence) {
			r.Had = append(r.Had, evidence)
		}
	}
}

// The gaps that are not compared as others are. A saved report has only their words, and issues
// store digests of those. They are written in capture/hcp.go, analysis/drift and analysis/pass.
const (
	// assessmentGap goes on with a time, which is another in each run.
	assessmentGap = "drift since "
	// ignoredGap can hide only what state has absorbed. It also comes of settling drift with ignore_changes.
	ignoredGap = "whether reality matches the code at "
	// targetedGap reads the same whichever objects a plan leaves out.
	targetedGap = "the objects that "
)

// gapDigest stands for what was not checked, whatever the reason after the colon.
func gapDigest(gap string) string {
	what, _, _ := strings.Cut(gap, ": ")
	if strings.HasPrefix(what, assessmentGap) {
		what = assessmentGap
	}
	return marker.Digest(8, what)
}

var lacking = map[publish.Evidence]string{
	publish.Live:       "this run read saved files or the code alone",
	publish.Mainline:   "this run checked a pull request or a side branch",
	publish.NormalPlan: "this run had no normal plan",
	publish.Ignored:    "this run did not compare ignored values with the code",
	publish.History:    "this run had no --history",
	publish.Fleet:      "this run did not compare all the stacks",
	publish.Strict:     "this run had no --strict",
	publish.Packages:   "this run had no --verify",
	publish.Person:     "it tells of an event that no run can see resolved",
}

// doubt says why a run's findings cannot take the place of the issue's, or is "" where they can.
// fleet is the number of the run's stacks.
func (r record) doubt(s publish.Subject, findings []report.Finding, fleet int) string {
	if !s.Complete {
		return "the stack's check did not finish"
	}
	for _, evidence := range slices.Concat(r.Had, slices.Sorted(maps.Keys(r.Findings)), r.Added) {
		if evidence != "" && !slices.Contains(s.Had, evidence) || evidence == publish.Fleet && fleet < r.Stacks {
			return cmp.Or(lacking[evidence], "it takes a later release to check it")
		}
	}
	// A gap cannot hide a finding that the run has.
	needed := append(r.neededForTheAbsent(findings), r.Added...)
	for _, gap := range s.NotChecked {
		isHarmless := len(needed) == 0 || strings.HasPrefix(gap, ignoredGap) && !slices.Contains(needed, publish.Ignored)
		isOld := slices.Contains(r.Gaps, gapDigest(gap)) && !strings.HasPrefix(gap, targetedGap)
		if !isHarmless && !isOld {
			what, _, _ := strings.Cut(gap, ": ")
			return "this run did not check " + what
		}
	}
	return ""
}

// neededForTheAbsent returns the evidence, or "", that each kind of the issue's findings needs, if one of that kind is not among those given.
func (r record) neededForTheAbsent(findings []report.Finding) (needed []publish.Evidence) {
	present := map[string]bool{}
	for _, f := range findings {
		present[fingerprint(f)] = true
	}
	for _, evidence := range slices.Sorted(maps.Keys(r.Findings)) {
		if r.More || slices.ContainsFunc(r.Findings[evidence], func(id string) bool { return !present[id] }) {
			needed = append(needed, evidence)
		}
	}
	return needed
}
