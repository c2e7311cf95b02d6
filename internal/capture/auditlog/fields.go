package auditlog

import "github.com/tfstrata/tfstrata/internal/sys/rawjson"

// fields are the members of a JSON object, as pieces of its text. Most records are passed
// over after a look at a few of them, so none is decoded before it is asked for.
type fields []field

type field struct{ name, value []byte }

// split replaces the fields by those of a value. What is no object has none.
func (f *fields) split(value []byte) fields {
	*f = (*f)[:0]
	if len(value) > 0 && value[0] == '{' {
		for name, member := range rawjson.Members(value) {
			*f = append(*f, field{name, member})
		}
	}
	return *f
}

// raw returns the JSON of a member, or nil where it is absent or null.
func (f fields) raw(name string) []byte {
	for _, member := range f {
		if string(member.name) == name && string(member.value) != "null" {
			return member.value
		}
	}
	return nil
}

func (f fields) has(name string) bool { return f.raw(name) != nil }

// bytes returns the content of a string, or the JSON of a number or a boolean. It returns
// nil for an object or an array, so that no parameters can pass for a text that is printed.
func (f fields) bytes(name string) []byte {
	value := f.raw(name)
	if len(value) == 0 || value[0] == '{' || value[0] == '[' {
		return nil
	}
	return rawjson.Text(value)
}

func (f fields) text(name string) string { return string(f.bytes(name)) }

// object returns the fields of a member.
func (f fields) object(name string) (inner fields) { return inner.split(f.raw(name)) }
