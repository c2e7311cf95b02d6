package between

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/suggest"
	"github.com/tfstrata/tfstrata/state/addr"
)

func init() {
	pass.Register(pass.Pass{Topic: pass.Readers, Needs: evidence.Needs{LocalState: true, Readers: true}, Run: listReaders})
}

// listReaders adds to a removal the other stacks that it bears on.
func listReaders(c *pass.Context) {
	if !knowsOutputs(c) {
		return
	}
	if c.Out.Destroy == nil && len(c.Question.Addresses) == 0 {
		c.Out.Destroy = destroy.Section(&facts.Outcome{}, "remove")
		c.Out.Destroy.Removal = &report.Removal{}
	}
	if c.Out.Destroy == nil {
		return
	}
	removal, outputs := c.Out.Destroy.Removal, slices.Concat(c.Question.Outputs, fedByRemoval(c))
	for _, name := range c.Question.Outputs {
		removal.Addresses = append(removal.Addresses, "output."+name)
	}
	if c.Links == nil || c.Links.Searched == "" {
		if len(outputs) > 0 {
			c.NotChecked("whether another stack reads %s: run in the stack's folder", outputsNamed(outputs))
		}
		return
	}
	for _, name := range outputs {
		reads := readsOf(c.Links.Readers, name)
		for _, r := range reads {
			removal.Readers = append(removal.Readers, report.Reader{Stack: r.Reader, Output: name, File: r.Pos.File, Line: r.Pos.Line, Optional: r.Optional, Users: r.Users})
		}
		if slices.Contains(c.Question.Outputs, name) {
			reportDropped(c, name, "The removal takes it away")
		} else if len(reads) > 0 {
			finding := c.Report(outputInUse, "output."+name, outputPos(c, name), "It comes from what is removed, and is read by %s.%s", places(reads), usedBy(reads))
			finding.Severity, finding.Related = report.Warning, stacksOf(reads)
		}
	}
	reportGaps(c, outputs)
}

// knowsOutputs reports false, having said why, unless each output that is asked about exists.
func knowsOutputs(c *pass.Context) bool {
	var known []string
	switch {
	case c.Code != nil:
		known = slices.Collect(maps.Keys(c.Code.Root.Outputs))
	case c.State == nil:
		return len(c.Errors) == 0
	}
	if c.State != nil {
		known = slices.AppendSeq(known, maps.Keys(c.State.Outputs))
	}
	for _, name := range c.Question.Outputs {
		if !slices.Contains(known, name) {
			c.Out.Errors = append(c.Out.Errors, fmt.Sprintf("the stack has no output named %s: %s", name, suggest.Fix(name, known, "check its output blocks")))
			return false
		}
	}
	return true
}

// fedByRemoval returns the further outputs that come from an object which is destroyed.
func fedByRemoval(c *pass.Context) (names []string) {
	if c.Code == nil {
		return nil
	}
	gone := map[addr.Resource]bool{}
	for _, object := range c.Out.Destroy.Objects {
		instance, _ := addr.ParseInstance(object.Address) // it was printed from one
		gone[instance.Resource()] = true
	}
	for _, name := range slices.Sorted(maps.Keys(c.Code.Root.Outputs)) {
		if !slices.Contains(c.Question.Outputs, name) && slices.ContainsFunc(c.Code.OutputSources(name), func(r addr.Resource) bool { return gone[r] }) {
			names = append(names, name)
		}
	}
	return names
}
