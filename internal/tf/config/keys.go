package config

import (
	"math"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// UnknownKey returns the key that stands for all those of a count or for_each that cannot be evaluated.
func UnknownKey(kind addr.KeyKind) addr.Key {
	return [...]addr.Key{addr.CountKey: addr.IntKey(math.MaxInt32), addr.ForEachKey: addr.StringKey("(any key)")}[kind]
}

func isUnknownKey(key addr.Key) bool {
	return key.Kind() != addr.NoKey && key == UnknownKey(key.Kind())
}

// HasUnknownKey reports whether an instance stands for several, by an [UnknownKey] of its own or of a module.
func HasUnknownKey(instance addr.Instance) bool {
	return isUnknownKey(instance.Key) || slices.ContainsFunc(instance.Module.Calls(), func(call addr.Call) bool { return isUnknownKey(call.Key) })
}

// Keys returns the keys in an address, from the outermost in.
func Keys(instance addr.Instance) (keys []addr.Key) {
	for _, call := range instance.Module.Calls() {
		keys = append(keys, call.Key)
	}
	return slices.DeleteFunc(append(keys, instance.Key), func(key addr.Key) bool { return key.Kind() == addr.NoKey })
}

// WithKeysOf fills in each [UnknownKey] of a pattern from another instance. It reports
// false unless that has keys of the same kinds, and the same ones where they are known.
func WithKeysOf(pattern, other addr.Instance) (addr.Instance, bool) {
	keys := Keys(other)
	if !slices.EqualFunc(Keys(pattern), keys, func(a, b addr.Key) bool { return a == b || a == UnknownKey(b.Kind()) }) {
		return pattern, false
	}
	calls := pattern.Module.Calls()
	for i := range calls {
		if calls[i].Key.Kind() != addr.NoKey {
			calls[i].Key, keys = keys[0], keys[1:]
		}
	}
	pattern.Module = addr.ModuleInstance{}.Child(calls...)
	if len(keys) > 0 {
		pattern.Key = keys[0]
	}
	return pattern, true
}

// SpellUnknownKeys writes each [UnknownKey] in a text as [*].
func SpellUnknownKeys(text string) string {
	return strings.NewReplacer(UnknownKey(addr.CountKey).String(), "[*]", UnknownKey(addr.ForEachKey).String(), "[*]").Replace(text)
}
