package analysis

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

var vias = map[config.Via]report.Via{
	config.Reference: report.ViaReference, config.DependsOnArg: report.ViaDependsOn, config.ReplaceTrigger: report.ViaTrigger,
}

// selection is the state as the code leaves it, and what some addresses pick from it.
type selection struct {
	*facts.Fates
	// objects holds data sources too. picked has a list for each address.
	objects []*state.Object
	picked  [][]*state.Object
}

// choose returns nil, having said why, unless every address is found.
func (a analysis) choose(section string, selectors []selector.Selector) *selection {
	s := a.WholeState()
	if s == nil {
		a.unanswered(section, a.Missing.State)
		return nil
	}
	chosen := &selection{}
	if a.Code != nil {
		chosen.Fates = facts.FromCode(s, a.Code)
	} else {
		chosen.Fates = &facts.Fates{Staying: facts.All(s).Destroyed}
	}
	chosen.objects = slices.Concat(chosen.Staying, chosen.Destroyed, chosen.Released)
	for i := range s.Objects {
		if s.Objects[i].Address.Mode != addr.Managed {
			chosen.objects = append(chosen.objects, &s.Objects[i])
		}
	}
	for _, address := range selectors {
		if objects, err := address.Resolve(chosen.objects, a.Code); err != nil {
			a.out.Errors = append(a.out.Errors, err.Error())
		} else {
			chosen.picked = append(chosen.picked, objects)
		}
	}
	if len(chosen.picked) < len(selectors) {
		return nil
	}
	return chosen
}

// remove answers what deleting some blocks or instances would do.
func (a analysis) remove() {
	chosen := a.choose("destroy order", a.question.Remove)
	if chosen == nil {
		return
	}
	fates, unrelated := chosen.removal()
	if unrelated > 0 {
		a.note("The same apply also destroys %s, left out here: see `tfstrata order`.", report.Count(unrelated, "unrelated object"))
	}
	for i, address := range a.question.Remove {
		if len(chosen.picked[i]) == 0 {
			a.note("%s is in the code and has no object in state.", address)
		} else if address.Counted() {
			a.gap("what happens to the elements after %s: unless it is the last, they shift, which `tfstrata check` shows after the edit", address)
		}
	}
	a.out.Destroy = destroySection(fates, "remove")
	a.out.Destroy.Removal = a.removalInCode(fates)
	a.destroyFindings("The removal")
}

// removal destroys what was picked. Of what has left the code already, it keeps
// those that go first because they depend on it, and counts the others.
func (s *selection) removal() (fates *facts.Fates, unrelated int) {
	picked := map[*state.Object]bool{}
	for _, object := range slices.Concat(s.picked...) {
		picked[object] = true
	}
	fates = &facts.Fates{Reasons: map[*state.Object]report.Reason{}}
	divide := func(objects []*state.Object, into *[]*state.Object) (rest []*state.Object) {
		for _, object := range objects {
			if picked[object] {
				*into, fates.Reasons[object] = append(*into, object), cmp.Or(s.Reasons[object], report.Requested)
			} else {
				rest = append(rest, object)
			}
		}
		return rest
	}
	fates.Staying = divide(s.Staying, &fates.Destroyed)
	divide(s.Released, &fates.Released)
	leaving := divide(s.Destroyed, &fates.Destroyed)
	for _, dependent := range order.Dependents(leaving, fates.Destroyed) {
		picked[dependent.Object] = true
	}
	return fates, len(divide(leaving, &fates.Destroyed))
}

func (a analysis) removalInCode(fates *facts.Fates) *report.Removal {
	out := &report.Removal{Addresses: report.Texts(a.question.Remove)}
	if a.Code == nil {
		a.gap("what refers to it in the code, and whether prevent_destroy guards it: give the stack's folder")
		return out
	}
	a.unreadModules("references and prevent_destroy")
	// Taking out an instance leaves its block.
	deleted := slices.DeleteFunc(slices.Clone(a.question.Remove), func(s selector.Selector) bool { return !s.Whole() })
	out.References, out.Guards = []report.Reference{}, a.guards(fates, deleted)
	for _, address := range a.question.Remove {
		for _, use := range address.References(a.Code) {
			if !slices.ContainsFunc(deleted, use.Within) {
				out.References = append(out.References, report.Reference{
					Block: use.Address(), To: address.String(), Via: vias[use.Via], Indirect: use.Indirect, Position: report.Position(use.Pos),
				})
			}
		}
	}
	return out
}

func (a analysis) guards(fates *facts.Fates, deleted []selector.Selector) []report.Guard {
	var losing resourceIndex
	for _, object := range fates.Gone() {
		losing.add(object.Address.Resource())
	}
	guards := []report.Guard{}
	for _, resource := range losing.resources {
		if block := a.Code.Resource(resource); block != nil && block.PreventDestroy != nil {
			holds := !slices.ContainsFunc(deleted, func(s selector.Selector) bool { return s.CoversResource(resource) })
			guard := report.Guard{Address: resource.String(), Holds: holds, Position: report.Position(*block.PreventDestroy)}
			guards = append(guards, guard)
			a.find(guardFinding(guard))
		}
	}
	return guards
}

func guardFinding(guard report.Guard) report.Finding {
	effect := "deleting the block deletes the guard too, so nothing stops the destroy"
	if guard.Holds {
		effect = "its block stays, so Terraform refuses the plan"
	}
	finding := rules.ProtectedDestroy.Finding(guard.Address, guard.Position, "It has prevent_destroy: %s.", effect)
	finding.Fix = "Keep it, or release it with a removed block. If it is meant to go, lift the guard in a change of its own."
	return finding
}
