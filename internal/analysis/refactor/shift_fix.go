package refactor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/rename"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// countedBlock is the block that has a count. It makes one list for each instance
// of its module, and for each call of that module's folder.
type countedBlock struct{ folder, name string }

func (c checker) blockOf(list rename.List) countedBlock {
	var around addr.ModuleInstance
	if module, err := addr.ParseModuleInstance(list.Address); err == nil {
		calls := module.Calls()
		around = around.Child(calls[:len(calls)-1]...)
	} else if instance, err := addr.ParseInstance(list.Address); err == nil {
		around = instance.Module
	}
	block := countedBlock{around.Module().String(), strings.TrimPrefix(list.Address, around.String())}
	if c.Code != nil && c.Code.Module(around.Module()) != nil {
		block.folder = c.Code.Module(around.Module()).Dir
	}
	return block
}

// forEachFix moves every instance of every list that shares a block with the shifted
// one. The switch to for_each would destroy any that it left out.
func (c checker) forEachFix(shifted rename.ShiftedList, sharing []rename.List, groups map[rename.List][]rename.Element) string {
	var lists []string
	indexes := map[string]map[int]bool{}
	// keySources holds, for each list, the objects that the keys are taken from.
	keySources := map[string][]rename.Element{}
	for _, list := range sharing {
		for _, e := range groups[list] {
			e.LoadAttributes()
			if e.Before == nil {
				continue
			}
			if indexes[list.Address] == nil {
				lists, indexes[list.Address] = append(lists, list.Address), map[int]bool{}
			}
			indexes[list.Address][e.Index] = true
			if list.Rest == shifted.Rest {
				keySources[list.Address] = append(keySources[list.Address], e)
			}
		}
	}
	attribute := c.keyAttribute(keySources, shifted.Attributes)
	var blocks []string
	for _, list := range lists {
		keys := map[int]string{}
		for _, e := range keySources[list] {
			keys[e.Index], _ = e.Before[attribute].(string)
		}
		for _, index := range slices.Sorted(maps.Keys(indexes[list])) {
			blocks = append(blocks, keyedMove(list, index, keys[index]))
		}
	}
	where := ""
	if len(lists) > 1 {
		where = fmt.Sprintf(" these to the root module, for all %d module instances that share its code", len(lists))
	} else if c.blockOf(shifted.List).name != shifted.Address {
		where = " these to the root module"
	}
	return fmt.Sprintf("%sSwitch %s from count to for_each, keyed by %s, and add%s:\n%s",
		c.pinning(shifted, sharing), shifted.Address, cmp.Or(attribute, "something that does not move"), where, strings.Join(blocks, "\n\n"))
}

// pinning names the arguments that go by an element's position and not by the element.
// Once an object is at a new index or a key, they would change.
func (c checker) pinning(shifted rename.ShiftedList, sharing []rename.List) string {
	var names []string
	for _, list := range sharing {
		if list.Address != shifted.Address {
			continue
		}
		byIndex := map[int]*facts.Change{}
		for _, e := range c.Renames().Elements[list] {
			byIndex[e.Index] = e.Change
		}
		for _, s := range shifted.Shifts {
			for _, name := range c.positional(byIndex[s.From.Index], byIndex[s.To.Index]) {
				names = append(names, strings.TrimPrefix(list.Rest+"."+name, "."))
			}
		}
	}
	if names == nil {
		return ""
	}
	slices.Sort(names)
	return fmt.Sprintf("The index decides %s: first pin each instance to the value that it has now. ", report.List(slices.Compact(names), 5))
}

// positional returns the arguments that differ between two elements, and do not pass from one to the other.
func (c checker) positional(from, to *facts.Change) []string {
	if from == nil || to == nil || to.Action.Vacates() || c.Block(to.Address.Resource()) == nil {
		return nil
	}
	return slices.DeleteFunc(c.written(to), func(name string) bool {
		readsObjects := slices.ContainsFunc(c.References(to.Address.Resource()), func(d config.Dependency) bool { return d.Argument == name && d.On.Mode == addr.Managed })
		return readsObjects || !to.Known(name) || value.Equal(from.Before[name], to.Before[name], nil) || value.Equal(from.Before[name], to.After[name], nil)
	})
}

// renumberingFix is for a count in a downloaded module, which cannot be switched to for_each.
func (c checker) renumberingFix(lists []rename.ShiftedList) string {
	pairs := map[*facts.Change]*facts.Change{}
	for _, list := range lists {
		for _, s := range list.Shifts {
			pairs[s.To.Change] = s.From.Change
		}
	}
	taken := rename.Taken(pairs)
	var commands []string
	used := c.heads()
	for _, chain := range chains(c.hops(pairs, taken)) {
		commands = append(commands, c.stateMoves(chain, pairs, taken, used)...)
	}
	fix := "The count is in a downloaded module, so keep each element at its position, and add or remove only at the end."
	if commands == nil || c.CodeOnly {
		return fix
	}
	derived := ""
	if names := c.positional(lists[0].Shifts[0].From.Change, lists[0].Shifts[0].To.Change); len(names) > 0 {
		derived = ", though the index still changes their " + report.List(names, 5)
	}
	return fix + " Or renumber the objects right before the apply" + derived + ":\n" + strings.Join(commands, "\n")
}

// keyAttribute picks the attribute that would serve best as the for_each key, or "":
// a short text that differs on each element of a list and is no secret.
func (c checker) keyAttribute(lists map[string][]rename.Element, attributes []string) string {
	if c.Question.NoValues {
		return ""
	}
	if slices.Contains(attributes, "name") {
		attributes = append([]string{"name"}, attributes...)
	}
	for _, name := range attributes {
		if name != "name" && !c.Planned() && (c.CodeOnly || redact.StateLacksMarks(c.Stack)) {
			continue // it may be a secret
		}
		unfit := func(elements []rename.Element) bool {
			seen := map[string]bool{}
			return slices.ContainsFunc(elements, func(e rename.Element) bool {
				text, _ := e.Before[name].(string)
				repeated := seen[text]
				seen[text] = true
				return text == "" || len(text) > 64 || repeated ||
					value.FlaggedWithin(e.Sensitive, addr.Path{value.Member(name)}) || c.Secrets().Withholds(e.String(), e.Before, name)
			})
		}
		if !slices.ContainsFunc(slices.Collect(maps.Values(lists)), unfit) {
			return name
		}
	}
	return ""
}
