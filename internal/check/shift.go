package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/config"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/rules"
	"github.com/tfstrata/tfstrata/internal/value"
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
	for _, list := range order {
		if shifts, attributes := findShifts(groups[list]); len(shifts) > 0 && shifted[list.list] == nil && !renumbered(groups[list], attributes) {
			c.reportShift(list, groups[list], shifts, attributes)
			for _, s := range shifts {
				shifted[list.list] = append(shifted[list.list], s.to.index)
			}
		}
	}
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

// findShifts also returns the attributes that change in the first shift.
func findShifts(elements []element) (shifts []shift, attributes []string) {
	// holders finds elements by their values now, for each set of attributes that changes.
	holders := map[string]map[string][]element{}
	for _, e := range elements {
		if e.action != update && e.action != replace {
			continue
		}
		changed := e.changed()
		set := strings.Join(changed, " ")
		if holders[set] == nil {
			holders[set] = map[string][]element{}
			for _, other := range elements {
				other.load()
				holders[set][signature(other.before, changed)] = append(holders[set][signature(other.before, changed)], other)
			}
		}
		// A value that several have, or that its holder keeps, has not moved.
		if from := holders[set][signature(e.after, changed)]; len(changed) > 0 && len(from) == 1 && gives(from[0].change, changed) {
			if shifts = append(shifts, shift{e, from[0]}); attributes == nil {
				attributes = changed
			}
		}
	}
	return shifts, attributes
}

// renumbered reports whether a list keeps all its objects and only numbers change
// in place, as when a priority is worked out from count.index.
func renumbered(elements []element, attributes []string) bool {
	return !slices.ContainsFunc(elements, func(e element) bool {
		return e.action != keep && (e.action != update || slices.ContainsFunc(attributes, func(name string) bool {
			_, isNumber := e.before[name].(json.Number)
			return !isNumber
		}))
	})
}

// gives reports whether an instance loses the values that it has.
func gives(ch *change, attributes []string) bool {
	return ch.before != nil && (ch.action == destroy || signature(ch.before, attributes) != signature(ch.after, attributes))
}

func (c *checker) reportShift(list counted, elements []element, shifts []shift, attributes []string) {
	first := shifts[0]
	verb := "changes"
	var related []string
	for _, s := range shifts {
		if related = append(related, s.to.String()); s.to.action == replace {
			verb = "replaces"
		}
	}
	message := fmt.Sprintf("The elements of %s have moved: %s takes on the %s of %s. That %s %s, though their values only changed places",
		list.list, first.to, report.List(attributes, 3), first.from, verb, report.Count(len(shifts), "instance"))
	if last := elements[len(elements)-1]; last.action == destroy {
		message, related = message+", and destroys "+last.String(), append(related, last.String())
	}
	finding := c.report(rules.IndexShift, first.to, c.countPos(list, first.to.change), "%s.", message)
	finding.Related = related[1:]
	keyName, keyOf := c.keysFor(elements, attributes)
	var blocks []string
	for _, e := range elements {
		if e.before != nil {
			blocks = append(blocks, report.Move{From: list.list + addr.IntKey(e.index).String(), To: list.list + addr.StringKey(keyOf(e)).String()}.Block())
		}
	}
	finding.Fix = fmt.Sprintf("Switch %s from count to for_each, keyed by %s, and add:\n%s", list.list, keyName, strings.Join(blocks, "\n\n"))
}

// countPos returns where a list is counted: in the resource, or in a module call around it.
func (c *checker) countPos(list counted, ch *change) config.Pos {
	if module, err := addr.ParseModuleInstance(list.list); err == nil && c.Code != nil && c.Code.Module(module.Module()) != nil {
		return c.Code.Module(module.Module()).Call.Pos
	}
	return c.position(ch, "count")
}

// keysFor picks the attribute that would serve best as the for_each key: a short
// text that differs on each element and is no secret.
func (c *checker) keysFor(elements []element, attributes []string) (name string, keyOf func(element) string) {
	if at := slices.Index(attributes, "name"); at > 0 {
		attributes = append([]string{"name"}, attributes...)
	}
	if c.options.NoValues {
		attributes = nil
	}
	for _, name := range attributes {
		seen := map[string]bool{}
		unfit := func(e element) bool {
			text, _ := e.before[name].(string)
			repeated := seen[text]
			seen[text] = true
			return e.before != nil && (text == "" || len(text) > 64 || repeated ||
				value.FlaggedWithin(e.sensitive, addr.Path{value.Member(name)}) || c.redactor().Withholds(e.String(), e.before, name))
		}
		if !slices.ContainsFunc(elements, unfit) {
			return name, func(e element) string { text, _ := e.before[name].(string); return text }
		}
	}
	return "something that does not move", func(e element) string { return fmt.Sprint("KEY", e.index) }
}
