package table

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

const (
	destroyRule = "destroy"
	maskedRule  = "drift-masked"
)

// item is a finding, with the drift entry that it is about, if any.
type item struct {
	report.Finding
	drift *report.Drift
}

// kind is the findings of one rule and severity.
type kind struct {
	rule     string
	severity report.Severity
	accepted bool
	items    []item
}

// triage says what becomes of each of a stack's findings. The kinds are in order: exposures, and then the worst first.
type triage struct {
	listed, counted []kind
	// masked is the drift that is only information because ignore_changes hides it.
	masked []item
}

func (p *page) triage(s *report.Stack) (t triage) {
	items := itemsOf(s)
	exposed := map[*report.Drift]bool{}
	for _, it := range items {
		if it.Leads() && p.lists(it.Finding) {
			exposed[it.drift] = true
		}
	}
	// An exposure shows its entry, and names the entry's own finding. Only an error has more to say.
	items = slices.DeleteFunc(items, func(it item) bool {
		return it.drift != nil && exposed[it.drift] && it.Rule != report.ExposureRule && it.Severity != report.Error
	})
	for _, k := range kindsOf(items) {
		isMasked := k.rule == maskedRule && k.severity == report.Info && !k.accepted && k.items[0].drift != nil
		switch {
		case isMasked && p.MinSeverity != report.Error:
			t.masked = k.items
		case p.lists(k.items[0].Finding):
			t.listed = append(t.listed, k)
		default:
			t.counted = append(t.counted, k)
		}
	}
	return t
}

// lists reports whether a finding is written out, and not just counted.
func (p *page) lists(f report.Finding) bool {
	return p.MinSeverity == report.Info || f.Counts(cmp.Or(p.MinSeverity, report.Warning))
}

// itemsOf joins the findings with the drift entries. An entry whose finding is not found stands for it.
func itemsOf(s *report.Stack) (items []item) {
	type use struct {
		entry *report.Drift
		rule  string
	}
	entriesOf, isUsed := s.EntriesOf(), map[use]bool{}
	for _, f := range s.Findings {
		it := item{Finding: f}
		for _, entry := range entriesOf(f) {
			if !isUsed[use{entry, f.Rule}] {
				it.drift, isUsed[use{entry, f.Rule}] = entry, true
				break
			}
		}
		items = append(items, it)
	}
	for i := range s.Drift {
		entry := &s.Drift[i]
		if !isUsed[use{entry, entry.Rule}] {
			own := report.Finding{Rule: entry.Rule, Severity: entry.Severity, Address: entry.Address, Accepted: entry.Accepted, History: entry.History}
			items = append(items, item{own, entry})
		}
	}
	return items
}

func kindsOf(items []item) (kinds []kind) {
	type key struct {
		rule     string
		severity report.Severity
		accepted bool
	}
	for _, group := range section.GroupBy(items, func(it item) key { return key{it.Rule, it.Severity, it.Accepted != nil} }) {
		kinds = append(kinds, kind{group[0].Rule, group[0].Severity, group[0].Accepted != nil, group})
	}
	slices.SortStableFunc(kinds, func(a, b kind) int {
		return cmp.Or(report.CompareLead(!a.accepted, !b.accepted), a.items[0].Compare(b.items[0].Finding))
	})
	return kinds
}

// label is the severity, unless the findings are accepted.
func (k kind) label() string {
	if k.accepted {
		return "accepted"
	}
	return string(k.severity)
}

func (k kind) style() style {
	if k.accepted || k.severity == report.Info {
		return bold
	}
	return styles[section.SeverityTones[k.severity]]
}
