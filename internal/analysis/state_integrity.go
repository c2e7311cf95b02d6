package analysis

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/integrity"
)

// named is how many addresses a message spells out.
const named = 5

func (a analysis) integrity() {
	for _, problem := range integrity.Check(a.State, a.Identities) {
		if problem.Missing != nil && a.Code != nil {
			// A block with no instances explains the dependency.
			if problem.Missing = slices.DeleteFunc(problem.Missing, func(r addr.Resource) bool { return a.Code.Resource(r) != nil }); len(problem.Missing) == 0 {
				continue
			}
		}
		a.find(a.problemFinding(problem))
	}
	a.failedChecks()
	if a.StateSource == "plan" {
		a.gap("failed checks, objects with two owners and secrets in state: they are not read from a plan, so add --state FILE")
	}
}

// problemFinding is about the one instance that has a problem, or else about
// the resource of the first, with the instances as related.
func (a analysis) problemFinding(problem integrity.Problem) report.Finding {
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
	finding := report.FindRule(string(problem.Kind)).Finding(about, a.positionOf(first.Address.Resource(), nil), "%s", describeProblem(problem, addresses))
	finding.Related = related
	if problem.Kind == integrity.DuplicateObject && a.State.Shown && !a.isGlobal(first) {
		finding.Severity = report.Info
		finding.Message += " They may be in different accounts or regions: `show -json` does not record provider configurations."
	}
	return finding
}

func (a analysis) isGlobal(object *state.Object) bool {
	for owner, identity := range a.Owners() {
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

// failedChecks gives one finding for all the instances of a block.
func (a analysis) failedChecks() {
	var blocks []string
	failed := map[string][]string{}
	for _, check := range a.State.Checks {
		if check.Status != "fail" && check.Status != "error" {
			continue
		}
		block := withoutKeys(check.Address)
		if failed[block] == nil {
			blocks = append(blocks, block)
		}
		failed[block] = append(failed[block], check.Address)
	}
	slices.Sort(blocks)
	for _, block := range blocks {
		resource, _ := addr.ParseResource(block) // an output or a check block has no position
		finding := rules.FailedCheck.Finding(block, a.positionOf(resource, nil),
			"A condition of %s did not hold in the run that wrote this state.", report.List(failed[block], named))
		if len(failed[block]) > 1 {
			finding.Related = failed[block]
		}
		a.find(finding)
	}
}

func withoutKeys(address string) string {
	path, err := addr.ParsePath(address)
	if err != nil {
		return address
	}
	return slices.DeleteFunc(path, func(step addr.Step) bool { return step.Attr == "" }).String()
}

// dropRepeats takes out what the destroy order says of objects that the
// state's own findings cover already.
func (a analysis) dropRepeats() {
	cyclic := map[string]bool{}
	for _, finding := range a.out.Findings {
		if finding.Rule == rules.DependencyCycle.ID {
			for _, address := range finding.Related {
				cyclic[address] = true
			}
		}
	}
	a.out.Findings = slices.DeleteFunc(a.out.Findings, func(f report.Finding) bool {
		return f.Rule == rules.DestroyCycle.ID && cyclic[f.Address]
	})
}
