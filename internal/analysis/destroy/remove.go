package destroy

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

// ProtectedDestroy is also found in a refactor.
var ProtectedDestroy = report.Define(report.Rule{
	ID: "protected-destroy", Severity: report.Error,
	Summary: "An object is destroyed whose block has prevent_destroy, or had it at the base revision.",
	Why: "The guard lives in the block, so deleting or renaming the block deletes the guard, and Terraform destroys " +
		"the object without a word. Only the earlier code, given with --base, shows that it was protected.",
	Fix: "Restore the block, or add a moved or removed block. If the object is meant to go, lift the guard in a change of its own.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.Removal, Needs: evidence.Needs{State: true, Modules: true}, Run: orderRemoval})
}

var vias = map[config.Via]report.Via{
	config.Reference: report.ViaReference, config.DependsOnArg: report.ViaDependsOn, config.ReplaceTrigger: report.ViaTrigger,
}

// selection is the state as the code leaves it, and what some addresses pick from it.
type selection struct {
	*facts.Outcome
	// objects holds data sources too. picked has a list for each address.
	objects []*state.Object
	picked  [][]*state.Object
}

// choose returns nil, having said why, unless every address is found.
func choose(c *pass.Context, section string, selectors []selector.Selector) *selection {
	s := c.WholeState()
	if s == nil {
		c.Unanswered(section, c.Missing.State)
		return nil
	}
	chosen := &selection{Outcome: c.OutcomeOfCode()}
	chosen.objects = slices.Concat(chosen.Staying, chosen.Destroyed, chosen.Released)
	for i := range s.Objects {
		if s.Objects[i].Address.Mode != addr.Managed {
			chosen.objects = append(chosen.objects, &s.Objects[i])
		}
	}
	for _, address := range selectors {
		if objects, err := address.Resolve(chosen.objects, c.Code); err != nil {
			c.Out.Errors = append(c.Out.Errors, err.Error())
		} else {
			chosen.picked = append(chosen.picked, objects)
		}
	}
	if len(chosen.picked) < len(selectors) {
		return nil
	}
	return chosen
}

// orderRemoval answers what deleting some blocks or instances would do.
func orderRemoval(c *pass.Context) {
	chosen := choose(c, "destroy order", c.Question.Addresses)
	if chosen == nil {
		return
	}
	chosen.releaseAbandoned(c)
	outcome, unrelated := chosen.removal()
	if unrelated > 0 {
		c.Note("The same apply also destroys %s, left out here: see `tfstrata order`.", report.Count(unrelated, "unrelated object"))
	}
	for i, address := range c.Question.Addresses {
		if len(chosen.picked[i]) == 0 {
			c.Note("%s is in the code and has no object in state.", address)
		} else if address.Counted() {
			c.NotChecked("what happens to the elements after %s: unless it is the last, they shift, which `tfstrata check` shows after the edit", address)
		}
	}
	c.Out.Destroy = Section(outcome, "remove")
	c.Out.Destroy.Removal = removalInCode(c, outcome)
	destroyFindings(c, "The removal")
}

// releaseAbandoned sets apart what the removal would forget. A deleted block takes
// its destroy = false with it, so that only the record in state counts.
func (s *selection) releaseAbandoned(c *pass.Context) {
	abandoned := map[*state.Object]bool{}
	for i, address := range c.Question.Addresses {
		for _, object := range s.picked[i] {
			abandoned[object] = abandoned[object] || object.SkipDestroy || !address.Whole() && c.Abandons(object)
		}
	}
	var staying []*state.Object
	for _, object := range s.Staying {
		if abandoned[object] {
			s.Released, s.Reasons[object] = append(s.Released, object), report.Abandoned
		} else {
			staying = append(staying, object)
		}
	}
	s.Staying = staying
}

// removal destroys what was picked. Of what has left the code already, it keeps
// those that go first because they depend on it, and counts the others.
func (s *selection) removal() (outcome *facts.Outcome, unrelated int) {
	picked := map[*state.Object]bool{}
	for _, object := range slices.Concat(s.picked...) {
		picked[object] = true
	}
	outcome = &facts.Outcome{Reasons: map[*state.Object]report.Reason{}}
	divide := func(objects []*state.Object, into *[]*state.Object) (rest []*state.Object) {
		for _, object := range objects {
			if picked[object] {
				*into, outcome.Reasons[object] = append(*into, object), cmp.Or(s.Reasons[object], report.Requested)
			} else {
				rest = append(rest, object)
			}
		}
		return rest
	}
	outcome.Staying = divide(s.Staying, &outcome.Destroyed)
	divide(s.Released, &outcome.Released)
	leaving := divide(s.Destroyed, &outcome.Destroyed)
	for _, dependent := range order.Dependents(leaving, outcome.Destroyed) {
		picked[dependent.Object] = true
	}
	return outcome, len(divide(leaving, &outcome.Destroyed))
}

func removalInCode(c *pass.Context, outcome *facts.Outcome) *report.Removal {
	out := &report.Removal{Addresses: report.Texts(c.Question.Addresses)}
	if c.Code == nil {
		c.NotChecked("what refers to it in the code, and whether prevent_destroy guards it: give the stack's folder")
		return out
	}
	c.UnreadModules("references and prevent_destroy")
	// Taking out an instance leaves its block.
	deleted := slices.DeleteFunc(slices.Clone(c.Question.Addresses), func(s selector.Selector) bool { return !s.Whole() })
	out.References, out.Guards = []report.Reference{}, listGuards(c, outcome, deleted)
	for _, address := range c.Question.Addresses {
		for _, use := range address.References(c.Code) {
			if !slices.ContainsFunc(deleted, use.Within) {
				out.References = append(out.References, report.Reference{
					Block: use.Address(), To: address.String(), Via: vias[use.Via], Indirect: use.Indirect, Position: report.Position(use.Pos),
				})
			}
		}
	}
	return out
}

func listGuards(c *pass.Context, outcome *facts.Outcome, deleted []selector.Selector) []report.Guard {
	var losing resourceIndex
	for _, object := range outcome.Gone() {
		losing.add(object.Address.Resource())
	}
	guards := []report.Guard{}
	for _, resource := range losing.resources {
		if block := c.Code.Resource(resource); block != nil && block.PreventDestroy != nil {
			holds := !slices.ContainsFunc(deleted, func(s selector.Selector) bool { return s.CoversResource(resource) })
			guard := report.Guard{Address: resource.String(), Holds: holds, Position: report.Position(*block.PreventDestroy)}
			guards = append(guards, guard)
			reportGuard(c, guard)
		}
	}
	return guards
}

func reportGuard(c *pass.Context, guard report.Guard) {
	effect, release := "deleting the block deletes the guard too, so nothing stops the destroy", "a removed block"
	if guard.Holds {
		effect, release = "its block stays, so Terraform refuses the plan", "`terraform state rm`"
	}
	finding := c.Report(ProtectedDestroy, guard.Address, config.Pos(guard.Position), "It has prevent_destroy: %s.", effect)
	finding.Fix = "Keep it, or release it with " + release + ". If it is meant to go, lift the guard in a change of its own."
}
