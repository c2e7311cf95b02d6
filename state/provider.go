package state

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Provider is the provider configuration that manages an object. A Shown state
// records only the Source.
type Provider struct {
	// Module holds the provider block.
	Module addr.Module
	// Source is an address such as registry.terraform.io/hashicorp/aws, or a
	// bare name such as aws in a state from before Terraform 0.13.
	Source string
	Alias  string
}

// String returns the address as state spells it, such as
// module.net.provider["registry.terraform.io/hashicorp/aws"].west, or
// provider.aws.west for a bare name.
func (p *Provider) String() string {
	text := "provider." + p.Source
	if strings.Contains(p.Source, "/") {
		text = "provider" + addr.StringKey(p.Source).String()
	}
	if !p.Module.IsRoot() {
		text = p.Module.String() + "." + text
	}
	if p.Alias != "" {
		text += "." + p.Alias
	}
	return text
}

// parseProvider reads what String writes, and the short forms of legacy and
// Shown states: a source address alone, aws, and aws.west.
func parseProvider(text string) (provider Provider, ok bool) {
	if strings.Contains(text, "/") && !strings.Contains(text, "[") {
		return Provider{Source: text}, true
	}
	// Hand-edited legacy states have spaces after the dots, which HCL allows.
	path, err := addr.ParsePath(text)
	if err != nil {
		return provider, false
	}
	// Keys of modules, and OpenTofu's keys of provider instances, do not
	// change which block is meant.
	for len(path) > 2 && path[0].Attr == "module" {
		provider.Module, path = provider.Module.Child(path[1].Attr), path[2:]
		if path[0].Attr == "" {
			path = path[1:]
		}
	}
	if len(path) > 1 && path[0].Attr == "provider" {
		path = path[1:]
	}
	if len(path) == 0 {
		return provider, false
	}
	provider.Source, _ = path[0].Field()
	aliases := slices.DeleteFunc(path[1:], func(step addr.Step) bool { return step.Attr == "" })
	if len(aliases) > 0 {
		provider.Alias = aliases[0].Attr
	}
	return provider, provider.Source != "" && len(aliases) <= 1
}

// providerKey returns the key that follows the alias in a provider's address, if any.
func providerKey(text string) addr.Key {
	path, _ := addr.ParsePath(text) // parseProvider refuses what does not parse
	if len(path) < 4 || path[len(path)-2].Attr == "provider" {
		return addr.Key{}
	}
	return path[len(path)-1].Key
}
