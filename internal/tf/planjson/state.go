package planjson

import (
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// PriorState returns a plan's prior state without attributes. Its providers
// have no module or alias, which a plan does not record.
func PriorState(plan *tfjson.Plan) *state.State {
	prior := &state.State{Shown: true}
	providers := map[string]*state.Provider{}
	resources := map[string]*addr.Resource{}
	for resource := range Prior(plan) {
		address, err := addr.ParseInstance(resource.Address)
		if err != nil {
			continue
		}
		if providers[resource.ProviderName] == nil {
			providers[resource.ProviderName] = &state.Provider{Source: resource.ProviderName}
		}
		object := state.Object{Address: address, Deposed: resource.DeposedKey, Tainted: resource.Tainted, Provider: providers[resource.ProviderName]}
		for _, text := range resource.DependsOn {
			if resources[text] == nil {
				dependency, err := addr.ParseResource(text)
				if err != nil {
					continue
				}
				resources[text] = &dependency
			}
			object.Dependencies = append(object.Dependencies, resources[text])
		}
		prior.Objects = append(prior.Objects, object)
	}
	return prior
}
