// Package packed keeps many texts in little memory, where those of one kind are
// much alike. Each is compressed alone, against the first few of its kind, so
// that any one can be read back at once.
package packed

import (
	"fmt"

	"github.com/klauspost/compress/s2"
)

// sampleSize is how many bytes of a kind are kept as they are, to compress the
// rest against. A kind with less is not worth the tables that compressing takes.
const sampleSize = s2.MaxDictSize / 2

// Text is one text. The zero Text stands for none.
type Text struct {
	// sample is nil where data is not compressed.
	sample *s2.Dict
	data   string
}

// Plain returns a copy of a text that is not compressed.
func Plain(text []byte) Text { return Text{data: string(text)} }

// IsZero reports whether there is no text.
func (t Text) IsZero() bool { return t.data == "" }

// Unpack returns the text. It overwrites buffer if that has room, and buffer may be nil.
func (t Text) Unpack(buffer []byte) []byte {
	if t.sample == nil {
		return append(buffer[:0], t.data...)
	}
	text, err := t.sample.Decode(buffer[:cap(buffer)], []byte(t.data))
	if err != nil {
		panic(fmt.Errorf("a text that was packed in memory cannot be unpacked: %w", err))
	}
	return text
}

// Packer packs texts. Its zero value is ready, and the texts outlast it.
type Packer struct {
	kinds   map[string]*kind
	scratch []byte
}

// kind gathers texts in first until they are enough for a sample.
type kind struct {
	first  []byte
	sample *s2.Dict
}

// Pack returns a copy of a text.
func (p *Packer) Pack(kindName string, text []byte) Text {
	k := p.kind(kindName)
	if k.sample != nil && len(text) > 0 {
		p.scratch = k.sample.Encode(p.scratch[:cap(p.scratch)], text)
		return Text{k.sample, string(p.scratch)}
	}
	k.first = append(k.first, text[:min(len(text), sampleSize-len(k.first))]...)
	if len(k.first) == sampleSize {
		k.sample, k.first = s2.MakeDict(k.first, nil), nil
	}
	return Plain(text)
}

func (p *Packer) kind(name string) *kind {
	if p.kinds == nil {
		p.kinds = map[string]*kind{}
	}
	if p.kinds[name] == nil {
		p.kinds[name] = &kind{}
	}
	return p.kinds[name]
}
