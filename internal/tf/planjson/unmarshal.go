package planjson

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
)

// Unmarshal decodes plan JSON into the types of terraform-json. Numbers keep every digit.
// A plan has each object several times, so a string that comes again is not stored again.
// The error may quote a secret.
func Unmarshal[T any](text []byte, into *T) error {
	shared := rawjson.Shared{ScalarsOnly: true}
	values := json.UnmarshalFromFunc(func(d *jsontext.Decoder, v *any) error {
		raw, err := d.ReadValue()
		*v = shared.Decode(raw)
		return err
	})
	objects := json.UnmarshalFromFunc(func(d *jsontext.Decoder, v *map[string]any) error {
		if d.PeekKind() != '{' {
			return errors.ErrUnsupported // which leaves it to the decoder
		}
		raw, err := d.ReadValue()
		*v = shared.DecodeObject(raw)
		return err
	})
	return json.Unmarshal(text, into, jsonv1.DefaultOptionsV1(), json.WithUnmarshalers(json.JoinUnmarshalers(values, objects)))
}
