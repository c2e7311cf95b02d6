package config

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// The limits on a whole stack. docs/limits.md states them, with those of package limit.
const (
	mostCalls        = 20_000
	mostDeclarations = 1_000_000
	mostCodeSize     = 256 << 20
	mostKeys         = 200_000
	mostInstances    = 300_000
	mostDynamic      = 100_000

	// mostKept bounds the steps of the large values that an evaluator keeps, which are those of more than largeValue.
	mostKept, largeValue = 20_000_000, 10_000

	// stepsOfBlock is what a dynamic block counts for against the steps of all expressions.
	stepsOfBlock = 20

	errCodeSize  limit.Error = "is larger than the limit of 256 MiB in all"
	errKept      limit.Error = "comes after the limit of 20 million steps for all large locals, inputs and outputs"
	errKeys      limit.Error = "makes more than the limit of 200,000 instances"
	errInstances limit.Error = "takes the stack past the limit of 300,000 instances"
	errDynamic   limit.Error = "makes more than the limit of 100,000 blocks"
)

// load counts what a tree has taken so far.
type load struct{ calls, declarations, size int }

// add counts a module once for each call, as it is decoded for each.
func (l *load) add(call *Call, code *folder) error {
	const fix = "look for modules that call each other many times over, or split the stack"
	l.calls++
	l.declarations += len(code.declared) + len(code.locals)
	switch {
	case l.calls > mostCalls:
		return codeError(call.Pos, "the stack has more than the limit of 20,000 module calls", fix)
	case l.declarations > mostDeclarations:
		return codeError(call.Pos, "the stack's modules have more than the limit of 1 million blocks and locals", fix)
	case len(call.Address.Calls()) > limit.Depth:
		return codeError(call.Pos, "the module "+limit.ErrDepth.Error(), fix)
	}
	return nil
}

// bounds is what all evaluators of a tree share.
type bounds struct {
	// checkpoint is that of [Options].
	checkpoint func()
	mutex      sync.Mutex
	// gaps has what could not be evaluated within the limits.
	gaps map[string]bool
}

// NotEvaluated names each expression and block that an evaluator has found to be past a limit, with the cause.
func (t *Tree) NotEvaluated() []string {
	if t == nil {
		return nil
	}
	b := t.Root.bounds
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Sorted(maps.Keys(b.gaps))
}

// pastLimit notes a gap, and returns the value that stands for it.
func (t *Tree) pastLimit(what string, pos Pos, passed error) result {
	text := fmt.Sprintf("%s at %s, which %s", what, pos, passed)
	b := t.Root.bounds
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.gaps[text] = true
	return unknown(fmt.Sprintf("%s at %s %s", what, pos, passed))
}

// noteRefusal notes the gap that is left by variables whose text is past a limit.
func (t *Tree) noteRefusal(diags hcl.Diagnostics) {
	if at, passed := limit.Refusal(diags); passed != nil {
		t.pastLimit("the text", posOf(at), passed)
	}
}

// budget is what one evaluator has used.
type budget struct {
	meter     limit.Meter
	instances int
	kept      int
	// chain is the number of expressions that wait for the current one.
	chain int
	// dynamic counts the blocks of the outermost dynamic block that is open, and openDynamic those that are.
	dynamic, openDynamic int
}

// evalKept is eval for a value that stays in memory.
func (s *scope) evalKept(expr hcl.Expression, bound bindings) result {
	budget := &s.evaluator.budget
	if uses := s.evaluator.usage(expr); budget.kept > mostKept && len(uses.references)+len(uses.functions) > 0 { // a constant may be a secret to learn
		return s.evaluator.tree.pastLimit("the expression", posOf(expr.Range()), errKept)
	}
	r := s.eval(expr, bound)
	if steps := budget.meter.Steps(); expr != nil && steps > largeValue && r.value.IsKnown() {
		budget.kept += steps
	}
	return r
}

// takeInstances counts the n instances of a block. Each block in a module counts once with the module's instance, even if it makes none.
func (s *scope) takeInstances(b *block, n int) error {
	used := max(n-1, 0)
	if b.kind == "module" {
		if call := s.module.Calls[b.labels[0]]; call != nil && call.module != nil {
			used *= call.module.weight()
		}
	}
	switch budget := &s.evaluator.budget; {
	case n > mostKeys:
		return errKeys
	case used > 0 && budget.instances+used > mostInstances:
		return errInstances
	default:
		budget.instances += used
		return nil
	}
}

// weight counts the module, its resources and the same of all that it calls, as if none repeated.
func (m *Module) weight() int {
	weight := 1 + len(m.resources)
	for _, call := range m.Calls {
		if call.module != nil {
			weight += call.module.weight()
		}
	}
	return weight
}

// takeDynamic counts the blocks that one dynamic block is about to make.
func (b *budget) takeDynamic(n int) error {
	if b.openDynamic == 0 {
		b.dynamic = 0
	}
	b.dynamic += n
	if b.dynamic > mostDynamic {
		return errDynamic
	}
	return b.meter.Spend(n * stepsOfBlock)
}
