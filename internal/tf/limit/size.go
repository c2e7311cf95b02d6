package limit

import "github.com/zclconf/go-cty/cty"

// longestSorted is the longest set that is measured by its elements, and not by their type.
const longestSorted = 8

// Size is how large a value is when written out. Parts that it shares count each time, since
// comparing, converting or printing it goes through each.
type Size struct{ Elements, Text int }

// Measure returns the size of a value, or the limit that it is past.
func Measure(value cty.Value) (size Size, err error) {
	err = size.add(value, Depth)
	return size, err
}

// Check returns [ErrValue] for a size past the limits.
func (s Size) Check() error {
	if s.Elements > Elements || s.Text > TextSize {
		return ErrValue
	}
	return nil
}

func (s Size) steps() int { return s.Elements + s.Text/bytesPerStep }

func (s *Size) add(value cty.Value, levels int) error {
	value, _ = value.Unmark()
	s.Elements++
	switch kind := value.Type(); {
	case levels < 0:
		return errDeep
	case !value.IsKnown() || value.IsNull():
		return s.addType(kind, levels)
	case kind == cty.String:
		s.Text += len(value.AsString())
	case kind == cty.Number:
		if exponent := value.AsBigFloat().MantExp(nil); max(exponent, -exponent) > mostExponent {
			return ErrNumber
		}
	case kind.IsObjectType(): // its iterator would sort the names
		for name := range kind.AttributeTypes() {
			s.Text += len(name)
			if err := s.add(value.GetAttr(name), levels-1); err != nil {
				return err
			}
		}
	case kind.IsSetType() && value.LengthInt() > longestSorted: // likewise, and far more slowly
		each := Size{Elements: 1}
		if err := each.addType(kind.ElementType(), levels-1); err != nil {
			return err
		}
		s.Elements += each.Elements * value.LengthInt()
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			if err := s.add(element, levels-1); err != nil {
				return err
			}
		}
		if value.LengthInt() == 0 {
			return s.addType(kind, levels)
		}
	}
	return s.Check()
}

// addType measures a value that has no elements by its type, which can be as large.
func (s *Size) addType(kind cty.Type, levels int) error {
	var inner []cty.Type
	switch {
	case levels < 0:
		return errDeep
	case kind.IsCollectionType():
		inner = []cty.Type{kind.ElementType()}
	case kind.IsTupleType():
		inner = kind.TupleElementTypes()
	case kind.IsObjectType():
		for _, attribute := range kind.AttributeTypes() {
			inner = append(inner, attribute)
		}
	}
	s.Elements += len(inner)
	for _, part := range inner {
		if err := s.addType(part, levels-1); err != nil {
			return err
		}
	}
	return s.Check()
}
