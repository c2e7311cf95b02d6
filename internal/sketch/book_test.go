package sketch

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
		var book Book
		older, newer := state.State{Objects: []state.Object{original}}, state.State{Objects: []state.Object{original}}
		c.edit(&newer.Objects[0])
		first, second := book.NewPad(), book.NewPad()
		if !first.Visit(&older.Objects[0], "") || second.Visit(&newer.Objects[0], c.scope) != c.isNew {
			t.Errorf("%s: want it to be new: %t", name, c.isNew)
		}
		first.Apply(&older)
		second.Apply(&newer)
		if was, is := older.Objects[0].Attributes, newer.Objects[0].Attributes; bytes.Equal(was, is) != c.looksAlike {
			t.Errorf("%s: got the sketches %s and %s", name, was, is)
		}
	}
}
