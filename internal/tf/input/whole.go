package input

import (
	"bytes"
	"io"
)

// unchecked is how much of a document is held without a look at it.
const unchecked = 64 << 20

// ReadJSON returns all of a document that [Open] has decoded, for a decoder that needs it whole. A large one is
// checked as it comes, so that one endless value or text that is no JSON is refused before it fills the memory.
func ReadJSON(r io.Reader) ([]byte, error) {
	head, err := io.ReadAll(io.LimitReader(r, unchecked))
	if err != nil || len(head) < unchecked {
		return head, err
	}
	text := pieces{head}
	if err := CheckJSON(io.MultiReader(bytes.NewReader(head), io.TeeReader(r, &text))); err != nil {
		return nil, err
	}
	return bytes.Join(text, nil), nil
}

// pieces grows without the copies that one buffer leaves behind.
type pieces [][]byte

func (p *pieces) Write(piece []byte) (int, error) {
	*p = append(*p, bytes.Clone(piece))
	return len(piece), nil
}
