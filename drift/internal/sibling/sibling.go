// Package sibling finds the part of an object's drift that other managed
// resources caused. A sibling is a resource of another type that names the
// object, its parent, and changes it as a side effect: each aws_route adds an
// element to the route attribute of its aws_route_table.
//
// No schema records these relations, so they are guessed from names and values.
// A doubtful value is left unattributed: a user can dismiss a false alarm, but
// never sees a firewall rule that was wrongly excused.
package sibling

import (
	"sync"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Object is one managed object.
type Object struct {
	Address addr.Instance
	// Recorded and Actual are the attributes before and after the refresh.
	Recorded, Actual map[string]any
	Drifted          bool
	// Identity is the resource identity, if the provider declares one.
	Identity map[string]any
	Shape    *value.Shape
	// Sets reports whether the object's code is known to set a path.
	Sets      func(addr.Path) bool
	DependsOn func(addr.Resource) bool
}

// latest returns the actual attributes, or the recorded ones of a deleted object.
func (o *Object) latest() map[string]any {
	if o.Drifted && o.Actual == nil {
		return o.Recorded
	}
	return o.Actual
}

// Split is a change divided by who made it.
type Split struct {
	// By lists the siblings in address order. If it is empty, ignore the other fields.
	By []addr.Instance
	// Share is what they made. Rest is nil if that is the whole change.
	Share value.Delta
	Rest  *value.Delta
}

// Splitter returns a function that splits a change to any one of a stack's objects.
// It is fastest when the changes to one parent are passed in a row.
func Splitter(objects []*Object) func(parent *Object, delta value.Delta) Split {
	index := sync.OnceValue(func() valueIndex { return newValueIndex(objects) })
	var set *siblingSet
	return func(parent *Object, delta value.Delta) Split {
		if set == nil || set.parent != parent {
			set = siblingsOf(parent, index())
		}
		return set.split(delta)
	}
}
