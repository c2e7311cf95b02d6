package remedy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/report"
)

// mostAttempts is how many different edits an item may try.
const mostAttempts = 5

// group is items that stand or fall together.
type group = []*item

// verdict says what is wrong with the edits of some items. Under nil is a fault that none is known to have caused.
type verdict map[*item]string

// judge returns an error only if no more can be judged.
type judge func([]*item) (verdict, error)

// groups leaves the items that have no edit, and joins those that need the same one.
func (w *work) groups() (groups []group) {
	byEdit := map[string]int{}
	items := w.items
	if w.Mode == report.IgnoreDrift { // a rule for a whole list makes those for its elements needless
		items = slices.SortedStableFunc(slices.Values(items), func(a, b *item) int { return cmp.Compare(strings.Count(a.Path, "["), strings.Count(b.Path, "[")) })
	}
	for _, i := range items {
		if i.isLeft() || i.next == nil {
			continue
		}
		edit, err := w.nextEdit(w.original, i)
		if edit == nil {
			w.leaveUnedited(i, err)
			continue
		}
		at, shares := byEdit[edit.Identity()]
		if !shares {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at], byEdit[edit.Identity()] = append(groups[at], i), at
	}
	return groups
}

// byReplacement joins the groups of an object that the plan replaces, as it may take all of them to spare it that.
func byReplacement(groups []group) (joined []group) {
	placeOf := map[string]int{}
	for _, g := range groups {
		at, found := placeOf[g[0].Address]
		if !found {
			at, joined = len(joined), append(joined, nil)
		}
		joined[at] = append(joined[at], g...)
		if g[0].change != nil && g[0].change.Next == drift.Replaces {
			placeOf[g[0].Address] = at
		}
	}
	return joined
}

func (w *work) leaveUnedited(i *item, err error) {
	if err != nil {
		i.leave(err.Error())
	} else {
		i.leave("no edit to the code gives it that value")
	}
}

// sift adds to the groups that hold those that hold with them. It judges as many at once as it can, and halves a batch whose fault it cannot place.
func (w *work) sift(kept, groups []group, judge judge) ([]group, error) {
	for queue := [][]group{groups}; len(queue) > 0; {
		batch := remaining(queue[0])
		queue = queue[1:]
		if len(batch) == 0 {
			continue
		}
		items := slices.Concat(batch...)
		faults, err := judge(append(slices.Concat(kept...), items...))
		if err = cmp.Or(w.ctx.Err(), err); err != nil {
			return nil, err
		}
		blamed := slices.DeleteFunc(slices.Clone(items), func(i *item) bool { return faults[i] == "" })
		switch {
		case len(faults) == 0:
			kept = append(kept, batch...)
			continue
		case len(blamed) == 0 && len(batch) > 1:
			queue = slices.Insert(queue, 0, batch[:len(batch)/2], batch[len(batch)/2:])
			continue
		case len(blamed) == 0:
			blamed = items
		}
		for _, i := range blamed {
			i.fail(cmp.Or(faults[i], faults[nil], "it undoes the edit of another entry"))
		}
		queue = slices.Insert(queue, 0, batch)
	}
	return kept, nil
}

// secondChances reopens the deletions that were judged and left, the last first. One may hold only
// after another, as with the instances at the end of a count, or a block that the other refers to.
func (w *work) secondChances() (groups []group) {
	for _, i := range slices.Backward(w.items) {
		if i.deletes() && i.isLeft() && i.attempts > 0 {
			i.Why, i.attempts, i.tried = "", 0, nil
			groups = append(groups, group{i})
		}
	}
	return groups
}

// remaining drops the items that are left.
func remaining(groups []group) (rest []group) {
	for _, g := range groups {
		if open := slices.DeleteFunc(slices.Clone(g), (*item).isLeft); len(open) > 0 {
			rest = append(rest, open)
		}
	}
	return rest
}

// fail has an item try other edits than its last ones, or leaves it.
func (i *item) fail(why string) {
	i.failure, i.attempts = cmp.Or(i.failure, why), i.attempts+1
	if len(i.edits) == 0 || i.attempts >= mostAttempts {
		i.leave(why)
		return
	}
	if i.tried == nil {
		i.tried = map[string]bool{}
	}
	i.tried[i.edits[0].Place] = true
}
