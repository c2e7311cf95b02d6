package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Symbols names what references lead to. Two versions of the code refer to the same
// thing where they get the same name for it. Its functions must not call the evaluator.
type Symbols struct {
	Object func(addr.Instance) string
	// Resource is asked where it cannot be told which of the instances is meant.
	Resource func(addr.Resource) string
}

// ByAddress gives each thing its own address for a name.
var ByAddress = Symbols{Object: addr.Instance.String, Resource: addr.Resource.String}

// Symbolic returns an evaluator for [Evaluator.Digests], in which an attribute of an
// object is a text that stands for it. It owes nothing to state or a plan.
func (e *Evaluator) Symbolic(symbols Symbols) *Evaluator {
	return (&Evaluator{tree: e.tree, workspace: e.workspace, given: e.given, symbols: &symbols, standsFor: map[string]addr.Instance{}}).start()
}

// symbolic returns the value of a resource, with the attributes that refs read.
func (s *scope) symbolic(r *Resource, refs []reference) cty.Value {
	names := []string{"arn", "id", "name"}
	for _, ref := range refs {
		address, steps := ref.resource(s.module.Address)
		if name, _ := ref.member(steps, r.Repeat); address == r.Address && name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return s.eachInstance(r, fmt.Sprint(names), func(instance addr.Instance) cty.Value {
		if instance.Mode != addr.Managed {
			return cty.DynamicVal
		}
		object, attributes := s.evaluator.symbols.Object(instance), map[string]cty.Value{}
		for _, name := range names {
			text := digestOf(object, name)
			attributes[name], s.evaluator.standsFor[text] = cty.StringVal(text), instance
			// A plural is likely a list, and length() would count the letters of its text.
			if strings.HasSuffix(name, "s") {
				attributes[name] = cty.DynamicVal
			}
		}
		return cty.ObjectVal(attributes)
	})
}

// Reads returns the instances of a resource whose attributes show in an argument's value. It
// finds none in a value that cannot be evaluated. It needs an evaluator with [ByAddress].
func (e *Evaluator) Reads(instance addr.Instance, argument string, resource addr.Resource) (read []addr.Instance) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(instance.Resource())
	if r == nil {
		return nil
	}
	in := e.scopeAt(instance.Module).within(r.block, instance.Key)
	evaluated, _ := recovering(func() result { return in.member(r.body, argument, in.bound) }).value.UnmarkDeep()
	decoded, _ := ToJSON(cty.UnknownAsNull(evaluated))
	text := strings.ToLower(value.Encode(decoded))
	for start := 0; start+digestLength <= len(text); start++ {
		if object := e.standsFor[text[start:start+digestLength]]; object.Type != "" && object.Resource() == resource && !slices.Contains(read, object) {
			read = append(read, object)
		}
	}
	return read
}
