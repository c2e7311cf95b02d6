package markdown

import (
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

// stack adds the sections of one stack to a part.
type stack struct {
	*part
	*report.Stack
	// alone is set where the page is about nothing else.
	alone bool
}

// fill puts what was not checked before all that was, and never folds it.
func (s stack) fill() {
	s.sentences(failure, "Errors", s.Errors)
	s.sentences(s.promoted(urgent), "Not checked", s.NotChecked)
	s.findings()
	if s.Drift != nil {
		s.drift()
		s.ignores()
	}
	if s.Destroy != nil {
		s.destroy(s.Destroy)
	}
	if s.Diff != nil {
		s.diff(s.Diff)
	}
	if s.Timeline != nil {
		s.timeline(s.Timeline)
	}
	if s.State != nil {
		s.state(s.State)
	}
	if s.Lock != nil {
		s.lock(s.Lock)
	}
	s.provenance()
	s.sentences(minor, "Notes", s.Notes)
}

// promoted ranks what costs little for one stack, but in a fleet could take the
// place of findings.
func (s stack) promoted(inFleet rank) rank {
	if s.alone {
		return failure
	}
	return inFleet
}

// section starts a folded section. Its headline is plain text.
func (s stack) section(title, headline string) *part {
	return s.fold(s.promoted(overview), summary(title, headline), false)
}

// remark stands in for a section that has only a headline.
func (s stack) remark(title, headline string) {
	s.paragraph(s.promoted(overview), "**"+title+"**: "+prose(headline))
}

func summary(title, headline string) string {
	return joined(": ", "<b>"+title+"</b>", quoteTokens(headline, htmlCode))
}

func (s stack) provenance() {
	p := s.Provenance
	if p == nil || len(p.Evidence) == 0 {
		return
	}
	headline := "captured " + p.CapturedAt.Format(time.DateTime+" MST")
	if s.Binary != nil {
		headline += " with " + s.Binary.Product + " " + s.Binary.Version
	}
	section := s.section("Evidence", headline)
	if p.GitDirty {
		section.paragraph(background, "Git revision "+code(p.GitRevision)+", with uncommitted changes.")
	} else if p.GitRevision != "" {
		section.paragraph(background, "Git revision "+code(p.GitRevision)+".")
	}
	table := section.table("Evidence", "SHA-256")
	if p.Bundle != "" {
		table.row(background, "the bundle's manifest", code(p.Bundle))
	}
	for _, digest := range p.Evidence {
		table.row(background, code(digest.Name), code(digest.SHA256))
	}
}
