package history

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/exposure"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Exposures returns those that the last run found in a stack, at their true places.
func (s *Store) Exposures(e *evidence.Stack) (traces []exposure.Trace) {
	for _, r := range s.peek(&report.Stack{Name: e.Name, Path: e.Path, Workspace: e.Workspace}).Findings {
		if len(r.Exposes) > 0 {
			at := r.resolve(e)
			traces = append(traces, exposure.Trace{Address: at.Address, Path: at.Path, Digests: r.Exposes})
		}
	}
	return traces
}

// exposesNoMore reports whether the last run's record has all that a sighting exposes.
func (s sighting) exposesNoMore() bool {
	return !slices.ContainsFunc(s.Exposes, func(digest string) bool {
		return !slices.ContainsFunc(s.earlier.Exposes, func(old string) bool { return sameCheck(old, digest) })
	})
}

// linkExposures relates each exposure to the other finding of its entry.
func linkExposures(sightings []sighting) {
	changes := map[*report.Drift]*sighting{}
	for i, s := range sightings {
		if s.isChange() {
			changes[s.drift] = &sightings[i]
		}
	}
	for i := range sightings {
		s := &sightings[i]
		changed := changes[s.drift]
		switch {
		case s.Rule != report.ExposureRule || changed == nil:
		case s.earlier != nil:
			changed.exposesAsBefore = s.exposesNoMore()
		case changed.earlier != nil && changed.earlier.Window == nil && changed.isUnchanged():
			// A release that kept no window judged no exposure either. It told of this drift, so an upgrade is no news.
			s.earlier = new(s.record)
			s.earlier.Since = changed.earlier.Since
		}
	}
}

// forDisk returns the file without the words of its undelivered alerts, which may name a port.
func (f file) forDisk() file {
	f.Undelivered = append([]webhook.Event{}, f.Undelivered...)
	for i := range f.Undelivered {
		f.Undelivered[i].Exposes = ""
	}
	return f
}
