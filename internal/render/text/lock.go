package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// LockHeadline sums up a lock file.
func LockHeadline(l *report.Lock) string {
	if l.File == "" {
		return "none to install, so no lock file is needed"
	}
	return report.Count(len(l.Providers), "provider") + " in " + l.File
}

// Schemes writes how many hashes of each scheme a provider has.
func Schemes(p report.Provider) string {
	var parts []string
	for _, scheme := range slices.Sorted(maps.Keys(p.Schemes)) {
		parts = append(parts, fmt.Sprintf("%d %s", p.Schemes[scheme], scheme))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

// UsedBy counts the resources of a provider, where the state was read.
func UsedBy(p report.Provider) string {
	if p.Resources == nil {
		return "not checked"
	}
	return report.Count(len(p.Resources), "resource")
}

// ProvidersHeadline sums up what happened between two lock files.
func ProvidersHeadline(changes []report.ProviderChange) string {
	if len(changes) == 0 {
		return "no change"
	}
	return report.Count(len(changes), "change")
}

// ProviderNotes writes what happened to a locked provider.
func ProviderNotes(change report.ProviderChange) []string {
	notes := []string{cmp.Or(change.After, change.Before)}
	if change.Before != change.After && change.Before != "" && change.After != "" {
		notes[0] = change.Before + " → " + change.After
	}
	if change.Constraints != nil {
		notes = append(notes, Property(*change.Constraints))
	}
	for _, hash := range change.HashesRemoved {
		notes = append(notes, "- "+hash)
	}
	for _, hash := range change.HashesAdded {
		notes = append(notes, "+ "+hash)
	}
	return notes
}
