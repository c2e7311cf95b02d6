package refactor

import (
	"fmt"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

var createBeforeDestroyConflict = report.Define(report.Rule{
	ID: "create-before-destroy-conflict", Severity: report.Warning,
	Summary: "A create-before-destroy replacement, declared or inherited, keeps the same name, or is an attachment that stays the same.",
	Why: "The new object is created while the old one exists. Either the create fails, or it takes over the old object, " +
		"which is then destroyed. The setting spreads to everything that such a resource depends on. For an attachment it is an error, as the apply succeeds and leaves none.",
	Fix: "Give the new object another name, as name_prefix does, or take create_before_destroy out.",
})

func init() { register(100, checker.nameConflicts) }

func (c checker) nameConflicts() {
	var declaredBy map[addr.Resource]*config.Resource
	for _, ch := range c.Changes().All {
		if ch.Planned == nil || !planjson.CreatesFirst(ch.Planned.Change) {
			continue
		}
		name := facts.Identifier(ch.Address.Type, ch.Before)
		isLink := name == "" && c.keepsItsLink(ch)
		if !isLink && (name == "" || !value.Equal(ch.Before[name], ch.After[name], nil)) {
			continue
		}
		if declaredBy == nil {
			declaredBy = c.createBeforeDestroy()
		}
		how := ""
		if source := declaredBy[ch.Address.Resource()]; source != nil && source.Address != ch.Address.Resource() {
			how = fmt.Sprintf(", which it inherits from %s at %s", source.Address, source.Pos)
		}
		if isLink {
			finding := c.Report(createBeforeDestroyConflict, ch.String(), c.position(ch, "lifecycle"),
				"It is replaced%s with create_before_destroy%s. The new one is the very same link, so destroying the old one undoes it.", forcing(ch), how)
			finding.Severity, finding.Fix = report.Error, editing(c.position(ch, ""), "Take create_before_destroy out, or keep it from being replaced.")
			continue
		}
		finding := c.Report(createBeforeDestroyConflict, ch.String(), c.position(ch, name),
			"It is replaced%s with create_before_destroy%s. The new object has the same %s, and is created while the old one exists.",
			forcing(ch), how, name)
		finding.Path, finding.Fix = name, editing(c.position(ch, name), finding.Fix)
	}
}

// keepsItsLink reports whether a nameless object is known to the cloud by arguments that all stay:
// an attachment, or a setting whose id is that of its parent.
func (c checker) keepsItsLink(ch *facts.Change) bool {
	id, _ := ch.Before["id"].(string)
	allStay, makeID := len(c.written(ch)) > 0, false
	for _, argument := range c.written(ch) {
		text, _ := ch.Before[argument].(string)
		stays := ch.Known(argument) && value.Equal(ch.Before[argument], ch.After[argument], nil)
		if stays && text != "" && text == id {
			return true
		}
		allStay, makeID = allStay && stays, makeID || len(text) > 7 && strings.Contains(id, text)
	}
	return allStay && (makeID || attachment.MatchString(ch.Address.Type))
}

// createBeforeDestroy returns, for each resource that has the setting, the block
// that declares it: its own, or one that depends on it.
func (c checker) createBeforeDestroy() map[addr.Resource]*config.Resource {
	declaredBy := map[addr.Resource]*config.Resource{}
	if c.Code == nil {
		return declaredBy
	}
	var queue []addr.Resource
	for _, block := range c.Code.Resources() {
		if block.CreateBeforeDestroy {
			declaredBy[block.Address], queue = block, append(queue, block.Address)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, dependency := range c.Dependencies(queue[0]) {
			if declaredBy[dependency.On] == nil {
				declaredBy[dependency.On], queue = declaredBy[queue[0]], append(queue, dependency.On)
			}
		}
	}
	return declaredBy
}
