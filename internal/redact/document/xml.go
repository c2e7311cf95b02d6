package document

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// readXML returns the elements in a text, up to its first fault. It reports
// whether they are all that the text holds.
func readXML(text string) (documents []any, whole bool) {
	if !strings.Contains(text, "</") && !strings.Contains(text, "/>") {
		return nil, false
	}
	reader := xmlReader{Decoder: xml.NewDecoder(strings.NewReader(text))}
	reader.Strict = false
	reader.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // it is UTF-8 by now
	var top members
	outside := reader.content(&top, 0)
	return append(top.list(), reader.comments), errors.Is(reader.err, io.EOF) && outside == ""
}

type xmlReader struct {
	*xml.Decoder
	comments Words
	err      error
}

// mostNested keeps a text of nothing but start tags from exhausting the stack.
const mostNested = 1000

// content adds the elements up to the next end tag, and returns the text between them.
func (r *xmlReader) content(children *members, depth int) string {
	var text strings.Builder
	for r.err == nil {
		var token xml.Token
		token, r.err = r.Token()
		switch token := token.(type) {
		case xml.StartElement:
			children.add(token.Name.Local, r.element(token, depth+1))
		case xml.CharData:
			text.Write(token)
		case xml.Comment:
			r.comments = append(r.comments, string(token))
		case xml.EndElement:
			return strings.TrimSpace(text.String())
		}
	}
	return strings.TrimSpace(text.String())
}

// element calls the text "value" where it stands beside attributes or children.
func (r *xmlReader) element(start xml.StartElement, depth int) any {
	if depth == mostNested {
		r.err = errors.New("nested too deeply")
	}
	var children members
	for _, attribute := range start.Attr {
		if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			children.add(attribute.Name.Local, scalar(attribute.Value))
		}
	}
	text := r.content(&children, depth)
	if children == nil {
		return scalar(text)
	}
	if text != "" {
		children.add("value", scalar(text))
	}
	return children.value()
}
