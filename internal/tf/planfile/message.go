package planfile

import (
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// The fields in use of the entry "tfplan", a Protocol Buffers message.
const (
	versionField   protowire.Number = 1
	variablesField protowire.Number = 2
	changesField   protowire.Number = 3
	driftField     protowire.Number = 18

	// Of an entry in a map, and of an encoded value.
	keyField     protowire.Number = 1
	valueField   protowire.Number = 2
	msgpackField protowire.Number = 1

	// Of a change, whether planned or drift.
	addressField         protowire.Number = 13
	previousAddressField protowire.Number = 14
)

// knownVersion is the format of every supported release of both binaries.
const knownVersion = 3

var errUnknownFormat = errors.New("the plan file has a format that is not known")

// message is the fields of a message, in order.
type message []field

type field struct {
	number protowire.Number
	// encoded is all of the field, and content its text or its inner message.
	encoded, content []byte
}

func bytesField(number protowire.Number, content []byte) field {
	return field{number, protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content), content}
}

func parseMessage(encoded []byte) (m message, err error) {
	for len(encoded) > 0 {
		number, kind, size := protowire.ConsumeField(encoded)
		if size < 0 {
			return nil, errUnknownFormat
		}
		_, _, tagSize := protowire.ConsumeTag(encoded)
		content := encoded[tagSize:size]
		if kind == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(content)
		}
		m, encoded = append(m, field{number, encoded[:size], content}), encoded[size:]
	}
	return m, nil
}

func readPlanMessage(r io.Reader) (message, error) {
	encoded, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	m, err := parseMessage(encoded)
	if version, _ := protowire.ConsumeVarint(m.get(versionField)); err != nil || version != knownVersion {
		return nil, errUnknownFormat
	}
	return m, nil
}

// all returns the entries of a repeated field.
func (m message) all(number protowire.Number) (fields []field) {
	for _, f := range m {
		if f.number == number {
			fields = append(fields, f)
		}
	}
	return fields
}

// get returns the content of a field, or nil. Where it stands twice, the last counts.
func (m message) get(number protowire.Number) (content []byte) {
	for _, f := range m.all(number) {
		content = f.content
	}
	return content
}

func (m message) encode() (encoded []byte) {
	for _, f := range m {
		encoded = append(encoded, f.encoded...)
	}
	return encoded
}
