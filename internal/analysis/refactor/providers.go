package refactor

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state"
)

var missingProviderConfig = report.Define(report.Rule{
	ID: "missing-provider-config", Severity: report.Error,
	Summary: "An object has left the code, and so has the provider configuration that it was made with.",
	Why:     "Terraform needs that configuration to destroy the object. Until it is back every plan fails, refresh-only too.",
	Fix:     "Keep the provider block until its objects are destroyed, and delete it in a later change.",
})

func init() { register(30, checker.missingProviders) }

// missingProviders reports each provider configuration once, on its first object.
func (c checker) missingProviders() {
	if c.Planned() {
		return
	}
	c.missingInstances()
	var providers []state.Provider
	orphans := map[state.Provider][]*facts.Change{}
	for _, ch := range c.Changes().All {
		if ch.Stored == nil || !ch.Action.Vacates() {
			continue
		}
		if provider := *ch.Stored.Provider; !c.Code.HasProviderConfig(provider.Module, provider.Source, provider.Alias) {
			if orphans[provider] == nil {
				providers = append(providers, provider)
			}
			orphans[provider] = append(orphans[provider], ch)
		}
	}
	for _, provider := range providers {
		c.missingProvider(provider, orphans[provider])
	}
}

func (c checker) missingProvider(provider state.Provider, orphans []*facts.Change) {
	at := c.position(orphans[0], "")
	name := path.Base(provider.Source)
	if c.Base != nil && c.Base.Module(provider.Module) != nil {
		module := c.Base.Module(provider.Module)
		for _, block := range module.Providers {
			if block.Alias == provider.Alias && path.Base(c.Base.ProviderSource(module, block.Name)) == path.Base(provider.Source) {
				at, name = block.Pos, block.Name
			}
		}
	}
	names := report.Texts(orphans)
	finding := c.Report(missingProviderConfig, orphans[0].String(), at,
		"The provider configuration %s is gone from the code, but is needed to take %s out of state. Every plan fails until it is back.",
		&provider, report.List(names, 5))
	finding.Related = slices.Clone(names[1:])
	if !provider.Module.IsRoot() && (c.Code.Module(provider.Module) == nil || config.IsDownloaded(c.Code.Module(provider.Module).Dir+"/")) {
		finding.Fix = fmt.Sprintf("Restore the call of %s as it was, destroy these objects with -target, and make the change after that.", provider.Module)
		return
	}
	alias := ""
	if provider.Alias != "" {
		alias = fmt.Sprintf("  alias = %q\n", provider.Alias)
	}
	finding.Fix = fmt.Sprintf("Put it back in %s with its earlier settings, apply, and delete it afterwards:\nprovider %q {\n%s}",
		cmp.Or(provider.Module.String(), "the root module"), name, alias)
}

// missingInstances does the same for the keys that leave OpenTofu's for_each of a provider block.
func (c checker) missingInstances() {
	findings := map[config.ProviderConfig]int{}
	for _, ch := range c.Changes().All {
		p, recorded := c.RecordedProvider(ch)
		if !recorded || !ch.Action.Vacates() || c.HasProviderInstance(p) || !c.Code.HasProviderConfig(p.Module, p.Source, p.Alias) {
			continue
		}
		if at, reported := findings[p]; reported {
			c.Out.Findings[at].Related = append(c.Out.Findings[at].Related, ch.String())
			continue
		}
		findings[p] = len(c.Out.Findings)
		c.Report(missingProviderConfig, ch.String(), c.position(ch, "provider"),
			"The provider instance %s is gone from the code, but is needed to take this out of state. Every plan fails until it is back.", providerName(p)).
			Fix = "Keep that key in the provider's for_each until its objects are destroyed, and take it out in a later change."
	}
}
