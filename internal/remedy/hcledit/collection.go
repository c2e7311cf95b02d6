package hcledit

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Collection is a list or an object that is written out, in either syntax.
type Collection struct {
	file     File
	at       hcl.Range
	items    []hcl.Range
	isObject bool
}

// Collection reads a list in brackets or an object in braces.
func (f File) Collection(expr hcl.Expression) Collection {
	c := Collection{file: f, at: expr.Range()}
	elements, diags := hcl.ExprList(expr)
	for _, element := range elements {
		c.items = append(c.items, element.Range())
	}
	c.isObject = diags.HasErrors()
	pairs, _ := hcl.ExprMap(expr) // a list has none
	for _, pair := range pairs {
		c.items = append(c.items, hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()))
	}
	return c
}

// AddMember adds a key at the end of an object. It is quoted where the one before it is.
func (c Collection) AddMember(key, value string) Edit {
	switch {
	case c.file.JSON:
		return c.Insert(len(c.items), c.file.Value(key)+": "+value)
	case len(c.items) > 0 && strings.HasPrefix(c.file.Text(c.items[len(c.items)-1]), `"`):
		return c.Insert(len(c.items), Quote(key)+" = "+value)
	default:
		return c.Insert(len(c.items), keyText(key)+" = "+value)
	}
}

// Insert adds an item before the one at an index, or at the end.
func (c Collection) Insert(index int, text string) Edit {
	f, open, closing := c.file, c.at.Start.Byte+1, c.at.End.Byte-1
	switch {
	case index < len(c.items) && f.startsLine(c.items[index].Start.Byte):
		at := c.items[index].Start.Byte
		return f.edit(f.withComments(at), f.withComments(at), asLines(text+",", f.indentAt(at)))
	case index < len(c.items):
		at := c.items[index].Start.Byte
		return f.edit(at, at, indented(text, f.indentAt(at))+", ")
	case f.startsLine(closing):
		return c.addLine(text)
	case len(c.items) > 0:
		at := c.items[len(c.items)-1].End.Byte
		return f.edit(at, at, ", "+indented(text, f.indentAt(at)))
	case strings.Contains(text, "\n"):
		return f.edit(open, closing, "\n"+asLines(text, f.indentAt(open)+step)+f.indentAt(open))
	case c.isObject:
		return f.edit(open, closing, " "+text+" ")
	default:
		return f.edit(open, closing, text)
	}
}

// Append adds an item at the end of a list. Where that takes no more than inserting text, the edit is one that [Edit.Appends].
func (c Collection) Append(text string) Edit {
	e := c.Insert(len(c.items), text)
	if len(c.items) == 0 {
		return e
	}
	// A list with one item to a line is rewritten from its last item to its last line.
	old := string(c.file.Source[e.Start:e.End])
	if added, keeps := strings.CutPrefix(e.Text, old); keeps {
		e = c.file.edit(e.End, e.End, added)
	} else if added, keeps := strings.CutSuffix(e.Text, old); keeps && strings.TrimSpace(old) == "" {
		e = c.file.edit(e.Start, e.Start, added)
	}
	e.Appends = e.Start == e.End
	return e
}

// addLine adds a last item to a collection that is closed on a line of its own.
func (c Collection) addLine(text string) Edit {
	f, end := c.file, c.file.lineStart(c.at.End.Byte-1)
	if len(c.items) == 0 {
		return f.edit(end, end, asLines(text, f.indentAt(end)+step))
	}
	last := c.items[len(c.items)-1]
	between := string(f.Source[last.End.Byte:end])
	switch {
	case strings.HasPrefix(strings.TrimSpace(between), ","):
		text += ","
	case !c.isObject || f.JSON:
		between = "," + between
	}
	return f.edit(last.End.Byte, end, between+asLines(text, f.indentAt(last.Start.Byte)))
}

// Remove takes out the item at an index.
func (c Collection) Remove(index int) Edit {
	f, item, isLast := c.file, c.items[index], index == len(c.items)-1
	switch {
	case f.startsLine(item.Start.Byte) && f.endsLine(item.End.Byte) && (!f.JSON || !isLast || index == 0):
		return f.edit(f.lineStart(item.Start.Byte), f.lineEnd(item.End.Byte), "")
	case !isLast:
		return f.edit(item.Start.Byte, c.items[index+1].Start.Byte, "")
	case index > 0:
		return f.edit(c.items[index-1].End.Byte, item.End.Byte, "")
	default:
		return f.edit(c.at.Start.Byte+1, c.at.End.Byte-1, "")
	}
}

// keyText quotes a key unless it can stand bare. An object that starts with for is a for expression.
func keyText(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return Quote(key)
}
