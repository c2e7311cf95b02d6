package hcledit

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// FormatLike formats as `terraform fmt` does what was so in an earlier version: the whole file, or else each such block.
func (f File) FormatLike(earlier []byte) []byte {
	if f.JSON {
		return f.Source
	}
	if isFormatted(earlier) {
		return hclwrite.Format(f.Source)
	}
	was := partsOf(earlier)
	var edits []Edit
	for name, at := range partsOf(f.Source) {
		if old, existed := was[name]; existed && isFormatted(old.SliceBytes(earlier)) {
			edits = append(edits, Edit{Start: at.Start.Byte, End: at.End.Byte, Text: string(hclwrite.Format(at.SliceBytes(f.Source)))})
		}
	}
	return Apply(f.Source, edits)
}

func isFormatted(source []byte) bool { return bytes.Equal(hclwrite.Format(source), source) }

// partsOf returns where the blocks and arguments at the top of a file are, by names that last through edits.
func partsOf(source []byte) map[string]hcl.Range {
	file, _ := hclsyntax.ParseConfig(source, "", hcl.InitialPos) // one that does not parse has fewer
	body, _ := file.Body.(*hclsyntax.Body)
	parts, seen := map[string]hcl.Range{}, map[string]int{}
	for _, block := range body.Blocks {
		name := fmt.Sprint(block.Type, block.Labels)
		seen[name]++
		parts[fmt.Sprint(name, seen[name])] = block.Range()
	}
	for name, argument := range body.Attributes {
		parts[name] = argument.SrcRange
	}
	return parts
}
