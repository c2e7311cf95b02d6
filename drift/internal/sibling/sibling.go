// Package sibling finds the part of an object's drift that other managed
// resources caused. A sibling is a resource of another type that names the
// object, its parent, and changes it as a side effect: each aws_route adds an
// element to the route attribute of its aws_route_table.
//
// No schema records these relations, so they are guessed from references, names and values.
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
	// Sets and Omits report whether the object's code is known to set a path, or known not to.
	Sets, Omits func(addr.Path) bool
	DependsOn   func(addr.Resource) bool
	References  func() []Reference
}

// Reference is an argument that reads an attribute of another resource, or with "" any of them.
type Reference struct {
	Argument  string
	To        addr.Resource
	Attribute string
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

// Stack answers for any one of its objects. It is fastest when asked about one parent several times in a row.
type Stack struct {
	index func() valueIndex
	last  *siblingSet
}

// NewStack does not look at the objects until it is first asked.
func NewStack(objects []*Object) *Stack {
	return &Stack{index: sync.OnceValue(func() valueIndex { return newValueIndex(objects) })}
}

func (s *Stack) siblingsOf(parent *Object) *siblingSet {
	if s.last == nil || s.last.parent != parent {
		s.last = siblingsOf(parent, s.index())
	}
	return s.last
}

// Split divides a change to a parent.
func (s *Stack) Split(parent *Object, delta value.Delta) Split {
	return s.siblingsOf(parent).split(delta)
}

// Attached returns all the siblings of a parent, deleted ones too.
func (s *Stack) Attached(parent *Object) []addr.Instance { return s.siblingsOf(parent).attached }
