package fit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// record is what a state holds of a current managed object.
type record struct {
	// attributes returns nil where they are not known.
	attributes    func() map[string]any
	tainted       bool
	schemaVersion uint64
}

// records are keyed by address.
type records map[string]record

func recordedIn(e *evidence.Stack) records {
	all := records{}
	for i := range e.State.Objects {
		if o := &e.State.Objects[i]; o.Address.Mode == addr.Managed && o.Deposed == "" {
			attributes := func() map[string]any { return value.Attributes(e.AttributesOf(e.State, i).Unpack(nil)) }
			all[o.Address.String()] = record{attributes, o.Tainted, o.SchemaVersion}
		}
	}
	return all
}

// startOf works out the state that a plan started from, by taking its refresh, moves and imports back.
func startOf(plan *drift.Plan) records {
	all, holding := records{}, func(v any) func() map[string]any {
		attributes, _ := v.(map[string]any)
		if plan.JSON.FormatVersion == "0.1" { // it does not record what the refresh changed
			attributes = nil
		}
		return func() map[string]any { return attributes }
	}
	for o := range planjson.Prior(plan.JSON) {
		if o.Mode == tfjson.ManagedResourceMode && o.DeposedKey == "" {
			all[o.Address] = record{holding(o.AttributeValues), o.Tainted, o.SchemaVersion}
		}
	}
	formerly := map[string]string{}
	for i, change := range slices.Concat(plan.JSON.ResourceDrift, plan.JSON.ResourceChanges) {
		if change.Mode == tfjson.DataResourceMode || change.DeposedKey != "" {
			continue
		}
		if change.PreviousAddress != "" {
			formerly[change.Address] = change.PreviousAddress
		}
		switch r, stays := all[change.Address]; {
		case change.Change.Importing != nil:
			delete(all, change.Address)
		case i >= len(plan.JSON.ResourceDrift):
		case stays:
			all[change.Address] = record{holding(change.Change.Before), r.tainted, r.schemaVersion}
		default:
			all[change.Address] = record{attributes: holding(onlyID(change.Change.Before)), schemaVersion: unknownVersion}
		}
	}
	moved := make(records, len(all))
	for address, r := range all {
		if from, _ := addr.ParseInstance(formerly[address]); from.Type != "" && !strings.Contains(address, from.Type+".") {
			r.attributes = holding(nil) // a move to another type rewrites them
		}
		moved[cmp.Or(formerly[address], address)] = r
	}
	return moved
}

// unknownVersion marks the record of an object that the refresh found gone, of which a plan keeps less.
const unknownVersion = math.MaxUint64

func onlyID(attributes any) map[string]any {
	return map[string]any{"id": value.Get(attributes, addr.Path{{Attr: "id"}})}
}

// compare returns the first difference between what some evidence records and what a plan started from.
func compare(recorded records, name string, planned records, isImported func(string) bool) string {
	addresses := slices.AppendSeq(slices.Collect(maps.Keys(recorded)), maps.Keys(planned))
	slices.Sort(addresses)
	for _, address := range slices.Compact(addresses) {
		is, inState := recorded[address]
		was, inPlan := planned[address]
		isGone := is.schemaVersion == unknownVersion || was.schemaVersion == unknownVersion
		switch {
		case !inPlan:
			return fmt.Sprintf("%s has %s, and the plan started without it", name, address)
		case !inState && isImported(address):
		case !inState:
			return fmt.Sprintf("the plan started with %s, which %s does not have", address, name)
		case is.tainted != was.tainted && !isGone:
			return fmt.Sprintf("%s is tainted in only one of %s and the plan", address, name)
		case is.schemaVersion == was.schemaVersion || isGone: // otherwise a newer provider has rewritten it
			if attribute := firstDifferent(is.attributes(), was.attributes()); attribute != "" {
				return fmt.Sprintf("the plan started with another %s of %s than %s has", attribute, address, name)
			}
		}
	}
	return ""
}

// firstDifferent looks only at what both sides have. A provider adds and drops attributes
// without raising its schema's version.
func firstDifferent(recorded, planned map[string]any) string {
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		other, shared := planned[name]
		if shared && !reflect.DeepEqual(recorded[name], other) && !value.Equal(plain(withoutDropped(recorded[name], other)), plain(other), nil) {
			return name
		}
	}
	return ""
}

// withoutDropped takes from recorded blocks the attributes that the planned ones do not have.
func withoutDropped(recorded, planned any) any {
	blocks, _ := recorded.([]any)
	others, _ := planned.([]any)
	if len(blocks) == 0 || len(others) == 0 {
		return recorded
	}
	kept := slices.Clone(blocks)
	for i, element := range blocks {
		block, isBlock := element.(map[string]any)
		other, _ := others[min(i, len(others)-1)].(map[string]any)
		if !isBlock {
			continue
		}
		shared := map[string]any{}
		for name, member := range block {
			if counterpart, has := other[name]; has {
				shared[name] = withoutDropped(member, counterpart)
			}
		}
		kept[i] = shared
	}
	return kept
}

// plain makes alike what the reading of a state converts: a number and its text, and null and false or 0.
func plain(v any) any {
	return value.MapLeaves(v, func(leaf any, _ bool) any {
		if text, _ := value.Text(leaf); !value.IsZero(leaf) {
			return text
		}
		return nil
	})
}
