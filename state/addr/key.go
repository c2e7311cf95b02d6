package addr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// KeyKind says which meta-argument made a [Key].
type KeyKind uint8

// The kinds of key, in the order in which they sort.
const (
	NoKey      KeyKind = iota // neither count nor for_each
	CountKey                  // count
	ForEachKey                // for_each
)

// Key tells the instances of one block apart. The zero Key is that of a block
// with neither count nor for_each.
type Key struct {
	name  string
	index int
	kind  KeyKind
}

// IntKey returns the key of a counted instance.
func IntKey(index int) Key { return Key{kind: CountKey, index: index} }

// StringKey returns the key of a for_each instance.
func StringKey(name string) Key { return Key{kind: ForEachKey, name: name} }

// Kind says which meta-argument made the key.
func (k Key) Kind() KeyKind { return k.kind }

// Index returns the number of a [CountKey], and 0 for any other.
func (k Key) Index() int { return k.index }

// Name returns the text of a [ForEachKey], and "" for any other.
func (k Key) Name() string { return k.name }

// String returns the key with its brackets, or "" for the zero Key.
func (k Key) String() string {
	switch k.kind {
	case CountKey:
		return "[" + strconv.Itoa(k.index) + "]"
	case ForEachKey:
		return "[" + quote(k.name) + "]"
	default:
		return ""
	}
}

// Compare orders keys by kind, then numbers by value and names by text.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.kind, other.kind), cmp.Compare(k.index, other.index), strings.Compare(k.name, other.name))
}

// quote writes text as an HCL string, so that an address can be pasted into code.
func quote(text string) string {
	if isPlain(text) {
		return `"` + text + `"`
	}
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// isPlain reports whether text stands for itself between HCL quotes. Nearly
// every key does, and the HCL library costs microseconds for each.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '{' {
			return false
		}
	}
	return true
}
