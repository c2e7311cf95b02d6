package state

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// flatmap is how Terraform kept attributes before 0.12: every value is a
// string under a dotted key, a list has its length under "#", and a map under
// "%" (or "#" before format 3).
type flatmap map[string]string

// maxFlatDepth is far above any real schema. Deeper keys stay dotted.
const maxFlatDepth = 64

// readFlatmap returns nil where nobody wants attributes.
func (r *reader) readFlatmap() flatmap {
	if !r.wantsAttributes() {
		r.readAttributes()
		return nil
	}
	flat := flatmap{}
	for text := range r.Members() {
		key := string(text)
		if r.Peek() == '"' {
			flat[key] = string(r.Text())
		} else if raw := string(r.Raw()); raw != "null" {
			flat[key] = raw
		}
	}
	return flat
}

// expand returns the attributes as nested JSON. Numbers and booleans stay
// strings, as only the provider's schema knows their types.
func (f flatmap) expand() []byte {
	// Strings, lists and maps always encode.
	text, _ := json.Marshal(f.object(0), json.Deterministic(true), input.Lenient)
	return text
}

// object expands keys whose first step is a name with no dot in it.
func (f flatmap) object(depth int) map[string]any {
	return f.group(depth, func(string) bool { return true })
}

// group nests the keys whose first step isNested, and leaves the others whole.
func (f flatmap) group(depth int, isNested func(step string) bool) map[string]any {
	members := map[string]any{}
	nested := map[string]flatmap{}
	for key, value := range f {
		step, rest, dotted := strings.Cut(key, ".")
		// A step that has a value of its own has no room for others.
		if _, taken := f[step]; !dotted || taken || depth > maxFlatDepth || !isNested(step) {
			members[key] = value
			continue
		}
		if nested[step] == nil {
			nested[step] = flatmap{}
		}
		nested[step][rest] = value
	}
	for step, inner := range nested {
		members[step] = inner.value(depth + 1)
	}
	return members
}

// value expands, and uses up, the keys below one step.
func (f flatmap) value(depth int) any {
	isList, isMap := f.take("#"), f.take("%")
	switch {
	case !isList && !isMap:
		return f.object(depth)
	case !isMap && f.hasOnlyIndexes():
		return f.list(depth)
	}
	// The keys of a map may hold dots, so only a length shows nesting.
	return f.group(depth, func(step string) bool { return f[step+".#"] != "" || f[step+".%"] != "" })
}

func (f flatmap) take(key string) bool {
	_, ok := f[key]
	delete(f, key)
	return ok
}

// hasOnlyIndexes reports whether every key starts with an index, or with the
// hash of a set's element.
func (f flatmap) hasOnlyIndexes() bool {
	for key := range f {
		if step, _, _ := strings.Cut(key, "."); step == "" || strings.Trim(step, "0123456789~-") != "" {
			return false
		}
	}
	return true
}

func (f flatmap) list(depth int) []any {
	members := f.object(depth)
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }
	list := make([]any, 0, len(members))
	for _, index := range slices.SortedFunc(maps.Keys(members), byNumber) {
		list = append(list, members[index])
	}
	return list
}
