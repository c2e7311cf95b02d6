package rename

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// moduleMove takes all that is in one module instance to another.
type moduleMove struct {
	report.Move
	from, to addr.ModuleInstance
}

// moduleMoves returns the move between two module instances, and the wider ones that it is part of.
func moduleMoves(from, to addr.ModuleInstance) (list []moduleMove) {
	if from == to {
		return nil
	}
	a, b := fromRoot(from), fromRoot(to)
	for i, j := len(a)-1, len(b)-1; ; i, j = i-1, j-1 {
		list = append(list, moduleMove{report.Move{From: a[i].String(), To: b[j].String()}, a[i], b[j]})
		if i == 0 || j == 0 || callBetween(a[i-1], a[i]) != callBetween(b[j-1], b[j]) {
			return list
		}
	}
}

// callBetween returns the text of the call that leads from a module instance to one of its children.
func callBetween(parent, child addr.ModuleInstance) string {
	return strings.TrimPrefix(child.String()[len(parent.String()):], ".")
}

// firstKeys returns the outermost keys in which two addresses differ.
func firstKeys(from, to addr.Instance) (a, b addr.Key) {
	before, after := config.Keys(from), config.Keys(to)
	for i := range min(len(before), len(after)) {
		if before[i] != after[i] {
			return before[i], after[i]
		}
	}
	return a, b
}

func keyMove(from, to addr.Instance) report.Move {
	a, b := firstKeys(from, to)
	return report.Move{From: a.String(), To: b.String()}
}

// isKeySwap reports whether two addresses differ in a key of for_each.
// That one key goes while another comes is how for_each is meant to be used.
func isKeySwap(from, to addr.Instance) bool {
	a, b := firstKeys(from, to)
	return a.Kind() == addr.ForEachKey && b.Kind() == addr.ForEachKey
}

// fromRoot returns the root, and then the ancestry of a module instance.
func fromRoot(module addr.ModuleInstance) []addr.ModuleInstance {
	return append([]addr.ModuleInstance{{}}, module.Ancestry()...)
}
