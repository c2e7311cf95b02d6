package config

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfstrata/tfstrata/state/addr"
)

// expansion is the instances that a resource or module block makes.
type expansion struct {
	kind addr.KeyKind
	// each maps the keys to each.value. It is nil where the keys are unknown.
	each map[addr.Key]cty.Value
	why  []string
}

func (s *scope) expand(b *block) *expansion {
	if x := s.expansions[b]; x != nil {
		return x
	}
	x := &expansion{kind: repeatOf(b), why: []string{"count or for_each refers to itself"}}
	s.expansions[b] = x
	x.why = recovering(func() result {
		r := known(cty.True)
		if expr := cmp.Or(b.expr("count"), b.expr("for_each"), b.child("lifecycle").expr("enabled")); expr != nil {
			r = s.eval(expr, nil)
		}
		if err := s.takeInstances(b, repetitions(x.kind, r.value)); err != nil {
			return s.evaluator.tree.pastLimit(b.title(), b.pos, err)
		}
		x.each = keysByKind[x.kind](r.value)
		return r
	}).why
	return x
}

// repetitions returns how many instances a count or a for_each asks for, without making them.
func repetitions(kind addr.KeyKind, value cty.Value) int {
	value, _ = value.Unmark()
	if kind == addr.ForEachKey && value.IsKnown() && !value.IsNull() && value.CanIterateElements() {
		return value.LengthInt()
	}
	if count, ok := knownAs(value, cty.Number); ok && kind == addr.CountKey {
		n, _ := count.AsBigFloat().Int64()
		return int(min(n, math.MaxInt32))
	}
	return 1
}

var keysByKind = [...]func(cty.Value) map[addr.Key]cty.Value{addr.NoKey: enabledKeys, addr.CountKey: countKeys, addr.ForEachKey: forEachKeys}

// knownAs returns a value as the given type without marks, if it is known and not null.
func knownAs(value cty.Value, want cty.Type) (cty.Value, bool) {
	value, _ = value.Unmark()
	value, err := convert.Convert(value, want)
	return value, err == nil && value.IsKnown() && !value.IsNull()
}

// enabledKeys expands a block with no count or for_each. OpenTofu's enabled can switch it off.
func enabledKeys(enabled cty.Value) map[addr.Key]cty.Value {
	enabled, ok := knownAs(enabled, cty.Bool)
	if !ok {
		return nil
	}
	if enabled.False() {
		return map[addr.Key]cty.Value{}
	}
	return map[addr.Key]cty.Value{{}: cty.NilVal}
}

func countKeys(count cty.Value) map[addr.Key]cty.Value {
	count, ok := knownAs(count, cty.Number)
	if !ok || keyOf(count).Kind() != addr.CountKey {
		return nil
	}
	if n := keyOf(count).Index(); n < len(fewIndexes()) {
		return fewIndexes()[n]
	}
	return indexes(keyOf(count).Index())
}

// fewIndexes holds the keys of each small count, for the thousands of blocks that have one.
var fewIndexes = sync.OnceValue(func() (byCount []map[addr.Key]cty.Value) {
	for count := range 33 {
		byCount = append(byCount, indexes(count))
	}
	return byCount
})

func indexes(count int) map[addr.Key]cty.Value {
	each := make(map[addr.Key]cty.Value, count)
	for i := range count {
		each[addr.IntKey(i)] = cty.NilVal
	}
	return each
}

func forEachKeys(collection cty.Value) map[addr.Key]cty.Value {
	// Terraform refuses a sensitive collection, as its keys would show.
	if collection.IsMarked() || !iterable(collection) || collection.Type().IsListType() || collection.Type().IsTupleType() {
		return nil
	}
	each := map[addr.Key]cty.Value{}
	for key, value := range collection.Elements() {
		if keyOf(key).Kind() != addr.ForEachKey {
			return nil
		}
		each[keyOf(key)] = value
	}
	return each
}

// iterable reports whether the keys of an unmarked collection are known.
func iterable(collection cty.Value) bool {
	return collection.IsKnown() && !collection.IsNull() && collection.CanIterateElements() &&
		(!collection.Type().IsSetType() || collection.IsWhollyKnown())
}

// has reports whether the block certainly makes an instance with the key.
func (x *expansion) has(key addr.Key) bool {
	_, found := x.each[key]
	return found
}

// lacks reports whether the block certainly makes no instance with the key.
func (x *expansion) lacks(key addr.Key) bool {
	return key.Kind() != x.kind || x.each != nil && !x.has(key)
}

func (x *expansion) keys() []addr.Key { return slices.SortedFunc(maps.Keys(x.each), addr.Key.Compare) }

// someKeys returns the keys, or else the one that stands for them.
func (x *expansion) someKeys() []addr.Key {
	if x.each == nil {
		return []addr.Key{UnknownKey(x.kind)}
	}
	return x.keys()
}

// bindings returns count or each for one instance. A key of the wrong kind
// stands for an instance whose key is unknown.
func (x *expansion) bindings(key addr.Key) bindings {
	switch {
	case key.Kind() != x.kind || x.kind == addr.NoKey || isUnknownKey(key):
		return nil
	case x.kind == addr.CountKey:
		return bindings{"count": known(cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(key.Index()))}))}
	}
	value, ok := x.each[key]
	if !ok {
		value = cty.DynamicVal
	}
	return bindings{"each": {element(cty.StringVal(key.Name()), value), x.why}}
}

// element returns the value of each, or of the iterator of a dynamic block.
func element(key, value cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
}

// collect gathers a value from each instance as a reference to the block would: a
// tuple for count, an object for for_each, and otherwise the one value.
func (x *expansion) collect(valueOf func(addr.Key) result) result {
	if x.each == nil {
		return result{cty.DynamicVal, x.why}
	}
	var r result
	var list []cty.Value
	object := map[string]cty.Value{}
	for _, key := range x.keys() {
		value := r.include(valueOf(key))
		list, object[key.Name()] = append(list, value), value
	}
	switch {
	case x.kind == addr.CountKey:
		return r.with(cty.TupleVal(list))
	case x.kind == addr.ForEachKey:
		return r.with(cty.ObjectVal(object))
	case len(list) == 0:
		return known(cty.NullVal(cty.DynamicPseudoType))
	}
	return r.with(list[0])
}
