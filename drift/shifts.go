package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// shift is a value that whoever reads it will find other than state records it. Drift
// that the plan reverts is none. Its path is empty for an object that comes or goes.
type shift struct {
	value.Delta
	of *object
	// unknown is set where the new value is known only after the apply.
	unknown bool
	// absorbed is set for drift that state has taken in already, and that its readers may not have.
	// Before is then the code's value, if known.
	absorbed *changeRef
	// parts is set where it stands for many shifts in one attribute of a data source, and holds their texts.
	parts []string
}

// absorbedShifts returns the drift that stays, and that no refresh shows any more.
func (o *object) absorbedShifts() (shifts []*shift) {
	for i, change := range o.changes {
		if (change.Absorbed || change.Remembered) && change.Outside() && change.Next == Keeps {
			s := &shift{Delta: value.Delta{Path: change.Path, After: change.Actual}, of: o, absorbed: &changeRef{o, i}}
			if change.Coded != nil {
				s.Before = change.Coded.JSON
			}
			shifts = append(shifts, s)
		}
	}
	return shifts
}

// upcoming returns the attributes that other blocks read in the plan, and their tree of unknown flags.
func (o *object) upcoming() (attributes map[string]any, unknown any) {
	if o.planned == nil || o.action == planjson.NoOp {
		return o.actual, nil
	}
	attributes, _ = o.planned.After.(map[string]any)
	return attributes, o.planned.AfterUnknown
}

func (o *object) allShifts() []*shift {
	if o.shifts != nil || o.address.Mode == addr.Managed && !o.drifted && o.pendingAction() == "" {
		return o.shifts
	}
	o.shifts = []*shift{}
	after, unknown := o.upcoming()
	if o.recorded == nil || after == nil || o.pendingAction() == Import {
		o.shifts = append(o.shifts, &shift{Delta: value.Delta{Before: o.recorded, After: after}, of: o, unknown: value.FlaggedWithin(unknown, nil)})
		return o.shifts
	}
	for _, delta := range o.deltasTo(o.recorded, after, unknown) {
		o.shifts = append(o.shifts, &shift{Delta: delta, of: o, unknown: value.FlaggedWithin(unknown, delta.Path)})
	}
	return o.shifts
}

// shiftKey stands for what a reference reads.
type shiftKey struct {
	resource  addr.Resource
	attribute string
	absorbed  bool
}

// shiftIndex holds the shifts that a reference may read. As that does not say of which
// instance, they can be found by keys and by value.
type shiftIndex struct {
	all            []*shift
	byModule       map[addr.ModuleInstance][]*shift
	byKeys, byText map[string][]*shift
}

// fewShifts is how many of one reference's shifts are all looked at.
const fewShifts = 16

func (l *ledger) shiftsOf(reference Reference, absorbed bool) *shiftIndex {
	key := shiftKey{reference.To, reference.Attribute, absorbed}
	if x := l.shifts[key]; x != nil {
		return x
	}
	x := &shiftIndex{byModule: map[addr.ModuleInstance][]*shift{}, byKeys: map[string][]*shift{}, byText: map[string][]*shift{}}
	for _, o := range l.byResource[reference.To] {
		shifts := o.allShifts()
		if absorbed {
			shifts = o.absorbedShifts()
		} else if o.address.Mode == addr.Data {
			shifts = o.byAttribute(shifts)
		}
		for _, s := range shifts {
			if len(s.Path) > 0 && reference.Attribute != "" && attributeOf(s.Path) != reference.Attribute {
				continue
			}
			x.all, x.byModule[o.address.Module] = append(x.all, s), append(x.byModule[o.address.Module], s)
			x.byKeys[o.address.Keys()] = append(x.byKeys[o.address.Keys()], s)
			for _, text := range s.texts() {
				if len(x.byText[text]) < fewShifts {
					x.byText[text] = append(x.byText[text], s)
				}
			}
		}
	}
	l.shifts[key] = x
	return x
}

// byAttribute makes one shift of each attribute that has many, such as the outputs of a remote
// state. They have the same reasons, so it does not matter which of them is read.
func (o *object) byAttribute(shifts []*shift) (fewer []*shift) {
	if len(shifts) <= fewShifts {
		return shifts
	}
	after, unknown := o.upcoming()
	wholes := map[string]*shift{}
	for _, s := range shifts {
		name := attributeOf(s.Path)
		if wholes[name] == nil {
			delta := value.Delta{Path: attributePath(name), Before: o.recorded[name], After: after[name]}
			wholes[name] = &shift{Delta: delta, of: o, unknown: value.FlaggedWithin(unknown, delta.Path)}
			fewer = append(fewer, wholes[name])
		}
		if len(s.Path) > 1 {
			wholes[name].parts = append(wholes[name].parts, s.texts()...)
		}
	}
	return fewer
}

// candidates returns the shifts that an object's reference is most likely to read. values
// are those of the argument that holds the reference.
func (l *ledger) candidates(o *object, reference Reference, absorbed bool, values []any) []*shift {
	x := l.shiftsOf(reference, absorbed)
	inReach := x.all
	if reference.To.Module == o.address.Module.Module() {
		inReach = x.byModule[o.address.Module]
	}
	if len(inReach) <= fewShifts {
		return inReach
	}
	likely := slices.Clone(x.byKeys[o.address.Keys()])
	for _, text := range leafTexts(values) {
		likely = append(likely, x.byText[text]...)
	}
	if len(likely) == 0 {
		return inReach[:fewShifts]
	}
	return likely
}

// nearest returns the instances of a resource that an object most likely refers to: the one with its
// keys if that changes, and otherwise all in reach.
func (l *ledger) nearest(o *object, resource addr.Resource) []*object {
	twin := addr.Instance{Module: o.address.Module, Mode: resource.Mode, Type: resource.Type, Name: resource.Name, Key: o.address.Key}
	if same := l.worlds.objects[twin]; same != nil && same.address.Resource() == resource && same.pendingAction() != "" {
		return []*object{same}
	}
	if resource.Module != o.address.Module.Module() {
		return l.byResource[resource]
	}
	return slices.DeleteFunc(slices.Clone(l.byResource[resource]), func(other *object) bool { return other.address.Module != o.address.Module })
}

// texts returns the leaves that the shift takes away or brings, and the key that it adds or removes.
func (s *shift) texts() []string {
	if s.parts != nil {
		return s.parts
	}
	before, after := leafTexts(s.Before), leafTexts(s.After)
	count := map[string]int{}
	for _, text := range before {
		count[text] |= 1
	}
	for _, text := range after {
		count[text] |= 2
	}
	texts := slices.DeleteFunc(append(before, after...), func(text string) bool { return count[text] == 3 })
	if len(s.Path) > 1 && (s.Before == nil || s.After == nil) {
		texts = append(texts, value.LastName(s.Path))
	}
	return texts
}

func leafTexts(v any) (texts []string) {
	value.Leaves(v, func(_ addr.Path, leaf any) {
		if text, _ := value.Text(leaf); text != "" {
			texts = append(texts, text)
		}
	})
	return texts
}

// reasonsOfShift returns the reasons of a planned change that reads a shift.
func (l *ledger) reasonsOfShift(s *shift) []reason {
	o := s.of
	switch {
	case s.absorbed != nil:
		return []reason{o.becauseOfDrift(s.absorbed.index).from(o)}
	case o.address.Mode == addr.Data:
		return l.reasonsOfRead(s)
	case o.pendingAction() != "" && (len(s.Path) == 0 || o.actual == nil || !o.plansToKeep(s.Path)):
		reasons := l.reasonsAt(o, s.Path)
		// Undoing drift brings back the recorded value, so a third one has another reason.
		others := slices.DeleteFunc(slices.Clone(reasons), func(r reason) bool { return r.drift.of == o })
		if !s.unknown && len(others) > 0 {
			reasons = others
		}
		return following(o, reasons)
	case len(s.Path) == 0: // it is gone from both the code and reality
		return []reason{o.because(CauseCode, "").from(o)}
	}
	indexes := o.changesAt(s.Path)
	if noise := o.noiseAt(s.Path); len(indexes) == 0 && noise >= 0 {
		indexes = []int{o.promoteKept(noise)}
	}
	var reasons []reason
	for _, i := range indexes {
		change := o.changes[i]
		ownDoing := change.Class == Adopted && !change.Undone || change.Class == Sibling && len(change.DriftedSiblings) == 0
		if ownDoing && !change.Respelled {
			reasons = append(reasons, o.because(CauseCode, "").from(o))
		} else {
			reasons = append(reasons, o.becauseOfDrift(i).from(o))
		}
	}
	return reasons
}

func (r reason) from(o *object) reason {
	r.From = o.address
	return r
}

// reasonsAt returns the reasons for what the plan does to one path of an object. Where
// none is about that path, it follows from those that decide the action.
func (l *ledger) reasonsAt(o *object, path addr.Path) (reasons []reason) {
	all := l.reasonsOf(o)
	if len(all) == 0 { // they are still being found
		return nil
	}
	if l.reasonsByPath[o] == nil {
		l.reasonsByPath[o] = &value.PathIndex{}
		for i, r := range all {
			if len(r.Paths) > 0 {
				l.reasonsByPath[o].Add(r.Paths[0], i)
			}
		}
	}
	var own []int
	if len(path) > 0 {
		own = l.reasonsByPath[o].Overlapping(path)
	}
	if len(own) == 0 {
		return slices.DeleteFunc(slices.Clone(all), func(r reason) bool { return r.Forces != all[0].Forces })
	}
	slices.Sort(own)
	for _, i := range own {
		reasons = append(reasons, all[i])
	}
	return reasons
}
