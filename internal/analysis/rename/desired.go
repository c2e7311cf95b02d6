package rename

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// desired is what the code asks of the object at an address, in a form that can be
// held against the objects in state.
type desired struct {
	values map[string]any
	// exact names the values that an object must equal. Those in written are
	// collections and blocks as the HCL has them, without the provider's defaults.
	exact, written []string
	// partial is set where an argument is left out because it is unknown.
	partial bool
}

func (want *desired) size() int { return len(want.exact) + len(want.written) }

// differences returns the arguments in which an object is not what is asked for.
func (want *desired) differences(attributes map[string]any) []string {
	return append(slices.DeleteFunc(slices.Clone(want.exact), func(name string) bool {
		return signature(want.values, []string{name}) == signature(attributes, []string{name})
	}), slices.DeleteFunc(slices.Clone(want.written), func(name string) bool {
		return value.Equal(value.Overlay(want.values[name], attributes[name], nil), attributes[name], nil)
	})...)
}

// signature is equal for objects that agree on the named attributes.
func signature(object map[string]any, names []string) string {
	var b []byte
	for _, name := range names {
		text, isScalar := value.Text(object[name])
		if _, isDocument := value.Document(object[name]); !isScalar || isDocument {
			text = value.Canonical(object[name], nil)
		}
		b = append(append(b, text...), 0)
	}
	return string(b)
}

// knownArguments returns the attributes of a created object that are known and set.
// A prediction has only the written part of a block, so there scalars alone count.
func knownArguments(ch *facts.Change) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ch.After)), func(name string) bool {
		_, isScalar := value.Text(ch.After[name])
		return !ch.Known(name) || value.IsZero(ch.After[name]) || ch.Planned == nil && !isScalar
	})
}

// desiredAsPlanned holds just what the plan or the prediction knows.
func desiredAsPlanned(ch *facts.Change) *desired {
	return &desired{values: ch.After, exact: knownArguments(ch)}
}

// desiredAfterRenames is what the code would ask for if the renames found so far had
// their moved blocks. A reference to a renamed parent then reads the old parent.
func (m *matcher) desiredAfterRenames(ch *facts.Change) *desired {
	if m.desiredCache[ch] != nil {
		return m.desiredCache[ch]
	}
	want := desiredAsPlanned(ch)
	m.desiredCache[ch] = want
	block := m.Block(ch.Address.Resource())
	want.partial = block == nil
	if want.partial {
		// Only what changes is sure to be an argument, and not carried over like an id.
		if ch.Action == planjson.NoOp || ch.Action == planjson.Update {
			want.exact = ch.Changed()
		}
		return want
	}
	arguments := block.Arguments()
	want.values = map[string]any{}
	maps.Copy(want.values, ch.After)
	if ch.InUse() {
		// The rest is carried over from the object that is there now.
		arguments = slices.DeleteFunc(arguments, func(name string) bool { return block.IgnoresAny(name) })
		want.exact = slices.DeleteFunc(want.exact, func(name string) bool { return !slices.Contains(arguments, name) })
	}
	for _, name := range arguments {
		if ch.Planned == nil || !ch.Known(name) || m.readsHandedOver(ch, name) {
			want.set(name, m.supposing.ValueLike(ch.Address, addr.Path{value.Member(name)}, ch.After[name]))
		}
	}
	slices.Sort(want.exact)
	return want
}

func (want *desired) set(name string, v config.Value) {
	want.exact = slices.DeleteFunc(want.exact, func(other string) bool { return other == name })
	want.values[name] = v.JSON
	switch _, isScalar := value.Text(v.JSON); {
	case v.Status == config.Unknown:
		want.partial = true
	case value.IsZero(v.JSON):
	case isScalar:
		want.exact = append(want.exact, name)
	default:
		want.written = append(want.written, name)
	}
}

// objectAt returns the attributes that a reference to an instance would read.
func (m *matcher) objectAt(instance addr.Instance) map[string]any {
	ch := m.Changes().At(instance)
	switch {
	case ch == nil && instance.Mode == addr.Data:
		return value.Attributes(m.dataSources()[instance])
	case ch == nil:
		return nil
	case m.Pairs[ch] != nil:
		ch = m.Pairs[ch]
	case ch.Action != planjson.NoOp && ch.Action != planjson.Update || m.shifted[ch] || m.admitted[ch]:
		return nil
	}
	ch.LoadAttributes()
	return ch.Before
}
