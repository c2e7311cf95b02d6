package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// explainRead says why a data source's result is new. It is an input only if the
// data source was asked the same question as before.
func (l *ledger) explainRead(o *object) (reasons []reason) {
	isNew := o.recorded == nil
	switch {
	case o.action == planjson.Read:
		reasons = l.awaitedBy(o)
	case isNew && !l.inputsRecorded:
		return []reason{o.because(CauseUnknown, NotRecorded).from(o)}
	case isNew || o.actual == nil:
		reasons = l.upstreamOfKey(o)
	default:
		l.result.NeedsSchemas = l.result.NeedsSchemas || o.shape == nil
		for _, s := range o.allShifts() {
			reasons = append(reasons, l.explainArgument(o, s)...)
		}
		if len(reasons) == 0 {
			return []reason{o.because(CauseInput, "").from(o)}
		}
	}
	if len(reasons) == 0 {
		return []reason{o.because(CauseCode, "").from(o)}
	}
	return reasons
}

// explainArgument returns nothing for a shift in the answer, as opposed to the question.
func (l *ledger) explainArgument(o *object, s *shift) []reason {
	attribute := s.Path[:1]
	traits := o.shape.At(attribute).Traits()
	edit := []reason{o.because(CauseCode, "").from(o)}
	switch {
	case s.Meaning == value.Respelled || traits.ReadOnly:
		return nil
	case !o.writes(attribute) && o.shape != nil && !traits.Computed && value.IsEmpty(o.actual[attributeOf(attribute)]):
		return edit // the argument was taken out
	case !o.writes(attribute):
		return nil
	}
	if upstream, edited := l.upstreamOfValue(o, s.Path, s.After, false); edited {
		return append(upstream, edit...)
	} else if len(upstream) > 0 {
		return upstream
	}
	// The answer may add to an argument, as with tags that both select an object and describe it.
	_, isMap := o.actual[attributeOf(attribute)].(map[string]any)
	if traits.Computed || o.shape == nil && isMap {
		asked := l.worlds.recorded().value(o.address, s.Path, s.Before)
		if asked.JSON == nil || value.Equal(value.Overlay(asked.JSON, s.Before, nil), s.Before, nil) {
			return nil
		}
	}
	return edit
}

// awaitedBy returns the reasons of the planned changes for which a read is put off until the apply.
func (l *ledger) awaitedBy(o *object) (reasons []reason) {
	for _, reference := range o.allReads() {
		for _, source := range l.nearest(o, reference.To) {
			switch {
			case len(reasons) >= maxReasons*maxReasons:
			case source.action == planjson.Read:
				reasons = append(reasons, l.reasonsOf(source)...)
			case source.pendingAction() != "":
				reasons = append(reasons, following(source, l.reasonsOf(source))...)
			}
		}
	}
	return reasons
}

// reasonsOfRead hands a data source's reasons on, since reading it is no change of its own.
func (l *ledger) reasonsOfRead(s *shift) []reason {
	reasons := l.reasonsOf(s.of)
	reasons = at(nil, false, reasons[:min(len(reasons), maxReasons)]...)
	if s.of.action == planjson.Read && s.of.answersAnew(s.Path) {
		reasons = append(reasons, s.of.because(CauseInput, "").from(s.of))
	}
	return reasons
}

// answersAnew reports whether the refresh-only plan got another answer at a path, to the same
// question. It reads a data source that the normal plan puts off.
func (o *object) answersAnew(path addr.Path) bool {
	for name := range o.actual {
		if argument := attributePath(name); o.writes(argument) && o.differsAt(argument) {
			return false
		}
	}
	return o.recorded != nil && o.actual != nil && o.differsAt(path)
}

// unfollowed returns the objects and data sources with a new value that other blocks read.
// What that leads to takes a normal plan.
func (l *ledger) unfollowed(objects []*object) (sources []addr.Instance) {
	hasNews := func(o *object) bool { return slices.ContainsFunc(o.allShifts(), (*shift).isNews) }
	if !slices.ContainsFunc(objects, hasNews) { // which spares tracing every reference
		return nil
	}
	asked, found := map[addr.Resource]bool{}, map[*object]bool{}
	for _, o := range objects {
		if asked[o.address.Resource()] {
			continue
		}
		asked[o.address.Resource()] = true
		for _, reference := range o.allReads() {
			for _, s := range l.shiftsOf(reference, false).all {
				if !reference.OrderOnly && !found[s.of] && s.isNews() {
					found[s.of], sources = true, append(sources, s.of.address)
				}
			}
		}
	}
	slices.SortFunc(sources, addr.Instance.Compare)
	return sources
}

// isNews reports whether a shift is of a data source, or one that passes for harmless.
func (s *shift) isNews() bool {
	if s.Meaning != value.Changed || len(s.Path) == 0 {
		return false
	}
	return s.of.address.Mode == addr.Data || s.of.hasChangeAt(s.Path, func(c *Change) bool { return c.Class == Computed })
}
