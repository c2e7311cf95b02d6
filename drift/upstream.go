package drift

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// suspect is a shift that a reference may bring into a planned change.
type suspect struct {
	*shift
	via Reference
}

// upstreamOfValue returns the reasons that references bring into the new value at a path. edited
// is set where the code would ask for another value even if all that it reads were as recorded.
func (l *ledger) upstreamOfValue(o *object, path addr.Path, planned any, isUnknown bool) (reasons []reason, edited bool) {
	recorded := value.Get(o.recorded, path)
	argument := attributeOf(path)
	if base := o.derivedFrom(path); base != "" {
		path, argument = slices.Concat(attributePath(base), path[1:]), base
	}
	suspects := l.suspects(o, o.reads(argument), false, recorded, planned)
	shows := func(s suspect) bool { return s.showsIn(recorded, planned, isUnknown) }
	ask := func(w *world) Value { return w.value(o.address, path, recorded) }
	gives := func(v Value) bool {
		shape := o.shape.At(path)
		return value.Equal(value.Overlay(v.JSON, recorded, shape), recorded, shape)
	}
	if len(suspects) > 0 {
		guilty, before, decided := l.tryOut(suspects, ask)
		edited = before.Unknown == "" && !gives(before)
		if decided {
			reasons = l.reasonsOfAll(guilty)
		} else {
			reasons = l.guess(o, suspects, shows, isUnknown)
		}
	}
	if len(reasons) > 0 || isUnknown {
		return reasons, edited && len(reasons) > 0
	}
	if configured := o.configured(path); !o.writes(path) || configured.JSON == nil && configured.Unknown == "" {
		// A provider's block can set it too, as with default tags, and only state records what that reads.
		suspects = l.suspects(o, o.recordedReads(argument), false, recorded, planned)
		return l.reasonsOfAll(slices.DeleteFunc(suspects, func(s suspect) bool { return len(s.Path) == 0 || !shows(s) })), false
	}
	// The object lags behind absorbed drift if the value from before that gives what it has.
	return l.reasonsOfAll(slices.DeleteFunc(l.suspects(o, o.reads(argument), true, recorded, planned), func(s suspect) bool {
		if w := l.worlds.with(s.shift); w != nil && s.Before != nil && ask(w).Unknown == "" {
			return !gives(ask(w)) || gives(ask(l.worlds.recorded()))
		}
		return !shows(s)
	})), false
}

// upstreamOfKey returns the reasons for which count or for_each gains or loses an instance.
func (l *ledger) upstreamOfKey(o *object) []reason {
	keys := []any{o.address.Key.Name()}
	for _, call := range o.address.Module.Calls() {
		keys = append(keys, call.Key.Name())
	}
	suspects := l.suspects(o, slices.DeleteFunc(o.reads(""), func(r Reference) bool { return r.Trigger || r.OrderOnly }), false, keys)
	if len(suspects) == 0 || o.address.Keys() == "" && o.block == nil {
		return nil
	}
	guilty, _, decided := l.tryOut(suspects, func(w *world) Value { return w.makes(o.address) })
	if decided {
		return l.reasonsOfAll(guilty)
	}
	return l.guess(o, suspects, func(s suspect) bool {
		if len(s.Path) == 0 {
			return s.of.address.Keys() == o.address.Keys() && s.of.address.Mode == addr.Managed
		}
		return slices.ContainsFunc(s.texts(), func(text string) bool { return slices.Contains(keys, any(text)) })
	}, false)
}

func (l *ledger) suspects(o *object, references []Reference, absorbed bool, values ...any) (suspects []suspect) {
	seen := map[*shift]bool{}
	for _, reference := range references {
		for _, s := range l.candidates(o, reference, absorbed, values) {
			if !seen[s] {
				seen[s], suspects = true, append(suspects, suspect{s, reference})
			}
		}
	}
	return suspects
}

// tryOut evaluates the code as if nothing had shifted, and then with the shifts, to see which of them
// matter. It decides nothing where the first result is unknown, as with a call of file().
func (l *ledger) tryOut(suspects []suspect, ask func(*world) Value) (guilty []suspect, before Value, decided bool) {
	before = ask(l.worlds.recorded())
	if before.Unknown != "" {
		return nil, before, false
	}
	differs := func(w *world) bool {
		after := ask(w)
		return after.Unknown != "" || !reflect.DeepEqual(after.JSON, before.JSON)
	}
	if !differs(l.worlds.upcoming()) {
		return nil, before, true
	}
	if len(suspects) == 1 {
		return suspects, before, true
	}
	for _, s := range suspects {
		w := l.worlds.with(s.shift)
		if w == nil {
			return nil, before, false
		}
		if differs(w) {
			guilty = append(guilty, s)
		}
	}
	return guilty, before, len(guilty) > 0
}

// guess goes by the values, and then by whether a shift is all that a reference reads. If
// neither tells, a suspect from outside makes the cause unknown.
func (l *ledger) guess(o *object, suspects []suspect, shows func(suspect) bool, isUnknown bool) []reason {
	keep := func(test func(suspect) bool) []suspect {
		return slices.DeleteFunc(slices.Clone(suspects), func(s suspect) bool { return !test(s) })
	}
	likely := keep(shows)
	if len(likely) == 0 && !isUnknown {
		likely = keep(func(s suspect) bool {
			isOnly := len(l.byResource[s.via.To]) == 1 || s.of.address.Keys() == o.address.Keys()
			return isOnly && !s.unknown && s.Meaning == value.Changed && len(s.Path) == 1 && s.parts == nil && s.via.Attribute != ""
		})
	}
	if len(likely) > 0 {
		return l.reasonsOfAll(likely)
	}
	for _, s := range keep(func(s suspect) bool { return s.Meaning == value.Changed && (!s.unknown || len(s.Path) == 0) }) {
		for _, r := range l.reasonsOfShift(s.shift) {
			if r.Origin != CauseCode {
				return []reason{{Reason: Reason{Cause: CauseUnknown, From: s.of.address, Origin: CauseUnknown, Start: s.of.address, Circumstance: r.Circumstance}}}
			}
		}
	}
	return nil
}

// showsIn reports whether a shift can be seen in the change of a value from recorded to planned.
func (s suspect) showsIn(recorded, planned any, isUnknown bool) bool {
	if isUnknown {
		return s.unknown
	}
	if len(s.Path) == 0 && s.of.address.Mode == addr.Data {
		return false // with no earlier result, nothing in it is known to be new
	}
	was, is := strings.Join(leafTexts(recorded), "\x00"), strings.Join(leafTexts(planned), "\x00")
	return slices.ContainsFunc(s.texts(), func(text string) bool { return strings.Count(was, text) != strings.Count(is, text) })
}

func (l *ledger) reasonsOfAll(suspects []suspect) (reasons []reason) {
	for _, s := range suspects {
		reasons = append(reasons, l.reasonsOfShift(s.shift)...)
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return b.urgency() - a.urgency() })
	return reasons[:min(len(reasons), maxReasons)]
}
