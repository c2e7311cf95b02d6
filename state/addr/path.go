package addr

import (
	"slices"
	"strings"
)

// Step is one step of a [Path]: an attribute (.name) where Attr is set, and
// otherwise an index or a map key in brackets. The two are kept apart because
// Terraform treats tags.Name and tags["Name"] differently in ignore_changes.
type Step struct {
	Attr string
	Key  Key
}

// Field returns the name of the member that the step selects in a JSON
// object, where attributes and map keys look alike. It reports false for an
// index.
func (s Step) Field() (string, bool) {
	if s.Attr != "" {
		return s.Attr, true
	}
	return s.Key.name, s.Key.kind == ForEachKey
}

// Path leads to a value inside an object, such as tags["Owner"] or
// launch_template[0].version. The empty Path is the whole object.
type Path []Step

// Key returns a copy of p that goes on to an index or a map key.
func (p Path) Key(key Key) Path { return append(slices.Clip(p), Step{Key: key}) }

// Contains reports whether other leads to the value at p, or to one inside
// it. An attribute and a map key of the same name count as equal.
func (p Path) Contains(other Path) bool {
	return len(p) <= len(other) && slices.EqualFunc(p, other[:len(p)], func(a, b Step) bool {
		nameA, isFieldA := a.Field()
		nameB, isFieldB := b.Field()
		return isFieldA == isFieldB && nameA == nameB && a.Key.index == b.Key.index
	})
}

// Overlaps reports whether one of two paths lies within the other.
func (p Path) Overlaps(other Path) bool { return p.Contains(other) || other.Contains(p) }

// String returns the path as it is written in HCL.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		if step.Attr != "" && i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(step.Attr)
		b.WriteString(step.Key.String())
	}
	return b.String()
}
