package state

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// parseSensitivePaths reads sensitive_attributes: a list of lists of steps. A
// path ends before a step that no [addr.Path] can hold, such as an element of a
// set, which marks more and never less.
func parseSensitivePaths(d *input.Decoder) []addr.Path {
	var paths []addr.Path
	for range d.Elements() {
		path, whole := addr.Path{}, true
		for range d.Elements() {
			step := parseStep(d)
			whole = whole && step != (addr.Step{})
			if whole {
				path = append(path, step)
			}
		}
		paths = append(paths, slices.Clip(path))
	}
	return paths
}

// parseStep reads {"type": "get_attr", "value": NAME} or
// {"type": "index", "value": {"type": TYPE, "value": KEY}}, and returns the
// zero Step for anything else.
func parseStep(d *input.Decoder) (step addr.Step) {
	for range d.Member("value") {
		switch d.Peek() {
		case '"':
			step = fieldStep(string(d.Text()))
		case '{':
			for range d.Member("value") {
				step.Key = parseStepKey(d)
			}
		default:
			d.Skip()
		}
	}
	return step
}

func parseStepKey(d *input.Decoder) addr.Key {
	if d.Peek() == '"' {
		return addr.StringKey(string(d.Text()))
	}
	if index, err := strconv.ParseUint(string(d.Raw()), 10, 31); err == nil {
		return addr.IntKey(int(index))
	}
	return addr.Key{}
}

// throughWrappers makes recorded paths true of raw attributes. Raw state stores
// a value of dynamic type, such as the input of terraform_data, as
// {"value": ..., "type": ...}, and its paths leave out that "value". Followed as
// they are, they would lead past the secret.
func throughWrappers(paths []addr.Path, attributes []byte) []addr.Path {
	isDeep := func(path addr.Path) bool { return len(path) > 1 }
	if !slices.ContainsFunc(paths, isDeep) || !bytes.Contains(attributes, []byte(`"value"`)) {
		return paths
	}
	var root any
	err := json.Unmarshal(attributes, &root, input.Lenient)
	followed := make([]addr.Path, len(paths))
	for i, path := range paths {
		if err != nil {
			// Only a number beyond float64 gets here. Mark the whole attribute.
			path = path[:min(len(path), 1)]
		}
		followed[i] = follow(path, root)
	}
	return followed
}

func follow(path addr.Path, v any) addr.Path {
	followed := make(addr.Path, 0, len(path)+1)
	for i, step := range path {
		if inner, ok := unwrap(v); ok && i > 0 {
			followed, v = append(followed, addr.Step{Attr: "value"}), inner
		}
		followed = append(followed, step)
		v = value.Get(v, path[i:i+1])
	}
	return slices.Clip(followed)
}

// unwrap recognises a wrapped collection by its type, such as ["map", "string"].
func unwrap(v any) (inner any, ok bool) {
	object, _ := v.(map[string]any)
	typeOf, _ := object["type"].([]any)
	inner, ok = object["value"]
	if !ok || len(object) != 2 || len(typeOf) < 2 {
		return nil, false
	}
	kind, _ := typeOf[0].(string)
	return inner, slices.Contains([]string{"object", "map", "tuple", "list", "set"}, kind)
}

// parseSensitiveTree reads sensitive_values: the shape of the attributes, with
// true at each sensitive place.
func parseSensitiveTree(d *input.Decoder) []addr.Path {
	var paths []addr.Path
	var walk func(path addr.Path)
	walk = func(path addr.Path) {
		switch d.Peek() {
		case '{':
			for name := range d.Members() {
				walk(append(path, fieldStep(string(name))))
			}
		case '[':
			index := 0
			for range d.Elements() {
				walk(append(path, addr.Step{Key: addr.IntKey(index)}))
				index++
			}
		default:
			if d.Bool() {
				paths = append(paths, slices.Clip(slices.Clone(path)))
			}
		}
	}
	walk(addr.Path{})
	return paths
}

// fieldStep spells a member as an attribute where HCL can, and else as a key.
func fieldStep(name string) addr.Step {
	if hclsyntax.ValidIdentifier(name) {
		return addr.Step{Attr: name}
	}
	return addr.Step{Key: addr.StringKey(name)}
}
