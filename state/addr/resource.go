package addr

import (
	"cmp"
	"strings"
)

// Mode says which kind of block declares a resource.
type Mode uint8

// The modes. Ephemeral resources appear in code but never in state.
const (
	Managed Mode = iota
	Data
	Ephemeral
)

// String returns the mode as state and plan files spell it.
func (m Mode) String() string {
	switch m {
	case Data:
		return "data"
	case Ephemeral:
		return "ephemeral"
	default:
		return "managed"
	}
}

// Resource is one block in the code, such as module.net.aws_subnet.private.
// Recorded dependencies name resources, never instances.
type Resource struct {
	Module Module
	Type   string
	Name   string
	Mode   Mode
}

// String returns the address.
func (r Resource) String() string { return join(r.Module.text, local(r.Mode, r.Type, r.Name)) }

// Compare orders resources by module, mode, type and name.
func (r Resource) Compare(other Resource) int {
	if c := strings.Compare(r.Module.text, other.Module.text); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(r.Mode, other.Mode), strings.Compare(r.Type, other.Type), strings.Compare(r.Name, other.Name))
}

// Instance is one entry in state, such as module.net["eu"].aws_subnet.private[0].
type Instance struct {
	Module ModuleInstance
	Type   string
	Name   string
	Key    Key
	Mode   Mode
}

// String returns the address.
func (i Instance) String() string {
	return join(i.Module.text, local(i.Mode, i.Type, i.Name)+i.Key.String())
}

// Resource returns the block that i is an instance of.
func (i Instance) Resource() Resource {
	return Resource{Module: i.Module.module, Mode: i.Mode, Type: i.Type, Name: i.Name}
}

// Keys returns all keys of the address, those of its modules included, as in
// ["eu"][0]. Instances of different blocks that belong together often share them.
func (i Instance) Keys() string {
	if i.Module.text == i.Module.module.text {
		return i.Key.String()
	}
	var keys strings.Builder
	for _, call := range i.Module.Calls() {
		keys.WriteString(call.Key.String())
	}
	return keys.String() + i.Key.String()
}

// Compare orders instances by module, mode, type, name and key.
func (i Instance) Compare(other Instance) int {
	if i == other {
		return 0
	}
	if c := i.Module.Compare(other.Module); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(i.Mode, other.Mode), strings.Compare(i.Type, other.Type),
		strings.Compare(i.Name, other.Name), i.Key.Compare(other.Key))
}

func local(mode Mode, typeName, name string) string {
	if mode == Managed {
		return typeName + "." + name
	}
	return mode.String() + "." + typeName + "." + name
}
