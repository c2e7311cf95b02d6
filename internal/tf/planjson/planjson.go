// Package planjson walks the parts of a plan that terraform-json leaves nested
// or raw.
package planjson

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Prior yields every object of a plan's prior state, which is the state after
// the refresh and after any moves.
func Prior(plan *tfjson.Plan) iter.Seq[*tfjson.StateResource] {
	return func(yield func(*tfjson.StateResource) bool) {
		if plan.PriorState != nil && plan.PriorState.Values != nil {
			walk(plan.PriorState.Values.RootModule, yield)
		}
	}
}

func walk(module *tfjson.StateModule, yield func(*tfjson.StateResource) bool) bool {
	if module == nil {
		return true
	}
	for _, resource := range module.Resources {
		if resource != nil && !yield(resource) {
			return false
		}
	}
	for _, child := range module.ChildModules {
		if !walk(child, yield) {
			return false
		}
	}
	return true
}

// IsPartial reports whether a plan leaves objects out, as with -target or deferred changes. Older versions do not say.
func IsPartial(plan *tfjson.Plan) bool { return plan.Complete != nil && !*plan.Complete }

// StartedAt is when a plan was begun, in UTC. It is zero for a plan of a Terraform before 1.5, which has no timestamp.
func StartedAt(plan *tfjson.Plan) time.Time {
	at, _ := time.Parse(time.RFC3339, plan.Timestamp)
	return at.UTC()
}

// ChangedOutputs returns the sorted names of the outputs that a plan creates, updates or deletes.
func ChangedOutputs(plan *tfjson.Plan) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(plan.OutputChanges)), func(name string) bool {
		return plan.OutputChanges[name] == nil || ActionOf(plan.OutputChanges[name]) == NoOp
	})
}

// Marks returns an object's tree of sensitive flags, or nil.
func Marks(resource *tfjson.StateResource) any {
	if len(resource.SensitiveValues) <= len("{}") {
		return nil
	}
	return rawjson.Decode(resource.SensitiveValues) // a raw message is valid JSON
}

// ReplacePaths returns the attributes that force a replacement.
func ReplacePaths(change *tfjson.Change) []addr.Path {
	paths := make([]addr.Path, 0, len(change.ReplacePaths))
	for _, raw := range change.ReplacePaths {
		steps, _ := raw.([]any)
		if path := pathOf(steps); len(path) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// pathOf stops at the element of a set, which a plan spells as its value.
func pathOf(steps []any) addr.Path {
	var path addr.Path
	for _, step := range steps {
		if name, ok := step.(string); ok {
			path = append(path, value.Member(name))
			continue
		}
		text, _ := value.Text(step)
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 {
			break
		}
		path = path.Key(addr.IntKey(index))
	}
	return path
}
