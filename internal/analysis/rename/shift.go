package rename

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// List is the instances of one resource that differ only in one index: its
// own, or that of a module around it.
type List struct {
	// Address goes up to the index, and Rest is what follows it.
	Address, Rest string
}

// Element is one instance of a counted list.
type Element struct {
	*facts.Change
	Index int
}

// countedLists returns each counted list that an instance is an element of.
func countedLists(instance addr.Instance) (lists []List, indexes []int) {
	full := instance.String()
	add := func(upToKey string, key addr.Key) {
		if key.Kind() == addr.CountKey {
			lists = append(lists, List{strings.TrimSuffix(upToKey, key.String()), full[len(upToKey):]})
			indexes = append(indexes, key.Index())
		}
	}
	calls := instance.Module.Calls()
	for i, module := range instance.Module.Ancestry() {
		add(module.String(), calls[i].Key)
	}
	add(full, instance.Key)
	return lists, indexes
}

func (m *matcher) indexShifts() {
	m.Elements = map[List][]Element{}
	for _, ch := range m.Changes().All {
		if ch.Deposed != "" || ch.Address.Mode != addr.Managed {
			continue
		}
		lists, indexes := countedLists(ch.Address)
		for i, list := range lists {
			if m.Elements[list] == nil {
				m.Lists = append(m.Lists, list)
			}
			m.Elements[list] = append(m.Elements[list], Element{ch, indexes[i]})
		}
	}
	firstShifted := map[string]int{}
	for _, list := range m.Lists {
		shifts, attributes := m.findShifts(m.Elements[list])
		if _, found := firstShifted[list.Address]; len(shifts) > 0 && !found && !m.editedInPlace(m.Elements[list], attributes) {
			m.Shifts = append(m.Shifts, ShiftedList{list, m.Elements[list], shifts, attributes})
			firstShifted[list.Address] = slices.MinFunc(shifts, func(a, b Shift) int { return a.To.Index - b.To.Index }).To.Index
		}
	}
	// The rest of a shifted module instance shifts with it.
	for list, elements := range m.Elements {
		first, found := firstShifted[list.Address]
		for _, e := range elements {
			if found && e.Index >= first {
				m.shifted[e.Change], m.Explained[e.Change] = true, true
			}
		}
	}
}

// Shift is an instance that is to get the values which another has now.
type Shift struct{ To, From Element }

// findShifts also returns the attributes that pass on in the first shift.
func (m *matcher) findShifts(elements []Element) (shifts []Shift, attributes []string) {
	// valueIndex finds elements by their values now, for each set of attributes that is tried.
	valueIndex := map[string]map[string][]Element{}
	resized := slices.ContainsFunc(elements, func(e Element) bool { return e.Action == planjson.Create || e.Action == planjson.Destroy })
	for _, e := range elements {
		for _, names := range m.mayPassOn(e.Change, resized) {
			set := strings.Join(names, " ")
			if valueIndex[set] == nil {
				valueIndex[set] = map[string][]Element{}
				for _, other := range elements {
					other.LoadAttributes()
					valueIndex[set][signature(other.Before, names)] = append(valueIndex[set][signature(other.Before, names)], other)
				}
			}
			// A value that several have, or that its holder keeps, has not moved.
			if from := valueIndex[set][signature(e.After, names)]; len(from) == 1 && gives(from[0].Change, names) {
				shifts = append(shifts, Shift{e, from[0]})
				if attributes == nil {
					attributes = names
				}
				break
			}
		}
	}
	return shifts, attributes
}

// mayPassOn returns the sets of attributes that an instance may be taking from
// another: all that change. Some may be edited too, or hold count.index, so where
// the list grows or shrinks and the object may not survive, one text is enough.
func (m *matcher) mayPassOn(ch *facts.Change, resized bool) (sets [][]string) {
	if ch.Action != planjson.Update && ch.Action != planjson.Replace {
		return nil
	}
	changed := ch.Changed()
	if len(changed) > 0 {
		sets = append(sets, changed)
	}
	if len(changed) < 2 || !resized || m.Planned() && ch.Action == planjson.Update && !changesIdentifier(ch) {
		return sets
	}
	if name := facts.Identifier(ch.Address.Type, ch.Before); name != "" {
		changed = slices.DeleteFunc(slices.Clone(changed), func(other string) bool { return other != name })
	}
	for _, name := range changed {
		if text, _ := ch.After[name].(string); text != "" {
			sets = append(sets, []string{name})
		}
	}
	return sets
}

// editedInPlace reports whether a list keeps all its objects, each under its name.
// Only a plan shows that a nameless object is not replaced. Without one that is
// assumed for numbers, as when a priority is worked out from count.index.
func (m *matcher) editedInPlace(elements []Element, attributes []string) bool {
	return !slices.ContainsFunc(elements, func(e Element) bool {
		switch {
		case e.Action != planjson.Update:
			return e.Action != planjson.NoOp
		case m.Planned() || facts.Identifier(e.Address.Type, e.Before) != "":
			return changesIdentifier(e.Change)
		}
		return slices.ContainsFunc(attributes, func(name string) bool {
			_, isNumber := e.Before[name].(json.Number)
			return !isNumber
		})
	})
}

// gives reports whether an instance loses the values that it has.
func gives(ch *facts.Change, attributes []string) bool {
	return ch.Before != nil && (ch.Action == planjson.Destroy || signature(ch.Before, attributes) != signature(ch.After, attributes))
}

// ShiftedList is a counted list whose elements have moved.
type ShiftedList struct {
	List
	Elements []Element
	Shifts   []Shift
	// Attributes are those that pass on in the first shift.
	Attributes []string
}
