package config

import (
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Sets reports whether the code writes the argument or nested block at path.
// A literal null does not count. Any path inside an argument's value does,
// and so does a dynamic block, whatever it expands to.
func (r *Resource) Sets(path addr.Path) bool {
	r.readWritten.Do(func() { r.written = writtenIn(r.body) })
	return r.written.sets(path)
}

// written is what a block sets, in a form that is quick to ask.
type written struct {
	// arguments is false for a literal null.
	arguments map[string]bool
	blocks    map[string][]*written
	// dynamic has the names of which any block is dynamic.
	dynamic map[string]bool
	// labels are its own, unless it is dynamic.
	labels []string
}

func writtenIn(b *block) *written {
	w := &written{arguments: map[string]bool{}, blocks: map[string][]*written{}, dynamic: map[string]bool{}}
	for name, argument := range b.args {
		w.arguments[name] = !isNull(argument.Expr)
	}
	for _, child := range b.blocks {
		inner := writtenIn(child.content())
		if child.isDynamic() {
			w.dynamic[child.name()] = true
		} else {
			inner.labels = child.labels
		}
		w.blocks[child.name()] = append(w.blocks[child.name()], inner)
	}
	return w
}

func (w *written) sets(path addr.Path) bool {
	if len(path) == 0 {
		return true
	}
	name, rest := field(path, 0), path[1:]
	if set, isArgument := w.arguments[name]; isArgument {
		return set
	}
	blocks := w.blocks[name]
	if len(rest) > 0 && rest[0].Key.Kind() == addr.CountKey {
		if index := rest[0].Key.Index(); !w.dynamic[name] {
			return index >= 0 && index < len(blocks) && blocks[index].sets(rest[1:])
		}
		rest = rest[1:]
	}
	return slices.ContainsFunc(blocks, func(child *written) bool {
		if len(child.labels) > 0 && len(rest) > 0 {
			return child.labels[0] == field(rest, 0) && child.sets(rest[1:])
		}
		return child.sets(rest)
	})
}
