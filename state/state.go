// Package state reads Terraform and OpenTofu state, and works out the order in
// which its objects would be destroyed.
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
}

// Object is one real object: the current one of an instance, or a deposed one.
type Object struct {
	Address addr.Instance
	// Deposed is the key of an object that a create-before-destroy replacement
	// left behind, and "" for the current object.
	Deposed string
	// Provider is never nil, and is shared between objects.
	Provider            *Provider
	Tainted             bool
	CreateBeforeDestroy bool
	// Dependencies is the transitive closure that the last apply recorded. It
	// may name resources that are gone. Objects with equal lists may share one.
	Dependencies []addr.Resource
	// Attributes is a JSON object in plain text, secrets included. It is nil
	// unless [ReadOptions] asked for it.
	Attributes json.RawMessage
	// Sensitive lists the paths in Attributes that state marks as sensitive.
	// Marks are incomplete: a copy of a secret often has none.
	Sensitive []addr.Path
}

// Provider is the provider configuration that manages an object.
type Provider struct {
	// Module holds the provider block.
	Module addr.Module
	// Source is an address such as registry.terraform.io/hashicorp/aws, or a
	// bare name such as aws in a state from before Terraform 0.13.
	Source string
	Alias  string
}

// Output is one output value of the root module.
type Output struct {
	// Value is JSON in plain text, secrets included.
	Value     json.RawMessage
	Sensitive bool
}

// ReadOptions says how much of a state to keep. The zero value keeps no
// attributes, which are nearly all of a file.
type ReadOptions struct {
	// Attributes reports whether to keep an instance's attributes.
	Attributes func(addr.Instance) bool
	// Visit is called with each object as it is read, attributes included,
	// whether or not they are kept. They are valid only during the call.
	Visit func(*Object)
}
