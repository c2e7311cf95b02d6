package drift

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

const maxEffects = 20

// flows finds the planned changes that read from a given resource.
type flows struct {
	readers   map[addr.Resource]*readers
	instances map[addr.Resource]int
}

// readers are indexed, as a reference names a resource and not its instance:
// the instance that one reads is the one with its key, or whose value it holds.
type readers struct {
	all     []*reader
	byKey   map[string][]*reader
	byValue map[string][]*reader
}

// reader is a planned change to an argument that refers to another resource.
type reader struct {
	Effect
	attribute string
	// triggered is set for a replacement by replace_triggered_by.
	triggered bool
	// values holds the argument's leaves before and after the change.
	values []string
}

func newFlows(objects []*object) flows {
	f := flows{readers: map[addr.Resource]*readers{}, instances: map[addr.Resource]int{}}
	for _, o := range objects {
		f.instances[o.address.Resource()]++
		if o.planned == nil || o.action == planjson.NoOp {
			continue
		}
		for _, reference := range o.block.references() {
			if r := o.readerOf(reference); r != nil {
				f.add(reference.To, r)
			}
		}
	}
	return f
}

// readerOf returns the planned change that a reference may be behind, or nil.
func (o *object) readerOf(reference Reference) *reader {
	r := &reader{Effect: Effect{o.address, reference.Argument, Overwrites}, attribute: reference.Attribute}
	if reference.Argument == "" {
		return o.metaReader(r)
	}
	path := addr.Path{value.Member(reference.Argument)}
	before, after := value.Get(o.planned.Before, path), value.Get(o.planned.After, path)
	ownDrift := o.drifted && o.plans(path, value.Get(o.recorded, path))
	if o.planned.After == nil || o.plans(path, before) || ownDrift {
		return nil
	}
	if o.action == planjson.Create {
		r.Next = Creates
	} else if slices.ContainsFunc(planjson.ReplacePaths(o.planned), path.Contains) {
		r.Next = Replaces
	}
	value.Leaves([]any{before, after}, func(_ addr.Path, leaf any) { r.values = append(r.values, leafKey(leaf)) })
	return r
}

func (o *object) metaReader(r *reader) *reader {
	switch o.reason {
	case tfjson.ActionReasonReplaceByTriggers:
		r.Next, r.triggered = Replaces, true
	case tfjson.ActionReasonDeleteBecauseCountIndex, tfjson.ActionReasonDeleteBecauseEachKey:
		r.Next = Destroys
	default:
		return nil
	}
	if r.attribute == "" && !r.triggered {
		return nil
	}
	return r
}

func (f flows) add(source addr.Resource, r *reader) {
	set := f.readers[source]
	if set == nil {
		set = &readers{byKey: map[string][]*reader{}, byValue: map[string][]*reader{}}
		f.readers[source] = set
	}
	set.all = append(set.all, r)
	set.byKey[r.Address.Keys()] = append(set.byKey[r.Address.Keys()], r)
	for _, text := range r.values {
		set.byValue[text] = append(set.byValue[text], r)
	}
}

// from returns the planned changes elsewhere that a change causes.
func (f flows) from(o *object, change Change) []Effect {
	set := f.readers[o.address.Resource()]
	if set == nil || change.Class == Orphan || change.Class == Adopted || change.Class == Sibling {
		return nil
	}
	own := change.Actual
	if change.Class == Deleted {
		own = o.recorded["id"]
	}
	text := leafKey(own)
	candidates := [][]*reader{set.all}
	if f.instances[o.address.Resource()] > 1 {
		candidates = [][]*reader{set.byKey[o.address.Keys()], set.byValue[text]}
	}
	var effects []Effect
	for _, list := range candidates {
		for _, r := range list {
			if len(effects) == maxEffects {
				break
			}
			if r.follows(change, text) && !slices.Contains(effects, r.Effect) {
				effects = append(effects, r.Effect)
			}
		}
	}
	return effects
}

// follows reports whether a change is what moves a reader.
func (r *reader) follows(change Change, text string) bool {
	if change.Class == Deleted || change.ForcesReplacement {
		return true // all that is read from a new object is new
	}
	reads := r.attribute == value.LastName(change.Path[:1])
	if r.triggered {
		return change.Class == Unmasked && (reads || r.attribute == "")
	}
	if change.Next != Keeps {
		return false
	}
	holds := text != "" && slices.ContainsFunc(r.values, func(v string) bool { return strings.Contains(v, text) })
	// Where only a part of what is read has changed, the value must show.
	return reads && (len(change.Path) == 1 || holds) || r.attribute == "" && holds
}
