package section

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

var verifications = map[report.Verification]Text{
	"":                   {Content: "not checked", Details: notes("No copy was compared with the hashes.")},
	report.Verified:      {Content: "verified", Tone: Good, Details: notes("The copy on disk matches a pinned hash.")},
	report.Mismatch:      {Content: "mismatch", Tone: Error, Details: notes("A copy on disk matches no pinned hash.")},
	report.NotInstalled:  {Content: "not installed", Details: notes("There is no copy on disk to compare.")},
	report.NotVerifiable: {Content: "not verifiable", Details: notes("The copy on disk cannot be compared with these hashes.")},
}

func providers(v View) []Section {
	if v.Lock == nil {
		return nil
	}
	full := v.Detail == Full
	table := Table{Columns: []Column{
		{Title: "Provider", Width: 46, Address: true}, {Title: "Version", Width: either(full, 8, 12)}, {Title: "Constraints", Width: when(full, 10)},
		{Title: "Hashes", Width: either(full, 10, 11)}, {Title: "Used by", Width: either(full, 10, 14)},
	}}
	if v.Detail > Brief {
		table.Columns = append(table.Columns, Column{Title: "Verification", Width: 18})
	}
	var details []Block
	var summary Facts
	for _, p := range v.Lock.Providers {
		usedBy := either(p.Resources != nil, report.Count(len(p.Resources), "resource"), "not checked")
		known := verifications[p.Verification]
		verification := join(badge(known.Tone, cmp.Or(known.Content, string(p.Verification))), when(full, known.Details))
		cells := []Lines{code(p.Address), code(p.Version), code(cmp.Or(p.Constraints, "none")), plain(hashSchemes(p)), plain(usedBy), verification}
		table.Rows = append(table.Rows, row(cells[:len(table.Columns)]...))
		details = append(details, providerDetails(v, p))
		summary = append(summary, Text{Content: text.Join(", ", p.Address+" "+p.Version, when(p.Verification == "", "package ")+known.Content), Details: lines(Code, Muted, firstHashes(p)...)})
	}
	headline := either(v.Lock.File == "", "none to install, so no lock file is needed", report.Count(len(table.Rows), "provider")+" in "+v.Lock.File)
	return []Section{{
		Name: NameProviders, Title: "Providers", Headline: headline, Priority: Minor, Blocks: append([]Block{table}, details...),
		Inventory: v.Command != "lock", Summary: summary,
		Lead: "The plug-ins that Terraform runs with the cloud's credentials. " +
			"Pinned hashes (checksums, of the kinds h1 and zh) make sure that nobody swaps one for another.",
	}}
}

func requirements(v View) []Section {
	table := Table{Columns: []Column{{Title: "Provider", Width: 40, Address: true}, {Title: "Constraints", Width: 24}, {Title: "Where", Address: true}}}
	for _, r := range v.Requirements {
		table.Rows = append(table.Rows, row(code(r.Provider), code(cmp.Or(r.Constraints, "none")), code(r.String())))
	}
	return ifContent(Section{
		Name: "Provider constraints", Title: "Provider constraints", Priority: Minor, Blocks: []Block{table},
		Lead: "The versions of each plug-in that the code allows.",
	})
}

// hashSchemes counts a provider's hashes by scheme.
func hashSchemes(p report.Provider) string {
	counts := each(slices.Sorted(maps.Keys(p.Schemes)), func(scheme string) string { return fmt.Sprint(p.Schemes[scheme], " ", scheme) })
	return cmp.Or(strings.Join(counts, ", "), "none")
}

// firstHashes returns a provider's h1 hashes, of which there is one for each platform, or else its first.
func firstHashes(p report.Provider) []string {
	return p.Hashes[:min(len(p.Hashes), max(p.Schemes["h1"], 1))]
}

// providerDetails lists a provider's hashes, its copies on disk and its resources. An audit
// in a terminal has much else to show, so it gives only the h1 hashes and the first resources.
func providerDetails(v View, p report.Provider) Section {
	hashes, most := p.Hashes, 4
	switch {
	case v.Detail == Full:
		most = 200
	case v.Detail == Brief && v.Command == "lock":
		most = either(v.MaxRows > 0, v.MaxRows, len(p.Resources))
	case v.Detail == Brief:
		hashes = firstHashes(p)
	}
	copies := each(when(v.Detail == Full, p.Packages), func(c report.Package) Text {
		result := cmp.Or(verifications[c.Verification].Content, string(c.Verification))
		return Text{Label: "copy compared", Content: result + ": " + c.Origin + ", " + c.Platform, At: report.Position{File: c.Path}, Details: code(c.Hashes...)}
	})
	usedBy := when(len(p.Resources) > 0, Lines{{Label: "used by", Content: report.List(p.Resources, most)}})
	content := join(lines(Code, Muted, hashes...), copies, usedBy)
	return when(len(content) > 0 || p.Verification != "", Section{
		Title: text.Join(": ", p.Address, string(p.Verification)), Headline: when(v.Detail > Brief, "Pinned hashes: "+hashSchemes(p)),
		Priority: Background, Blocks: []Block{content},
	})
}
