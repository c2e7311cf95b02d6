package drift

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/tf/value"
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
	at := slices.IndexFunc(changes, func(c Change) bool {
		name := value.LastName(c.Path)
		return (name == "version" || name == "revision") && increased(c.Recorded, c.Actual)
	})
	if at < 0 || o.block == nil || slices.ContainsFunc(changes, Change.Outside) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(o.actual)) {
		path := attributePath(name)
		if shape := o.shape.At(path); shape != nil && !shape.Traits().ReadOnly && o.block.sets(path) && (shape.Traits().Sensitive || len(shape.SensitivePaths()) > 0) {
			changes[at].Unread = append(changes[at].Unread, path)
		}
	}
}

func increased(before, after any) bool {
	old, errOld := strconv.Atoi(value.LeafKey(before))
	now, errNow := strconv.Atoi(value.LeafKey(after))
	return errOld == nil && errNow == nil && now > old
}
