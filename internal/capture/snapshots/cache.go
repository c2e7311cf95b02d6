package snapshots

import (
	"bytes"
	"hash/maphash"
	"sync"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Cache holds the digests of several states. Most objects are the same byte for
// byte from one snapshot to the next, and such an object is digested only once.
// Its readers may be used at the same time, and its zero value is empty.
type Cache struct {
	// Room is how many bytes of attributes to keep, of objects that have been seen
	// only once. Where two states are read side by side, those are mostly the
	// objects that differ.
	Room int

	mutex   sync.Mutex
	entries map[fingerprint]*entry
	held    int
}

// entry is shared by all identical copies of an object.
type entry struct {
	digest []byte
	// attributes is nil unless they are held.
	attributes []byte
}

// NewReader returns a reader for one more state.
func (c *Cache) NewReader() *Reader { return &Reader{cache: c} }

// enter returns an object's entry. The first caller must fill in its digest.
func (c *Cache) enter(object *state.Object, scope string) (e *entry, isFirst bool) {
	key := fingerprintOf(object, scope)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	e = c.entries[key]
	if e != nil {
		c.held, e.attributes = c.held-len(e.attributes), nil
		return e, false
	}
	if c.entries == nil {
		c.entries = map[fingerprint]*entry{}
	}
	e = new(entry)
	c.entries[key] = e
	if held := c.held + len(object.Attributes); held <= c.Room {
		c.held, e.attributes = held, bytes.Clone(object.Attributes)
	}
	return e, true
}

// fingerprint stands for an object's attributes, and for all else that decides
// which of them are secret.
type fingerprint struct{ attributes, rest uint64 }

// seed is random, so that nobody can make two objects collide on purpose.
var seed = maphash.MakeSeed()

func fingerprintOf(object *state.Object, scope string) fingerprint {
	rest := maphash.Comparable(seed, struct {
		address         addr.Instance
		provider, scope string
	}{object.Address, object.Provider.Source, scope})
	for _, mark := range object.Sensitive {
		rest = chain(rest, len(mark))
		for _, step := range mark {
			rest = chain(rest, step)
		}
	}
	return fingerprint{maphash.Bytes(seed, object.Attributes), rest}
}

func chain[T comparable](sum uint64, next T) uint64 {
	return maphash.Comparable(seed, [2]uint64{sum, maphash.Comparable(seed, next)})
}
