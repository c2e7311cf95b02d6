package markdown

import (
	"cmp"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (s stack) state(state *report.State) {
	section := s.section("State", text.StateHeadline(state))
	section.paragraph(minor, prose(text.StateOrigin(state)))
	tallies(section.table("Module", "Managed", "Data"), state.ByModule)
	tallies(section.table("Provider", "Managed", "Data"), state.ByProvider)
	tallies(section.table("Type", "Managed", "Data"), state.ByType)
	if len(state.Secrets) == 0 {
		return
	}
	table := s.section("Secrets", text.SecretsHeadline(state.Secrets)).table("Object", "Path", "Known by")
	for _, secret := range state.Secrets {
		table.row(minor, code(text.Object(secret.Address, secret.Deposed)), code(secret.Path), prose(string(secret.Reason)))
	}
}

func tallies(table *part, all []report.Tally) {
	for _, t := range all {
		table.row(background, code(t.Name), strconv.Itoa(t.Managed), strconv.Itoa(t.Data))
	}
}

func (s stack) lock(l *report.Lock) {
	if l.File == "" {
		s.remark("Providers", text.LockHeadline(l))
		return
	}
	section := s.section("Providers", text.LockHeadline(l))
	table := section.table("Provider", "Version", "Constraints", "Hashes", "Verification", "Used by")
	hashes := section.fold(wrapper, "Hashes", false)
	for _, p := range l.Providers {
		table.row(minor, code(p.Address), code(p.Version), cmp.Or(code(p.Constraints), "none"), prose(text.Schemes(p)),
			cmp.Or(prose(string(p.Verification)), "not checked"), text.UsedBy(p))
		list := hashes.list(code(p.Address))
		for _, hash := range p.Hashes {
			list.item(background, code(hash))
		}
	}
}
