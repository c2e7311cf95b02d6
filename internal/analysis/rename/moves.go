package rename

import (
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// ModulesAround returns a module instance and those that it lies in, but not the root.
func ModulesAround(module addr.ModuleInstance) (around []addr.ModuleInstance) {
	var outer addr.ModuleInstance
	for _, call := range module.Calls() {
		outer = outer.Child(call)
		around = append(around, outer)
	}
	return around
}

// moduleMove takes all that is in one module instance to another.
type moduleMove struct {
	report.Move
	from, to addr.ModuleInstance
}

// moduleMoves returns the move between two module instances, and the wider ones that it is part of.
func moduleMoves(from, to addr.ModuleInstance) (list []moduleMove) {
	for from != to {
		list = append(list, moduleMove{report.Move{From: from.String(), To: to.String()}, from, to})
		a, b := from.Calls(), to.Calls()
		if len(a) == 0 || len(b) == 0 || a[len(a)-1] != b[len(b)-1] {
			break
		}
		from, to = addr.ModuleInstance{}.Child(a[:len(a)-1]...), addr.ModuleInstance{}.Child(b[:len(b)-1]...)
	}
	return list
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
