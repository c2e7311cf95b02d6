package refactor

import (
	"fmt"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

var createBeforeDestroyConflict = report.Define(report.Rule{
	ID: "create-before-destroy-conflict", Severity: report.Warning,
	Summary: "A create-before-destroy replacement, declared or inherited, keeps the same name or identifier.",
	Why: "The new object is created while the old one exists. Either the create fails, or it takes over the old object, " +
		"which is then destroyed. The setting spreads to everything that such a resource depends on.",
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
		if name == "" || !value.Equal(ch.Before[name], ch.After[name], nil) {
			continue
		}
		if declaredBy == nil {
			declaredBy = c.createBeforeDestroy()
		}
		how := ""
		if source := declaredBy[ch.Address.Resource()]; source != nil && source.Address != ch.Address.Resource() {
			how = fmt.Sprintf(", which it inherits from %s at %s", source.Address, source.Pos)
		}
		c.Report(createBeforeDestroyConflict, ch.String(), c.position(ch, name),
			"It is replaced%s with create_before_destroy%s. The new object has the same %s, and is created while the old one exists.",
			forcing(ch), how, name).Path = name
	}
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
