package analysis

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/lockfile"
)

const (
	terraformRegistry = "registry.terraform.io"
	openTofuRegistry  = "registry.opentofu.org"
)

// need is one reason to have a provider installed.
type need struct {
	// source has a host only where the code or the state names one.
	source, constraints string
	// by completes "... needs it".
	by      string
	at      report.Position
	inState bool
}

func (n need) metBy(locked lockfile.Provider) bool {
	switch {
	case n.inState:
		return sameProvider(n.source, locked.Address)
	case strings.Count(n.source, "/") == 1:
		return sameProvider(terraformRegistry+"/"+n.source, locked.Address)
	default:
		return n.source == locked.Address
	}
}

// needs lists those of the code, declared ones first, and then those of the state.
func (a analysis) needs(users providerUsers) (needs []need) {
	if a.Code != nil {
		needs = codeNeeds(a.Code)
	}
	for _, source := range slices.Sorted(maps.Keys(users)) {
		needs = append(needs, need{source: source, by: "The state", inState: true})
	}
	return slices.DeleteFunc(needs, func(n need) bool {
		return strings.HasPrefix(n.source, "terraform.io/builtin/") || n.source == "terraform" || strings.HasSuffix(n.source, "/-/terraform")
	})
}

func codeNeeds(code *config.Tree) (needs []need) {
	type localName struct {
		module *config.Module
		name   string
	}
	seen := map[localName]bool{}
	add := func(m *config.Module, name, constraints string, at config.Pos) {
		if !seen[localName{m, name}] {
			seen[localName{m, name}] = true
			needs = append(needs, need{
				source: code.ProviderSource(m, name), constraints: constraints, by: cmp.Or(m.Address.String(), "The root module"), at: report.Position(at),
			})
		}
	}
	for _, m := range code.Modules() {
		for _, name := range slices.Sorted(maps.Keys(m.RequiredProviders)) {
			add(m, name, m.RequiredProviders[name].Constraints, m.RequiredProviders[name].Pos)
		}
		for _, block := range m.Providers {
			add(m, block.Name, "", block.Pos)
		}
	}
	for _, resource := range code.Resources() {
		add(code.Module(resource.Address.Module), resource.ProviderName, "", resource.Pos)
	}
	return needs
}

// unlocked reports each provider once, where it is first needed.
func (a analysis) unlocked(needs []need, locked []lockfile.Provider) {
	known := slices.Clone(locked)
	for _, n := range needs {
		if slices.ContainsFunc(known, n.metBy) {
			continue
		}
		address := n.source
		if !n.inState && strings.Count(address, "/") == 1 {
			address = a.defaultRegistry(locked) + "/" + address
		}
		known = append(known, lockfile.Provider{Address: address})
		a.find(rules.ProviderNotLocked.Finding(address, n.at, "%s needs it, and it is not locked.", n.by))
	}
}

// defaultRegistry returns the host that the stack's binary gives a source with none.
func (a analysis) defaultRegistry(locked []lockfile.Provider) string {
	if a.Binary != nil && a.Binary.Product == "OpenTofu" || slices.ContainsFunc(locked, func(p lockfile.Provider) bool { return registryOf(p.Address) == openTofuRegistry }) {
		return openTofuRegistry
	}
	return terraformRegistry
}

// registryOf returns "" for any host but the two public ones.
func registryOf(address string) string {
	if host, _, _ := strings.Cut(address, "/"); host == terraformRegistry || host == openTofuRegistry {
		return host
	}
	return ""
}

// constraints holds a locked version to those of each module. The lock file's
// own record of them stands in where there is no code.
func (a analysis) constraints(locked lockfile.Provider, needs []need) {
	if a.Code == nil {
		needs = []need{{source: locked.Address, constraints: locked.Constraints, by: "The lock file", at: a.lockPosition(locked)}}
	}
	seen := map[report.Position]bool{} // a module may be called many times
	for _, n := range needs {
		if n.constraints == "" || !n.metBy(locked) || seen[n.at] {
			continue
		}
		seen[n.at] = true
		if allowed, err := lockfile.Allows(n.constraints, locked.Version); err != nil {
			a.gap("the version of %s against %s: %v", locked.Address, n.at, err)
		} else if !allowed {
			a.find(rules.VersionOutsideConstraints.Finding(locked.Address, n.at, "%s asks for %s, and %s is locked.", n.by, n.constraints, locked.Version))
		}
	}
}

// mixedRegistries spares a provider whose host the code spells out.
func (a analysis) mixedRegistries(needs []need) {
	var places []string
	var first *lockfile.Provider
	hosts := map[string]bool{}
	add := func(address, where string) {
		chosen := slices.ContainsFunc(needs, func(n need) bool { return !n.inState && n.source == address })
		if host := registryOf(address); host != "" && !chosen && !hosts[host] {
			hosts[host], places = true, append(places, where+" has "+address)
		}
	}
	for _, locked := range a.Lock.Providers {
		if add(locked.Address, "the lock file"); first == nil && len(places) > 0 {
			first = &locked
		}
	}
	for _, n := range needs {
		if n.inState {
			add(n.source, "the state")
		}
	}
	if first != nil && len(places) > 1 {
		a.find(rules.MixedRegistries.Finding(first.Address, a.lockPosition(*first), "Both registries are in use: %s.", strings.Join(places, ", and ")))
	}
}
