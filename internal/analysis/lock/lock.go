// Package lock holds the rules on whether the lock file agrees with code, state and disk.
package lock

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/lockfile"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

var providerUnused = report.Define(report.Rule{
	ID: "provider-unused", Severity: report.Info,
	Summary: "A provider is locked, and neither the code nor the state uses it.",
	Why:     "Unless a test or another workspace uses it, the lock file is older than the code, and the next init changes it.",
	Fix:     "Run `terraform init` and commit the lock file.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.Lock, Rank: 10, ByCode: pass.Also, Needs: evidence.Needs{Lock: true, LocalState: true}, Run: checkLockFile})
	pass.Register(pass.Pass{Topic: pass.Lock, Rank: 30, Run: reportGaps})
	pass.Register(pass.Pass{Topic: pass.Lock, ByCode: pass.Only, Run: listRequirements})
}

// providerUsers holds the resources in state by provider. It is nil with no state.
type providerUsers map[string]map[addr.Resource]bool

func checkLockFile(c *pass.Context) {
	var users providerUsers
	if s := c.WholeState(); s != nil {
		users = resourcesByProvider(s)
	}
	needs := requirementsOf(c, users)
	if c.Lock == nil {
		noLockFile(c, needs, users)
		return
	}
	c.Out.Lock = &report.Lock{File: c.LockName, Providers: []report.Provider{}}
	checkUnlocked(c, needs)
	for _, locked := range c.Lock.Providers {
		c.Out.Lock.Providers = append(c.Out.Lock.Providers, lockedProvider(c, locked, needs, users))
	}
	checkRegistries(c, needs)
}

func reportGaps(c *pass.Context) {
	if c.Lock == nil {
		return
	}
	if c.WholeState() == nil {
		c.NotChecked("which resources use each provider: %s", cmp.Or(c.Missing.State, "the state could not be read"))
	}
	if c.Code == nil {
		c.NotChecked("the lock file against the code: no code was read, so give the stack's folder")
	}
	c.UnreadModules("the providers needed")
}

func wholeCode(c *pass.Context) bool { return c.Code != nil && len(c.Code.Unloaded) == 0 }

func noLockFile(c *pass.Context, needs []requirement, users providerUsers) {
	absent := c.Missing.Lock != "" // and not unreadable
	if absent && wholeCode(c) && len(needs) == 0 {
		c.Out.Lock = &report.Lock{Providers: []report.Provider{}}
		if users == nil && !c.CodeOnly {
			c.NotChecked("whether the state needs a provider: %s", cmp.Or(c.Missing.State, "it could not be read"))
		}
		return
	}
	if absent && c.Code != nil {
		reportNoLockFile(c, needs)
	}
	if !absent || !c.CodeOnly {
		c.Unanswered("provider versions and hashes", c.Missing.Lock)
	}
}

func lockedProvider(c *pass.Context, locked lockfile.Provider, needs []requirement, users providerUsers) report.Provider {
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
		if wholeCode(c) && !slices.ContainsFunc(needs, func(n requirement) bool { return n.metBy(locked) }) {
			c.Report(providerUnused, locked.Address, lockPosition(c, locked), "Neither the code nor the state uses it.")
		}
	}
	checkConstraints(c, locked, needs)
	checkCoverage(c, locked, provider.Schemes)
	return provider
}

func lockPosition(c *pass.Context, locked lockfile.Provider) config.Pos {
	return config.Pos{File: c.LockName, Line: locked.Line}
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
