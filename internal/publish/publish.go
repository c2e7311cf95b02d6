// Package publish holds what the packages that keep issues and comments are given: a
// redacted report, and what the pipeline knows of how it was made.
package publish

import (
	"cmp"
	"time"

	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Run is a report that is fit to publish.
type Run struct {
	*report.Report
	// Subjects has an element for each of the report's stacks.
	Subjects []Subject
	// Key tells the posts of a job from those of another that runs the same command on the same stacks.
	Key string
	// Values is set where the report still has its attribute values.
	Values, CodeOnly bool
	// IsGone reports whether the checkout lacks a stack's folder.
	IsGone func(name string) bool
}

// Subject is a stack, named by its path in the repository.
type Subject struct {
	*report.Stack
	forge.Routing
	// Reproduce is the command that checks it again.
	Reproduce string
	// CheckedAt is when the run started, or zero for a saved report that does not say.
	CheckedAt time.Time
	// Had is the evidence of this run that a report on other evidence would not name as a gap.
	Had []Evidence
	// Needs returns the evidence without which the absence of a finding proves nothing, or "".
	Needs func(report.Finding) Evidence
}

// Identity is the same for a stack in every run.
func (s Subject) Identity() string { return s.Name + "\x00" + cmp.Or(s.Workspace, "default") }

// Evidence is something that one run has and another may lack. Issues store it, so add words and change none.
type Evidence string

// The kinds of evidence.
const (
	// Live is a stack that Terraform looked at in this run, as opposed to saved files.
	Live Evidence = "live"
	// Mainline is code other than that of a pull request or a side branch.
	Mainline   Evidence = "mainline"
	NormalPlan Evidence = "normal-plan"
	// Ignored is the comparison of ignored values with the code.
	Ignored Evidence = "ignored"
	History Evidence = "history"
	// Fleet is the comparison of all stacks with each other.
	Fleet    Evidence = "fleet"
	Strict   Evidence = "strict"
	Packages Evidence = "packages"
	// Person is what no run has. A finding that tells of one event is gone in the next run, though nobody has dealt with it.
	Person Evidence = "person"
)
