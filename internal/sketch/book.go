package sketch

import (
	"hash/maphash"
	"sync"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Book holds the sketches of several states, so that the work on an object that
// they share byte for byte, as they do most, is done once. Its pads may be used
// at the same time, and its zero value is empty.
type Book struct {
	mutex    sync.Mutex
	sketches map[fingerprint]*[]byte
}

// NewPad returns a pad for one more state.
func (b *Book) NewPad() *Pad { return &Pad{book: b} }

// place returns where an object's sketch is kept. Whoever is first fills it.
func (b *Book) place(object *state.Object, scope string) (sketch *[]byte, isFirst bool) {
	key := fingerprintOf(object, scope)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if sketch = b.sketches[key]; sketch != nil {
		return sketch, false
	}
	if b.sketches == nil {
		b.sketches = map[fingerprint]*[]byte{}
	}
	sketch = new([]byte)
	b.sketches[key] = sketch
	return sketch, true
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
