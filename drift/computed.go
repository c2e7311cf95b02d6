package drift

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// reviseComputed corrects the verdicts on read-only attributes, once the object's
// other changes are known.
func (o *object) reviseComputed(changes []Change) {
	undoesDrift := func() bool { return slices.ContainsFunc(changes, func(c Change) bool { return c.Class == Unmasked }) }
	// A value that the provider derives from the code is the reason for the plan, unless there is a plainer one.
	promote := func(isReason func(Change) bool) {
		for i, change := range changes {
			if change.Class == Computed && isReason(change) {
				changes[i].Class, changes[i].Contradicts = Unmasked, nil
				if change.Next == Overwrites {
					changes[i].Next = Reverts
				}
			}
		}
	}
	explained := undoesDrift()
	promote(func(c Change) bool { return c.ForcesReplacement || c.Next == Reverts && !explained })
	explained = undoesDrift()
	promote(func(c Change) bool { return c.Next == Overwrites && !explained && o.restoresWithin(c) })

	undone := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Class != Unmasked })
	for i := range changes {
		change := &changes[i]
		o.reviseContradiction(change, len(undone) > 0)
		if change.Class == Computed && change.Next == Keeps && len(undone) > 0 && o.shape.LegacySDK() {
			change.Next = outcomeBeside(*change, undone)
		}
	}
}

// reviseContradiction drops one that a rule allows, or that the undoing of other drift ends.
func (o *object) reviseContradiction(change *Change, undoesDrift bool) {
	switch {
	case change.Contradicts == nil:
	case o.ruleOn(change.Contradicts) != nil:
		change.Follows, change.Contradicts = change.Contradicts, nil
	case undoesDrift && change.Next != Keeps:
		change.Contradicts = nil
	}
}

// outcomeBeside says what becomes of a computed value that a plan keeps while other drift is
// undone. The legacy SDK plans the old value for whatever it does not know yet.
func outcomeBeside(change Change, undone []Change) Outcome {
	lost, gained := changedTexts(change)
	follows := func(other Change) bool {
		was, is := changedTexts(other)
		return other.Next == Reverts && len(was)+len(is) > 0 && holdAll(lost, was) && holdAll(gained, is)
	}
	switch {
	case slices.ContainsFunc(undone, follows):
		return Reverts
	case hasWord(value.LastName(change.Path), writeCounters):
		return Overwrites
	default:
		return UnknownOutcome
	}
}

// changedTexts returns the leaves that a change took away and those that it brought, within documents too.
func changedTexts(change Change) (lost, gained []any) {
	texts := func(v any) (all []any) {
		for _, s := range settingsIn("", v) {
			all = append(all, s.text)
		}
		return all
	}
	return value.Elements(texts(change.Recorded), texts(change.Actual), nil)
}

func holdAll(outer, inner []any) bool {
	return !slices.ContainsFunc(inner, func(part any) bool {
		return !slices.ContainsFunc(outer, func(text any) bool { return holds(text, part) })
	})
}

// holds reports whether the text of one scalar contains that of another, and not just within a word or a number.
func holds(outer, inner any) bool {
	text, _ := value.Text(outer)
	part, _ := value.Text(inner)
	before, after, found := strings.Cut(text, part)
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return part != "" && found && strings.TrimRightFunc(before, inWord) == before && strings.TrimLeftFunc(after, inWord) == after
}

var (
	// writeCounters are parts of the names of attributes that change with every write.
	writeCounters = []string{"version", "revision", "generation", "etag", "fingerprint", "modified", "updated"}
	digestWords   = []string{"hash", "sha1", "sha256", "sha512", "md5", "digest", "checksum"}
)

// hasWord reports whether any part of a name is one of some words.
func hasWord(name string, words []string) bool {
	return slices.ContainsFunc(strings.Split(name, "_"), func(part string) bool { return slices.Contains(words, part) })
}

// restoresWithin reports whether the plan puts back some value inside a JSON string.
func (o *object) restoresWithin(change Change) bool {
	recorded, _ := value.Document(change.Recorded)
	actual, _ := value.Document(change.Actual)
	planned, isKnown := value.Document(value.Get(o.planned.After, change.Path))
	return isKnown && recorded != nil && slices.ContainsFunc(value.Differ{}.Diff(nil, recorded, actual, nil), func(d value.Delta) bool {
		return d.Meaning == value.Changed && value.Equal(value.Get(planned, d.Path), d.Before, nil)
	})
}

// maskTwinsOfIgnored masks each attribute that the provider fills in as the twin of an ignored
// argument, such as the hash of the code that a pipeline deploys.
func (o *object) maskTwinsOfIgnored(changes []Change) {
	for i := range changes {
		change := &changes[i]
		if change.Class != Unconfigured || change.Next != Keeps && change.Next != UnknownOutcome || !o.shape.At(change.Path).Traits().Computed {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(o.actual)) {
			argument := attributePath(name)
			if rule := o.coveringRule(argument); rule != nil && len(rule.Path) > 0 && o.isTwin(*change, argument) {
				change.Class, change.MaskedBy, change.Follows = Masked, rule, argument
				break
			}
		}
	}
}

// distinctiveLength is the length from which two values are unlikely to be equal by chance.
const distinctiveLength = 16

// isTwin reports whether a scalar repeats an argument. A provider need not read the argument
// back, so once the two have parted only their names and their form still relate them.
func (o *object) isTwin(change Change, argument addr.Path) bool {
	recorded, actual := value.Get(o.recorded, argument), value.Get(o.actual, argument)
	own, _ := value.Text(actual)
	twin, _ := value.Text(change.Actual)
	related, distinctive := hasWord(value.LastName(change.Path), strings.Split(attributeOf(argument), "_")), len(own) >= distinctiveLength
	if !value.Equal(recorded, actual, nil) {
		return (related || distinctive) && holds(change.Recorded, recorded) && holds(change.Actual, actual)
	}
	return distinctive && (change.Recorded == any(own) || related && len(own) == len(twin) && hasWord(attributeOf(argument), digestWords))
}
