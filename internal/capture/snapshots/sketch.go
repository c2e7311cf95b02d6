// Package snapshots lets snapshots be compared without holding their attributes.
//
// A first reading leaves each object a sketch in their place: its id and a hash.
// Sketches compare as the attributes would, so they show which objects differ,
// and a second reading fetches the attributes of just those, unless a [Book] has
// held on to them.
package snapshots

import (
	"bytes"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// Pad collects the sketches of one state.
type Pad struct {
	book    *Book
	entries []*entry
}

// Visit sketches the next object. It reports false where the book has met its
// twin in the same scope: an object that holds just the secrets that this one does.
func (p *Pad) Visit(object *state.Object, scope string) (isNew bool) {
	e, isNew := p.book.enter(object, scope)
	if isNew {
		e.sketch = draw(object.Attributes)
	}
	p.entries = append(p.entries, e)
	return isNew
}

func draw(attributes []byte) []byte {
	if rawjson.StartsEmpty(attributes) {
		return bytes.Clone(attributes)
	}
	id := rawjson.Member(attributes, "id")
	sketch := make([]byte, 0, len(id)+32)
	if sketch = append(sketch, '{'); id != nil {
		sketch = append(append(append(sketch, `"id":`...), id...), ',')
	}
	sketch = strconv.AppendUint(append(sketch, `"hash":"`...), rawjson.Hash(attributes), 36)
	return append(sketch, `"}`...)
}

// Apply gives the visited objects their sketches as attributes. No other pad of
// the book may be in use, as it could still be drawing one of them.
func (p *Pad) Apply(s *state.State) {
	for i := range s.Objects {
		s.Objects[i].Attributes = p.entries[i].sketch
	}
}

// Fill gives wanted objects their real attributes where the book holds those,
// and takes them off the list.
func (p *Pad) Fill(s *state.State, wanted map[*state.Object]bool) {
	for i := range s.Objects {
		if object, held := &s.Objects[i], p.entries[i].attributes; held != nil && wanted[object] {
			object.Attributes = held
			delete(wanted, object)
		}
	}
}

// Differing returns the objects on either side whose real attributes a
// comparison of two sketched states needs.
func Differing(older, newer *state.State) (objects [2]map[*state.Object]bool) {
	objects = [2]map[*state.Object]bool{{}, {}}
	for _, change := range compare.States(older, newer, nil).Objects {
		if len(change.Attributes) > 0 {
			objects[0][change.Before], objects[1][change.After] = true, true
		}
	}
	return objects
}
