package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

// destroys writes the findings on destroyed and replaced objects, and then their order.
// A finding that says no more than its row in that order is left to the row.
func (p *page) destroys(k kind, d *report.Destroy, order []section.Section) {
	doomed := map[string]report.Doomed{}
	for _, object := range d.Objects {
		if object.Deposed == "" {
			doomed[object.Address] = object
		}
	}
	usualFix := ""
	if rule := report.FindRule(k.rule); rule != nil {
		usualFix = rule.Fix
	}
	inOrder, others := split(k.items, func(it item) bool {
		remark, isPlain := remarkOn(it, doomed)
		return isPlain && remark == "" && it.Fix == usualFix
	})
	if p.isCondensed() {
		others = foldDestroys(others, doomed, usualFix)
	}
	p.WriteString("\n")
	p.kindTitle(k, "")
	p.findings(others)
	for _, s := range order {
		if len(others) > 0 {
			p.WriteString("\n")
		}
		p.paragraph(gap, plain, s.Title+": "+s.Headline)
		p.blocks(gap, s.Blocks)
	}
	if len(inOrder) > 0 {
		p.nextStep(gap, usualFix)
	}
}

// remarkOn returns what the finding of a destroyed object says after its reason. Any other finding is not plain.
func remarkOn(it item, doomed map[string]report.Doomed) (remark string, isPlain bool) {
	object, isDestroyed := doomed[it.Address]
	_, remark, hasReason := strings.Cut(it.Message, "("+object.Reason.Words()+").")
	return remark, isDestroyed && hasReason && len(it.Related) == 0
}

// foldDestroys makes one finding of the many that a module, or a resource's instances, have for one reason.
func foldDestroys(items []item, doomed map[string]report.Doomed, fix string) (folded []item) {
	type key struct {
		section.Fold
		remark string
	}
	groups := section.GroupBy(items, func(it item) key {
		remark, isPlain := remarkOn(it, doomed)
		if !isPlain {
			return key{remark: it.Address}
		}
		return key{section.FoldOf(doomed[it.Address]), remark}
	})
	for _, group := range groups {
		remark, isPlain := remarkOn(group[0], doomed)
		if !isPlain || len(group) < section.FewestFolded {
			folded = append(folded, group...)
			continue
		}
		objects := make([]report.Doomed, len(group))
		for i, it := range group {
			objects[i] = doomed[it.Address]
		}
		whole := group[0]
		whole.Address = section.SharedAddress(objects)
		whole.Message = fmt.Sprintf("The apply destroys %d of its objects (%s).%s", len(objects), objects[0].Reason.Words(), remark)
		if slices.ContainsFunc(group, func(it item) bool { return it.Fix != whole.Fix }) {
			whole.Fix = fix + " --min-severity info has the fix for each, with any code to paste."
		}
		if slices.ContainsFunc(group, func(it item) bool { return it.Position != whole.Position }) {
			whole.Position = report.Position{}
		}
		folded = append(folded, whole)
	}
	return folded
}
