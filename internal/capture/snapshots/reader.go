// Package snapshots lets snapshots be compared without holding their attributes.
//
// A first reading replaces each object's attributes with a digest: its id and a
// hash. Digests compare as the attributes would, so they show which objects
// differ. A second reading fetches the attributes of just those, unless a [Cache]
// has kept them.
package snapshots

import (
	"bytes"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// Reader collects the digests of one state.
type Reader struct {
	cache   *Cache
	entries []*entry
}

// Visit digests the next object. It reports false if the cache has seen an
// identical object in the same scope, whose secrets are therefore known already.
func (r *Reader) Visit(object *state.Object, scope string) (isNew bool) {
	e, isNew := r.cache.enter(object, scope)
	if isNew {
		e.digest = digest(object.Attributes)
	}
	r.entries = append(r.entries, e)
	return isNew
}

func digest(attributes []byte) []byte {
	if rawjson.StartsEmpty(attributes) {
		return bytes.Clone(attributes)
	}
	id := rawjson.Member(attributes, "id")
	text := append(make([]byte, 0, len(id)+32), '{')
	if id != nil {
		text = append(append(append(text, `"id":`...), id...), ',')
	}
	text = strconv.AppendUint(append(text, `"hash":"`...), rawjson.Hash(attributes), 36)
	return append(text, `"}`...)
}

// Apply gives the visited objects their digests as attributes. No other reader of
// the cache may be in use, as it could still be computing one of them.
func (r *Reader) Apply(s *state.State) {
	for i := range s.Objects {
		s.Objects[i].Attributes = r.entries[i].digest
	}
}

// Fill gives wanted objects their real attributes where the cache holds those,
// and takes them off the list.
func (r *Reader) Fill(s *state.State, wanted map[*state.Object]bool) {
	for i := range s.Objects {
		if object, held := &s.Objects[i], r.entries[i].attributes; held != nil && wanted[object] {
			object.Attributes = held
			delete(wanted, object)
		}
	}
}

// Differing returns the objects on either side whose real attributes a
// comparison of two digested states needs.
func Differing(older, newer *state.State) (objects [2]map[*state.Object]bool) {
	objects = [2]map[*state.Object]bool{{}, {}}
	for _, change := range compare.States(older, newer, nil).Objects {
		if len(change.Attributes) > 0 {
			objects[0][change.Before], objects[1][change.After] = true, true
		}
	}
	return objects
}
