package state

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/input"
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
			if whole = whole && step != (addr.Step{}); whole {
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
			step.Attr = string(d.Text())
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

// fieldStep spells a member as an attribute where it can: JSON does not say
// which are map keys.
func fieldStep(name string) addr.Step {
	if hclsyntax.ValidIdentifier(name) {
		return addr.Step{Attr: name}
	}
	return addr.Step{Key: addr.StringKey(name)}
}
