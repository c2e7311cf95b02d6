package markdown

import (
	"regexp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// mostUnfolded is how many findings are shown without a click.
const mostUnfolded = 10

func (p *part) findings(headings section.Priority, all []report.Finding) {
	var pressing, informative, accepted []report.Finding
	for _, f := range all {
		switch {
		case f.Accepted != nil:
			accepted = append(accepted, f)
		case f.Counts(report.Warning):
			pressing = append(pressing, f)
		default:
			informative = append(informative, f)
		}
	}
	p.byFix(headings, "To act on", pressing, len(pressing) <= mostUnfolded)
	p.byFix(headings, "For information", informative, false)
	p.byFix(headings, "Accepted", accepted, false)
}

func (p *part) byFix(headings section.Priority, title string, findings []report.Finding, unfolded bool) {
	if len(findings) == 0 {
		return
	}
	p.fold(headings, summary(title, report.Count(len(findings), "finding")), unfolded).groupByFix(findings)
}

// groupByFix prints a rule and a fix that several findings share once.
func (p *part) groupByFix(findings []report.Finding) {
	groups := map[[3]string]*part{}
	for _, f := range findings {
		key := [3]string{string(f.Severity), f.Rule, f.Fix}
		if groups[key] == nil {
			groups[key] = p.add(wrapper, bold(string(f.Severity))+" "+code(f.Rule)+"\n\n", "\n"+fix(f.Fix))
		}
		lines := []string{text.Join(": ", text.Join(" at ", code(f.Address), code(f.String())), prose(f.Message))}
		for _, note := range text.Standing(f.History, f.Accepted) {
			lines = append(lines, prose(note))
		}
		groups[key].item(section.PriorityOf(f.Severity, f.Accepted), text.Join("<br>", lines...))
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
	case startsHCL.MatchString(source):
		return markdown + fence("hcl", source)
	default:
		return markdown + fence("sh", source)
	}
}

// startsHCL matches the start of a block or of an argument. Any other code in a fix is commands.
var startsHCL = regexp.MustCompile(`^\w+(?: "[^"]*")* [{=]`)
