package refactor

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// counted is the instances of one resource that differ only in one index: its
// own, or that of a module around it.
type counted struct {
	// list is the address up to the index, and rest what follows it.
	list, rest string
}

// element is one instance of a counted list.
type element struct {
	*change
	index int
}

// countedLists returns each counted list that an instance is an element of.
func countedLists(instance addr.Instance) (lists []counted, indexes []int) {
	full := instance.String()
	add := func(upToKey string, key addr.Key) {
		if key.Kind() == addr.CountKey {
			lists = append(lists, counted{strings.TrimSuffix(upToKey, key.String()), full[len(upToKey):]})
			indexes = append(indexes, key.Index())
		}
	}
	calls := instance.Module.Calls()
	for i, module := range modulesAround(instance.Module) {
		add(module.String(), calls[i].Key)
	}
	add(full, instance.Key)
	return lists, indexes
}

func (c *checker) indexShifts() {
	var order []counted
	groups := map[counted][]element{}
	for _, ch := range c.changes {
		if ch.deposed != "" || ch.address.Mode != addr.Managed {
			continue
		}
		lists, indexes := countedLists(ch.address)
		for i, list := range lists {
			if groups[list] == nil {
				order = append(order, list)
			}
			groups[list] = append(groups[list], element{ch, indexes[i]})
		}
	}
	shifted := map[string][]int{}
	var found []shiftedList
	for _, list := range order {
		if shifts, attributes := c.findShifts(groups[list]); len(shifts) > 0 && shifted[list.list] == nil && !c.editedInPlace(groups[list], attributes) {
			found = append(found, shiftedList{list, groups[list], shifts, attributes})
			for _, s := range shifts {
				shifted[list.list] = append(shifted[list.list], s.to.index)
			}
		}
	}
	if len(found) == 0 {
		return
	}
	c.reportShifts(found, order, groups)
	// The rest of a shifted module instance shifts with it.
	for list, elements := range groups {
		if indexes := shifted[list.list]; indexes != nil {
			first := slices.Min(indexes)
			for _, e := range elements {
				if e.index >= first {
					e.explained, e.shifted = true, true
				}
			}
		}
	}
}

// shift is an instance that is to get the values which another has now.
type shift struct{ to, from element }

// findShifts also returns the attributes that pass on in the first shift.
func (c *checker) findShifts(elements []element) (shifts []shift, attributes []string) {
	// holders finds elements by their values now, for each set of attributes that is tried.
	holders := map[string]map[string][]element{}
	resized := slices.ContainsFunc(elements, func(e element) bool { return e.action == create || e.action == destroy })
	for _, e := range elements {
		for _, names := range c.mayPassOn(e.change, resized) {
			set := strings.Join(names, " ")
			if holders[set] == nil {
				holders[set] = map[string][]element{}
				for _, other := range elements {
					other.load()
					holders[set][signature(other.before, names)] = append(holders[set][signature(other.before, names)], other)
				}
			}
			// A value that several have, or that its holder keeps, has not moved.
			if from := holders[set][signature(e.after, names)]; len(from) == 1 && gives(from[0].change, names) {
				if shifts = append(shifts, shift{e, from[0]}); attributes == nil {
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
func (c *checker) mayPassOn(ch *change, resized bool) (sets [][]string) {
	if ch.action != update && ch.action != replace {
		return nil
	}
	changed := ch.changed()
	if len(changed) > 0 {
		sets = append(sets, changed)
	}
	if len(changed) < 2 || !resized || c.planned && ch.action == update && !changesIdentifier(ch, ch.after) {
		return sets
	}
	if name := identifier(ch.address.Type, ch.before); name != "" {
		changed = slices.DeleteFunc(slices.Clone(changed), func(other string) bool { return other != name })
	}
	for _, name := range changed {
		if text, _ := ch.after[name].(string); text != "" {
			sets = append(sets, []string{name})
		}
	}
	return sets
}

// editedInPlace reports whether a list keeps all its objects, each under its name.
// Only a plan shows that a nameless object is not replaced. Without one that is
// assumed for numbers, as when a priority is worked out from count.index.
func (c *checker) editedInPlace(elements []element, attributes []string) bool {
	return !slices.ContainsFunc(elements, func(e element) bool {
		switch {
		case e.action != update:
			return e.action != keep
		case c.planned || identifier(e.address.Type, e.before) != "":
			return changesIdentifier(e.change, e.after)
		}
		return slices.ContainsFunc(attributes, func(name string) bool {
			_, isNumber := e.before[name].(json.Number)
			return !isNumber
		})
	})
}

// gives reports whether an instance loses the values that it has.
func gives(ch *change, attributes []string) bool {
	return ch.before != nil && (ch.action == destroy || signature(ch.before, attributes) != signature(ch.after, attributes))
}

// shiftedList is a counted list with what [findShifts] found in it.
type shiftedList struct {
	counted
	elements   []element
	shifts     []shift
	attributes []string
}

// reportShifts gives one finding for the lists of one block, as they have one fix.
func (c *checker) reportShifts(found []shiftedList, all []counted, groups map[counted][]element) {
	sharing, shifted := map[countedBlock][]counted{}, map[countedBlock][]shiftedList{}
	for _, list := range all {
		block := c.blockOf(list)
		sharing[block] = append(sharing[block], list)
	}
	for _, list := range found {
		block := c.blockOf(list.counted)
		shifted[block] = append(shifted[block], list)
	}
	for _, list := range found {
		if block := c.blockOf(list.counted); shifted[block][0].counted == list.counted {
			c.reportShift(shifted[block]).Fix = c.forEachFix(list, sharing[block], groups)
		}
	}
}

func (c *checker) reportShift(lists []shiftedList) *report.Finding {
	list, first := lists[0], lists[0].shifts[0]
	verb := "changes"
	if slices.ContainsFunc(list.shifts, func(s shift) bool { return s.to.action == replace }) {
		verb = "replaces"
	}
	message := fmt.Sprintf("The elements of %s have moved: %s takes on the %s of %s. That %s %s, though their values only changed places",
		list.list, first.to, report.List(list.attributes, 3), first.from, verb, report.Count(len(list.shifts), "instance"))
	if last := list.elements[len(list.elements)-1]; last.action == destroy {
		message += ", and destroys " + last.String()
	}
	var names, related []string
	for _, l := range lists {
		names = append(names, l.list)
		for _, s := range l.shifts {
			related = append(related, s.to.String())
		}
		if last := l.elements[len(l.elements)-1]; last.action == destroy {
			related = append(related, last.String())
		}
	}
	if len(names) > 1 {
		message += ". So have those of " + report.List(names[1:], 3)
	}
	finding := c.report(rules.IndexShift, first.to, c.countPos(list.counted, first.to.change), "%s.", message)
	finding.Related = related[1:]
	return finding
}

// countPos returns where a list is counted: in the resource, or in a module call around it.
func (c *checker) countPos(list counted, ch *change) config.Pos {
	if module, err := addr.ParseModuleInstance(list.list); err == nil && c.Code != nil && c.Code.Module(module.Module()) != nil {
		return c.Code.Module(module.Module()).Call.Pos
	}
	return c.position(ch, "count")
}
