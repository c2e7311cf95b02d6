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

// effectIndex finds the planned changes that read from a given resource. A reference
// does not say which instance it reads, so a dependent is matched to the instance
// that has the same key, or whose value it holds.
type effectIndex struct {
	all            map[addr.Resource][]*dependent
	byKey, byValue map[resourceText][]*dependent
	instances      map[addr.Resource]int
}

type resourceText struct {
	resource addr.Resource
	text     string
}

// dependent is a planned change to an argument that refers to another resource.
type dependent struct {
	Effect
	attribute string
	// triggered is set for a replacement by replace_triggered_by.
	triggered bool
	// values holds the argument's leaves before and after the change.
	values []string
}

func newEffectIndex(objects []*object) effectIndex {
	x := effectIndex{map[addr.Resource][]*dependent{}, map[resourceText][]*dependent{}, map[resourceText][]*dependent{}, map[addr.Resource]int{}}
	for _, o := range objects {
		x.instances[o.address.Resource()]++
		if o.planned == nil || o.action == planjson.NoOp {
			continue
		}
		for _, reference := range o.block.references() {
			if d := o.dependentVia(reference); d != nil {
				x.add(reference.To, d)
			}
		}
	}
	return x
}

// dependentVia returns the planned change to o that a reference may have caused, or nil.
func (o *object) dependentVia(reference Reference) *dependent {
	d := &dependent{Effect: Effect{o.address, reference.Argument, Overwrites}, attribute: reference.Attribute}
	keyIsGone := o.reason == tfjson.ActionReasonDeleteBecauseCountIndex || o.reason == tfjson.ActionReasonDeleteBecauseEachKey
	isMeta := reference.Argument == ""
	switch {
	case isMeta && o.reason == tfjson.ActionReasonReplaceByTriggers:
		d.Next, d.triggered = Replaces, true
		return d
	case isMeta && keyIsGone && d.attribute != "":
		d.Next = Destroys
		return d
	case isMeta:
		return nil
	}
	path := addr.Path{value.Member(reference.Argument)}
	before, after := value.Get(o.planned.Before, path), value.Get(o.planned.After, path)
	ownDrift := o.drifted && o.plansValue(path, value.Get(o.recorded, path))
	if o.planned.After == nil || o.plansValue(path, before) || ownDrift {
		return nil
	}
	if o.action == planjson.Create {
		d.Next = Creates
	} else if slices.ContainsFunc(planjson.ReplacePaths(o.planned), path.Contains) {
		d.Next = Replaces
	}
	value.Leaves([]any{before, after}, func(_ addr.Path, leaf any) { d.values = append(d.values, value.LeafKey(leaf)) })
	return d
}

func (x effectIndex) add(source addr.Resource, d *dependent) {
	key := resourceText{source, d.Address.Keys()}
	x.all[source], x.byKey[key] = append(x.all[source], d), append(x.byKey[key], d)
	for _, text := range d.values {
		x.byValue[resourceText{source, text}] = append(x.byValue[resourceText{source, text}], d)
	}
}

// effectsOf returns the planned changes elsewhere that a change causes.
func (x effectIndex) effectsOf(o *object, change Change) []Effect {
	source := o.address.Resource()
	if x.all[source] == nil || change.Class == Orphan || change.Class == Adopted || change.Class == Sibling {
		return nil
	}
	own := change.Actual
	if change.Class == Deleted {
		own = o.recorded["id"]
	}
	text := value.LeafKey(own)
	candidates := [][]*dependent{x.all[source]}
	if x.instances[source] > 1 {
		candidates = [][]*dependent{x.byKey[resourceText{source, o.address.Keys()}], x.byValue[resourceText{source, text}]}
	}
	var effects []Effect
	for _, list := range candidates {
		for _, d := range list {
			if len(effects) == maxEffects {
				break
			}
			if d.isCausedBy(change, text) && !slices.Contains(effects, d.Effect) {
				effects = append(effects, d.Effect)
			}
		}
	}
	return effects
}

// isCausedBy reports whether a change, whose new value is text, explains the planned one.
func (d *dependent) isCausedBy(change Change, text string) bool {
	if change.Class == Deleted || change.ForcesReplacement {
		return true // any attribute of the new object may differ
	}
	reads := d.attribute == value.LastName(change.Path[:1])
	if d.triggered {
		return change.Class == Unmasked && (reads || d.attribute == "")
	}
	if change.Next != Keeps { // only a value that stays reaches the dependent
		return false
	}
	holds := text != "" && slices.ContainsFunc(d.values, func(v string) bool { return strings.Contains(v, text) })
	// If only a part of what is read has changed, the dependent must hold the new value.
	return reads && (len(change.Path) == 1 || holds) || d.attribute == "" && holds
}
