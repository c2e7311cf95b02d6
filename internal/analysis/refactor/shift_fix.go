package refactor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rename"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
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
			key := cmp.Or(keys[index], fmt.Sprint("KEY", index))
			blocks = append(blocks, report.Move{From: list + addr.IntKey(index).String(), To: list + addr.StringKey(key).String()}.Block())
		}
	}
	where := ""
	if len(lists) > 1 {
		where = fmt.Sprintf(" these to the root module, for all %d module instances that share its code", len(lists))
	} else if c.blockOf(shifted.List).name != shifted.Address {
		where = " these to the root module"
	}
	return fmt.Sprintf("Switch %s from count to for_each, keyed by %s, and add%s:\n%s",
		shifted.Address, cmp.Or(attribute, "something that does not move"), where, strings.Join(blocks, "\n\n"))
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
		if name != "name" && !c.Planned() && redact.StateLacksMarks(c.Stack) {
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
