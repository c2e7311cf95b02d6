package config

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/state/addr"
)

// trail is a part of a root variable, or of another stack's outputs, on its way through the code.
type trail struct {
	// source is a data source, and otherwise variable is set.
	source   *Resource
	variable string
	// path leads from there to the part, as far as the name of an output.
	path addr.Path
	// whole is set while the value at the path inside is the part itself, so that a further step selects from it.
	whole  bool
	inside addr.Path
	// pos is where the last step of the path was taken.
	pos Pos
	// optional is set where a missing output has a default. Settled is set once it can no longer get one.
	optional, settled bool
	// merged is set once the outputs are in one object with others.
	merged bool
}

// outputAt is the place of the output's name in the path.
func (t *trail) outputAt() int {
	if t.source.Repeat == addr.NoKey {
		return 1
	}
	return 2
}

// isComplete reports whether further steps are of no interest.
func (t *trail) isComplete() bool { return t.source == nil || len(t.path) > t.outputAt() }

// isAllOutputs reports whether the value is the object of a stack's outputs.
func (t *trail) isAllOutputs() bool { return len(t.inside) == 0 && len(t.path) == t.outputAt() }

// edited returns copies of the trails that edit keeps.
func edited(trails []trail, edit func(*trail) (keep bool)) (kept []trail) {
	for _, t := range trails {
		if edit(&t) {
			kept = append(kept, t)
		}
	}
	return kept
}

// stepped returns what is left of some trails after a selection from their value.
func stepped(trails []trail, steps addr.Path, pos Pos) []trail {
	return edited(trails, func(t *trail) bool {
		for _, step := range steps {
			switch {
			case len(t.inside) > 0:
				if step != computedStep && t.inside[0] != computedStep && !t.inside[:1].Contains(addr.Path{step}) {
					return false
				}
				t.inside = t.inside[1:]
			case t.whole && !t.isComplete():
				t.path, t.pos = append(slices.Clip(t.path), step), cmp.Or(pos, t.pos)
			}
		}
		return true
	})
}

// nested puts trails into an object or a list.
func nested(trails []trail, under addr.Step) []trail {
	return edited(trails, func(t *trail) bool {
		t.inside = append(addr.Path{under}, t.inside...)
		return true
	})
}

// mixed returns trails whose value has gone into another.
func mixed(trails []trail) []trail {
	return edited(trails, func(t *trail) bool {
		t.whole, t.inside = false, nil
		return true
	})
}

// completed leaves out the trails that have yet to select an output.
func completed(trails []trail) []trail {
	return mixed(edited(trails, func(t *trail) bool { return t.isComplete() || !t.whole }))
}

// settled returns trails whose output, once selected, no default can make up for.
func settled(trails []trail) []trail {
	return edited(trails, func(t *trail) bool {
		t.settled = t.isComplete()
		return true
	})
}

func guarded(trails []trail, hasDefault bool) []trail {
	return edited(trails, func(t *trail) bool {
		t.optional = t.optional || hasDefault && !t.settled && t.isComplete()
		return true
	})
}

// passedOn applies a function to the trails that have yet to select an output. The others go into its result.
func passedOn(trails []trail, apply func(open []trail) []trail) []trail {
	return append(completed(trails), apply(edited(trails, func(t *trail) bool { return t.whole && !t.isComplete() }))...)
}

func mergedIn(trails []trail, merge *hclsyntax.FunctionCallExpr) []trail {
	return passedOn(trails, func(open []trail) []trail {
		if merge.ExpandFinal {
			open = stepped(open, addr.Path{computedStep}, Pos{})
		}
		return edited(open, func(t *trail) bool {
			t.merged = t.merged || t.isAllOutputs()
			return true
		})
	})
}
