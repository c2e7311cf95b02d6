package lock

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/lockfile"
)

var providerNotLocked = report.Define(report.Rule{
	ID: "provider-not-locked", Severity: report.Warning,
	Summary: "The code or the state needs a provider that is not in the lock file.",
	Why:     "Each fresh init takes the newest version allowed and trusts whatever it is sent. With -lockfile=readonly it fails.",
	Fix:     "Run `terraform init` and commit the lock file.",
})

var versionOutsideConstraints = report.Define(report.Rule{
	ID: "version-outside-constraints", Severity: report.Error,
	Summary: "A locked version does not meet the constraints of some module.",
	Why:     "Init and plan both refuse to run until the two agree.",
	Fix:     "Run `terraform init -upgrade` and commit the lock file, or change the constraint.",
})

var mixedRegistries = report.Define(report.Rule{
	ID: "mixed-registries", Severity: report.Warning,
	Summary: "The lock file, the state and the binary mix Terraform's registry with OpenTofu's.",
	Why:     "The two registries serve different builds, and each binary locks its own. An init with the other one replaces the pinned hashes.",
	Fix:     "Settle on one binary, run its init and apply, and commit the lock file.",
})

const (
	terraformRegistry = "registry.terraform.io"
	openTofuRegistry  = "registry.opentofu.org"
)

var productRegistries = map[string]struct{ host, command string }{
	"Terraform": {terraformRegistry, "terraform"}, "OpenTofu": {openTofuRegistry, "tofu"},
}

// requirement is one reason to have a provider installed.
type requirement struct {
	// source has a host only where the code or the state names one.
	source, constraints string
	// by completes "... needs it".
	by      string
	at      config.Pos
	inState bool
}

func (n requirement) metBy(locked lockfile.Provider) bool {
	switch {
	case n.inState:
		return sameProvider(n.source, locked.Address)
	case strings.Count(n.source, "/") == 1:
		return sameProvider(terraformRegistry+"/"+n.source, locked.Address)
	default:
		return n.source == locked.Address
	}
}

// requirementsOf lists those of the code, declared ones first, and then those of the state.
func requirementsOf(c *pass.Context, users providerUsers) (needs []requirement) {
	if c.Code != nil {
		needs = codeRequirements(c.Code)
	}
	for _, source := range slices.Sorted(maps.Keys(users)) {
		needs = append(needs, requirement{source: source, by: "The state", inState: true})
	}
	return slices.DeleteFunc(needs, func(n requirement) bool {
		return strings.HasPrefix(n.source, "terraform.io/builtin/") || n.source == "terraform" || strings.HasSuffix(n.source, "/-/terraform")
	})
}

func codeRequirements(code *config.Tree) (needs []requirement) {
	type localName struct {
		module *config.Module
		name   string
	}
	seen := map[localName]bool{}
	add := func(m *config.Module, name, constraints string, at config.Pos) {
		if !seen[localName{m, name}] {
			seen[localName{m, name}] = true
			needs = append(needs, requirement{
				source: code.ProviderSource(m, name), constraints: constraints, by: cmp.Or(m.Address.String(), "The root module"), at: at,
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

// listRequirements gives each constraint once, and one entry for a provider that has none.
func listRequirements(c *pass.Context) {
	needs := requirementsOf(c, nil)
	slices.SortStableFunc(needs, func(a, b requirement) int {
		return cmp.Or(strings.Compare(a.source, b.source), strings.Compare(b.constraints, a.constraints))
	})
	for _, n := range slices.CompactFunc(needs, func(a, b requirement) bool { return a.source == b.source && a.constraints == b.constraints }) {
		if listed := c.Out.Requirements; n.constraints != "" || len(listed) == 0 || listed[len(listed)-1].Provider != n.source {
			c.Out.Requirements = append(c.Out.Requirements, report.Requirement{Provider: n.source, Constraints: n.constraints, Position: report.Position(n.at)})
		}
	}
}

// unlocked returns each provider that the lock file lacks, by its full address, where it is first needed.
func unlocked(c *pass.Context, needs []requirement, locked []lockfile.Provider) (lacking []requirement) {
	known := slices.Clone(locked)
	for _, n := range needs {
		if slices.ContainsFunc(known, n.metBy) {
			continue
		}
		if !n.inState && strings.Count(n.source, "/") == 1 {
			n.source = defaultRegistry(c, locked) + "/" + n.source
		}
		known, lacking = append(known, lockfile.Provider{Address: n.source}), append(lacking, n)
	}
	return lacking
}

func checkUnlocked(c *pass.Context, needs []requirement) {
	for _, n := range unlocked(c, needs, c.Lock.Providers) {
		c.Report(providerNotLocked, n.source, n.at, "%s needs it, and it is not locked.", n.by)
	}
}

// reportNoLockFile gives one finding, on the first provider.
func reportNoLockFile(c *pass.Context, needs []requirement) {
	lacking := unlocked(c, needs, nil)
	if len(lacking) == 0 {
		return
	}
	finding := c.Report(providerNotLocked, lacking[0].source, lacking[0].at, "There is no lock file, so no provider's version or hashes are pinned.")
	for _, n := range lacking[1:] {
		finding.Related = append(finding.Related, n.source)
	}
}

// defaultRegistry returns the host that the stack's binary gives a source with none.
func defaultRegistry(c *pass.Context, locked []lockfile.Provider) string {
	if productOf(c) == "OpenTofu" || slices.ContainsFunc(locked, func(p lockfile.Provider) bool { return registryOf(p.Address) == openTofuRegistry }) {
		return openTofuRegistry
	}
	return terraformRegistry
}

// productOf names the binary that ran, or else the one that the user chose, if any.
func productOf(c *pass.Context) string {
	if c.Binary != nil {
		return c.Binary.Product
	}
	return c.Product
}

// registryOf returns "" for any host but the two public ones.
func registryOf(address string) string {
	if host, _, _ := strings.Cut(address, "/"); host == terraformRegistry || host == openTofuRegistry {
		return host
	}
	return ""
}

// checkConstraints holds a locked version to those of each module. The lock file's
// own record of them stands in where there is no code.
func checkConstraints(c *pass.Context, locked lockfile.Provider, needs []requirement) {
	if c.Code == nil {
		needs = []requirement{{source: locked.Address, constraints: locked.Constraints, by: "The lock file", at: lockPosition(c, locked)}}
	}
	seen := map[config.Pos]bool{} // a module may be called many times
	for _, n := range needs {
		if n.constraints == "" || !n.metBy(locked) || seen[n.at] {
			continue
		}
		seen[n.at] = true
		if allowed, err := lockfile.Allows(n.constraints, locked.Version); err != nil {
			c.NotChecked("the version of %s against %s: %v", locked.Address, n.at, err)
		} else if !allowed {
			c.Report(versionOutsideConstraints, locked.Address, n.at, "%s asks for %s, and %s is locked.", n.by, n.constraints, locked.Version)
		}
	}
}

// checkRegistries spares a provider whose host the code spells out.
func checkRegistries(c *pass.Context, needs []requirement) {
	var places []string
	var first *lockfile.Provider
	hosts := map[string]bool{}
	add := func(address, where string) {
		chosen := slices.ContainsFunc(needs, func(n requirement) bool { return !n.inState && n.source == address })
		if host := registryOf(address); host != "" && !chosen && !hosts[host] {
			hosts[host], places = true, append(places, where+" has "+address)
		}
	}
	for _, locked := range c.Lock.Providers {
		add(locked.Address, "the lock file")
		if first == nil && len(places) > 0 {
			first = &locked
		}
	}
	for _, n := range needs {
		if n.inState {
			add(n.source, "the state")
		}
	}
	if first != nil && len(places) > 1 {
		c.Report(mixedRegistries, first.Address, lockPosition(c, *first), "Both registries are in use: %s.", strings.Join(places, ", and "))
		return
	}
	product := productOf(c)
	if own, isKnown := productRegistries[product]; isKnown && first != nil && registryOf(first.Address) != own.host {
		finding := c.Report(mixedRegistries, first.Address, lockPosition(c, *first),
			"The lock file pins %s's builds, and %s installs from %s: `%s init` discards these hashes.", registryOf(first.Address), product, own.host, own.command)
		finding.Fix = fmt.Sprintf("To move to %s, run `%s providers lock` with a -platform=OS_ARCH for each platform in use, and commit the lock file. Otherwise use the binary that made it.", product, own.command)
	}
}
