package hcledit

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// AddArgument adds one to a block, after those that stand before its nested blocks.
func (f File) AddArgument(block *hclsyntax.Block, name, value string) Edit {
	after := block.OpenBraceRange.End.Byte
	for _, argument := range block.Body.Attributes {
		leads := len(block.Body.Blocks) == 0 || argument.SrcRange.Start.Byte < block.Body.Blocks[0].TypeRange.Start.Byte
		if leads && argument.Name != "depends_on" {
			after = max(after, argument.SrcRange.End.Byte)
		}
	}
	return f.addLines(block, after, name+" = "+value)
}

// AddBlock adds a nested block after another, or with nil at the end.
func (f File) AddBlock(block, after *hclsyntax.Block, text string) Edit {
	end := block.OpenBraceRange.End.Byte
	for _, argument := range block.Body.Attributes {
		end = max(end, argument.SrcRange.End.Byte)
	}
	for _, child := range block.Body.Blocks {
		if child.Type != "lifecycle" { // which comes last by custom
			end = max(end, child.CloseBraceRange.End.Byte)
		}
	}
	if after != nil {
		end = after.CloseBraceRange.End.Byte
	}
	if end > block.OpenBraceRange.End.Byte && f.spacesBlocks(block) {
		text = "\n" + text
	}
	return f.addLines(block, end, text)
}

// AddBlockBefore adds a block before another of the same body.
func (f File) AddBlockBefore(next *hclsyntax.Block, text string) Edit {
	at := f.withComments(next.TypeRange.Start.Byte)
	return f.edit(at, at, asLines(text, f.indentAt(next.TypeRange.Start.Byte)))
}

// spacesBlocks reports whether an empty line sets the nested blocks of a block apart.
func (f File) spacesBlocks(block *hclsyntax.Block) bool {
	if len(block.Body.Blocks) == 0 {
		return true
	}
	return f.followsEmptyLine(f.withComments(block.Body.Blocks[len(block.Body.Blocks)-1].TypeRange.Start.Byte))
}

// addLines puts text into a block, below the line at an offset. A block on one line is spread out first.
func (f File) addLines(block *hclsyntax.Block, after int, text string) Edit {
	open, closing := block.OpenBraceRange, block.CloseBraceRange
	outer := f.indentAt(block.TypeRange.Start.Byte)
	inner := outer + step
	for _, argument := range block.Body.Attributes {
		if f.startsLine(argument.SrcRange.Start.Byte) {
			inner = f.indentAt(argument.SrcRange.Start.Byte)
		}
	}
	lines := asLines(text, inner)
	if gap, isSpaced := strings.CutPrefix(text, "\n"); isSpaced {
		lines = "\n" + asLines(gap, inner)
	}
	if f.startsLine(closing.Start.Byte) {
		return f.edit(f.lineEnd(after), f.lineEnd(after), lines)
	}
	if held := strings.TrimSpace(string(f.Source[open.End.Byte:closing.Start.Byte])); held != "" {
		lines = inner + held + "\n" + lines
	}
	return f.edit(open.End.Byte, closing.Start.Byte, "\n"+lines+outer)
}

// Append adds an argument at the end of the file.
func (f File) Append(name, value string) Edit {
	text := name + " = " + value + "\n"
	if len(f.Source) > 0 && !bytes.HasSuffix(f.Source, []byte("\n")) {
		text = "\n" + text
	}
	return f.edit(len(f.Source), len(f.Source), text)
}

// RemoveArgument takes an argument out of its block.
func (f File) RemoveArgument(at hcl.Range) Edit {
	if !f.startsLine(at.Start.Byte) {
		return f.edit(at.Start.Byte, at.End.Byte, "")
	}
	return f.edit(f.lineStart(at.Start.Byte), f.lineEnd(at.End.Byte), "")
}

// RemoveBlock takes a block out, with the comment right above it and an empty line that set it apart.
func (f File) RemoveBlock(block *hclsyntax.Block) Edit {
	start, end := f.withComments(block.TypeRange.Start.Byte), f.lineEnd(block.CloseBraceRange.End.Byte)
	if start == 0 { // that comment may be the file's
		start = f.lineStart(block.TypeRange.Start.Byte)
	}
	next := bytes.TrimSpace(f.Source[end:f.lineEnd(end)])
	switch {
	case f.followsEmptyLine(start) && (len(next) == 0 || next[0] == '}'):
		start = f.lineStart(start - 1)
	case start == 0 && len(next) == 0:
		end = f.lineEnd(end)
	}
	return f.edit(start, end, "")
}

// withComments returns the start of the line at an offset, or of the comment lines right above it.
func (f File) withComments(offset int) int {
	start := f.lineStart(offset)
	for start > 0 && isComment(string(f.Source[f.lineStart(start-1):start])) {
		start = f.lineStart(start - 1)
	}
	return start
}

func (f File) followsEmptyLine(lineStart int) bool {
	return lineStart > 0 && len(bytes.TrimSpace(f.Source[f.lineStart(lineStart-1):lineStart])) == 0
}
