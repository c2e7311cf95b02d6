package analysis

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/lockfile"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// providerUsers holds the resources in state by provider. It is nil with no state.
type providerUsers map[string]map[addr.Resource]bool

func (a analysis) lock() {
	var users providerUsers
	if s := a.WholeState(); s != nil {
		users = resourcesByProvider(s)
	}
	needs := a.needs(users)
	if a.Lock == nil {
		a.noLockFile(needs, users)
		return
	}
	a.out.Lock = &report.Lock{File: a.LockName, Providers: []report.Provider{}}
	a.unlocked(needs, a.Lock.Providers)
	for _, locked := range a.Lock.Providers {
		a.out.Lock.Providers = append(a.out.Lock.Providers, a.lockedProvider(locked, needs, users))
	}
	a.mixedRegistries(needs)
	if users == nil {
		a.gap("which resources use each provider: %s", cmp.Or(a.Missing.State, "the state could not be read"))
	}
	if a.Code == nil {
		a.gap("the lock file against the code: no code was read, so give the stack's folder")
	}
	a.unreadModules("the providers needed")
}

func (a analysis) wholeCode() bool { return a.Code != nil && len(a.Code.Unloaded) == 0 }

func (a analysis) noLockFile(needs []need, users providerUsers) {
	absent := a.Missing.Lock != "" // and not unreadable
	if absent && a.wholeCode() && len(needs) == 0 {
		a.out.Lock = &report.Lock{Providers: []report.Provider{}}
		if users == nil {
			a.gap("whether the state needs a provider: %s", cmp.Or(a.Missing.State, "it could not be read"))
		}
		return
	}
	if absent && a.Code != nil {
		a.unlocked(needs, nil)
	}
	a.unanswered("provider versions and hashes", a.Missing.Lock)
}

func (a analysis) lockedProvider(locked lockfile.Provider, needs []need, users providerUsers) report.Provider {
	provider := report.Provider{
		Address: locked.Address, Version: locked.Version, Constraints: locked.Constraints, Line: locked.Line,
		Hashes: []string{}, Schemes: map[string]int{},
	}
	for _, hash := range locked.Hashes {
		provider.Hashes = append(provider.Hashes, string(hash))
		provider.Schemes[hash.Scheme()]++
	}
	if users != nil {
		provider.Resources = resourcesUsing(locked.Address, users)
		if a.wholeCode() && !slices.ContainsFunc(needs, func(n need) bool { return n.metBy(locked) }) {
			a.find(rules.ProviderUnused.Finding(locked.Address, a.lockPosition(locked), "Neither the code nor the state uses it."))
		}
	}
	a.constraints(locked, needs)
	a.coverage(locked, provider.Schemes)
	if a.question.Verify || a.question.audit() {
		a.verify(locked, &provider)
	}
	return provider
}

func (a analysis) lockPosition(locked lockfile.Provider) report.Position {
	return report.Position{File: a.LockName, Line: locked.Line}
}

func resourcesByProvider(s *state.State) providerUsers {
	users := providerUsers{}
	for i := range s.Objects {
		source := s.Objects[i].Provider.Source
		if users[source] == nil {
			users[source] = map[addr.Resource]bool{}
		}
		users[source][s.Objects[i].Address.Resource()] = true
	}
	return users
}

func resourcesUsing(provider string, users providerUsers) []string {
	var resources []addr.Resource
	for source, set := range users {
		if sameProvider(source, provider) {
			resources = slices.AppendSeq(resources, maps.Keys(set))
		}
	}
	slices.SortFunc(resources, addr.Resource.Compare)
	return report.Texts(slices.Compact(resources))
}

// sameProvider matches a provider in state with a locked one. Old states have
// no namespace, and OpenTofu reads Terraform's registry as its own.
func sameProvider(recorded, locked string) bool {
	if !strings.Contains(recorded, "/") || strings.Contains(recorded, "/-/") {
		return path.Base(recorded) == path.Base(locked)
	}
	oneRegistry := strings.NewReplacer(openTofuRegistry+"/", terraformRegistry+"/")
	return oneRegistry.Replace(recorded) == oneRegistry.Replace(locked)
}
