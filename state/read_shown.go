package state

import (
	"bytes"

	"github.com/tfstrata/tfstrata/state/addr"
)

// readShownValues reads "values" in the output of `show -json`.
func (r *reader) readShownValues() {
	for name := range r.Members() {
		switch string(name) {
		case "outputs":
			r.state.Outputs = r.readOutputs()
		case "root_module":
			r.readShownModule(true)
		default:
			r.Skip()
		}
	}
}

// readShownModule reads a module and those below it.
//
// Terraform writes a module's address after its resources. A resource's own
// address starts with it too, except in early 0.12, whose resources must wait.
func (r *reader) readShownModule(isRoot bool) {
	var module addr.ModuleInstance
	known := isRoot
	for name := range r.Members() {
		switch string(name) {
		case "address":
			module, known = r.module(r.Text()), true
		case "resources":
			for range r.Elements() {
				if address := r.readShownResource(known); len(address) > 0 {
					module, known = r.moduleOf(address), true
				}
				if known {
					r.flushInto(module)
				}
			}
		case "child_modules":
			waiting := r.batch
			r.batch = batch{}
			for range r.Elements() {
				r.readShownModule(false)
			}
			r.batch = waiting
		default:
			r.Skip()
		}
		if known && r.Err() == nil {
			r.flushInto(module)
		}
	}
	if len(r.batch.drafts) > 0 {
		r.Reject("a child module with an address")
	}
}

// readShownResource adds one object to the batch. Unless the module is known,
// it returns the object's address if that names the module.
func (r *reader) readShownResource(moduleKnown bool) (address string) {
	var h header
	var d draft
	for name := range r.Members() {
		switch string(name) {
		case "address":
			if text := r.Text(); !moduleKnown && bytes.HasPrefix(text, []byte("module.")) {
				address = string(text)
			}
		case "index":
			h.address.Key = r.readKey()
		case "values":
			d.Attributes = r.readAttributes()
		case "sensitive_values":
			d.Sensitive = readShared(r, r.shared.paths, "a tree of sensitive marks", parseSensitiveTree)
		case "depends_on":
			d.Dependencies = r.readDependencies()
		case "identity":
			d.Identity = r.readIdentity()
		case "tainted":
			d.Tainted = r.Bool()
		case "schema_version":
			d.SchemaVersion = r.Uint(64)
		case "deposed_key":
			d.Deposed = string(r.Text())
		default:
			r.readHeaderMember(&h, name)
		}
	}
	r.requireNames(&h)
	d.Address, d.Provider = h.address, r.provider(h.provider, h.address.Type)
	r.add(d)
	return address
}

func (r *reader) moduleOf(address string) addr.ModuleInstance {
	instance, err := addr.ParseInstance(address)
	if err != nil {
		r.Reject("a resource with a valid address")
		r.discard()
	}
	return instance.Module
}
