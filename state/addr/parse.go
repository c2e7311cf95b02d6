package addr

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// ParsePath reads an attribute path such as tags["Owner"].
func ParsePath(text string) (Path, error) {
	if path, ok := scanPlain(text); ok {
		return path, nil
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, fmt.Errorf("%q is not an address: write names joined by dots, with keys as [0] or [\"key\"]", text)
	}
	path := make(Path, len(traversal))
	for i, part := range traversal {
		step, err := stepOf(part)
		if err != nil {
			return nil, fmt.Errorf("%q is not an address: %w", text, err)
		}
		path[i] = step
	}
	return path, nil
}

// ParseModuleInstance reads an address such as module.net["eu"]. The empty
// text is the root.
func ParseModuleInstance(text string) (ModuleInstance, error) {
	if text == "" {
		return ModuleInstance{}, nil
	}
	path, err := ParsePath(text)
	if err != nil {
		return ModuleInstance{}, err
	}
	calls, rest := takeCalls(path)
	if len(rest) > 0 {
		return ModuleInstance{}, fmt.Errorf("%q is not a module address such as module.name", text)
	}
	return ModuleInstance{}.Child(calls...), nil
}

// ParseInstance reads an address such as module.net.aws_subnet.private[0].
func ParseInstance(text string) (Instance, error) {
	path, err := ParsePath(text)
	if err != nil {
		return Instance{}, err
	}
	calls, rest := takeCalls(path)
	instance := Instance{Module: ModuleInstance{}.Child(calls...)}
	if n := len(rest); n > 0 && rest[n-1].Attr == "" {
		instance.Key, rest = rest[n-1].Key, rest[:n-1]
	}
	if len(rest) == 3 {
		if mode, ok := modePrefixes[rest[0].Attr]; ok {
			instance.Mode, rest = mode, rest[1:]
		}
	} else if len(rest) == 2 && rest[0].Attr == "data" {
		rest = nil
	}
	if len(rest) != 2 || rest[0].Attr == "" || rest[1].Attr == "" || rest[0].Attr == "module" {
		return Instance{}, fmt.Errorf("%q is not a resource address such as type.name or module.name.type.name[0]", text)
	}
	instance.Type, instance.Name = rest[0].Attr, rest[1].Attr
	return instance, nil
}

// ParseResource reads an address such as module.net.aws_subnet.private. Keys
// are accepted and left out, as old states record dependencies with them.
func ParseResource(text string) (Resource, error) {
	instance, err := ParseInstance(text)
	return instance.Resource(), err
}

var modePrefixes = map[string]Mode{"data": Data, "ephemeral": Ephemeral}

// takeCalls splits the leading module steps off a path.
func takeCalls(path Path) (calls []Call, rest Path) {
	for len(path) >= 2 && path[0].Attr == "module" && path[1].Attr != "" {
		call := Call{Name: path[1].Attr}
		path = path[2:]
		if len(path) > 0 && path[0].Attr == "" {
			call.Key, path = path[0].Key, path[1:]
		}
		calls = append(calls, call)
	}
	return calls, path
}

func stepOf(part hcl.Traverser) (Step, error) {
	switch part := part.(type) {
	case hcl.TraverseRoot:
		return Step{Attr: part.Name}, nil
	case hcl.TraverseAttr:
		return Step{Attr: part.Name}, nil
	case hcl.TraverseIndex:
		if part.Key.Type() == cty.String {
			return Step{Key: StringKey(part.Key.AsString())}, nil
		}
		if n, accuracy := part.Key.AsBigFloat().Int64(); accuracy == big.Exact && n >= 0 && n <= math.MaxInt32 {
			return Step{Key: IntKey(int(n))}, nil
		}
	}
	return Step{}, errors.New("a key must be a whole number or a quoted string")
}

// scanPlain reads a path made of ASCII names and keys with no escapes, and
// reports false for anything else. A large state holds millions of addresses,
// and this is some fifty times faster than the HCL parser.
func scanPlain(text string) (Path, bool) {
	path := make(Path, 0, strings.Count(text, ".")+2)
	for {
		n := nameLength(text)
		if n == 0 {
			return nil, false
		}
		path, text = append(path, Step{Attr: text[:n]}), text[n:]
		for strings.HasPrefix(text, "[") {
			inner, rest, closed := strings.Cut(text[1:], "]")
			key, ok := plainKey(inner)
			if !closed || !ok {
				return nil, false
			}
			path, text = append(path, Step{Key: key}), rest
		}
		if text == "" {
			return path, true
		}
		if text[0] != '.' {
			return nil, false
		}
		text = text[1:]
	}
}

func nameLength(text string) int {
	for i := range len(text) {
		c := text[i]
		letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return i
		}
	}
	return len(text)
}

func plainKey(text string) (Key, bool) {
	if n := len(text); n >= 2 && text[0] == '"' && text[n-1] == '"' {
		return StringKey(text[1 : n-1]), isPlain(text[1 : n-1])
	}
	index, err := strconv.ParseUint(text, 10, 31)
	return IntKey(int(index)), err == nil
}
