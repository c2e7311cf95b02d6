package section

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

// FewestFolded is the number of destroyed objects from which those of one module or resource take one row.
const FewestFolded = 4

// Fold is equal for objects that go for one reason, and are in one call or resource of the root module.
type Fold struct {
	block  string
	reason report.Reason
}

// FoldOf returns an object's fold. One that is deposed or in a cycle is alone in it.
func FoldOf(object report.Doomed) Fold {
	instance, err := addr.ParseInstance(object.Address)
	switch {
	case err != nil || object.Deposed != "" || object.Cyclic:
		return Fold{block: object.Address + " " + object.Deposed}
	case instance.Module.IsRoot():
		return Fold{instance.Resource().String(), object.Reason}
	default:
		return Fold{"module." + instance.Module.Calls()[0].Name, object.Reason}
	}
}

// instancesOf takes objects of one fold, whose addresses are therefore valid.
func instancesOf(objects []report.Doomed) []addr.Instance {
	return each(objects, func(o report.Doomed) addr.Instance {
		instance, _ := addr.ParseInstance(o.Address)
		return instance
	})
}

// SharedAddress names the innermost module or resource that holds all objects of a fold.
func SharedAddress(objects []report.Doomed) string {
	instances := instancesOf(objects)
	first := instances[0]
	first.Key = addr.Key{}
	if !slices.ContainsFunc(instances, func(i addr.Instance) bool { return i.Module != first.Module || i.Resource() != first.Resource() }) {
		return first.String()
	}
	var shared addr.ModuleInstance
	for depth, call := range first.Module.Calls() {
		if slices.ContainsFunc(instances, func(i addr.Instance) bool {
			return len(i.Module.Calls()) <= depth || i.Module.Calls()[depth].Name != call.Name
		}) {
			break
		}
		if slices.ContainsFunc(instances, func(i addr.Instance) bool { return i.Module.Calls()[depth].Key != call.Key }) {
			return shared.Child(addr.Call{Name: call.Name}).String()
		}
		shared = shared.Child(call)
	}
	return shared.String()
}

// foldedWaves takes the folds that are large enough out of a list, and describes each in a row.
// Every type is named, so that no database is lost among the subnets.
func foldedWaves(objects []report.Doomed) (folded Table, rest []report.Doomed) {
	folded.Title = "Grouped by module or resource (`tfstrata order` lists each object):"
	isFolded := map[Fold]bool{}
	for _, fold := range GroupBy(objects, FoldOf) {
		if len(fold) < FewestFolded {
			continue
		}
		isFolded[FoldOf(fold[0])] = true
		first, last := fold[0].Wave, fold[len(fold)-1].Wave
		waves := either(first == last, fmt.Sprint("wave ", first), fmt.Sprintf("waves %d to %d", first, last))
		folded.Rows = append(folded.Rows, item(code(SharedAddress(fold)),
			plain(fmt.Sprintf("(%s), %s in %s: %s", fold[0].Reason.Words(), report.Count(len(fold), "object"), waves, contents(fold)))))
	}
	return folded, slices.DeleteFunc(slices.Clone(objects), func(o report.Doomed) bool { return isFolded[FoldOf(o)] })
}

// contents counts a fold's objects by type, and names the first keys that tell them apart.
func contents(fold []report.Doomed) string {
	instances := instancesOf(fold)
	types := GroupBy(instances, func(i addr.Instance) string { return i.Type })
	slices.SortStableFunc(types, func(a, b []addr.Instance) int { return cmp.Compare(len(b), len(a)) })
	counts := report.List(each(types, func(same []addr.Instance) string { return fmt.Sprint(len(same), " ", same[0].Type) }), len(types))
	outerKey := func(i addr.Instance) addr.Key {
		if i.Module.IsRoot() {
			return i.Key
		}
		return i.Module.Calls()[0].Key
	}
	keys := each(GroupBy(instances, outerKey), func(same []addr.Instance) string { return outerKey(same[0]).String() })
	return counts + when(len(keys) > 1, ", at "+report.List(keys, 5))
}
