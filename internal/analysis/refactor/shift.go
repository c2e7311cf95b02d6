package refactor

import (
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/rename"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

var indexShift = report.Define(report.Rule{
	ID: "index-shift", Severity: report.Error,
	Summary: "Taking an element out of a counted list, or putting one in, changes or replaces its neighbours.",
	Why:     "count knows instances by position, so each later one takes on its neighbour's arguments, and the last one is destroyed.",
	Fix:     "Switch from count to for_each, with a moved block for each instance, in every module instance that shares the code.",
})

func init() { register(60, checker.reportShifts) }

// reportShifts gives one finding for the lists of one block, as they have one fix.
func (c checker) reportShifts() {
	found, all, groups := c.Renames().Shifts, c.Renames().Lists, c.Renames().Elements
	if len(found) == 0 {
		return
	}
	sharing, shifted := map[countedBlock][]rename.List{}, map[countedBlock][]rename.ShiftedList{}
	for _, list := range all {
		block := c.blockOf(list)
		sharing[block] = append(sharing[block], list)
	}
	for _, list := range found {
		block := c.blockOf(list.List)
		shifted[block] = append(shifted[block], list)
	}
	for _, list := range found {
		if block := c.blockOf(list.List); shifted[block][0].List == list.List {
			finding := c.reportShift(shifted[block])
			finding.Fix = c.forEachFix(list, sharing[block], groups)
			if config.IsDownloaded(finding.File) {
				finding.Fix = c.renumberingFix(shifted[block])
			}
		}
	}
}

func (c checker) reportShift(lists []rename.ShiftedList) *report.Finding {
	list, first := lists[0], lists[0].Shifts[0]
	verb := "changes"
	if slices.ContainsFunc(list.Shifts, func(s rename.Shift) bool { return s.To.Action == planjson.Replace }) {
		verb = "replaces"
	}
	message := fmt.Sprintf("The elements of %s have moved: %s takes on the %s of %s. That %s %s, though their values only changed places",
		list.Address, first.To, report.List(list.Attributes, 3), first.From, verb, report.Count(len(list.Shifts), "instance"))
	if last := list.Elements[len(list.Elements)-1]; last.Action == planjson.Destroy {
		message += ", and destroys " + last.String()
	}
	var names, related []string
	for _, l := range lists {
		names = append(names, l.Address)
		for _, s := range l.Shifts {
			related = append(related, s.To.String())
		}
		if last := l.Elements[len(l.Elements)-1]; last.Action == planjson.Destroy {
			related = append(related, last.String())
		}
	}
	if len(names) > 1 {
		message += ". So have those of " + report.List(names[1:], 3)
	}
	finding := c.Report(indexShift, first.To.String(), c.countPos(list.List, first.To.Change), "%s.", message)
	finding.Related = related[1:]
	return finding
}

// countPos returns where a list is counted: in the resource, or in a module call around it.
func (c checker) countPos(list rename.List, ch *facts.Change) config.Pos {
	if module, err := addr.ParseModuleInstance(list.Address); err == nil && c.Code != nil && c.Code.Module(module.Module()) != nil {
		return c.Code.Module(module.Module()).Call.Pos
	}
	return c.position(ch, "count")
}
