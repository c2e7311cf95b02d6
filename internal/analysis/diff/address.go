package diff

import (
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/compare"
)

// Address is what a timeline is narrowed to: objects, or one attribute of them.
type Address struct {
	objects selector.Selector
	// attribute is nil for all of them. found is set once an object has had it.
	attribute addr.Path
	found     bool
}

// ParseAddress reads that of an instance, a resource or a module, after which an attribute may follow.
func ParseAddress(text string) (*Address, error) {
	objects, err := selector.Parse(text)
	if err == nil {
		return &Address{objects: objects}, nil
	}
	steps, _ := addr.ParsePath(text) // the first error says what to write
	for n := len(steps) - 1; n > 0; n-- {
		if _, notAnInstance := addr.ParseInstance(steps[:n].String()); notAnInstance == nil && steps[n].Attr != "" {
			objects, err := selector.Parse(steps[:n].String())
			return &Address{objects: objects, attribute: steps[n:]}, err
		}
	}
	return nil, err
}

func (a *Address) String() string {
	if a.attribute == nil {
		return a.objects.String()
	}
	return a.objects.String() + "." + a.attribute.String()
}

// Watch must be shown each object of the history, so that a mistyped attribute does not pass for one that never changed.
func (a *Address) Watch(object *state.Object) {
	if a.attribute == nil || a.found || !a.objects.Covers(object.Address) {
		return
	}
	if len(a.attribute) == 1 {
		a.found = rawjson.Member(object.Attributes, a.attribute[0].Attr) != nil
	} else {
		a.found = within(value.Attributes(object.Attributes), a.attribute) != nil
	}
}

// within is [value.Get], but looks into strings that hold JSON too.
func within(v any, path addr.Path) any {
	for i := range path {
		if document, ok := value.Document(v); ok {
			v = document
		}
		v = value.Get(v, path[i:i+1])
	}
	return v
}

// focus takes all but the attribute out of the changes to each object. The address may be nil.
func (a *Address) focus(diff *compare.Diff) {
	if a == nil || a.attribute == nil {
		return
	}
	for i := range diff.Objects {
		object := &diff.Objects[i]
		object.Properties, object.Gained, object.Lost = nil, nil, nil
		object.Attributes = slices.DeleteFunc(object.Attributes, func(change compare.Value) bool {
			if !change.Path.Contains(a.attribute) {
				return !a.attribute.Contains(change.Path)
			}
			rest := a.attribute[len(change.Path):]
			return len(rest) > 0 && value.Encode(within(change.Before, rest)) == value.Encode(within(change.After, rest))
		})
	}
}

// narrow keeps just the changes to the objects that were at the address. Each trail has its steps.
func (a *Address) narrow(out *report.Stack, trails []*trail, steps [][]*report.Step) {
	out.Timeline.Address = a.String()
	found := false
	for i, trail := range trails {
		found = trail.narrow(steps[i]) || found
	}
	if !found || a.attribute != nil && !a.found {
		out.Errors = append(out.Errors, fmt.Sprintf("%s is in none of the snapshots: check the address with `tfstrata query '.[].address' FILE`", a))
	}
	if a.attribute == nil {
		return
	}
	for _, step := range slices.Concat(steps...) {
		step.Objects = slices.DeleteFunc(step.Objects, func(o report.ObjectChange) bool { return o.Action == string(compare.Changed) && len(o.Attributes) == 0 })
	}
}
