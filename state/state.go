// Package state reads Terraform and OpenTofu state. Its sub-packages check a
// snapshot, compare two, and work out the order of a destroy.
package state

import (
	"encoding/json"

	"github.com/tfstrata/tfstrata/state/addr"
)

// State is one snapshot.
type State struct {
	// Shown is set for the output of `show -json`, which has no Version,
	// Serial or Lineage.
	Shown bool
	// Partial is set where the file is damaged. The State then holds only what
	// came before the damage.
	Partial bool
	// Version is the format version of the file: 1 to 4.
	Version int
	// Serial counts writes. Serials compare only within one Lineage.
	Serial uint64
	// Lineage names the history that the snapshot belongs to. It may be empty.
	Lineage string
	// TerraformVersion is the version that the file names as its writer. In
	// the output of `state pull` it is that of the puller.
	TerraformVersion string
	// Objects are in the order of the file.
	Objects []Object
	// Outputs are those of the root module, by name.
	Outputs map[string]Output
	// Checks are the results of the conditions that the last run evaluated.
	Checks []Check
	// Digest is "" unless [ReadOptions] asked for it. It is equal for snapshots
	// with the same lineage, objects, outputs and checks, whatever their
	// formatting, order, Serial and TerraformVersion. A Shown state holds less
	// than a raw one, so their digests never agree.
	Digest string
}

// Object is one real object: the current one of an instance, or a deposed one.
type Object struct {
	Address addr.Instance
	// Deposed is the key of an object that a create-before-destroy replacement
	// left behind, and "" for the current object.
	Deposed string
	// Provider is never nil, and is shared between objects.
	Provider *Provider
	// ProviderKey names the provider's instance, where OpenTofu's provider block has for_each.
	ProviderKey         addr.Key
	Tainted             bool
	CreateBeforeDestroy bool
	// SkipDestroy is OpenTofu's record of lifecycle { destroy = false }, which outlasts the block.
	SkipDestroy bool
	// SchemaVersion is the version of the provider's schema that Attributes
	// follow. It is 0 in formats 1 to 3.
	SchemaVersion uint64
	// Private is the provider's own data, in base64, and may hold secrets. It
	// is "" unless [ReadOptions] looks at attributes.
	Private string
	// Identity is the resource identity that the provider recorded, as a JSON
	// object. It is "" where there is none, or [ReadOptions] did not ask for it.
	Identity string
	// Dependencies is the transitive closure that the last apply recorded. It
	// may name resources that are gone; entries that are no resource address
	// are left out. Within one State, equal resources are one pointer and
	// objects with equal lists may share one, so neither may be changed.
	Dependencies []*addr.Resource
	// Attributes is a JSON object in plain text, secrets included. It is nil
	// unless [ReadOptions] asked for it. Except in a Shown state, a value of
	// dynamic type is wrapped as {"value": ..., "type": ...}. Attributes from
	// before Terraform 0.12 are nested like any others, but hold only strings.
	Attributes json.RawMessage
	// Sensitive lists the paths in Attributes that state marks as sensitive.
	// Marks are incomplete: a copy of a secret often has none. Objects may
	// share the list. Where [ReadOptions] looks at attributes, a path into a
	// wrapped value has the step "value", as Attributes has.
	Sensitive []addr.Path
}

// Output is one output value of the root module.
type Output struct {
	// Value is JSON in plain text, secrets included.
	Value     json.RawMessage
	Sensitive bool
}

// Check is the result of the conditions of one resource instance, output,
// variable or check block.
type Check struct {
	// Address is that of the block where it had no instances to check.
	Address string
	// Status is "pass", "fail", "error" or "unknown".
	Status string
}

// Counts says how many objects a state holds.
type Counts struct {
	// Managed and Data count the current objects of instances.
	Managed, Data int
	// Tainted counts those of Managed that the next apply replaces.
	Tainted int
	// Deposed objects are in none of the other counts.
	Deposed int
}

// Counts counts the objects.
func (s *State) Counts() Counts {
	var counts Counts
	for i := range s.Objects {
		switch object := &s.Objects[i]; {
		case object.Deposed != "":
			counts.Deposed++
		case object.Address.Mode == addr.Data:
			counts.Data++
		default:
			counts.Managed++
			if object.Tainted {
				counts.Tainted++
			}
		}
	}
	return counts
}
