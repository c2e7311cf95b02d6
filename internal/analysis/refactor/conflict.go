package refactor

import (
	"fmt"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

func (c *checker) nameConflicts() {
	var declaredBy map[addr.Resource]*config.Resource
	for _, ch := range c.changes {
		if ch.planned == nil || !ch.planned.Change.Actions.CreateBeforeDestroy() {
			continue
		}
		name := identifier(ch.address.Type, ch.before)
		if name == "" || !value.Equal(ch.before[name], ch.after[name], nil) {
			continue
		}
		if declaredBy == nil {
			declaredBy = c.createBeforeDestroy()
		}
		how := ""
		if source := declaredBy[ch.address.Resource()]; source != nil && source.Address != ch.address.Resource() {
			how = fmt.Sprintf(", which it inherits from %s at %s", source.Address, source.Pos)
		}
		c.report(rules.CreateBeforeDestroyConflict, ch, c.position(ch, name),
			"It is replaced%s with create_before_destroy%s. The new object has the same %s, and is created while the old one exists.",
			forcing(ch), how, name).Path = name
	}
}

// createBeforeDestroy returns, for each resource that has the setting, the block
// that declares it: its own, or one that depends on it.
func (c *checker) createBeforeDestroy() map[addr.Resource]*config.Resource {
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
		for _, dependency := range c.dependencies(queue[0]) {
			if declaredBy[dependency.On] == nil {
				declaredBy[dependency.On], queue = declaredBy[queue[0]], append(queue, dependency.On)
			}
		}
	}
	return declaredBy
}
