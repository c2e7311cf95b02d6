package rename

import (
	"maps"
	"reflect"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// few bounds the objects that one key may offer. No more are compared, however many there are.
const few = 12

// source is an object in state, with all that is known of it.
type source struct {
	*facts.Change
	// recorded is what state holds. Before is what the refresh found.
	recorded map[string]any
	// base is nil unless its block at the base revision is at hand.
	base *config.Digests
	// identifier is the attribute that names it, or "".
	identifier string
	// position is its place on its shelf.
	position int
}

// key is something that a source and a target can have in common.
type key struct{ kind, name, text string }

// index finds the sources that may be a target's object, without comparing all pairs.
type index struct {
	*facts.Facts
	byType map[string]*shelf
	// symbolic evaluates the code at the base revision.
	symbolic *config.Evaluator
}

// shelf holds the sources of one type. They are read only once a target asks for them.
type shelf struct {
	unread []*facts.Change
	// byKey lists sources in the order of their positions, of which count are taken.
	byKey map[key][]*source
	count int
}

func (s *shelf) put(old *source, keys []key) {
	old.position = s.count
	s.count++
	for _, k := range keys {
		if list := s.byKey[k]; len(list) == 0 || list[len(list)-1] != old {
			s.byKey[k] = append(list, old)
		}
	}
}

func (s *shelf) has(old *source, k key) bool {
	_, found := slices.BinarySearchFunc(s.byKey[k], old, func(a, b *source) int { return a.position - b.position })
	return found
}

func newIndex(f *facts.Facts) *index {
	x := &index{Facts: f, byType: map[string]*shelf{}}
	if f.Base != nil {
		x.symbolic = f.BaseEvaluator().Symbolic(config.Symbols{Object: addr.Instance.String, Resource: x.nameAtBase})
	}
	return x
}

// nameAtBase goes by the label alone where a resource has no object, as [sweep.namesakeAtBase] does.
func (x *index) nameAtBase(resource addr.Resource) string {
	if instances, _ := x.BaseEvaluator().SomeInstances(resource); len(instances) == 0 {
		return resource.Type + "." + resource.Name
	}
	return resource.String()
}

func (x *index) add(ch *facts.Change) {
	if x.byType[ch.Address.Type] == nil {
		x.byType[ch.Address.Type] = &shelf{byKey: map[key][]*source{}}
	}
	x.byType[ch.Address.Type].unread = append(x.byType[ch.Address.Type].unread, ch)
}

func (x *index) read(ch *facts.Change) *source {
	ch.LoadAttributes()
	s := &source{Change: ch, recorded: x.Recorded(ch)}
	named := maps.Clone(s.recorded)
	if block, instance := x.BaseBlock(ch); block != nil {
		s.base = new(x.symbolic.Digests(instance))
		for name, digest := range s.base.Arguments {
			if x.CodeOnly && named[name] == nil {
				named[name] = digest
			}
		}
		if x.CodeOnly {
			named["id"] = facts.AssumedID(named)
		}
	}
	s.identifier = facts.Identifier(ch.Address.Type, named)
	return s
}

func (s *source) keys() []key {
	keys := append(valueKeys(s.recorded), key{kind: "address", text: s.String()})
	keys = append(keys, placeKeys(s.Address)...)
	if !reflect.DeepEqual(s.recorded, s.Before) {
		keys = append(keys, valueKeys(s.Before)...)
	}
	if s.base != nil {
		for name, digest := range s.base.Arguments {
			keys = append(keys, key{"code", name, digest})
		}
	}
	return keys
}

func placeKeys(instance addr.Instance) []key {
	return []key{{kind: "type"}, {"keys", "", instance.Keys()}, {"label", instance.Name, instance.Keys()}, {"module", instance.Module.String(), instance.Key.String()}}
}

func valueKeys(attributes map[string]any) (keys []key) {
	value.Leaves(attributes, func(path addr.Path, leaf any) {
		if !value.IsZero(leaf) {
			keys = append(keys, key{"value", value.LastName(path[:1]), value.LeafKey(leaf)})
		}
	})
	return keys
}

// lookUp returns the sources that share a rare key with a target, or all of its common ones.
// Where too many do that, it returns a sample of them apart.
func (x *index) lookUp(t *target, former []addr.Instance) (sure, sampled []*source) {
	shelf := x.byType[t.Address.Type]
	for _, ch := range shelf.unread {
		s := x.read(ch)
		shelf.put(s, s.keys())
	}
	shelf.unread = nil

	places := placeKeys(t.Address)
	for _, instance := range append(former, t.Address) {
		places = append(places, key{kind: "address", text: instance.String()})
	}
	arguments := t.keys()
	for _, k := range slices.Concat(places, arguments) {
		if len(shelf.byKey[k]) <= few {
			sure = append(sure, shelf.byKey[k]...)
		}
	}
	alike := shelf.withAll(append(arguments, key{kind: "type"}))
	if len(alike) <= few {
		sure, alike = append(sure, alike...), nil
	}
	slices.SortFunc(sure, func(a, b *source) int { return a.Address.Compare(b.Address) })
	sure = slices.Compact(sure)
	return sure, slices.DeleteFunc(alike, func(s *source) bool { return slices.Contains(sure, s) })
}

// withAll returns the sources that have each of the keys that any has, up to one more than few.
func (s *shelf) withAll(keys []key) (alike []*source) {
	keys = slices.DeleteFunc(keys, func(k key) bool { return s.byKey[k] == nil })
	rarest := slices.MinFunc(keys, func(a, b key) int { return len(s.byKey[a]) - len(s.byKey[b]) })
	for _, old := range s.byKey[rarest] {
		if len(alike) > few {
			break
		}
		if !slices.ContainsFunc(keys, func(k key) bool { return !s.has(old, k) }) {
			alike = append(alike, old)
		}
	}
	return alike
}
