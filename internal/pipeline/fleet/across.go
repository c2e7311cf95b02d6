package fleet

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Across adds to each stack the findings that only a comparison with the others
// shows, in place of any earlier ones.
func Across(stacks []*report.Stack) {
	own := []string{rules.ProviderSkew.ID, rules.ConflictingHashes.ID, rules.SharedLineage.ID}
	for _, s := range stacks {
		s.Findings = slices.DeleteFunc(s.Findings, func(f report.Finding) bool { return slices.Contains(own, f.Rule) })
	}
	providers(stacks)
	lineages(stacks)
	objects(stacks)
}

// locked is one stack's entry for a provider.
type locked struct {
	stack *report.Stack
	report.Provider
}

func (l locked) find(rule *report.Rule, format string, args ...any) {
	l.stack.Findings = append(l.stack.Findings, rule.Finding(l.Address, report.Position{File: l.stack.Lock.File, Line: l.Line}, format, args...))
}

func providers(stacks []*report.Stack) {
	byVersion := map[string]map[string][]locked{}
	for _, s := range stacks {
		if s.Lock == nil {
			continue
		}
		for _, provider := range s.Lock.Providers {
			if byVersion[provider.Address] == nil {
				byVersion[provider.Address] = map[string][]locked{}
			}
			byVersion[provider.Address][provider.Version] = append(byVersion[provider.Address][provider.Version], locked{s, provider})
		}
	}
	for _, address := range slices.Sorted(maps.Keys(byVersion)) {
		versions := slices.Sorted(maps.Keys(byVersion[address]))
		var uses []string
		for _, version := range versions {
			uses = append(uses, version+" in "+report.Count(len(byVersion[address][version]), "stack"))
		}
		for _, version := range versions {
			conflictingHashes(byVersion[address][version])
			for _, l := range byVersion[address][version] {
				if len(versions) > 1 {
					l.find(rules.ProviderSkew, "This stack locks %s, and the fleet has %s.", version, report.List(uses, 6))
				}
			}
		}
	}
}

// conflictingHashes compares the entries for one version. A registry gives every
// stack the same zh hashes. Lists with only h1 hashes that share none are as
// suspect, though they may come from different platforms.
func conflictingHashes(entries []locked) {
	var distinct []locked
	for _, l := range entries {
		if !slices.ContainsFunc(distinct, func(other locked) bool { return slices.Equal(l.Hashes, other.Hashes) }) {
			distinct = append(distinct, l)
		}
	}
	for _, l := range entries {
		if at := slices.IndexFunc(distinct, func(other locked) bool { return conflict(l.Hashes, other.Hashes) }); at >= 0 {
			l.find(rules.ConflictingHashes, "Its hashes for version %s conflict with those in %s: the packages differ, or each was locked on another platform.",
				l.Version, distinct[at].stack.Title())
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

func lineages(stacks []*report.Stack) {
	byLineage := map[string][]*report.Stack{}
	for _, s := range stacks {
		if lineage := lineageOf(s); lineage != "" {
			byLineage[lineage] = append(byLineage[lineage], s)
		}
	}
	for _, s := range stacks {
		var others []string
		for _, other := range byLineage[lineageOf(s)] {
			if other != s {
				others = append(others, other.Title())
			}
		}
		if len(others) > 0 {
			s.Findings = append(s.Findings, rules.SharedLineage.Finding("", report.Position{},
				"Its state has the same lineage as that of %s: they share one state, or one is a copy.", report.List(others, 5)))
		}
	}
}

func lineageOf(s *report.Stack) string {
	if s.State == nil || s.State.Lineage == nil {
		return ""
	}
	return *s.State.Lineage
}

// objects uses the stacks' identities up. Stacks on one lineage are reported as
// such, and not once more for each object.
func objects(stacks []*report.Stack) {
	type owner struct {
		stack   *report.Stack
		address string
	}
	owners := map[string][]owner{}
	for _, s := range stacks {
		for _, identity := range s.Identities {
			owners[identity.Digest] = append(owners[identity.Digest], owner{s, identity.Address})
		}
	}
	for _, s := range stacks {
		for _, identity := range s.Identities {
			at := slices.IndexFunc(owners[identity.Digest], func(o owner) bool {
				return o.stack != s && (lineageOf(s) == "" || lineageOf(s) != lineageOf(o.stack))
			})
			if at >= 0 {
				other := owners[identity.Digest][at]
				s.Findings = append(s.Findings, sharedObject(identity, other.address+" in "+other.stack.Title()))
			}
		}
		s.Identities = nil
	}
}

func sharedObject(identity report.Identity, other string) report.Finding {
	finding := rules.SharedObject.Finding(identity.Address, report.Position{}, "The same real object is managed by %s.", other)
	if identity.ByName {
		finding.Severity, finding.Message = report.Warning, "It has the same id as "+other+". Unless the stacks use different accounts, both manage one object."
	}
	return finding
}
