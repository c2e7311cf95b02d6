// Package events joins drift to the calls in audit logs. It takes a few search keys from
// each stack, is then shown the calls one by one, and keeps the likeliest for each change.
package events

import (
	"slices"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// Stack is what is looked for on behalf of one stack. It holds none of the evidence
// but the identifiers and the changed values, which are compared and never printed.
type Stack struct {
	out *report.Stack
	// until is zero where it is not known when the plan was made.
	until   time.Time
	entries []*entry
}

// entry is one of a report's drift entries.
type entry struct {
	// index is its place in the report's drift.
	index int
	// target is nil for an object of no known cloud.
	target *target
	change change
	// best holds the likeliest calls so far, in order.
	best []candidate
}

// target is an object with drift.
type target struct {
	object
	until   time.Time
	entries []*entry
}

// newTarget returns nil for no object.
func newTarget(o object, until time.Time) *target {
	if o == nil {
		return nil
	}
	return &target{object: o, until: until}
}

// Of returns nil for a stack with no drift that someone outside it made. Calls after until do not count.
func Of(f *facts.Facts, out *report.Stack, until time.Time) *Stack {
	if len(out.Drift) == 0 {
		return nil
	}
	reported := map[string]bool{} // --address may have left objects out
	for _, entry := range out.Drift {
		reported[entry.Address] = true
	}
	changes := slices.DeleteFunc(slices.Clone(f.Drift().Changes), func(c drift.Change) bool { return !reported[c.Address.String()] })
	if !slices.ContainsFunc(changes, isOutsideWrite) {
		return nil
	}
	s, objects := &Stack{out: out, until: until}, objectsOf(f.Plans())
	home, targets := homeOf(objects), map[objectKey]*target{}
	for i, c := range changes { // the report has an entry for each, in this order
		if !isOutsideWrite(c) {
			continue
		}
		at := objectKey{c.Address.String(), c.Deposed}
		if _, isKnown := targets[at]; !isKnown {
			targets[at] = newTarget(newObject(c.Address.Resource().Type, objects[at], home), until)
		}
		e := &entry{index: i, target: targets[at], change: newChange(c)}
		if e.target != nil {
			e.target.entries = append(e.target.entries, e)
		}
		s.entries = append(s.entries, e)
	}
	return s
}

// isOutsideWrite counts a new version of a secret too, though only a computed value shows it.
func isOutsideWrite(c drift.Change) bool { return c.Outside() || len(c.Unread) > 0 }

type objectKey struct{ address, deposed string }

// objectsOf returns every managed object as the refresh found it, and a deleted one as state recorded it.
func objectsOf(plans []*drift.Plan) map[objectKey]map[string]any {
	objects := map[objectKey]map[string]any{}
	for _, plan := range slices.Backward(plans) {
		for _, c := range plan.JSON.ResourceDrift {
			if c.Change != nil {
				objects[objectKey{c.Address, c.DeposedKey}], _ = c.Change.Before.(map[string]any)
			}
		}
		for resource := range planjson.Prior(plan.JSON) {
			if resource.Mode != tfjson.DataResourceMode {
				objects[objectKey{resource.Address, resource.DeposedKey}] = resource.AttributeValues
			}
		}
	}
	return objects
}
