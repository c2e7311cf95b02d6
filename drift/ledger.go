package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

const (
	maxEffects = 20
	// maxReasons bounds what an object hands on, so that a dense graph stays cheap.
	maxReasons = 20
)

// ledger finds the causes of the changes in the normal plan.
type ledger struct {
	result     *Result
	byResource map[addr.Resource][]*object
	reasons    map[*object][]reason
	// reasonsByPath finds those of an object by their path.
	reasonsByPath map[*object]*value.PathIndex
	shifts        map[shiftKey]*shiftIndex
	worlds        *worlds
	// inputsRecorded is set where the earlier results of the data sources were given.
	inputsRecorded bool
}

// reason is a [Reason] with the drift at the start of its chain, if any.
type reason struct {
	Reason
	drift changeRef
}

// changeRef names a change by its place, as an object's list of them may still grow.
type changeRef struct {
	of    *object
	index int
}

func newLedger(c *classifier, in Input) *ledger {
	l := &ledger{
		result: &c.result, byResource: map[addr.Resource][]*object{}, reasons: map[*object][]reason{},
		reasonsByPath: map[*object]*value.PathIndex{}, shifts: map[shiftKey]*shiftIndex{}, inputsRecorded: in.DataSources != nil,
	}
	all := slices.Concat(c.objects, c.dataSources)
	for _, o := range all {
		if o.deposed == "" {
			l.byResource[o.address.Resource()] = append(l.byResource[o.address.Resource()], o)
		}
	}
	l.worlds = newWorlds(in.Code, all)
	return l
}

// account returns the pending changes, and gives each drifted value its effects.
func (l *ledger) account(objects []*object) []Pending {
	pending := []Pending{}
	for _, o := range objects {
		action := o.pendingAction()
		if action == "" {
			continue
		}
		entry := Pending{Address: o.address, Deposed: o.deposed, Action: action}
		for _, r := range l.reasonsOf(o) {
			entry.Reasons = append(entry.Reasons, r.Reason)
			if r.drift.of != nil && r.drift.of != o {
				r.drift.addEffect(effectOf(entry, r.Reason))
			}
		}
		entry.Reasons = joinPaths(entry.Reasons)
		pending = append(pending, entry)
	}
	return pending
}

var pendingActions = map[planjson.Action]Action{
	planjson.Create: Create, planjson.Update: Update, planjson.Replace: Replace, planjson.ForgetAndCreate: Replace,
	planjson.Destroy: Destroy, planjson.Forget: Forget,
}

// pendingAction returns "" for an object that the plan leaves alone.
func (o *object) pendingAction() Action {
	if o.action == planjson.NoOp && o.planned.Importing != nil {
		return Import
	}
	return pendingActions[o.action]
}

// reasonsOf explains the planned change to an object, or what is new in the result of a
// data source. The most urgent reason comes first.
func (l *ledger) reasonsOf(o *object) []reason {
	if known, seen := l.reasons[o]; seen {
		return known
	}
	l.reasons[o] = nil // references that lead back here explain nothing
	var found []reason
	if o.address.Mode == addr.Data {
		found = l.explainRead(o)
	} else {
		found = l.explain(o)
	}
	if len(found) == 0 {
		found = []reason{o.because(CauseUnknown, "")}
	}
	slices.SortStableFunc(found, func(a, b reason) int { return b.urgency() - a.urgency() })
	l.reasons[o] = found
	return found
}

// because returns a reason that starts at the object itself.
func (o *object) because(cause Cause, circumstance Circumstance) reason {
	return reason{Reason: Reason{Cause: cause, Origin: cause, Start: o.address, Circumstance: circumstance}}
}

// becauseOfDrift returns the reason that is one of the object's own changes.
func (o *object) becauseOfDrift(index int) reason {
	r := o.because(CauseDrift, "")
	r.drift = changeRef{o, index}
	return r
}

// following returns the reasons of what depends on an object's planned change, one for each start.
func following(o *object, reasons []reason) (followed []reason) {
	for _, r := range reasons {
		next := reason{Reason{Cause: CauseDependency, From: o.address, Origin: r.Origin, Start: r.Start}, r.drift}
		if r.Circumstance == NotRecorded {
			next.Circumstance = NotRecorded
		}
		same := func(f reason) bool { return f.Origin == next.Origin && f.Start == next.Start && f.drift == next.drift }
		if len(followed) < maxReasons && !slices.ContainsFunc(followed, same) {
			followed = append(followed, next)
		}
	}
	return followed
}

// at returns copies of reasons that are about one path of an object, or with nil about all of it.
func at(path addr.Path, forces bool, reasons ...reason) []reason {
	placed := slices.Clone(reasons)
	for i := range placed {
		placed[i].Paths, placed[i].Forces = nil, forces
		if len(path) > 0 {
			placed[i].Paths = []addr.Path{path}
		}
	}
	return placed
}

// joinPaths makes one reason of those that differ only in their paths.
func joinPaths(reasons []Reason) (joined []Reason) {
	type key struct {
		cause, origin Cause
		from, start   addr.Instance
		forces        bool
		circumstance  Circumstance
	}
	places, listed := map[key]int{}, map[key]map[string]bool{}
	for _, r := range reasons {
		k, paths := key{r.Cause, r.Origin, r.From, r.Start, r.Forces, r.Circumstance}, r.Paths
		if listed[k] == nil {
			r.Paths, places[k], listed[k] = nil, len(joined), map[string]bool{}
			joined = append(joined, r)
		}
		for _, path := range paths {
			if !listed[k][path.String()] {
				listed[k][path.String()] = true
				joined[places[k]].Paths = append(joined[places[k]].Paths, path)
			}
		}
	}
	return joined
}

func effectOf(p Pending, r Reason) Effect {
	effect := Effect{Address: p.Address, Next: Overwrites}
	if len(r.Paths) > 0 {
		effect.Argument, _ = r.Paths[0][0].Field()
	}
	if r.Forces {
		effect.Next = map[Action]Outcome{Create: Creates, Replace: Replaces, Destroy: Destroys, Forget: Forgets}[p.Action]
	}
	return effect
}

// addEffect makes room for the first destructive effect, as that decides the severity.
func (ref changeRef) addEffect(effect Effect) {
	change := &ref.of.changes[ref.index]
	switch {
	case slices.Contains(change.Effects, effect):
	case len(change.Effects) < maxEffects:
		change.Effects = append(change.Effects, effect)
	case effect.destructive() && !change.Destructive():
		change.Effects[maxEffects-1] = effect
	}
}
