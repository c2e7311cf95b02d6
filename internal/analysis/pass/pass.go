// Package pass is what a rule is written against. A pass reads the evidence and
// the shared facts, changes neither, and adds to the report. It is pure: no I/O
// and no clock.
package pass

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
)

// Topic is something that a command asks about. Topics combine with |.
type Topic uint

// The topics, in the order in which they are answered.
const (
	State Topic = 1 << iota
	// NextApply orders what the next apply destroys, and FullDestroy everything.
	NextApply
	FullDestroy
	// Removal and Why are about [Question.Addresses].
	Removal
	Why
	Lock
	// Packages holds the provider packages to their hashes.
	Packages
	Drift
	Refactor
	// Strict finds fault with any change.
	Strict
	// Identities adds a digest of each real object, for stacks to be compared by.
	Identities
	// Secrets lists where secrets sit in state.
	Secrets
	// Reads lists what the stack takes from others.
	Reads
	// Readers finds the stacks that lose by the removal of [Question.Addresses] and [Question.Outputs].
	Readers

	Audit = State | NextApply | Lock | Packages | Drift | Secrets | Reads
)

// Question is what a command wants to know of a stack.
type Question struct {
	Topics    Topic
	Addresses []selector.Selector
	// Outputs are names of the root module's.
	Outputs []string
	// Only, if any, are the addresses that the report is narrowed to. InFleet says that they may be another stack's.
	Only    []selector.Selector
	InFleet bool
	// ListNoise lists the noise, which is otherwise only counted.
	ListNoise bool
	// CodeOnly leaves out the passes that take state or a plan.
	CodeOnly bool
	// NoValues leaves every attribute value out.
	NoValues bool
}

// Asks reports whether the question covers all of the given topics.
func (q Question) Asks(topics Topic) bool { return q.Topics&topics == topics }

// Pass answers a part of one topic.
type Pass struct {
	// Topic may have further ones after the first, which must all be asked too.
	Topic Topic
	// Rank orders the passes of a topic. It decides only where the findings are
	// listed among those of the same severity.
	Rank int
	// ByCode says whether the pass can do with the code alone.
	ByCode ByCode
	// Needs is the evidence that the pass reads. A command captures the union.
	Needs evidence.Needs
	Run   func(*Context)
}

// ByCode is a pass's part in a run with the code alone.
type ByCode int

// A pass is left out of such a run, or runs in any, or in no other.
const (
	Never ByCode = iota
	Also
	Only
)

var registered []Pass

// Register adds a pass. It is called from the init function of the pass's file.
func Register(p Pass) { registered = append(registered, p) }

// For returns the passes that answer a question, in order.
func For(q Question) []Pass {
	passes := slices.DeleteFunc(slices.Clone(registered), func(p Pass) bool {
		return !q.Asks(p.Topic) || q.CodeOnly && p.ByCode == Never || !q.CodeOnly && p.ByCode == Only
	})
	slices.SortStableFunc(passes, func(a, b Pass) int {
		return cmp.Or(bits.TrailingZeros(uint(a.Topic))-bits.TrailingZeros(uint(b.Topic)), a.Rank-b.Rank)
	})
	return passes
}
