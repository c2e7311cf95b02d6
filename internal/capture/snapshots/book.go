package snapshots

import (
	"bytes"
	"hash/maphash"
	"sync"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Book holds the sketches of several states, so that the work on an object that
// they share byte for byte, as they do most, is done once. Its pads may be used
// at the same time, and its zero value is empty.
type Book struct {
	// Room is how many bytes of attributes to hold, of objects that have no twin
	// yet. Where two states are read side by side, few but those that differ stay so.
	Room int

	mutex   sync.Mutex
	entries map[fingerprint]*entry
	held    int
}

// entry is what a book has of an object and its twins.
type entry struct {
	sketch []byte
	// attributes is nil unless they are held.
	attributes []byte
}

// NewPad returns a pad for one more state.
func (b *Book) NewPad() *Pad { return &Pad{book: b} }

// enter returns an object's entry. Whoever is first draws its sketch.
func (b *Book) enter(object *state.Object, scope string) (e *entry, isFirst bool) {
	key := fingerprintOf(object, scope)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if e = b.entries[key]; e != nil {
		b.held, e.attributes = b.held-len(e.attributes), nil
		return e, false
	}
	if b.entries == nil {
		b.entries = map[fingerprint]*entry{}
	}
	e = new(entry)
	b.entries[key] = e
	if held := b.held + len(object.Attributes); held <= b.Room {
		b.held, e.attributes = held, bytes.Clone(object.Attributes)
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
