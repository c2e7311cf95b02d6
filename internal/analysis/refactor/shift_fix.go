package refactor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// countedBlock is the block that has a count. It makes one list for each instance
// of its module, and for each call of that module's folder.
type countedBlock struct{ folder, name string }

func (c *checker) blockOf(list counted) countedBlock {
	var around addr.ModuleInstance
	if module, err := addr.ParseModuleInstance(list.list); err == nil {
		calls := module.Calls()
		around = around.Child(calls[:len(calls)-1]...)
	} else if instance, err := addr.ParseInstance(list.list); err == nil {
		around = instance.Module
	}
	block := countedBlock{around.Module().String(), strings.TrimPrefix(list.list, around.String())}
	if c.Code != nil && c.Code.Module(around.Module()) != nil {
		block.folder = c.Code.Module(around.Module()).Dir
	}
	return block
}

// forEachFix moves every instance of every list that shares a block with the shifted
// one. The switch to for_each would destroy any that it left out.
func (c *checker) forEachFix(shifted shiftedList, sharing []counted, groups map[counted][]element) string {
	var lists []string
	indexes := map[string]map[int]bool{}
	// telling holds, for each list, the objects that the keys are taken from.
	telling := map[string][]element{}
	for _, list := range sharing {
		for _, e := range groups[list] {
			if e.load(); e.before == nil {
				continue
			}
			if indexes[list.list] == nil {
				lists, indexes[list.list] = append(lists, list.list), map[int]bool{}
			}
			if indexes[list.list][e.index] = true; list.rest == shifted.rest {
				telling[list.list] = append(telling[list.list], e)
			}
		}
	}
	attribute := c.keyAttribute(telling, shifted.attributes)
	var blocks []string
	for _, list := range lists {
		keys := map[int]string{}
		for _, e := range telling[list] {
			keys[e.index], _ = e.before[attribute].(string)
		}
		for _, index := range slices.Sorted(maps.Keys(indexes[list])) {
			key := cmp.Or(keys[index], fmt.Sprint("KEY", index))
			blocks = append(blocks, report.Move{From: list + addr.IntKey(index).String(), To: list + addr.StringKey(key).String()}.Block())
		}
	}
	where := ""
	if len(lists) > 1 {
		where = fmt.Sprintf(" these to the root module, for all %d module instances that share its code", len(lists))
	} else if c.blockOf(shifted.counted).name != shifted.list {
		where = " these to the root module"
	}
	return fmt.Sprintf("Switch %s from count to for_each, keyed by %s, and add%s:\n%s",
		shifted.list, cmp.Or(attribute, "something that does not move"), where, strings.Join(blocks, "\n\n"))
}

// keyAttribute picks the attribute that would serve best as the for_each key, or "":
// a short text that differs on each element of a list and is no secret.
func (c *checker) keyAttribute(lists map[string][]element, attributes []string) string {
	if c.options.NoValues {
		return ""
	}
	if slices.Contains(attributes, "name") {
		attributes = append([]string{"name"}, attributes...)
	}
	for _, name := range attributes {
		if name != "name" && !c.planned && c.LacksMarks() {
			continue // it may be a secret
		}
		unfit := func(elements []element) bool {
			seen := map[string]bool{}
			return slices.ContainsFunc(elements, func(e element) bool {
				text, _ := e.before[name].(string)
				repeated := seen[text]
				seen[text] = true
				return text == "" || len(text) > 64 || repeated ||
					value.FlaggedWithin(e.sensitive, addr.Path{value.Member(name)}) || c.redactor().Withholds(e.String(), e.before, name)
			})
		}
		if !slices.ContainsFunc(slices.Collect(maps.Values(lists)), unfit) {
			return name
		}
	}
	return ""
}
