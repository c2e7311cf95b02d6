package facts

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/exposure"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// Exposure is what a change widens or leaves unprotected.
type Exposure struct {
	exposure.Exposure
	// Secret is set where its exact words would give a secret away.
	Secret bool
}

func (f *Facts) findExposures() map[int]Exposure {
	input := exposure.Input{Changes: f.Drift().Changes, Objects: f.refreshedObjects}
	if f.RecallExposures != nil {
		input.Earlier = f.RecallExposures(f.Stack)
	}
	found := map[int]Exposure{}
	for i, e := range exposure.Find(input) {
		found[i] = Exposure{e, f.quotesSecret(input.Changes[i], e)}
	}
	return found
}

func (f *Facts) refreshedObjects(yield func(string, map[string]any) bool) {
	for resource := range planjson.Prior(f.FullestPlan().JSON) {
		if resource.Mode == tfjson.ManagedResourceMode && !yield(resource.Type, resource.AttributeValues) {
			return
		}
	}
}

// quotesSecret looks beyond the changed attribute, as a rule may have its ports in another.
func (f *Facts) quotesSecret(change drift.Change, e exposure.Exposure) bool {
	return change.Sensitive || slices.ContainsFunc(e.Quotes(), func(name string) bool {
		return slices.Contains(change.Object.Sensitive, name) || f.Secrets().Withholds(change.Address.String(), change.Object.Attributes, name)
	})
}
