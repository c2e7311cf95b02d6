package facts

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
)

// glances is how many objects stay decoded after a look at them.
const glances = 1024

// attributeDecoder decodes the attributes of a state's objects as they are asked for.
// Decoded, they take some thirty times the memory that the evidence keeps them in.
type attributeDecoder struct {
	stack  *evidence.Stack
	state  *state.State
	shared rawjson.Shared
	// recent holds objects by their index.
	recent map[int]map[string]any
	text   []byte
}

func newAttributeDecoder(stack *evidence.Stack, s *state.State) *attributeDecoder {
	return &attributeDecoder{stack: stack, state: s, recent: map[int]map[string]any{}}
}

// storedAttributes are those of one object in state. The zero value has none.
type storedAttributes struct {
	decoder *attributeDecoder
	index   int
}

func (a storedAttributes) exist() bool {
	return a.decoder != nil && !a.decoder.stack.AttributesOf(a.decoder.state, a.index).IsZero()
}

// text is valid until that of another object is asked for.
func (a storedAttributes) text() []byte {
	d := a.decoder
	d.text = d.stack.AttributesOf(d.state, a.index).Unpack(d.text)
	return d.text
}

func (a storedAttributes) decode() map[string]any {
	return value.SharedAttributes(a.text(), &a.decoder.shared)
}

// pick decodes just the named attributes.
func (a storedAttributes) pick(names []string) map[string]any {
	picked := rawjson.Pick(a.text(), func(name string) bool { return slices.Contains(names, name) })
	return value.SharedAttributes(picked, &a.decoder.shared)
}

// glance is decode for an object that is not worth keeping, though it may soon be asked for again.
func (a storedAttributes) glance() map[string]any {
	recent := a.decoder.recent
	if recent[a.index] == nil {
		if len(recent) == glances {
			clear(recent)
		}
		recent[a.index] = a.decode()
	}
	return recent[a.index]
}
