package config

import (
	"cmp"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Status says how much the code tells about a value.
type Status uint8

// The outcomes of evaluation.
const (
	Unknown Status = iota // it takes a provider, state or the outside world to tell
	Known
	Unset // the code does not set it, or sets it to null
)

// Value is what the code asks for at one path, before the provider's schema
// converts it: a number may be given for a string, and a list for a set.
type Value struct {
	Status Status
	// JSON is a map[string]any, []any, string, json.Number or bool if Known.
	// Nested blocks are lists of objects that hold only what is set in them.
	JSON any
	// Sensitive is set where any part derives from a sensitive or ephemeral value.
	Sensitive bool
	// Why explains Unknown, as in "refers to aws_vpc.main.id". It holds no values.
	Why string
}

// Evaluator computes the values that need no provider and no state.
type Evaluator struct {
	mu        sync.Mutex
	tree      *Tree
	workspace string
	given     given
	objects   Objects
	symbols   *Symbols
	// standsFor leads from each text that symbols made to its object.
	standsFor map[string]addr.Instance
	root      *scope
	usages    map[hcl.Expression]usage
	flows     *flow
	budget    budget
	// last is kept because the keys of a map are asked for one after another.
	last argument
}

// argument is the value of one argument of an instance, or of its nested blocks of one name.
type argument struct {
	instance addr.Instance
	name     string
	result   result
	// ambiguous is set where it holds an object in JSON syntax.
	ambiguous bool
}

// Evaluator returns an evaluator for the code with the given inputs.
func (t *Tree) Evaluator(in Inputs) *Evaluator {
	return (&Evaluator{tree: t, workspace: in.Workspace, given: t.given(in)}).start()
}

func (e *Evaluator) start() *Evaluator {
	e.usages, e.root = map[hcl.Expression]usage{}, e.newScope(e.tree.Root)
	e.budget.meter.Checkpoint = e.tree.Root.bounds.checkpoint
	return e
}

func (e *Evaluator) usage(expr hcl.Expression) usage {
	uses, ok := e.usages[expr]
	if !ok {
		uses = usageOf(expr)
		e.usages[expr] = uses
	}
	return uses
}

// ValueLike returns what the code asks for at a path of an instance. like is the value
// from state or a plan at that path. It stands in for the schema, and shows whether a
// lone block is an object or a list of one. Without it an object in JSON syntax is
// Unknown, as it may be a map or a block.
func (e *Evaluator) ValueLike(instance addr.Instance, path addr.Path, like any) Value {
	e.mu.Lock()
	defer e.mu.Unlock()
	var ambiguous bool
	r := recovering(func() result {
		resource := e.tree.Resource(instance.Resource())
		var s *scope
		if resource != nil {
			s, _ = e.scopeOf(resource, instance)
		}
		if s == nil {
			return unknown("the instance is not in the code")
		}
		bound, name := s.expand(resource.block).bindings(instance.Key), field(path, 0)
		if len(path) == 0 {
			ambiguous = e.holdsJSONObjects(resource.body, "")
			return s.object(resource.body, bound)
		}
		if e.last.instance != instance || e.last.name != name {
			e.last = argument{instance, name, s.member(resource.body, name, bound), e.holdsJSONObjects(resource.body, name)}
		}
		ambiguous = e.last.ambiguous
		return descend(e.last.result, path[1:], ambiguous || resource.body.expr(name) == nil)
	})
	value, marks := r.value.UnmarkDeep()
	decoded, ok := ToJSON(value)
	switch {
	case !ok:
		return Value{Sensitive: len(marks) > 0, Why: cmp.Or(strings.Join(r.why, "; "), "it cannot be evaluated")}
	case decoded == nil:
		return Value{Status: Unset, Sensitive: len(marks) > 0}
	case ambiguous && like == nil && holdsObject(decoded):
		return Value{Sensitive: len(marks) > 0, Why: "an object in JSON syntax may be a map or a block"}
	}
	return Value{Status: Known, JSON: reshape(decoded, like), Sensitive: len(marks) > 0}
}

// holdsJSONObjects reports whether b's argument or nested blocks of one name, or any
// for "", hold an object in JSON syntax.
func (e *Evaluator) holdsJSONObjects(b *block, name string) bool {
	for argName, arg := range b.args {
		if (name == "" || name == argName) && e.usage(arg.Expr).jsonObjects {
			return true
		}
	}
	for _, child := range b.blocks {
		if (name == "" || name == child.name()) && e.holdsJSONObjects(child.content(), "") {
			return true
		}
	}
	return false
}

// descend follows a path into a value, and gives null for what is missing. If blocks
// is set, an object and a list of that one object are interchangeable.
func descend(r result, path addr.Path, blocks bool) result {
	if len(path) == 0 || !r.value.IsKnown() || r.value.IsNull() {
		return r
	}
	value, marks := r.value.Unmark()
	kind := value.Type()
	isList, isMap := kind.IsListType() || kind.IsTupleType(), kind.IsMapType() || kind.IsObjectType()
	name, isField := path[0].Field()
	inner, rest := value, path[1:]
	switch {
	case isField && isMap:
		inner = indexOrNull(value, cty.StringVal(name))
	case !isField && isList:
		inner = indexOrNull(value, cty.NumberIntVal(int64(path[0].Key.Index())))
	case blocks && isList && value.LengthInt() == 1:
		inner, rest = value.Index(cty.Zero), path
	case blocks && isMap && path[0].Key == addr.IntKey(0): // the lone block is its own first element
	default:
		return unknown("the path does not fit the value in the code")
	}
	return descend(r.with(inner.WithMarks(marks)), rest, blocks)
}

func indexOrNull(collection, key cty.Value) cty.Value {
	element, diags := hcl.Index(collection, key, nil)
	if diags.HasErrors() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return element
}
