package health

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/integrity"
)

// There is a rule for each kind of [integrity.Problem], with that kind as its id.

var _ = report.Define(report.Rule{
	ID: "duplicate-address", Severity: report.Error,
	Summary: "State holds two objects at one address.",
	Why:     "Terraform never writes that, so it comes from a hand edit or a merge. It refuses the file, or loses track of one object.",
	Fix:     "Restore an intact snapshot, or delete the wrong entry from a copy and push that with `terraform state push`.",
})

var _ = report.Define(report.Rule{
	ID: "mixed-keys", Severity: report.Warning,
	Summary: "The instances of one resource have different kinds of key: none, a count index or a for_each key.",
	Why:     "A block has one kind, so the next apply destroys the instances of any other. A half-finished switch to for_each leaves this.",
	Fix:     "Give each instance with an old key a moved block.",
})

var _ = report.Define(report.Rule{
	ID: "dangling-dependency", Severity: report.Info,
	Summary: "An object records a dependency on a managed resource that has no object in state.",
	Why: "It is harmless where that resource has count = 0. After a move or `state rm` it means that the ordering is lost, " +
		"as Terraform passes over such an entry in silence.",
	Fix: "Apply once before deleting either block, so that the dependencies are recorded anew.",
})

var _ = report.Define(report.Rule{
	ID: "self-dependency", Severity: report.Warning,
	Summary: "An object records a dependency on its own resource.",
	Why:     "Terraform ignores such a dependency. It comes from a hand edit, or from moving an object to the address of one that it depended on. The original ordering is lost.",
	Fix:     "Apply once, so that the dependencies are recorded anew.",
})

var _ = report.Define(report.Rule{
	ID: "legacy-provider", Severity: report.Warning,
	Summary: "State names a provider without a namespace, as it did before Terraform 0.13.",
	Why:     "Current versions refuse such an address, guess its namespace, or leave its objects out of `state list`.",
	Fix:     "Run `terraform state replace-provider -- -/NAME NAMESPACE/NAME`, or apply once with Terraform 0.13.",
})

// DependencyCycle also covers the cycles in a destroy of its objects.
var DependencyCycle = report.Define(report.Rule{
	ID: "dependency-cycle", Severity: report.Error,
	Summary: "The dependencies recorded in state form a cycle.",
	Why:     "Terraform finds no order in which to destroy or replace these objects together, and stops with \"Error: Cycle\".",
	Fix:     "Apply while the blocks are still in the code, so that the dependencies are recorded anew, or take the wrong entry out of state.",
})

// DuplicateObject is also found in a refactor that imports an object again.
var DuplicateObject = report.Define(report.Rule{
	ID: "duplicate-object", Severity: report.Warning,
	Summary: "Two addresses of one type own the same real object.",
	Why:     "Each apply can undo what the other block set, and destroying either address destroys the object of both.",
	Fix:     "Keep one, and let go of the other with a removed block that has destroy = false. Do not just delete its block.",
})

// TaintedObject is also found in a refactor.
var TaintedObject = report.Define(report.Rule{
	ID: "tainted-object", Severity: report.Warning,
	Summary: "An object is tainted, by a failed create or by `terraform taint`.",
	Why:     "The next apply replaces it, whatever else that apply is for.",
	Fix:     "Apply to replace it, or run `terraform untaint` if it is sound.",
})

// DeposedObject is also found in a refactor.
var DeposedObject = report.Define(report.Rule{
	ID: "deposed-object", Severity: report.Warning,
	Summary: "A create-before-destroy replacement left its old object behind.",
	Why:     "It still exists and may still be in use. The next apply destroys it, whatever else that apply is for.",
	Fix:     "Check that nothing uses it, then apply.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.State, Rank: 30, Needs: evidence.Needs{State: true, Integrity: true}, Run: checkIntegrity})
}

// named is how many addresses a message spells out.
const named = 5

func checkIntegrity(c *pass.Context) {
	if c.State == nil || c.Encrypted {
		return
	}
	for _, problem := range integrity.Check(c.State, c.StateIdentities()) {
		if problem.Missing != nil && c.Code != nil {
			// A block with no instances explains the dependency.
			problem.Missing = slices.DeleteFunc(problem.Missing, func(r addr.Resource) bool { return c.Code.Resource(r) != nil })
			if len(problem.Missing) == 0 {
				continue
			}
		}
		reportProblem(c, problem)
	}
	if c.StateSource == "plan" {
		c.NotChecked("failed checks, objects with two owners and secrets in state: they are not read from a plan, so add --state FILE")
	}
}

// reportProblem names the one instance that has a problem, or else
// the resource of the first, with the instances as related.
func reportProblem(c *pass.Context, problem integrity.Problem) {
	first := problem.Objects[0]
	var addresses []string
	for _, object := range problem.Objects {
		addresses = append(addresses, object.Address.String())
	}
	addresses = slices.Compact(addresses)
	about, related := addresses[0], addresses
	if len(addresses) == 1 {
		related = nil
	} else {
		about = first.Address.Resource().String()
	}
	finding := c.Report(report.FindRule(string(problem.Kind)), about, c.PositionOf(first.Address.Resource(), nil), "%s", describeProblem(problem, addresses))
	finding.Related = related
	if problem.Kind == integrity.DuplicateObject && c.State.Shown && !isGlobal(c, first) {
		finding.Severity = report.Info
		finding.Message += " They may be in different accounts or regions: `show -json` does not record provider configurations."
	}
}

func isGlobal(c *pass.Context, object *state.Object) bool {
	for owner, identity := range c.Owners() {
		if owner == object {
			return identity.Global
		}
	}
	return false
}

func describeProblem(problem integrity.Problem, addresses []string) string {
	list := report.List(addresses, named)
	switch problem.Kind {
	case integrity.DuplicateAddress:
		return "State holds more than one object at " + list + "."
	case integrity.MixedKeys:
		return "Its instances have different kinds of key: " + list + "."
	case integrity.DanglingDependency:
		return "It records a dependency on what is not in state: " + report.List(report.Texts(problem.Missing), named) + "."
	case integrity.SelfDependency:
		return "It records a dependency on itself."
	case integrity.DependencyCycle:
		return "The recorded dependencies of " + list + " form a cycle."
	case integrity.Tainted:
		return "The next apply replaces what is tainted: " + list + "."
	case integrity.Deposed:
		var objects []string
		for _, object := range problem.Objects {
			objects = append(objects, object.Address.String()+" (deposed "+object.Deposed+")")
		}
		return "The next apply destroys what a replacement left behind: " + report.List(objects, named) + "."
	case integrity.LegacyProvider:
		return "The provider " + problem.Objects[0].Provider.Source + " has no namespace. It manages " + report.Count(len(addresses), "instance") + "."
	default:
		return "One real object is recorded at more than one of these addresses: " + list + "."
	}
}
