package report

import "github.com/tfstrata/tfstrata/internal/tf/value"

// Redacted stands in for a value that is withheld.
const Redacted = "(sensitive)"

// Value is an attribute's value. A nil *Value is left out of the document,
// which is not the same as null.
type Value struct{ JSON any }

// MarshalJSON writes the value itself.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(value.Encode(v.JSON)), nil }

// UnmarshalJSON keeps every digit of a number.
func (v *Value) UnmarshalJSON(text []byte) (err error) {
	v.JSON, err = value.Decode(text)
	return err
}

// UnlessNull leaves a value out of the document where it is null.
func UnlessNull(v any) *Value {
	if v == nil {
		return nil
	}
	return &Value{JSON: v}
}
