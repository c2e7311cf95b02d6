package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

// The first screen has room for this many topics and gaps, and for each this many exposures and places.
const mostTopics, mostGaps, mostExposed, mostPlaces = 4, 4, 3, 2

// topic sums up the findings of one rule in all stacks, apart from accepted ones.
type topic struct {
	// First is the rule's group of findings in the worst stack, which the topic links to.
	First    *group
	Findings int
	// Stacks leads to the group in each stack of a fleet.
	Stacks places
	// Addresses are those of the first findings, and Others counts the rest.
	Addresses []string
	Others    int
	// Exposed has the first few of the findings if they are exposures, and OtherExposed counts the rest.
	Exposed      []report.Exposure
	OtherExposed int
}

// gap is something that failed or was not checked, in some stacks or in the run.
type gap struct {
	Text   string
	Failed bool
	Stacks places
}

// places are links, of which a few are Shown and the others Folded.
type places struct{ Shown, Folded []link }

func (p *places) add(l link) {
	if len(p.Shown) < mostPlaces {
		p.Shown = append(p.Shown, l)
	} else {
		p.Folded = append(p.Folded, l)
	}
}

// topics has one entry for a rule, so that many findings of one kind do not
// push the other kinds off the first screen.
func (p *page) topics() []*topic {
	var topics []*topic
	byKind := map[kind]*topic{}
	for _, s := range p.Sheets {
		for _, g := range s.Groups {
			if !g.Severity.AtLeast(report.Warning) {
				continue
			}
			if byKind[g.kind] == nil {
				byKind[g.kind] = newTopic(g)
				topics = append(topics, byKind[g.kind])
			}
			t := byKind[g.kind]
			t.Findings += len(g.Rows)
			if p.Fleet {
				t.Stacks.add(link{s.DisplayName(), g.ID})
			}
		}
	}
	slices.SortStableFunc(topics, func(a, b *topic) int { return a.First.Rows[0].Compare(b.First.Rows[0].Finding) })
	for _, e := range report.Exposures(p.Stacks...) {
		if t := byKind[kind{e.Rule, e.Severity}]; len(t.Exposed) < mostExposed {
			t.Exposed = append(t.Exposed, e)
		} else {
			t.OtherExposed++
		}
	}
	return topics
}

func newTopic(first *group) *topic {
	var addresses []string
	for _, row := range first.Rows {
		addresses = append(addresses, cmp.Or(row.Address, row.Message))
	}
	addresses = slices.Compact(addresses)
	shown := min(len(addresses), mostPlaces)
	return &topic{First: first, Addresses: addresses[:shown], Others: len(addresses) - shown}
}

// gaps lists failures and then what was not checked. What several stacks share is listed once.
func (p *page) gaps() []*gap {
	var gaps []*gap
	for _, message := range p.Errors {
		gaps = append(gaps, &gap{Text: message, Failed: true})
	}
	byName := map[string]*sheet{}
	for _, s := range p.Sheets {
		byName[s.DisplayName()] = s
	}
	place := func(g *gap, s *sheet) {
		if p.Fleet {
			g.Stacks.add(link{s.DisplayName(), s.ID})
		}
	}
	for _, cause := range section.Causes(p.Stacks) {
		g := &gap{Text: cause.Message, Failed: true}
		if lines := strings.Split(g.Text, "\n"); len(cause.Variants) > 1 && len(lines) > 2 { // each stack has its own details
			g.Text = strings.TrimSuffix(lines[0], ".") + ".\n" + lines[len(lines)-1]
		}
		for _, name := range slices.Compact(cause.Stacks()) {
			place(g, byName[name])
		}
		gaps = append(gaps, g)
	}
	byText := map[string]*gap{}
	for _, s := range p.Sheets {
		for _, message := range s.NotChecked {
			if byText[message] == nil {
				byText[message] = &gap{Text: message}
				gaps = append(gaps, byText[message])
			}
			place(byText[message], s)
		}
	}
	for _, folder := range p.Skipped {
		gaps = append(gaps, &gap{Text: "the folder " + folder.Name + ": " + folder.Reason})
	}
	return gaps
}

// Headlines are the sections that sum up one stack. They lead a report that has nothing to act on, such as most diffs.
func (p *page) Headlines() (parts []part) {
	if p.Fleet {
		return slices.Clone(p.StackOrder)
	}
	for _, candidate := range p.Sheets[0].Sections {
		if candidate.Headline != "" && candidate.Priority < section.Background {
			parts = append(parts, candidate)
		}
	}
	return parts
}
