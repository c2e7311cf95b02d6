package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) drift(s *report.Stack) {
	p.heading("Drift", text.DriftHeadline(s))
	// An object's entries stay together, under the worst of them.
	worst := map[string]report.Severity{}
	for _, entry := range s.Drift {
		if entry.Severity.Compare(worst[entry.Address]) > 0 {
			worst[entry.Address] = entry.Severity
		}
	}
	entries := slices.Clone(s.Drift)
	slices.SortStableFunc(entries, func(a, b report.Drift) int { return worst[b.Address].Compare(worst[a.Address]) })
	columns := []column{{title: "  SEVERITY", most: 10}, {title: "CLASS", most: 12}, {title: "ATTRIBUTE: RECORDED → ACTUAL", whole: true}}
	last := ""
	grid(p, columns, entries, func(entry report.Drift) row {
		r := row{style: severityStyles[entry.Severity], cells: []cell{{"  " + string(entry.Severity)}, {entry.Class}, driftCell(entry)}}
		if object := text.Object(entry.Address, entry.Deposed); object != last {
			r.heading, last = object, object
		}
		return r
	})
	if s.Noise != nil && len(s.Noise.Items) > 0 {
		p.heading("Noise", "")
		limited(p, s.Noise.Items, func(at report.Place) { p.hanging("  - ", plain, at.Address+" "+at.Path) })
	}
}

// valueWidth is what the widest severity and class leave for a value.
const valueWidth = width - 10 - 12 - 3*gap

func driftCell(entry report.Drift) cell {
	var c cell
	change, details := changeLines(entry)
	if line := entry.Path + ": " + change; entry.Path == "" {
		c = cell{change}
	} else if change == "" || runewidth.StringWidth(line) <= valueWidth {
		c = cell{strings.TrimSpace(line)}
	} else {
		c, details = cell{entry.Path + ":"}, slices.Insert(details, 0, change)
	}
	for _, detail := range details {
		// One large value must not fill the screen. JSON has all of it.
		for _, line := range wrap(runewidth.Truncate(detail, 4*valueWidth, "…"), valueWidth-gap, true) {
			c = append(c, "  "+line)
		}
	}
	if mask := entry.MaskedBy; mask != nil {
		c = append(c, "ignore_changes: "+mask.Rule+" at "+mask.String())
	}
	return append(append(c, entry.Verdict), text.Standing(entry.History, entry.Accepted)...)
}

// changeLines returns what follows the path, and the lines that go below it.
func changeLines(entry report.Drift) (change string, details []string) {
	const mostDetails = 10
	details = text.Details(entry.Details[:min(len(entry.Details), mostDetails)])
	if more := len(entry.Details) - mostDetails; more > 0 {
		details = append(details, fmt.Sprintf("and %d more", more))
	}
	switch {
	case len(details) > 0 && text.AgainstCode(entry):
		return "against the code", details
	case len(details) > 0:
		return "", details
	default:
		return text.Change(entry), nil
	}
}

func (p *page) ignores(ignores []report.Ignore) {
	if len(ignores) == 0 {
		return
	}
	p.heading("ignore_changes", text.IgnoresHeadline(ignores))
	columns := []column{{title: "STATUS", most: 13}, {title: "RESOURCE", most: 40, whole: true}, {title: "RULE", whole: true}}
	grid(p, columns, text.WorstIgnoresFirst(ignores), func(ignore report.Ignore) row {
		rule := append(cell{ignore.Rule + " at " + ignore.String()}, text.IgnoreNotes(ignore)...)
		return row{cells: []cell{{strings.ReplaceAll(ignore.Status, "-", " ")}, {ignore.Address}, rule}}
	})
}
