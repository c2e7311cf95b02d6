package across

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

var providerSkew = report.Define(report.Rule{
	ID: "provider-skew", Severity: report.Info,
	Summary: "The stacks of an audit lock different versions of one provider.",
	Why:     "A module that was tried on one version may plan differently on another, and old versions miss fixes.",
	Fix:     "Run `terraform init -upgrade` in the stacks that are behind.",
})

var conflictingHashes = report.Define(report.Rule{
	ID: "conflicting-hashes", Severity: report.Warning,
	Summary: "Two stacks lock one version of a provider, and share none of its hashes.",
	Why:     "The two stacks trust different packages under the same name, unless each was locked from a mirror on another platform.",
	Fix:     "Lock both anew from the registry with `terraform providers lock`, for every platform in use, and compare.",
})

func init() {
	register(providerSkew, compareVersions)
	register(conflictingHashes, compareHashes)
}

func providerClaims(s *report.Stack) (claims []report.Claim) {
	if s.Lock == nil {
		return nil
	}
	for _, p := range slices.SortedFunc(slices.Values(s.Lock.Providers), func(a, b report.Provider) int { return strings.Compare(a.Address, b.Address) }) {
		hashes, version := claim(s, conflictingHashes, p.Address, p.Address+" "+p.Version, p.Hashes...), claim(s, providerSkew, p.Address, p.Address, p.Version)
		hashes.Position = report.Position{File: s.Lock.File, Line: p.Line}
		version.Position = hashes.Position
		claims = append(claims, hashes, version)
	}
	return claims
}

func compareVersions(group []*report.Claim, find finder) {
	stacks := map[string]int{}
	for _, c := range group {
		stacks[c.Value()]++
	}
	if len(stacks) < 2 {
		return
	}
	var uses []string
	for _, version := range slices.Sorted(maps.Keys(stacks)) {
		uses = append(uses, version+" in "+report.Count(stacks[version], "stack"))
	}
	for _, c := range group {
		find(c, "This stack locks %s, and the fleet has %s.", c.Value(), report.List(uses, 6))
	}
}

// compareHashes judges the entries for one version. A registry gives every
// stack the same zh hashes. Lists with only h1 hashes that share none are as
// suspect, though they may come from different platforms.
func compareHashes(group []*report.Claim, find finder) {
	var distinct []*report.Claim
	for _, c := range group {
		if !slices.ContainsFunc(distinct, func(other *report.Claim) bool { return slices.Equal(c.Values, other.Values) }) {
			distinct = append(distinct, c)
		}
	}
	for _, c := range group {
		if at := slices.IndexFunc(distinct, func(other *report.Claim) bool { return conflict(c.Values, other.Values) }); at >= 0 {
			_, version, _ := strings.Cut(c.Key, " ")
			find(c, "Its hashes for version %s conflict with those in %s: the packages differ, or each was locked on another platform.", version, distinct[at].Title())
		}
	}
}

func conflict(a, b []string) bool {
	for _, scheme := range []string{"zh:", "h1:"} {
		of := func(hashes []string) []string {
			return slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool { return !strings.HasPrefix(hash, scheme) })
		}
		if ours, theirs := of(a), of(b); len(ours) > 0 && len(theirs) > 0 {
			return !slices.ContainsFunc(ours, func(hash string) bool { return slices.Contains(theirs, hash) })
		}
	}
	return false
}
