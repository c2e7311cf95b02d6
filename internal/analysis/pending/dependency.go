package pending

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// A unit gets the outputs of others as variables, so to Terraform a new one is an edit of the
// code. This file gives such a change the cause that it would have through a remote state.

// shortestMark is the length from which a text in a value is no coincidence.
const shortestMark = 6

type dependencies struct {
	*pass.Context
	// blind evaluates the code with what the unit's own files say of its inputs.
	blind *config.Evaluator
}

// withDependencies returns the changes, with each that follows the output of a dependency marked as an input.
func withDependencies(c *pass.Context, changes []drift.Pending) []drift.Pending {
	if c.Unit == nil || c.Links == nil || c.Code == nil || len(c.Unit.Opaque) == 0 {
		return changes
	}
	inputs := c.Variables()
	inputs.Env = slices.Concat(inputs.Env, c.Unit.Opaque)
	for _, entry := range c.Unit.Opaque {
		name, _, _ := strings.Cut(strings.TrimPrefix(entry, "TF_VAR_"), "=")
		delete(inputs.Known, name)
	}
	d, starts := dependencies{c, c.Code.Evaluator(inputs)}, map[addr.Instance]addr.Instance{}
	changes = slices.Clone(changes)
	for i, p := range changes {
		var reasons []drift.Reason
		for _, r := range p.Reasons {
			reasons = append(reasons, d.split(p, r)...)
		}
		slices.SortStableFunc(reasons, func(a, b drift.Reason) int { return rank(b) - rank(a) })
		changes[i].Reasons = reasons
		if reasons[0].From.Type == evidence.ViaDependency {
			starts[p.Address] = reasons[0].From
		}
	}
	for _, p := range changes {
		for i, r := range p.Reasons {
			if start, found := starts[r.Start]; found && r.Cause == drift.CauseDependency && r.Origin == drift.CauseCode {
				p.Reasons[i].Origin, p.Reasons[i].Start = drift.CauseInput, start
			}
		}
	}
	return changes
}

// rank puts first what forces the action, and then what nobody asked for.
func rank(r drift.Reason) (n int) {
	if r.Forces {
		n = 2
	}
	if r.Origin != drift.CauseCode {
		n++
	}
	return n
}

// split divides a reason that blames the code among the dependencies that account for its paths.
func (d dependencies) split(p drift.Pending, r drift.Reason) (parts []drift.Reason) {
	if r.Cause != drift.CauseCode || r.Circumstance != "" && r.Circumstance != drift.MaybeAbsorbed {
		return []drift.Reason{r}
	}
	from := func(read *evidence.Read) drift.Reason {
		if read == nil {
			return r
		}
		source := addr.Instance{Type: evidence.ViaDependency, Name: strings.TrimPrefix(read.Source, evidence.ViaDependency+".")}
		return drift.Reason{Cause: drift.CauseInput, Origin: drift.CauseInput, From: source, Start: source, Paths: r.Paths, Forces: r.Forces}
	}
	if r.From != (addr.Instance{}) {
		return []drift.Reason{from(d.behindDataSource(r.From))}
	} else if len(r.Paths) == 0 {
		return []drift.Reason{from(d.behindInstance(p))}
	}
	for _, path := range r.Paths {
		part := from(d.behindPath(p.Address, path))
		at := slices.IndexFunc(parts, func(other drift.Reason) bool { return other.From == part.From })
		if at < 0 {
			part.Paths, at = nil, len(parts)
			parts = append(parts, part)
		}
		parts[at].Paths = append(parts[at].Paths, path)
	}
	if ch := d.Changes().At(p.Address); ch != nil && len(parts) > 1 {
		for i, part := range parts {
			parts[i].Forces = r.Forces && slices.ContainsFunc(ch.ForcedBy(), func(forcing addr.Path) bool { return slices.ContainsFunc(part.Paths, forcing.Contains) })
		}
	}
	return parts
}

// readsInto returns the reads that go into an argument, through inputs that were not edited.
func (d dependencies) readsInto(resource addr.Resource, argument string) (reads []evidence.Read) {
	names, _ := d.Evaluator().VariablesIn(resource, argument)
	for _, r := range d.Links.Reads {
		feeds := func(name string) bool {
			_, isSet := d.Unit.Inputs[name]
			return (r.Input == name || r.Input == "" && r.All && !isSet) && !slices.Contains(d.Unit.Edited, name)
		}
		if r.Via == evidence.ViaDependency && !r.IsIdle() && slices.ContainsFunc(names, feeds) {
			reads = append(reads, r)
		}
	}
	return reads
}

func (d dependencies) behindPath(instance addr.Instance, path addr.Path) *evidence.Read {
	ch := d.Changes().At(instance)
	if ch == nil || d.blind.ValueLike(instance, path, nil).Status != config.Unknown || d.Base != nil && editedSinceBase(d.Context, instance, []addr.Path{path}) {
		return nil
	}
	before := value.Encode(value.Get(ch.Before, path))
	for _, r := range d.readsInto(instance.Resource(), value.LastName(path[:1])) {
		output, _ := value.Decode(d.Unit.Outputs[strings.TrimPrefix(r.Source, evidence.ViaDependency+".")][r.Output].Value) // an absent one is no text
		// An output that the object holds already is not what changed.
		if text, _ := output.(string); len(text) < shortestMark || !containsWord(before, text) {
			return &r
		}
	}
	return nil
}

// containsWord tells vpc-1 from vpc-12, and from vpc-1-old.
func containsWord(text, word string) bool {
	return regexp.MustCompile(`(^|[^[:alnum:]])` + regexp.QuoteMeta(word) + `($|[^[:alnum:]_-])`).MatchString(text)
}

// behindInstance looks at count and for_each. A block with no object yet is new code.
func (d dependencies) behindInstance(p drift.Pending) *evidence.Read {
	resource := p.Address.Resource()
	_, known := d.blind.Instances(resource)
	reads := d.readsInto(resource, "")
	isApplied := slices.ContainsFunc(d.Changes().Instances(resource), func(ch *facts.Change) bool { return ch.Object != nil })
	if known || len(reads) == 0 || !isApplied || d.Base != nil && editedSinceBase(d.Context, p.Address, nil) {
		return nil
	}
	return &reads[0]
}

func (d dependencies) behindDataSource(source addr.Instance) *evidence.Read {
	block := d.Block(source.Resource())
	if block == nil {
		return nil
	}
	for _, argument := range block.Arguments() {
		if reads := d.readsInto(block.Address, argument); len(reads) > 0 {
			return &reads[0]
		}
	}
	return nil
}

// stackBehind returns the stack whose outputs a reason starts with, or "".
func stackBehind(c *pass.Context, r drift.Reason) string {
	if c.Links == nil || r.Origin != drift.CauseInput {
		return ""
	}
	for _, read := range c.Links.Reads {
		if read.Source == cmp.Or(r.Start, r.From).String() {
			return read.Stack
		}
	}
	return ""
}
