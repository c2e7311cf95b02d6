package table

import (
	"cmp"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) lock(l *report.Lock) {
	p.heading("Providers", text.LockHeadline(l))
	columns := []column{
		{title: "PROVIDER", most: 46, whole: true}, {title: "VERSION", most: 12}, {title: "CONSTRAINTS"},
		{title: "HASHES", most: 11}, {title: "USED BY", most: 14},
	}
	grid(p, columns, l.Providers, func(provider report.Provider) row {
		return row{cells: cells(provider.Address, provider.Version, cmp.Or(provider.Constraints, "none"), text.Schemes(provider), text.UsedBy(provider))}
	})
	for _, provider := range l.Providers {
		p.providerDetail(provider)
	}
}

// providerDetail lists everything for `lock`. An audit, which has much else to
// show, gives the h1 hashes and the first resources.
func (p *page) providerDetail(provider report.Provider) {
	hashes, most := provider.Hashes, p.shown(len(provider.Resources))
	if p.command != "lock" {
		hashes, most = hashes[:min(len(hashes), max(provider.Schemes["h1"], 1))], 4
	}
	if len(hashes)+len(provider.Resources) == 0 && provider.Verification == "" {
		return
	}
	p.WriteString("\n")
	title := provider.Address
	if provider.Verification != "" {
		title += ": " + string(provider.Verification)
	}
	p.paragraph(2, plain, title)
	for _, hash := range hashes {
		p.paragraph(4, faint, hash)
	}
	if len(provider.Resources) > 0 {
		p.hanging("    used by ", plain, report.List(provider.Resources, most))
	}
}
