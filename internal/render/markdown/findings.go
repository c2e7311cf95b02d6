package markdown

import (
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// mostUnfolded is how many findings are shown without a click.
const mostUnfolded = 10

func rankOf(severity report.Severity, accepted *report.Acceptance) rank {
	switch {
	case accepted != nil || !severity.AtLeast(report.Warning):
		return minor
	case severity == report.Warning:
		return urgent
	default:
		return severe
	}
}

func (s stack) findings() {
	var pressing, informative, accepted []report.Finding
	for _, f := range s.Findings {
		switch {
		case f.Accepted != nil:
			accepted = append(accepted, f)
		case f.Counts(report.Warning):
			pressing = append(pressing, f)
		default:
			informative = append(informative, f)
		}
	}
	s.byFix("To act on", pressing, len(pressing) <= mostUnfolded)
	s.byFix("For information", informative, false)
	s.byFix("Accepted", accepted, false)
	if len(s.Resolved) > 0 {
		list := s.section("Resolved since the last run", strconv.Itoa(len(s.Resolved))).list("")
		for _, f := range s.Resolved {
			list.item(minor, joined(" ", code(f.Rule), code(f.Address), code(f.Path)))
		}
	}
}

// byFix lists findings so that those with one rule and one fix share both.
func (s stack) byFix(title string, findings []report.Finding, unfolded bool) {
	if len(findings) == 0 {
		return
	}
	section := s.fold(s.promoted(overview), summary(title, report.Count(len(findings), "finding")), unfolded)
	groups := map[[3]string]*part{}
	for _, f := range findings {
		key := [3]string{string(f.Severity), f.Rule, f.Fix}
		if groups[key] == nil {
			groups[key] = section.add(wrapper, "**"+prose(string(f.Severity))+"** "+code(f.Rule)+"\n\n", "\n"+fix(f.Fix))
		}
		subject := joined(" at ", code(f.Address), code(f.String()))
		groups[key].item(rankOf(f.Severity, f.Accepted),
			stacked(joined(": ", subject, prose(f.Message)), lines(prose, text.Standing(f.History, f.Accepted)...)))
	}
}

func fix(advice string) (markdown string) {
	sentence, source, _ := strings.Cut(advice, "\n")
	if sentence != "" {
		markdown = "Fix: " + prose(sentence) + "\n\n"
	}
	switch {
	case source == "":
		return markdown
	case strings.HasPrefix(source, "terraform "):
		return markdown + fence("sh", source)
	default:
		return markdown + fence("hcl", source)
	}
}
