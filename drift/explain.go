package drift

import (
	"maps"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// explain returns the reasons for the planned change to a managed object.
func (l *ledger) explain(o *object) []reason {
	switch o.pendingAction() {
	case Create:
		return append(at(nil, true, l.explainCreate(o)...), l.explainDifferencesFromDeleted(o)...)
	case Destroy, Forget:
		return at(nil, true, l.explainRemoval(o)...)
	case Replace:
		return l.explainReplacement(o)
	case Update:
		return l.explainUpdate(o)
	default:
		return []reason{o.because(CauseCode, "")}
	}
}

func (l *ledger) explainCreate(o *object) []reason {
	if deleted := slices.IndexFunc(o.changes, func(c Change) bool { return c.Class == Deleted }); deleted >= 0 {
		return []reason{o.becauseOfDrift(deleted)}
	}
	if reasons := l.upstreamOfKey(o); len(reasons) > 0 {
		return reasons
	}
	return []reason{o.because(CauseCode, MaybeAbsorbed)}
}

// explainDifferencesFromDeleted explains the arguments in which an object that is created again is not as it was.
func (l *ledger) explainDifferencesFromDeleted(o *object) (reasons []reason) {
	if o.recorded == nil {
		return nil
	}
	for _, delta := range o.deltasTo(o.recorded, o.planned.After, o.planned.AfterUnknown) {
		if o.isAskedFor(delta) {
			reasons = append(reasons, at(delta.Path, false, l.explainValue(o, delta, false)...)...)
		}
	}
	return reasons
}

// isAskedFor leaves out what any new object differs in: all that the provider computes, and all that is ignored.
func (o *object) isAskedFor(delta value.Delta) bool {
	return delta.Meaning == value.Changed && o.writes(delta.Path) && o.coveringRule(delta.Path) == nil
}

func (l *ledger) explainRemoval(o *object) []reason {
	if o.deposed != "" {
		return []reason{o.because(CauseCode, DeposedObject)}
	}
	if o.reason == tfjson.ActionReasonDeleteBecauseNoResourceConfig {
		return []reason{o.because(CauseCode, "")}
	}
	if reasons := l.upstreamOfKey(o); len(reasons) > 0 {
		return reasons
	}
	if slices.ContainsFunc(o.reads(""), func(r Reference) bool { return r.To.Mode == addr.Data }) {
		return []reason{o.because(CauseCode, MaybeAbsorbed)}
	}
	return []reason{o.because(CauseCode, "")}
}

func (l *ledger) explainReplacement(o *object) (reasons []reason) {
	forcing := planjson.ReplacePaths(o.planned)
	switch o.reason {
	case tfjson.ActionReasonReplaceBecauseTainted:
		reasons = at(nil, true, o.because(CauseCode, Tainted))
	case tfjson.ActionReasonReplaceByRequest:
		reasons = at(nil, true, o.because(CauseCode, Requested))
	case tfjson.ActionReasonReplaceByTriggers:
		reasons = at(nil, true, l.triggersOf(o)...)
	default:
	}
	for _, delta := range o.plannedDeltas(forcing) {
		switch forces := slices.ContainsFunc(forcing, func(p addr.Path) bool { return p.Overlaps(delta.Path) }); {
		case forces && (delta.Meaning == value.Changed || o.noiseAt(delta.Path) >= 0 || !o.changesWithin(forcing)):
			reasons = append(reasons, at(delta.Path, true, l.explainValue(o, delta, true)...)...)
		case o.isAskedFor(delta):
			reasons = append(reasons, at(delta.Path, false, l.explainValue(o, delta, false)...)...)
		}
	}
	if !slices.ContainsFunc(reasons, func(r reason) bool { return r.Forces }) {
		reasons = append(reasons, at(nil, true, o.because(CauseUnknown, ""))...)
	}
	return reasons
}

// triggersOf follows replace_triggered_by, which looks at what is planned and not at what is new.
func (l *ledger) triggersOf(o *object) (reasons []reason) {
	for _, reference := range o.reads("") {
		if !reference.Trigger && o.block != nil {
			continue
		}
		path := attributePath(reference.Attribute)
		changed := slices.DeleteFunc(slices.Clone(l.nearest(o, reference.To)), func(source *object) bool {
			return source.pendingAction() == "" || len(path) > 0 && source.plansToKeep(path)
		})
		for _, source := range changed[:min(len(changed), maxReasons)] {
			reasons = append(reasons, following(source, l.reasonsAt(source, path))...)
		}
	}
	for i := range reasons {
		reasons[i].Circumstance = Triggered
	}
	return reasons
}

func (l *ledger) explainUpdate(o *object) (reasons []reason) {
	deltas := o.plannedDeltas(nil)
	for _, delta := range deltas {
		isUnknown := value.FlaggedWithin(o.planned.AfterUnknown, delta.Path)
		_, isText := delta.After.(string)
		switch {
		case delta.Meaning != value.Changed && !isUnknown && !isText && o.driftAt(delta.Path) == nil: // it goes along with any update
		case isUnknown && !o.writes(delta.Path), o.shape.At(delta.Path).Traits().ReadOnly && o.derivedFrom(delta.Path) == "":
			reasons = append(reasons, at(delta.Path, false, o.driftAt(delta.Path)...)...)
		default:
			reasons = append(reasons, at(delta.Path, false, l.explainValue(o, delta, false)...)...)
		}
	}
	if len(reasons) > 0 {
		return reasons
	}
	return o.explainIdleUpdate(deltas)
}

// explainIdleUpdate explains an update that gives no argument a new value.
func (o *object) explainIdleUpdate(deltas []value.Delta) (reasons []reason) {
	if o.planned.Importing != nil || !slices.Equal(flaggedPaths(o.planned.BeforeSensitive), flaggedPaths(o.planned.AfterSensitive)) {
		return []reason{o.because(CauseCode, "")}
	}
	for i, change := range o.changes {
		if change.Class == Computed && change.Next != Keeps {
			o.changes[i].Class = Unmasked // it is all that the provider can be acting on
			reasons = append(reasons, at(change.Path, false, o.becauseOfDrift(i))...)
		}
	}
	var unexplained []reason
	for _, delta := range deltas {
		isUnknown := value.FlaggedWithin(o.planned.AfterUnknown, delta.Path)
		switch noise := o.noiseAt(delta.Path); {
		case noise >= 0 && !isUnknown:
			reasons = append(reasons, at(delta.Path, false, o.promoteUndone(noise, false))...)
		case isUnknown && o.writes(delta.Path): // as from timestamp()
			reasons = append(reasons, at(delta.Path, false, o.because(CauseCode, ""))...)
		case !isUnknown && delta.Meaning != value.Changed:
			reasons = append(reasons, at(delta.Path, false, o.because(CauseCode, MaybeAbsorbed))...)
		case !isUnknown:
			unexplained = append(unexplained, at(delta.Path, false, o.because(CauseUnknown, ""))...)
		}
	}
	if len(reasons) == 0 {
		return unexplained
	}
	return reasons
}

// explainValue says why the plan gives one path another value than it has in reality.
func (l *ledger) explainValue(o *object, delta value.Delta, forces bool) []reason {
	recorded := value.Get(o.recorded, delta.Path)
	isUnknown := value.FlaggedWithin(o.planned.AfterUnknown, delta.Path)
	reasons := o.driftAt(delta.Path)
	if noise := o.noiseAt(delta.Path); noise >= 0 && !isUnknown && reflect.DeepEqual(delta.After, recorded) && (forces || !value.IsZero(delta.Before)) {
		return []reason{o.promoteUndone(noise, forces)}
	}
	remembered := slices.ContainsFunc(reasons, func(r reason) bool { return o.changes[r.drift.index].Remembered })
	onlyReverts := o.plansValue(delta.Path, recorded) && (delta.Meaning == value.Changed || len(reasons) > 0)
	if remembered || onlyReverts {
		return reasons
	}
	upstream, edited := l.upstreamOfValue(o, delta.Path, delta.After, isUnknown)
	reasons = append(reasons, upstream...)
	switch {
	case len(upstream) == 0 && isUnknown && forces && len(reasons) == 0:
		reasons = append(reasons, o.because(CauseCode, ""))
	case len(upstream) == 0 && delta.Meaning != value.Changed && !o.writes(delta.Path):
		reasons = append(reasons, o.because(CauseCode, Respelled))
	case len(upstream) == 0 && !isUnknown, edited:
		reasons = append(reasons, o.because(CauseCode, MaybeAbsorbed))
	}
	return reasons
}

// driftAt returns a reason for each outside change at a path that the plan does not leave as it is.
func (o *object) driftAt(path addr.Path) (reasons []reason) {
	for _, i := range o.changesAt(path) {
		change := o.changes[i]
		isDrift := change.Class == Unmasked || change.Class == UnknownClass || change.Class == Unconfigured && change.Next != UnknownOutcome
		if isDrift && change.Next != Keeps {
			reasons = append(reasons, o.becauseOfDrift(i))
		}
	}
	return reasons
}

// plannedDeltas returns where the plan differs from reality. A path that forces a replacement
// is among them even if no difference shows there.
func (o *object) plannedDeltas(forcing []addr.Path) []value.Delta {
	deltas := o.deltasTo(o.actual, o.planned.After, o.planned.AfterUnknown)
	for _, path := range forcing {
		if !slices.ContainsFunc(deltas, func(d value.Delta) bool { return d.Path.Overlaps(path) }) {
			deltas = append(deltas, value.Delta{Path: path, Before: value.Get(o.actual, path), After: value.Get(o.planned.After, path), Meaning: value.Respelled})
		}
	}
	return deltas
}

// deltasTo compares attributes with planned ones, which leave out the unknown values.
func (o *object) deltasTo(from map[string]any, to, unknown any) []value.Delta {
	deltas := value.Differ{Sensitive: o.marks}.Diff(nil, from, to, o.shape)
	deltas = slices.DeleteFunc(deltas, func(d value.Delta) bool { return len(d.Path) == 0 })
	shown := map[string]bool{}
	for i, delta := range deltas {
		if value.FlaggedWithin(unknown, delta.Path) {
			deltas[i].Meaning, shown[attributeOf(delta.Path)] = value.Changed, true
		}
	}
	flags, _ := unknown.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if path := attributePath(name); !shown[name] && value.FlaggedWithin(unknown, path) {
			deltas = append(deltas, value.Delta{Path: path, Before: from[name], After: value.Get(to, path)})
		}
	}
	return deltas
}

// changesWithin reports whether the plan changes any of some paths in more than spelling.
func (o *object) changesWithin(paths []addr.Path) bool {
	return slices.ContainsFunc(paths, func(p addr.Path) bool { return !o.plansToKeep(p) })
}

func flaggedPaths(flags any) (paths []string) {
	value.Leaves(flags, func(path addr.Path, leaf any) {
		if leaf == true {
			paths = append(paths, path.String())
		}
	})
	return paths
}
