package facts

import (
	"maps"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// recordedDataSources returns the attributes of the data sources in state, or nil if they are not known.
func (f *Facts) recordedDataSources() map[addr.Instance]map[string]any {
	// A plan's state is refreshed already. If it has objects, it was made from a state, though the folder may have none.
	isFirstApply := f.NoState && (f.WholeState() == nil || f.WholeState().Counts().Managed == 0)
	if !isFirstApply && (f.WholeState() == nil || f.StateSource == "plan") {
		return nil
	}
	recorded := map[addr.Instance]map[string]any{}
	for address, attributes := range f.StoredDataSources() {
		recorded[address] = value.Attributes(attributes)
	}
	return recorded
}

// RefreshChanged reports whether the refresh-only plan found anything other than state records it,
// in spelling or in a data source too. It does not ask what the difference means.
func (f *Facts) RefreshChanged() bool {
	if f.Refresh == nil {
		return false
	}
	if slices.ContainsFunc(f.Refresh.JSON.ResourceDrift, func(c *tfjson.ResourceChange) bool { return planjson.ActionOf(c.Change) != planjson.NoOp }) {
		return true
	}
	recorded, read := f.recordedDataSources(), 0
	for resource := range planjson.Prior(f.Refresh.JSON) {
		if resource.Mode != tfjson.DataResourceMode {
			continue
		}
		address, _ := addr.ParseInstance(resource.Address) // what does not parse is not recorded
		if recorded[address] == nil || !reflect.DeepEqual(recorded[address], resource.AttributeValues) {
			return true
		}
		read++
	}
	return read != len(recorded)
}

// DataSources returns the attributes of the data sources, as the plan read them or else as state has them.
func (f *Facts) DataSources() map[addr.Instance]map[string]any {
	all := map[addr.Instance]map[string]any{}
	maps.Copy(all, f.recordedDataSources())
	if f.Normal != nil {
		for resource := range planjson.Prior(f.Normal.JSON) {
			if address, err := addr.ParseInstance(resource.Address); err == nil && address.Mode == addr.Data {
				all[address] = resource.AttributeValues
			}
		}
	}
	return all
}
