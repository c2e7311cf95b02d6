package refactor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// dependsOn looks at each depends_on that is the stack's own to mend, and so
// not at those in downloaded modules.
func (c *checker) dependsOn() {
	if c.Code == nil {
		return
	}
	own := func(entries []config.DependsOn) bool {
		return len(entries) > 0 && !config.IsDownloaded(entries[0].Pos.File)
	}
	var dataSources []addr.Resource
	for _, block := range c.Code.Resources() {
		if block.Address.Mode == addr.Data {
			dataSources = append(dataSources, block.Address)
		}
		switch {
		case !own(block.DependsOn):
		case block.Address.Mode == addr.Data:
			// Never redundant: a reference through a local does not defer a read.
			c.broad(block.Address, block.DependsOn, []addr.Resource{block.Address})
		default:
			c.resourceDependsOn(block)
		}
	}
	for _, module := range c.Code.Modules() {
		if module.Call != nil && own(module.Call.DependsOn) {
			inside := slices.DeleteFunc(slices.Clone(dataSources), func(r addr.Resource) bool { return !module.Address.Contains(r.Module) })
			c.broad(module.Address, module.Call.DependsOn, inside)
		}
	}
}

func (c *checker) resourceDependsOn(block *config.Resource) {
	dependencies := c.dependencies(block.Address)
	var kept []string
	repeats := map[int]config.Dependency{}
	for i, entry := range block.DependsOn {
		at := slices.IndexFunc(dependencies, func(d config.Dependency) bool {
			return d.Via == config.Reference && !entry.Module && slices.Contains(entry.Targets, d.On)
		})
		if at >= 0 {
			repeats[i] = dependencies[at]
		} else {
			kept = append(kept, entry.Text)
		}
	}
	for i, entry := range block.DependsOn {
		if reference, redundant := repeats[i]; redundant {
			finding := c.report(rules.RedundantDependsOn, block.Address, entry.Pos, "depends_on names %s, which it refers to already at %s.", entry.Text, reference.Pos)
			if finding.Path, finding.Fix = entry.Text, "Delete the depends_on."; len(kept) > 0 {
				finding.Fix = "Write it as:\ndepends_on = [" + strings.Join(kept, ", ") + "]"
			}
		} else if entry.Module {
			c.report(rules.BroadDependsOn, block.Address, entry.Pos, "It waits for all of %s: %s.", entry.Text, report.Count(len(entry.Targets), "resource")).
				Path = entry.Text
		}
	}
}

func (c *checker) broad(owner fmt.Stringer, entries []config.DependsOn, reads []addr.Resource) {
	var names, deferred []string
	for _, entry := range entries {
		names = append(names, entry.Text)
	}
	for _, resource := range reads {
		if slices.ContainsFunc(c.byResource[resource], func(ch *change) bool { return ch.action == read }) {
			deferred = append(deferred, resource.String())
		}
	}
	message := "Everything in it waits for " + report.List(names, 3) + "."
	if len(reads) > 0 {
		message = fmt.Sprintf("While %s has a pending change, reading %s is put off until the apply.", report.List(names, 3), report.List(report.Texts(reads), 5))
	}
	if len(deferred) > 0 {
		message += " This plan defers " + report.List(deferred, 5) + "."
	}
	c.report(rules.BroadDependsOn, owner, entries[0].Pos, "%s", message).Related = report.Texts(reads)
}
