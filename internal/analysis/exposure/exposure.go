// Package exposure tells which drift widens access or removes a protection.
//
// It lists what an object leaves open with its drift and without, and reports what only the
// first list has. It goes by values and names, and is silent where those leave a doubt.
package exposure

import (
	"iter"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Input is the drift of a stack, and what else bears on it.
type Input struct {
	// Changes are in address order.
	Changes []drift.Change
	// Objects yields the type and the attributes of each managed object. It may be nil.
	Objects iter.Seq2[string, map[string]any]
	// Earlier lists what the last run found.
	Earlier []Trace
}

// Trace lets a later run recognise an exposure once state has absorbed it.
type Trace struct {
	Address, Path string
	// Digests are those of [Exposure.Digests]. Each may be cut short.
	Digests []string
}

// Find returns the exposures by the index of their change.
func Find(in Input) map[int]Exposure {
	j := judge{Input: in, earlier: map[[2]string][]string{}, found: map[int]Exposure{}}
	for _, trace := range in.Earlier {
		j.earlier[[2]string{trace.Address, trace.Path}] = trace.Digests
	}
	var suspects []int
	for i, change := range in.Changes {
		if change.Class == drift.Deleted {
			j.deletion(i)
		} else if isSuspect(change) {
			suspects = append(suspects, i)
		}
		isLast := i+1 == len(in.Changes) || in.Changes[i+1].Address != change.Address || in.Changes[i+1].Deposed != change.Deposed
		if isLast && len(suspects) > 0 {
			j.object(suspects)
			suspects = nil
		}
	}
	return j.found
}

// isSuspect leaves out what the provider, a sibling or the code itself has brought about.
func isSuspect(change drift.Change) bool {
	isExcused := change.Class == drift.Computed || change.Class == drift.Sibling || change.Class == drift.Adopted
	return !isExcused && change.Object != nil && len(change.Path) > 0 && !isFreeForm(change.Path[0].Attr)
}

type judge struct {
	Input
	earlier map[[2]string][]string
	found   map[int]Exposure
	// referrers and gone are nil until they are needed.
	referrers map[string][]referrer
	gone      map[string]bool
}

// object judges the changes of one object together, as a rule may have one attribute for
// its source, another for its ports and a third for whether it allows them.
func (j *judge) object(suspects []int) {
	first := j.Changes[suspects[0]]
	// viewWith shows the object with some changes as they are, and the others taken back.
	viewWith := func(keep func(int) bool, undone func(drift.Change) any) view {
		edited := value.Edit(first.Object.Attributes)
		for _, i := range suspects {
			change := j.Changes[i]
			side := change.Actual
			if !keep(i) {
				side = undone(change)
			}
			edited.Set(change.Path, side)
		}
		return viewOf(first.Address.Type, edited.Value)
	}
	none := func(int) bool { return false }
	after := viewWith(func(int) bool { return true }, j.original)
	if len(after.openings) == 0 {
		return
	}
	before, coded := viewWith(none, j.original), viewWith(none, j.desired)
	for _, o := range after.openings {
		isAskedFor := coded.covers(o)
		causes := slices.DeleteFunc(slices.Clone(suspects), func(i int) bool {
			return !j.foundEarlier(j.Changes[i], o) || isAskedFor && j.Changes[i].Coded != nil
		})
		if len(causes) == 0 && !isAskedFor && before.wasClosedTo(o) {
			causes = causesOf(o, suspects, func(keep func(int) bool) view { return viewWith(keep, j.original) })
			// A new release of a provider may fill in a default, and a block goes with the sibling that made it.
			isInDoubt := o.byRemoval || o.byTrue && !before.guards[o.scope]
			causes = slices.DeleteFunc(causes, func(i int) bool { return isInDoubt && !contradictsCode(j.Changes[i]) })
		}
		if len(causes) == 0 || j.isOpenedByAnother(first, o) {
			continue
		}
		for _, i := range causes {
			j.found[i] = append(j.found[i], o)
		}
	}
}

func contradictsCode(change drift.Change) bool {
	return change.Class == drift.Unmasked || change.Coded != nil
}

// causesOf returns the changes that each bring an opening about, or else the first that it depends on.
func causesOf(o opening, suspects []int, viewWith func(keep func(int) bool) view) []int {
	if len(suspects) == 1 {
		return slices.Clone(suspects)
	}
	among := func(some []int, i int) bool {
		_, found := slices.BinarySearch(some, i)
		return found
	}
	enough := sift(suspects, func(some []int) bool { return viewWith(func(i int) bool { return among(some, i) }).covers(o) })
	if len(enough) > 0 {
		return enough
	}
	needed := sift(suspects, func(some []int) bool { return !viewWith(func(i int) bool { return !among(some, i) }).covers(o) })
	return needed[:min(len(needed), 1)]
}

// sift returns the suspects that pass a test alone. Each test views the whole object, so
// a long run of them is first tested together, and passed over if it fails.
func sift(suspects []int, passes func(some []int) bool) (found []int) {
	const few = 16
	if len(suspects) <= few {
		return slices.DeleteFunc(slices.Clone(suspects), func(i int) bool { return !passes([]int{i}) })
	}
	for half := range slices.Chunk(suspects, (len(suspects)+1)/2) {
		if len(half) <= few || passes(half) {
			found = append(found, sift(half, passes)...)
		}
	}
	return found
}

// original returns the value before the drift. Where state may have absorbed some of that,
// the code stands in for it.
func (j *judge) original(change drift.Change) any {
	mayBeAbsorbed := change.Class == drift.Masked || change.Remembered || len(j.digestsOf(change)) > 0
	if mayBeAbsorbed && change.Coded != nil {
		return change.Coded.JSON
	}
	actual, isList := change.Actual.([]any)
	if !isList || len(change.Details) == 0 {
		return change.Recorded
	}
	// The details of a list hold the remembered elements too, which state has by now.
	var added, removed []any
	for _, detail := range change.Details {
		if detail.After != nil {
			added = append(added, detail.After)
		} else {
			removed = append(removed, detail.Before)
		}
	}
	kept, _ := value.Elements(actual, added, nil)
	return append(kept, removed...)
}

// desired returns what the code asks for or, where that is not known, the original value.
func (j *judge) desired(change drift.Change) any {
	if change.Coded == nil {
		return j.original(change)
	}
	return change.Coded.JSON
}

func (j *judge) digestsOf(change drift.Change) []string {
	if len(j.earlier) == 0 {
		return nil
	}
	address := change.Address
	if change.Formerly != (addr.Instance{}) {
		address = change.Formerly
	}
	return j.earlier[[2]string{address.String(), change.Path.String()}]
}

func (j *judge) foundEarlier(change drift.Change, o opening) bool {
	return slices.ContainsFunc(j.digestsOf(change), func(short string) bool { return short != "" && strings.HasPrefix(o.digest(), short) })
}
