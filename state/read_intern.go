package state

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/state/addr"
)

// interned holds one copy of each thing that a state repeats, so that it is
// parsed once and stored once.
type interned struct {
	names     map[string]string
	modules   map[string]addr.ModuleInstance
	providers map[string]*Provider
	// resources is keyed by every spelling met, and holds nil for what is no address.
	resources    map[string]*addr.Resource
	dependencies map[fingerprint][]*addr.Resource
	paths        map[fingerprint][]addr.Path

	seeds [2]maphash.Seed
	// The rest is scratch space for parsing a list that is seen for the first time.
	text    bytes.Reader
	decoder *input.Decoder
	list    []*addr.Resource
}

// fingerprint stands for the text of a list, which is too large to keep as a
// key. With 128 bits and random seeds, two texts do not collide.
type fingerprint [2]uint64

func newInterned() interned {
	return interned{
		names:        map[string]string{},
		modules:      map[string]addr.ModuleInstance{},
		providers:    map[string]*Provider{},
		resources:    map[string]*addr.Resource{},
		dependencies: map[fingerprint][]*addr.Resource{},
		paths:        map[fingerprint][]addr.Path{},
		seeds:        [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()},
		decoder:      input.NewDecoder(new(bytes.Reader)),
	}
}

// readName reads a string that many resources have, such as a type.
func (r *reader) readName() string {
	text := r.Text()
	name, ok := r.shared.names[string(text)]
	if !ok {
		name = string(text)
		r.shared.names[name] = name
	}
	return name
}

func (r *reader) module(text []byte) addr.ModuleInstance {
	module, ok := r.shared.modules[string(text)]
	if !ok {
		var err error
		if module, err = addr.ParseModuleInstance(string(text)); err != nil {
			r.Reject("a module address")
		}
		r.shared.modules[string(text)] = module
	}
	return module
}

func (r *reader) provider(text, resourceType string) *Provider {
	implied, _, _ := strings.Cut(resourceType, "_") // legacy states omit the provider that the type is named after
	text = cmp.Or(text, implied)
	provider, ok := r.shared.providers[text]
	if !ok {
		parsed, ok := parseProvider(text)
		if !ok {
			r.Reject("a resource with a valid provider address")
		}
		provider = &parsed
		r.shared.providers[text] = provider
	}
	return provider
}

// readShared reads a value, and parses it only if its text is new to the cache.
func readShared[T any](r *reader, cache map[fingerprint][]T, want string, parse func(*input.Decoder) []T) []T {
	raw, in := r.Raw(), &r.shared
	if raw == nil || string(raw) == "[]" {
		return nil
	}
	key := fingerprint{maphash.Bytes(in.seeds[0], raw), maphash.Bytes(in.seeds[1], raw)}
	list, ok := cache[key]
	if !ok {
		in.text.Reset(raw)
		in.decoder.Reset(&in.text)
		list = slices.Clip(parse(in.decoder))
		if in.decoder.Err() != nil {
			r.Reject(want)
		}
		cache[key] = list
	}
	return list
}

func (r *reader) readDependencies() []*addr.Resource {
	in := &r.shared
	return readShared(r, in.dependencies, "a list of dependencies", func(d *input.Decoder) []*addr.Resource {
		in.list = in.list[:0]
		for range d.Elements() {
			if resource := in.resource(d.Text()); resource != nil {
				in.list = append(in.list, resource)
			}
		}
		return append([]*addr.Resource(nil), in.list...)
	})
}

// resource returns nil for text that is no resource address.
func (in *interned) resource(text []byte) *addr.Resource {
	shared, ok := in.resources[string(text)]
	if ok {
		return shared
	}
	spelling := string(text)
	if resource, err := addr.ParseResource(spelling); err == nil {
		shared = in.intern(resource)
	}
	in.resources[spelling] = shared
	return shared
}

// intern returns nil for what only looks like a resource.
func (in *interned) intern(resource addr.Resource) *addr.Resource {
	if slices.Contains(notTypes, resource.Type) {
		return nil
	}
	usual := resource.String()
	if in.resources[usual] == nil {
		in.resources[usual] = &resource
	}
	return in.resources[usual]
}

// notTypes start the references in old states that only look like resources.
var notTypes = []string{"module", "data", "var", "local", "path", "count", "each", "self", "terraform"}

// withRelative returns list and the dependencies that start from module, each once.
func (in *interned) withRelative(list []*addr.Resource, module addr.Module, relative []string) []*addr.Resource {
	list = slices.Clone(list)
	for _, text := range relative {
		if resource, ok := parseRelative(module, text); ok {
			if shared := in.intern(resource); shared != nil {
				list = append(list, shared)
			}
		}
	}
	slices.SortFunc(list, func(a, b *addr.Resource) int { return a.Compare(*b) })
	return slices.Clip(slices.Compact(list))
}
