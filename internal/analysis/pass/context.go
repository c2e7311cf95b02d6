package pass

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/rename"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Context is the work on one stack.
type Context struct {
	// Facts holds the evidence too.
	*facts.Facts
	// Renames says which objects only changed their address.
	Renames  func() *rename.Result
	Question Question
	// Out has true addresses and values. The pipeline redacts it later.
	Out *report.Stack
}

// NewContext returns a context with an empty report.
func NewContext(f *facts.Facts, q Question) *Context {
	return &Context{Facts: f, Renames: sync.OnceValue(func() *rename.Result { return rename.Find(f) }), Question: q, Out: report.NewStack(f.Name)}
}

// Report adds a finding. Its fix and other fields may be set until the next is added.
func (c *Context) Report(rule *report.Rule, address string, at config.Pos, format string, args ...any) *report.Finding {
	c.Out.Findings = append(c.Out.Findings, rule.Finding(address, report.Position(at), format, args...))
	return &c.Out.Findings[len(c.Out.Findings)-1]
}

// NotChecked records something that the evidence cannot show.
func (c *Context) NotChecked(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.Out.NotChecked, text) {
		c.Out.NotChecked = append(c.Out.NotChecked, text)
	}
}

// Note adds a remark that has no bearing on the verdict.
func (c *Context) Note(format string, args ...any) {
	c.Out.Notes = append(c.Out.Notes, fmt.Sprintf(format, args...))
}

// Unanswered records a whole section that the evidence cannot fill. That fails a
// command which asks nothing else, and is a gap in an audit.
func (c *Context) Unanswered(section, why string) {
	why = cmp.Or(why, "the evidence for it could not be read")
	if !slices.ContainsFunc(c.Missing.Parts, func(part string) bool { return strings.HasSuffix(part, why) }) {
		c.NotChecked("%s: %s", section, why)
	}
	if !c.Question.Asks(Audit) && !c.Missing.Expected && len(c.Out.Errors) == 0 {
		c.Out.Errors = append(c.Out.Errors, why)
	}
}

// UnreadModules records the modules whose code is missing from a section.
func (c *Context) UnreadModules(section string) {
	if c.Code == nil {
		return
	}
	if c.CodeOnly {
		var names []string
		for _, call := range c.Code.Unloaded {
			names = append(names, call.Address.String())
		}
		if names != nil {
			c.NotChecked("the code of %s, which is not on disk", report.List(names, 3))
		}
		return
	}
	for _, call := range c.Code.Unloaded {
		c.NotChecked("%s in %s: %s", section, call.Address, call.Why)
	}
}

// PlanGaps records the ways in which a plan covers less than the whole stack.
func (c *Context) PlanGaps(plan *drift.Plan) {
	if c.Missing.Fit != "" {
		c.NotChecked("whether the plan is of this code: %s", c.Missing.Fit)
	}
	if plan.Errored {
		c.NotChecked("the objects that a failed plan did not reach")
	} else if planjson.IsPartial(plan.JSON) {
		c.NotChecked("the objects that the plan leaves out: it was made with -target, or defers changes")
	}
}

// PositionOf returns where the code sets an attribute, or else declares its resource.
func (c *Context) PositionOf(resource addr.Resource, path addr.Path) config.Pos {
	block := c.Block(resource)
	switch {
	case block == nil:
		return config.Pos{}
	case len(path) == 0:
		return block.Pos
	default:
		return cmp.Or(c.InputPos(resource, path[0].Attr), block.ArgumentPos(path[0].Attr), block.Pos)
	}
}
