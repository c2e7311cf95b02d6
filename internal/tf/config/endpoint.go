package config

import (
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// endpoint is the address in a moved, removed or import block, relative to
// the module that holds the block.
type endpoint struct {
	calls []addr.Call
	// object is zero where the address names a module. Its Module is not used.
	object addr.Instance
}

func (e endpoint) isModule() bool { return e.object.Type == "" }

func (e endpoint) String() string {
	address := e.selector(false).address
	if e.isModule() {
		return address.Module.String()
	}
	return address.String()
}

// key returns the key at the very end of the address.
func (e endpoint) key() addr.Key {
	if e.isModule() {
		return e.calls[len(e.calls)-1].Key
	}
	return e.object.Key
}

// resource returns the absolute address of the block that e names in the module from.
// If e names a module, only Module is set.
func (e endpoint) resource(from addr.Module) addr.Resource {
	resource := e.object.Resource()
	names := make([]string, len(e.calls))
	for i, call := range e.calls {
		names[i] = call.Name
	}
	resource.Module = from.Descendant(names...)
	return resource
}

// decodeEndpoint reads the address in an argument. Computed keys, which
// import blocks may have, are left out.
func decodeEndpoint(b *block, argument string) (endpoint, error) {
	if path, ok := staticPath(b.expr(argument)); ok {
		if e, ok := parseEndpoint(path); ok {
			return e, nil
		}
	}
	return endpoint{}, codeError(b.pos, fmt.Sprintf("the %s block has no valid %q address", b.kind, argument),
		"write one such as type.name or module.name")
}

func parseEndpoint(path addr.Path) (endpoint, bool) {
	if path[0].Attr == "resource" {
		path = path[1:]
	}
	return parseAddress(slices.DeleteFunc(slices.Clone(path), func(step addr.Step) bool { return step == computedStep }).String())
}

func parseAddress(text string) (endpoint, bool) {
	if module, err := addr.ParseModuleInstance(text); err == nil && !module.IsRoot() {
		return endpoint{calls: module.Calls()}, true
	}
	object, err := addr.ParseInstance(text)
	return endpointOf(object), err == nil
}

func endpointOf(instance addr.Instance) endpoint {
	at := endpoint{instance.Module.Calls(), instance}
	at.object.Module = addr.ModuleInstance{}
	return at
}
