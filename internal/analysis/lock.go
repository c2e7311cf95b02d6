package analysis

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

func (a analysis) lock() {
	if a.Lock == nil {
		a.unanswered("provider versions and hashes", a.Missing.Lock)
		return
	}
	a.out.Lock = &report.Lock{File: a.LockName, Providers: []report.Provider{}}
	var users map[string]map[addr.Resource]bool
	if s := a.WholeState(); s != nil {
		users = resourcesByProvider(s)
	} else if len(a.Lock.Providers) > 0 {
		a.gap("which resources use each provider: %s", cmp.Or(a.Missing.State, "the state could not be read"))
	}
	for _, locked := range a.Lock.Providers {
		provider := report.Provider{
			Address: locked.Address, Version: locked.Version, Constraints: locked.Constraints, Line: locked.Line,
			Hashes: []string{}, Schemes: map[string]int{},
		}
		for _, hash := range locked.Hashes {
			provider.Hashes = append(provider.Hashes, string(hash))
			provider.Schemes[strings.TrimSuffix(hash.Scheme(), ":")]++
		}
		if users != nil {
			provider.Resources = resourcesUsing(locked.Address, users)
		}
		a.out.Lock.Providers = append(a.out.Lock.Providers, provider)
	}
}

func resourcesByProvider(s *state.State) map[string]map[addr.Resource]bool {
	users := map[string]map[addr.Resource]bool{}
	for i := range s.Objects {
		source := s.Objects[i].Provider.Source
		if users[source] == nil {
			users[source] = map[addr.Resource]bool{}
		}
		users[source][s.Objects[i].Address.Resource()] = true
	}
	return users
}

func resourcesUsing(provider string, users map[string]map[addr.Resource]bool) []string {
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
	oneRegistry := strings.NewReplacer("registry.opentofu.org/", "registry.terraform.io/")
	return oneRegistry.Replace(recorded) == oneRegistry.Replace(locked)
}
