// Package facts works out what several passes need to know of a stack: the action
// on each object, the drift, the values in the code and the secrets. Each is
// computed on first use, and then only read.
package facts

import (
	"slices"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/exposure"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/driftcode"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Facts is a stack's evidence, and what follows from it.
type Facts struct {
	*evidence.Stack
	// Recall returns the traces of the drift that the last run found. It may be nil.
	Recall func(*evidence.Stack) []drift.Trace
	// RecallExposures does so for what that drift exposed.
	RecallExposures func(*evidence.Stack) []exposure.Trace

	// Outcome is what the next apply does with the objects in state. It comes from
	// the normal plan, or else from the blocks that the code has, if there is any.
	Outcome func() *Outcome
	// Changes adds the created objects and the attributes. With no plan it evaluates
	// the code, which takes far longer.
	Changes func() *Changes
	// Secrets knows every secret in the evidence.
	Secrets func() *redact.Redactor

	// Exposures has the changes of [Facts.Drift] that widen access or remove a protection, by their index.
	Exposures func() map[int]Exposure

	// ProviderSwitches lists the objects that stay in the code and get another provider configuration.
	ProviderSwitches func() []ProviderSwitch

	// movedByKey holds the resources that the assumed state lacks, as it cannot be told which instances move.
	movedByKey               []addr.Resource
	drifted                  func() map[string]map[string]any
	assumedState             func() *state.State
	accounts                 func() *accounts
	moves                    func() map[addr.Instance]addr.Instance
	evaluator, baseEvaluator memo[*config.Evaluator]
	drift                    memo[drift.Result]
}

// New returns the facts on a stack. The redactor has learnt from the attributes in
// state. Only Drift and Lacks may be asked before the plans and the base are gathered.
func New(e *evidence.Stack, secrets *redact.Redactor) *Facts {
	f := &Facts{Stack: e}
	f.drifted = sync.OnceValue(f.beforeDrift)
	f.assumedState = sync.OnceValue(f.stateOfBase)
	f.accounts = sync.OnceValue(f.newAccounts)
	f.ProviderSwitches = sync.OnceValue(f.providerSwitches)
	f.moves = sync.OnceValue(func() map[addr.Instance]addr.Instance { return moves(f.WholeState(), f.Code) })
	f.Outcome = sync.OnceValue(func() *Outcome {
		if f.Planned() {
			return f.outcomeOfPlan()
		}
		return f.OutcomeOfCode()
	})
	f.Exposures = sync.OnceValue(f.findExposures)
	f.Changes = sync.OnceValue(f.collectChanges)
	f.Secrets = sync.OnceValue(func() *redact.Redactor {
		secrets.LearnEvidence(e, f.Evaluator())
		return secrets
	})
	return f
}

// memo holds a fact until capture adds to the evidence that it came from.
type memo[T any] struct {
	from  inputs
	known bool
	value T
}

type inputs struct {
	code                                  *config.Tree
	refresh, normal, assessment, unmasked *drift.Plan
	schemas                               *tfjson.ProviderSchemas
	state                                 *state.State
}

func (m *memo[T]) get(from inputs, compute func() T) T {
	if !m.known || m.from != from {
		m.from, m.known, m.value = from, true, compute()
	}
	return m.value
}

// Evaluator evaluates the code with the stack's variables. It is nil with no code.
func (f *Facts) Evaluator() *config.Evaluator {
	return f.evaluatorOf(&f.evaluator, f.Code, f.Variables)
}

// BaseEvaluator is [Facts.Evaluator] for the code at the base revision.
func (f *Facts) BaseEvaluator() *config.Evaluator {
	return f.evaluatorOf(&f.baseEvaluator, f.Base, f.BaseVariables)
}

func (f *Facts) evaluatorOf(m *memo[*config.Evaluator], code *config.Tree, variables func() config.Inputs) *config.Evaluator {
	if code == nil {
		return nil
	}
	from := inputs{code: code, refresh: f.Refresh, normal: f.Normal, assessment: f.Assessment}
	return m.get(from, func() *config.Evaluator { return code.Evaluator(variables()) })
}

// Drift classifies the drift that the evidence shows.
func (f *Facts) Drift() drift.Result {
	return f.drift.get(inputs{f.Code, f.Refresh, f.Normal, f.Assessment, f.Unmasked, f.Schemas, f.State}, func() drift.Result {
		input := drift.Input{Refresh: f.Refresh, Normal: f.Normal, Unmasked: f.Unmasked, Schemas: f.Schemas, DataSources: f.recordedDataSources()}
		if f.Assessment != nil && f.Assessment.RefreshOnly() {
			input.Refresh = f.Assessment
		} else if f.Assessment != nil {
			input.Normal = f.Assessment
		}
		if f.Code != nil {
			input.Code = driftcode.Of(f.Code, f.Evaluator())
		}
		if f.Recall != nil {
			input.Earlier = f.Recall(f.Stack)
		}
		return drift.Classify(input)
	})
}

// Lacks says what more capture has to get for the drift to be settled.
func (f *Facts) Lacks() evidence.Lacks {
	result := f.Drift()
	return evidence.Lacks{
		// What state has absorbed shows in no refresh, so it is a second reason.
		NormalPlan:   f.RefreshChanged() || f.readsDependencies() || result.NeedsNormal || slices.ContainsFunc(result.Changes, drift.Change.Outside),
		Schemas:      result.NeedsSchemas,
		UnmaskedPlan: slices.ContainsFunc(result.Rules, func(use drift.RuleUse) bool { return len(use.Gaps) > 0 }),
		Marks:        len(result.Changes) > 0,
	}
}

// Block returns the block of a resource in the code, or nil.
func (f *Facts) Block(resource addr.Resource) *config.Resource {
	if f.Code == nil {
		return nil
	}
	return f.Code.Resource(resource)
}

// BaseBlock returns the block that an object had at the base revision, or nil, and
// the object's address there.
func (f *Facts) BaseBlock(ch *Change) (*config.Resource, addr.Instance) {
	if f.Base == nil {
		return nil, addr.Instance{}
	}
	atBase, _ := f.Base.Relocate(ch.Previous)
	for _, instance := range []addr.Instance{atBase, ch.Address} {
		if block := f.Base.Resource(instance.Resource()); block != nil {
			return block, instance
		}
	}
	return nil, addr.Instance{}
}

// Dependencies returns those that the code gives a resource.
func (f *Facts) Dependencies(resource addr.Resource) []config.Dependency {
	if f.Block(resource) == nil {
		return nil
	}
	return f.Code.Dependencies(resource)
}

// References returns the dependencies that are not those of depends_on.
func (f *Facts) References(resource addr.Resource) []config.Dependency {
	if f.Block(resource) == nil {
		return nil
	}
	return f.Code.References(resource)
}

// StoredDataSources returns the attributes of the data sources as last read.
func (f *Facts) StoredDataSources() map[addr.Instance][]byte {
	stored := map[addr.Instance][]byte{}
	if s := f.WholeState(); s != nil {
		for _, object := range s.Objects {
			if object.Address.Mode == addr.Data {
				address := object.Address
				if f.Code != nil {
					address, _ = f.Code.Relocate(address)
				}
				stored[address] = object.Attributes
			}
		}
	}
	return stored
}
