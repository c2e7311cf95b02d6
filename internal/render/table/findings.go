package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// kind writes out the findings of one kind, each run of them with its fix.
func (p *page) kind(k kind) {
	drifted, others := split(k.items, func(it item) bool { return it.drift != nil })
	if len(drifted) > 0 {
		p.drift(k, drifted)
	}
	if len(others) > 0 {
		p.WriteString("\n")
		p.kindTitle(k, "")
		p.findings(others)
	}
}

func split[T any](list []T, test func(T) bool) (pass, fail []T) {
	for _, element := range list {
		if test(element) {
			pass = append(pass, element)
		} else {
			fail = append(fail, element)
		}
	}
	return pass, fail
}

func (p *page) kindTitle(k kind, shared string) {
	lead := k.label() + spaces(gap)
	for _, line := range wrap(text.Join(": ", k.rule, shared), width-len(lead), false) {
		p.WriteString(p.paint(k.style(), lead+line) + "\n")
		lead = spaces(len(lead))
	}
}

// findings says once what neighbours have in common.
func (p *page) findings(items []item) {
	shown := items[:p.shown(len(items))]
	for i, it := range shown {
		isLast := i+1 == len(shown)
		if it.Address != "" || it.File != "" {
			p.WriteString(p.subject(it.Address, it.String()) + "\n")
		}
		if isLast || !readAlike(it.Finding, shown[i+1].Finding) {
			p.paragraph(2*gap, plain, it.Message)
			for _, line := range text.Standing(it.History, it.Accepted) {
				p.paragraph(2*gap, faint, line)
			}
		}
		isShared := i > 0 && it.Fix == shown[i-1].Fix
		switch {
		case !isLast && it.Fix == shown[i+1].Fix:
		case isShared:
			p.nextStep(gap, it.Fix)
		default:
			p.nextStep(2*gap, it.Fix)
		}
	}
	p.leftOut(len(items) - len(shown))
}

// readAlike reports whether one explanation serves both findings.
func readAlike(a, b report.Finding) bool {
	return a.Message == b.Message && a.Fix == b.Fix && slices.Equal(text.Standing(a.History, a.Accepted), text.Standing(b.History, b.Accepted))
}

// nextStep writes a fix, which serves the findings since the last one.
func (p *page) nextStep(indent int, fix string) {
	sentence, code, _ := strings.Cut(fix, "\n")
	if sentence != "" {
		p.hanging(spaces(indent)+"Fix: ", plain, sentence)
		p.verbatim(indent+gap, code)
	}
}

// counted gives one line to each kind of finding that is not written out, with as many addresses as fit.
func (p *page) counted(kinds []kind) {
	if len(kinds) == 0 {
		return
	}
	title := "For information"
	if slices.ContainsFunc(kinds, func(k kind) bool { return !k.accepted && k.severity != report.Info }) {
		title = "Below --min-severity"
	}
	p.title(title)
	names, longest, most := make([]string, len(kinds)), 0, 0
	for i, k := range kinds {
		names[i] = text.Visible(k.rule)
		if k.accepted || k.severity != report.Info {
			names[i] += " (" + k.label() + ")"
		}
		longest, most = max(longest, len(names[i])), max(most, len(k.items))
	}
	for i, k := range kinds {
		line := fmt.Sprintf("  %*d %-*s  ", len(fmt.Sprint(most)), len(k.items), longest, names[i])
		p.WriteString(strings.TrimRight(line+p.paint(faint, examples(k.items, width-len(line))), " ") + "\n")
	}
}

// examples names the first objects of some findings that fit in a number of columns.
func examples(items []item, room int) (fitting string) {
	var addresses []string
	for _, group := range section.GroupBy(items, func(it item) string { return it.Address }) {
		if group[0].Address != "" {
			addresses = append(addresses, text.Visible(group[0].Address))
		}
	}
	for n := 1; n <= min(len(addresses), room); n++ {
		list := report.List(addresses, n)
		if runewidth.StringWidth(list) <= room {
			fitting = list
		}
	}
	return fitting
}
