package refactor

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

var redundantDependsOn = report.Define(report.Rule{
	ID: "redundant-depends-on", Severity: report.Warning,
	Summary: "depends_on repeats a reference, direct or through locals and dynamic blocks.",
	Why:     "The reference already orders the two. The entry stays behind when the reference goes, and makes it hard to see which depends_on entries are needed.",
	Fix:     "Delete the entry.",
})

var broadDependsOn = report.Define(report.Rule{
	ID: "broad-depends-on", Severity: report.Info,
	Summary: "depends_on is set on a module or a data source, or names a whole module.",
	Why: "While anything that it names has a pending change, the data sources under it are read only during the apply. " +
		"Their results are unknown in the plan, which can replace whatever uses them.",
	Fix: "Refer to the one value that is needed instead.",
})

func init() { register(120, checker.dependsOn) }

// dependsOn looks at each depends_on that is the stack's own to mend, and so
// not at those in downloaded modules.
func (c checker) dependsOn() {
	// In a pull request on many stacks, those that it leaves alone are not its concern.
	if c.Code == nil || c.CodeOnly && maps.EqualFunc(c.Code.Sources, c.Base.Sources, bytes.Equal) {
		return
	}
	seen := map[config.Pos]bool{}
	own := func(entries []config.DependsOn) bool {
		if len(entries) == 0 || config.IsDownloaded(entries[0].Pos.File) || c.CodeOnly && seen[entries[0].Pos] {
			return false
		}
		seen[entries[0].Pos] = true
		return true
	}
	// dataSources has each under every module that it lies in.
	dataSources := map[addr.Module][]addr.Resource{}
	for _, block := range c.Code.Resources() {
		if block.Address.Mode == addr.Data {
			for _, around := range config.Unkeyed(block.Address).Module.Ancestry() {
				dataSources[around.Module()] = append(dataSources[around.Module()], block.Address)
			}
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
			c.broad(module.Address, module.Call.DependsOn, dataSources[module.Address])
		}
	}
}

func (c checker) resourceDependsOn(block *config.Resource) {
	references := map[addr.Resource]config.Dependency{}
	for _, d := range slices.Backward(c.Code.AllDependencies(block.Address, config.Reference)) {
		if d.Via == config.Reference {
			references[d.On] = d
		}
	}
	var kept []string
	repeats := map[int]config.Dependency{}
	for i, entry := range block.DependsOn {
		var targets []addr.Resource
		if !entry.Module {
			targets = c.Code.Targets(entry)
		}
		if at := slices.IndexFunc(targets, func(target addr.Resource) bool { return references[target].On == target }); at >= 0 {
			repeats[i] = references[targets[at]]
		} else {
			kept = append(kept, entry.Text)
		}
	}
	for i, entry := range block.DependsOn {
		if reference, redundant := repeats[i]; redundant {
			finding := c.Report(redundantDependsOn, block.Address.String(), entry.Pos, "depends_on names %s, which it refers to already at %s.", entry.Text, reference.Pos)
			finding.Path, finding.Fix = entry.Text, "Delete the depends_on."
			if len(kept) > 0 {
				finding.Fix = "Write it as:\ndepends_on = [" + strings.Join(kept, ", ") + "]"
			}
		} else if entry.Module {
			size := ""
			if targets := c.Code.Targets(entry); len(targets) > 1 {
				size = ": " + report.Count(len(targets), "resource")
			}
			c.Report(broadDependsOn, block.Address.String(), entry.Pos, "It waits for all of %s%s.", entry.Text, size).Path = entry.Text
		}
	}
}

func (c checker) broad(owner fmt.Stringer, entries []config.DependsOn, reads []addr.Resource) {
	if c.CodeOnly && bytes.Equal(c.Code.Sources[entries[0].Pos.File], c.Base.Sources[entries[0].Pos.File]) {
		return
	}
	var names, deferred []string
	for _, entry := range entries {
		names = append(names, entry.Text)
	}
	for _, resource := range reads {
		if slices.ContainsFunc(c.Changes().Instances(resource), func(ch *facts.Change) bool { return ch.Action == planjson.Read }) {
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
	c.Report(broadDependsOn, owner.String(), entries[0].Pos, "%s", message).Related = report.Texts(reads)
}
