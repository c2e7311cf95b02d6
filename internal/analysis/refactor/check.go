// Package refactor judges whether a change to the code is safe to apply. It is pure.
package refactor

import (
	"fmt"
	"strings"
	"sync"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

// Result is what [Run] found.
type Result struct {
	Fates    *facts.Fates
	Findings []report.Finding
	// Moves are the moved blocks that the code lacks, where there is no doubt.
	Moves []report.Move
	// Unexpanded lists the resources whose count or for_each had to be evaluated
	// from the HCL and could not be.
	Unexpanded []addr.Resource
	// Uncompared lists the created objects that may be destroyed ones renamed, and
	// Unnamed the counted resources that may have shifted, as an argument that would
	// tell could not be evaluated.
	Uncompared []addr.Instance
	Unnamed    []addr.Resource
}

// Options say how to judge and what to print.
type Options struct {
	// Strict finds fault with any change.
	Strict bool
	// NoValues keeps attribute values out of the fixes.
	NoValues bool
}

// checker holds the work on one stack.
type checker struct {
	*evidence.Stack
	Result
	options   Options
	evaluator *config.Evaluator
	// redactor is built on first use: few findings quote a value.
	redactor func() *redact.Redactor
	// usedNames holds the modules and resources that state or the code has objects in.
	usedNames func() map[string]bool
	// planned is set where a plan succeeded, so that nothing is a prediction.
	planned    bool
	changes    []*change
	byResource map[addr.Resource][]*change
	byKeys     map[keyed]*change
	steps      map[*state.Object]order.Step
	// refused holds the addresses in the blocks that Terraform refuses, as they are written.
	refused map[string]bool
}

// Run applies every rule. It needs a normal plan, or else state and code.
func Run(e *evidence.Stack, options Options) Result {
	c := &checker{Stack: e, options: options, evaluator: e.Evaluator(), redactor: sync.OnceValue(e.Redactor), planned: e.Normal != nil && !e.Normal.Errored}
	c.usedNames, c.refused = sync.OnceValue(c.heads), map[string]bool{}
	c.collectChanges()
	c.steps = map[*state.Object]order.Step{}
	for _, step := range order.Destroy(append(c.Fates.Gone(), c.Fates.Replaced...)) {
		c.steps[step.Object] = step
	}
	// The rules that explain a destroy come before the one that reports the rest.
	c.refusedBlocks()
	c.danglingReferences()
	c.missingProviders()
	c.cycles()
	c.protectedDestroys()
	c.indexShifts()
	c.renames()
	c.lostOrder()
	c.destroys()
	c.nameConflicts()
	c.secondOwners()
	c.dependsOn()
	c.revertedDrift(c.removedMasks())
	if options.Strict {
		c.anyChange()
	}
	return c.Result
}

// report adds a finding, and returns it for a fix to be added.
func (c *checker) report(rule *report.Rule, about fmt.Stringer, at config.Pos, format string, args ...any) *report.Finding {
	c.Findings = append(c.Findings, rule.Finding(about.String(), report.Position(at), format, args...))
	return &c.Findings[len(c.Findings)-1]
}

// command spells a command line of the stack's binary that takes addresses.
func (c *checker) command(words string, addresses ...string) string {
	line := "terraform " + words
	if c.Code != nil && c.Code.Tofu() {
		line = "tofu " + words
	}
	for _, address := range addresses {
		line += " " + shellQuote(address)
	}
	return line
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// block returns the block of a resource in the code, or nil.
func (c *checker) block(resource addr.Resource) *config.Resource {
	if c.Code == nil {
		return nil
	}
	return c.Code.Resource(resource)
}

// baseBlock returns the block that an object had at the base revision, or nil.
func (c *checker) baseBlock(ch *change) (*config.Resource, addr.Instance) {
	if c.Base == nil {
		return nil, addr.Instance{}
	}
	atBase, _ := c.Base.Relocate(ch.previous)
	for _, instance := range []addr.Instance{atBase, ch.address} {
		if block := c.Base.Resource(instance.Resource()); block != nil {
			return block, instance
		}
	}
	return nil, addr.Instance{}
}

// position returns where an object's argument is set, or its block is or was.
func (c *checker) position(ch *change, argument string) config.Pos {
	block := c.block(ch.address.Resource())
	if block == nil {
		block, _ = c.baseBlock(ch)
	}
	if block == nil {
		return config.Pos{}
	}
	return block.ArgumentPos(argument)
}

func (c *checker) dependencies(resource addr.Resource) []config.Dependency {
	if c.block(resource) == nil {
		return nil
	}
	return c.Code.Dependencies(resource)
}

// drifted returns the drift that the plan shows.
func (c *checker) drifted() []drift.Change {
	if c.Normal == nil {
		return nil
	}
	return c.Drift().Changes
}
