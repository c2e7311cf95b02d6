package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Outcome sorts the managed objects of a state by what the next apply does with
// them. Each has the address that it will have after any moved blocks, and the
// dependencies that were recorded, which Terraform does not move.
type Outcome struct {
	// Destroyed objects go for good, and Replaced ones are made anew.
	Destroyed, Replaced []*state.Object
	// Released objects leave state without being destroyed.
	Released []*state.Object
	Staying  []*state.Object
	// Reasons has an entry for each object that does not stay.
	Reasons map[*state.Object]report.Reason
}

func newOutcome() *Outcome { return &Outcome{Reasons: map[*state.Object]report.Reason{}} }

func (o *Outcome) list(action planjson.Action) *[]*state.Object {
	switch action {
	case planjson.Destroy:
		return &o.Destroyed
	case planjson.Replace:
		return &o.Replaced
	case planjson.Forget, planjson.ForgetAndCreate:
		return &o.Released
	default:
		return &o.Staying
	}
}

// add lists an object, and returns the reason that it is listed with.
func (o *Outcome) add(action planjson.Action, object *state.Object, reason report.Reason) report.Reason {
	list := o.list(action)
	*list = append(*list, object)
	switch action {
	case planjson.Destroy:
		reason = cmp.Or(reason, report.Unstated)
	case planjson.Replace, planjson.ForgetAndCreate:
		reason = report.Replaced
	case planjson.Forget:
		reason = cmp.Or(reason, report.RemovedBlock)
	default:
		return ""
	}
	o.Reasons[object] = reason
	return reason
}

// DestroyAll is the outcome of a full destroy. It starts with a refresh, in which
// an unchanged object takes on the dependencies of its block.
func (f *Facts) DestroyAll() *Outcome {
	o, recordedBy := newOutcome(), RecordedBy(f.Code)
	for _, object := range managed(f.WholeState(), f.moves()) {
		if resource := object.Address.Resource(); f.Block(resource) != nil && object.Deposed == "" && len(f.Code.Unloaded) == 0 {
			object = withDependencies(object, recordedBy(resource))
		}
		if f.Abandons(object) {
			o.add(planjson.Forget, object, report.Abandoned)
		} else {
			o.add(planjson.Destroy, object, report.FullDestroy)
		}
	}
	return o
}

// withDependencies copies an object only if it has other ones, as few of a large state do.
func withDependencies(object *state.Object, coded []*addr.Resource) *state.Object {
	if slices.EqualFunc(object.Dependencies, coded, func(a, b *addr.Resource) bool { return *a == *b }) {
		return object
	}
	object = new(*object)
	object.Dependencies = coded
	return object
}

// cycleMember matches a node of Terraform's graph, such as "aws_instance.web (destroy deposed 1a2b)".
var cycleMember = regexp.MustCompile(`^(.+?)(?: \([a-z][^()"]*\))?$`)

// RefusedCycle returns the objects in the cycle that stopped a plan, if one did.
func (f *Facts) RefusedCycle() (members []addr.Instance) {
	for _, diagnostic := range f.Diagnostics {
		list, isCycle := strings.CutPrefix(diagnostic.Summary, "Cycle:")
		for _, node := range strings.FieldsFunc(list, func(r rune) bool { return isCycle && (r == ',' || r == '\n') }) {
			instance, err := addr.ParseInstance(cycleMember.ReplaceAllString(strings.TrimSpace(node), "$1"))
			if err == nil && strings.Contains(instance.Type, "_") {
				members = append(members, instance)
			}
		}
	}
	slices.SortFunc(members, addr.Instance.Compare)
	return slices.Compact(members)
}

// Gone returns the destroyed objects whose instance ends with them. A deposed
// one has a successor.
func (o *Outcome) Gone() []*state.Object {
	return slices.DeleteFunc(slices.Clone(o.Destroyed), func(o *state.Object) bool { return o.Deposed != "" })
}
