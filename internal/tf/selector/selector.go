// Package selector resolves an address that a user typed: the objects that it
// covers in state, and the blocks that refer to it in the code.
package selector

import (
	"fmt"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Selector is the address of a resource, an instance or a module. A step with
// no key stands for all of its instances.
type Selector struct {
	// instance has only a Module where the selector is that of a module.
	instance addr.Instance
	module   addr.Module
	calls    []addr.Call
}

// Parse reads an address.
func Parse(text string) (Selector, error) {
	instance, err := addr.ParseInstance(text)
	if module, moduleErr := addr.ParseModuleInstance(text); moduleErr == nil && !module.IsRoot() {
		instance, err = addr.Instance{Module: module}, nil
	}
	switch {
	case err == nil:
		return Selector{instance, instance.Module.Module(), instance.Module.Calls()}, nil
	case strings.Contains(text, "[") && !strings.Contains(text, `"`):
		return Selector{}, fmt.Errorf(`%q is not an address: keep the shell from taking the quotes of a key, as in 'aws_subnet.a["eu"]'`, text)
	default:
		return Selector{}, fmt.Errorf("%q is not an address: write one such as aws_subnet.a, 'aws_subnet.a[0]' or module.net", text)
	}
}

// String returns the address.
func (s Selector) String() string {
	if s.isModule() {
		return s.instance.Module.String()
	}
	return s.instance.String()
}

func (s Selector) isModule() bool { return s.instance.Type == "" }

// Whole reports whether s has no key, and so names blocks with all their instances.
func (s Selector) Whole() bool {
	return s.instance.Key.Kind() == addr.NoKey && s.instance.Module.String() == s.module.String()
}

// Counted reports whether s picks one element of a count.
func (s Selector) Counted() bool {
	if s.isModule() {
		return s.calls[len(s.calls)-1].Key.Kind() == addr.CountKey
	}
	return s.instance.Key.Kind() == addr.CountKey
}

// coversModule reports whether s is the address of a module or of one around it, keys aside.
func (s Selector) coversModule(module addr.Module) bool {
	return s.isModule() && s.module.Contains(module)
}

// CoversResource reports whether s names a resource or a module around it, keys aside.
func (s Selector) CoversResource(r addr.Resource) bool {
	return s.coversModule(r.Module) || r.Name == s.instance.Name && r.Type == s.instance.Type && r.Mode == s.instance.Mode && r.Module == s.module
}

// Covers reports whether s names an instance.
func (s Selector) Covers(instance addr.Instance) bool {
	if !s.CoversResource(instance.Resource()) || !fits(s.instance.Key, instance.Key) {
		return false
	}
	calls := instance.Module.Calls()
	for i, call := range s.calls {
		if !fits(call.Key, calls[i].Key) {
			return false
		}
	}
	return true
}

// Contains reports whether s names all that another selector does.
func (s Selector) Contains(other Selector) bool {
	return (s.isModule() || !other.isModule()) && s.Covers(other.instance)
}

func fits(wanted, key addr.Key) bool { return wanted.Kind() == addr.NoKey || wanted == key }
