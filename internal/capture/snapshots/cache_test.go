package snapshots

import (
	"bytes"
	"testing"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

func TestOnlyATwinIsNotNew(t *testing.T) {
	a, b := addr.Step{Attr: "a"}, addr.Step{Attr: "b"}
	original := state.Object{Provider: &state.Provider{Source: "p"}, Attributes: []byte(`{"a":{"b":1}}`), Sensitive: []addr.Path{{a, b}}}
	for name, c := range map[string]struct {
		edit              func(*state.Object)
		scope             string
		isNew, looksAlike bool
	}{
		"a twin":           {func(*state.Object) {}, "", false, true},
		"another scope":    {func(*state.Object) {}, "bundle", true, true},
		"another key":      {func(o *state.Object) { o.Address.Key = addr.IntKey(0) }, "", true, true},
		"another provider": {func(o *state.Object) { o.Provider = &state.Provider{Source: "q"} }, "", true, true},
		"another mark":     {func(o *state.Object) { o.Sensitive = []addr.Path{{b, a}} }, "", true, true},
		"two marks":        {func(o *state.Object) { o.Sensitive = []addr.Path{{a}, {b}} }, "", true, true},
		"another layout":   {func(o *state.Object) { o.Attributes = []byte(`{"a": {"b": 1}}`) }, "", true, true},
		"another value":    {func(o *state.Object) { o.Attributes = []byte(`{"a":{"b":2}}`) }, "", true, false},
	} {
		var cache Cache
		older, newer := state.State{Objects: []state.Object{original}}, state.State{Objects: []state.Object{original}}
		c.edit(&newer.Objects[0])
		first, second := cache.NewReader(), cache.NewReader()
		if !first.Visit(&older.Objects[0], "") || second.Visit(&newer.Objects[0], c.scope) != c.isNew {
			t.Errorf("%s: want it to be new: %t", name, c.isNew)
		}
		first.Apply(&older)
		second.Apply(&newer)
		if was, is := older.Objects[0].Attributes, newer.Objects[0].Attributes; bytes.Equal(was, is) != c.looksAlike {
			t.Errorf("%s: got the digests %s and %s", name, was, is)
		}
	}
}

func TestCacheHoldsWhatHasNoTwinAsFarAsItHasRoom(t *testing.T) {
	const same, before, after = `{"n":0}`, `{"n":1}`, `{"n":2}`
	provider := new(state.Provider)
	snapshot := func(second string) *state.State {
		return &state.State{Version: 4, Objects: []state.Object{
			{Address: addr.Instance{Name: "a"}, Provider: provider, Attributes: []byte(same)},
			{Address: addr.Instance{Name: "b"}, Provider: provider, Attributes: []byte(second)},
		}}
	}
	for room := range 3 {
		cache := Cache{Room: room * len(same)}
		states, readers := [2]*state.State{snapshot(before), snapshot(after)}, [2]*Reader{cache.NewReader(), cache.NewReader()}
		for i := range 2 {
			for side, s := range states {
				readers[side].Visit(&s.Objects[i], "")
				clear(s.Objects[i].Attributes) // as a reader uses its buffer again
			}
		}
		readers[0].Apply(states[0])
		readers[1].Apply(states[1])
		wanted := Differing(states[0], states[1])
		for side, want := range []string{before, after} {
			readers[side].Fill(states[side], wanted[side])
			object, fits := &states[side].Objects[1], side < room
			if (string(object.Attributes) == want) != fits || wanted[side][object] == fits {
				t.Errorf("with room for %d, side %d has %s and still wants %d", room, side, object.Attributes, len(wanted[side]))
			}
		}
	}
}
