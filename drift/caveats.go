package drift

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// markPossibleResets marks the scalars that a legacy SDK provider plans to keep while it
// undoes other drift. Its plan does not bind it, and one setting often clears another.
func (o *object) markPossibleResets(changes []Change) {
	if !o.shape.LegacySDK() || !slices.ContainsFunc(changes, func(c Change) bool { return c.Class == Unmasked }) {
		return
	}
	for i, change := range changes {
		_, isScalar := value.Text(change.Actual)
		changes[i].MayReset = isScalar && change.Class == Unconfigured && change.Next == Keeps
	}
}

// markUnreadSecrets handles a version that rose while nothing else changed. Providers
// often do not read secrets back, so a secret that the code sets may have been rewritten.
func (o *object) markUnreadSecrets(changes []Change) {
	at := slices.IndexFunc(changes, func(c Change) bool { return value.LastName(c.Path) == "version" && increased(c.Recorded, c.Actual) })
	if at < 0 || o.block == nil || slices.ContainsFunc(changes, func(c Change) bool { return c.Class != Computed }) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(o.actual)) {
		path := addr.Path{value.Member(name)}
		if traits := o.shape.At(path).Traits(); traits.Sensitive && !traits.ReadOnly && o.block.sets(path) {
			changes[at].Unread = append(changes[at].Unread, path)
		}
	}
}

func increased(before, after any) bool {
	old, errOld := strconv.Atoi(value.LeafKey(before))
	now, errNow := strconv.Atoi(value.LeafKey(after))
	return errOld == nil && errNow == nil && now > old
}

// markDriftedSiblings marks the siblings that were themselves changed from outside.
func markDriftedSiblings(changes []Change) {
	drifted := map[addr.Instance]bool{}
	for _, change := range changes {
		if change.Outside() && !change.Absorbed {
			drifted[change.Address] = true
		}
	}
	for i, change := range changes {
		for _, sibling := range change.Siblings {
			if drifted[sibling] {
				changes[i].DriftedSiblings = append(changes[i].DriftedSiblings, sibling)
			}
		}
	}
}
