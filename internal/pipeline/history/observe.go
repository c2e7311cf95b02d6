package history

import (
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/compare"
)

// Observation is a stack's report before redaction, with the little of its evidence
// that the history compares between runs.
type Observation struct {
	stack *report.Stack
	// printed withholds the secret keys in an address or a path.
	printed func(string) string
	// current is nil where the state could not be read, and noState set where the backend holds none.
	current *baseline
	noState bool
	// refreshed is set where a plan covered every object.
	refreshed bool
	// quiet is set where no normal plan was needed, as the refresh changed nothing.
	quiet bool
	// comparedIgnored is set where every ignored value was compared with the code.
	comparedIgnored bool
	// from and until enclose the time at which the evidence was gathered. If zero, the run's time stands in.
	from, until time.Time
	// changes has one element for each of stack.Drift.
	changes   []change
	newTraces []trace
}

// change is what the history needs to know of one drifted attribute.
type change struct {
	check string
	// formerly is the address at which the history knows the object, or "".
	formerly string
	// byElement is set where a remembered element of a list is followed. Others come
	// and go around it, so that a new check is no news.
	byElement bool
	// exposes holds the short digests of what the change exposes.
	exposes []string
}

// Unseen is the observation of a stack whose evidence is not at hand.
func Unseen(stack *report.Stack) *Observation {
	return &Observation{stack: stack, printed: func(text string) string { return text }}
}

// Observe takes what the history needs from the facts, which can then be dropped.
func Observe(f *facts.Facts, stack *report.Stack, printed func(string) string) *Observation {
	o := &Observation{stack: stack, printed: printed, noState: f.NoState}
	if s := f.WholeState(); s != nil && s.Digest != "" && !s.Shown {
		o.current = new(baseline(compare.Summarize(s)))
	}
	o.refreshed = slices.ContainsFunc(f.Plans(), func(p *drift.Plan) bool { return !planjson.IsPartial(p.JSON) })
	if stack.Drift == nil {
		return o
	}
	o.quiet = o.refreshed && !f.RefreshChanged()
	o.comparedIgnored = comparedIgnored(f)
	result := f.Drift()
	byElement, secret := map[report.Place]bool{}, map[report.Place]bool{}
	for _, t := range result.Traces {
		byElement[placeOf(t.Address, t.Path)] = len(t.Added) > 0
	}
	for i, drifted := range result.Changes {
		at, withheld := placeOf(drifted.Address, drifted.Path), f.Secrets().WithholdsDrift(stack.Drift[i])
		secret[at] = secret[at] || withheld
		ch := change{check: cut(digest(value.Canonical(drifted.Actual, nil)), withheld), byElement: drifted.Remembered && byElement[at]}
		if drifted.Formerly != (addr.Instance{}) {
			ch.formerly = drifted.Formerly.String()
		}
		exposed := f.Exposures()[i]
		for _, sum := range exposed.Digests() {
			ch.exposes = append(ch.exposes, cut(sum, withheld || exposed.Secret))
		}
		o.changes = append(o.changes, ch)
	}
	for _, t := range result.Traces {
		at := placeOf(t.Address, t.Path)
		o.newTraces = append(o.newTraces, newTrace(t, o.stored(at), t.Secret || secret[at]))
	}
	return o
}

func placeOf(address addr.Instance, path addr.Path) report.Place {
	return report.Place{Address: address.String(), Path: path.String()}
}
