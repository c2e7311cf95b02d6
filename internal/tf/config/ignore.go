package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Ignore is one entry of ignore_changes.
type Ignore struct {
	// Text is the entry as written, `all` included.
	Text string
	All  bool
	// Path keeps tags.Name apart from tags["Name"]. It is empty for `all`.
	Path addr.Path
	Pos  Pos
}

func ignoresAll(expr hcl.Expression) bool { return expr != nil && hcl.ExprAsKeyword(expr) == "all" }

func (t *Tree) decodeIgnores(expr hcl.Expression) ([]Ignore, error) {
	if ignoresAll(expr) {
		return []Ignore{{Text: "all", All: true, Pos: posOf(expr.Range())}}, nil
	}
	const fix = `write ignore_changes = all, or a list such as [name, tags["Owner"]]`
	entries, ok := elements(expr)
	if !ok {
		return nil, codeError(posOf(expr.Range()), "ignore_changes is not a literal list", fix)
	}
	var ignores []Ignore
	for _, entry := range entries {
		path, ok := staticPath(entry)
		if !ok || slices.Contains(path, computedStep) {
			return nil, codeError(posOf(entry.Range()), "an entry of ignore_changes is not a fixed attribute path", fix)
		}
		ignores = append(ignores, Ignore{Text: t.text(entry), Path: path, Pos: posOf(entry.Range())})
	}
	return ignores, nil
}
