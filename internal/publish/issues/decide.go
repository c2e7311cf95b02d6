package issues

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/publish"
	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/render/markdown"
	"github.com/tfstrata/tfstrata/internal/report"
)

// issue is one of tfstrata's own. The zero issue is one that does not exist yet.
type issue struct {
	forge.Post
	record
	// said is the text below the marker.
	said string
	// unreadable is why the marker's data cannot be used.
	unreadable error
}

// step is what to do about a stack's issue.
type step struct {
	// did is the verb for the log, or "" where nothing is written. why explains either, if need be.
	did, why   string
	transition forge.Transition
	// record and said are the issue's from now on.
	record record
	said   string
	// add holds the labels and assignees that were not asked for before.
	add forge.Routing
}

// decide does no I/O. A report from before the issue's last write, as when an old job is run again, changes nothing.
func (p *publisher) decide(s publish.Subject, old issue) step {
	if !s.CheckedAt.IsZero() && s.CheckedAt.Before(old.Checked) {
		return step{why: "this report is older than the one that the issue is from"}
	}
	next := p.byFindings(s, old)
	next.record.Checked = cmp.Or(s.CheckedAt, old.Checked)
	return next
}

func (p *publisher) byFindings(s publish.Subject, old issue) step {
	// A run that fails on less does not drop what the issue was opened for.
	threshold, isStanding := p.threshold, (old.Open || old.Dismissed) && !old.Resolved
	if isStanding && old.Open && !old.Threshold.AtLeast(threshold) {
		threshold = old.Threshold
	}
	findings := counted(s, threshold)
	unreported := slices.DeleteFunc(slices.Clone(findings), old.reports)
	doubt := ""
	if isStanding {
		doubt = old.doubt(s, findings, len(p.Stacks))
	}
	switch {
	case old.Open && doubt != "":
		return p.addTo(s, old, unreported, doubt)
	case len(findings) == 0 && isStanding && doubt == "":
		return p.resolve(s, old)
	case len(findings) == 0:
		return step{}
	case old.Dismissed && isStanding && (len(unreported) == 0 || old.Content == digest(excerpt(p.Run, s, findings))):
		return step{why: "it was closed as not planned or as a duplicate, and nothing is new"}
	}

	shown := excerpt(p.Run, s, findings)
	next := step{did: "updated", record: old.record, said: p.page(s, shown).Report(reportRoom), add: s.Without(old.Asked)}
	if !isStanding || !old.Open {
		next.record = record{Command: p.Command, Stack: s.Name, Asked: old.Asked}
	}
	next.record.take(s, findings)
	next.record.Content, next.record.Threshold, next.record.Stacks = digest(shown), threshold, len(p.Stacks)
	next.record.Asked = old.Asked.With(next.add)
	switch {
	case old.Number == 0:
		next.did = "opened"
	case !old.Open:
		next.did, next.transition = "reopened", forge.Reopen
	case isStanding && next.record.Content == old.Content && old.Addition == "" && next.add.Empty():
		return step{}
	}
	return next
}

func counted(s publish.Subject, threshold report.Severity) []report.Finding {
	return slices.DeleteFunc(slices.Clone(s.Findings), func(f report.Finding) bool { return !f.Counts(threshold) })
}

// addTo keeps what an issue says where this run could not check it again, and puts the new findings below that.
func (p *publisher) addTo(s publish.Subject, old issue, unreported []report.Finding, doubt string) step {
	shown := excerpt(p.Run, s, unreported)
	if len(unreported) == 0 || digest(shown) == old.Addition {
		return step{why: doubt}
	}
	next := step{did: "added to", why: doubt, record: old.record, said: withAddition(old.said, p.page(s, shown).Addition(doubt, additionRoom))}
	next.record.Addition = digest(shown)
	for _, f := range unreported {
		if !slices.Contains(next.record.Added, s.Needs(f)) {
			next.record.Added = append(next.record.Added, s.Needs(f))
		}
	}
	return next
}

// resolve marks a dismissed issue too, so that it is reopened if the findings return.
func (p *publisher) resolve(s publish.Subject, old issue) step {
	next := step{did: "closed", transition: forge.Close, said: markdown.Resolved(s.Stack, old.said, p.forge.LogURL)}
	next.record = record{Command: old.Command, Stack: old.Stack, Asked: old.Asked, Resolved: true}
	if !old.Open {
		next.did, next.transition = "marked as resolved", ""
	}
	return next
}
