package state

import "github.com/tfstrata/tfstrata/state/addr"

const chunkLength = 1024

// store holds finished objects until their number is known. It is in memory
// together with the final list, so it is kept small: the instances of a resource
// mostly differ in their keys alone, and then share the rest.
type store struct {
	// One slice that grows would leave copies behind, several times its own size.
	chunks [][]stored
	latest *Object
	count  int
}

// stored is an object that is like another, but for its key.
type stored struct {
	like *Object
	key  addr.Key
}

func (s *store) add(object *Object) {
	if s.latest == nil || !differInKeyAlone(s.latest, object) {
		s.latest = new(*object)
	}
	if s.count%chunkLength == 0 {
		s.chunks = append(s.chunks, make([]stored, 0, chunkLength))
	}
	last := &s.chunks[len(s.chunks)-1]
	*last = append(*last, stored{s.latest, object.Address.Key})
	s.count++
}

func (s *store) objects() []Object {
	if s.count == 0 {
		return nil
	}
	objects := make([]Object, s.count)
	for i := range objects {
		entry := s.chunks[i/chunkLength][i%chunkLength]
		objects[i] = *entry.like
		objects[i].Address.Key = entry.key
	}
	return objects
}

func differInKeyAlone(a, b *Object) bool {
	address := b.Address
	address.Key = a.Address.Key
	return a.Address == address && a.Deposed == b.Deposed && a.Provider == b.Provider && a.ProviderKey == b.ProviderKey && a.Tainted == b.Tainted &&
		a.CreateBeforeDestroy == b.CreateBeforeDestroy && a.SkipDestroy == b.SkipDestroy && a.SchemaVersion == b.SchemaVersion && a.Private == b.Private &&
		a.Identity == b.Identity &&
		isShared(a.Dependencies, b.Dependencies) && isShared(a.Attributes, b.Attributes) && isShared(a.Sensitive, b.Sensitive)
}

// isShared reports whether two lists are one in memory, as interned lists are.
func isShared[T any](a, b []T) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}
