package evidence

import (
	"iter"

	"github.com/tfstrata/tfstrata/internal/sys/gcpace"
	"github.com/tfstrata/tfstrata/internal/sys/packed"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// heldPerObject is roughly the size of an object with its packed attributes.
const heldPerObject = 400

// PackAttributes returns options by which reading a state keeps the attributes of
// all its objects in Packed, at about a tenth of their size. Data sources have
// theirs in plain text too.
func (s *Stack) PackAttributes(options state.ReadOptions) state.ReadOptions {
	var packer packed.Packer
	var text []byte
	visit, hold := options.Visit, gcpace.Holder(s)
	s.Packed = nil
	options.Attributes = func(instance addr.Instance) bool { return instance.Mode == addr.Data }
	options.Visit = func(object *state.Object) {
		if visit != nil {
			visit(object)
		}
		text = rawjson.Unindent(text[:0], object.Attributes)
		s.Packed = append(s.Packed, packer.Pack(object.Address.Type, text))
		hold(heldPerObject)
	}
	return options
}

// AttributesOf returns those of an object, by its index in a state. The text is
// zero if they were not kept. Once they are packed, a managed object of State has
// none of its own, so this is the only way to read them.
func (s *Stack) AttributesOf(in *state.State, i int) packed.Text {
	if in == s.State && s.StateSource != "plan" && s.Packed != nil {
		return s.Packed[i]
	}
	return packed.Plain(in.Objects[i].Attributes)
}

// ObjectsWithAttributes yields a copy of each object of State, which is valid only until the next.
func (s *Stack) ObjectsWithAttributes() iter.Seq[*state.Object] {
	return func(yield func(*state.Object) bool) {
		var object state.Object
		var text []byte
		for i := range s.State.Objects {
			text = s.AttributesOf(s.State, i).Unpack(text)
			object = s.State.Objects[i]
			object.Attributes = text
			if !yield(&object) {
				return
			}
		}
	}
}
