package history

import (
	"slices"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

// cut returns as much of a digest as is kept. Of a secret's that is so little
// that one guess in 256 fits, which confirms none.
func cut(digest string, secret bool) string {
	digits := 8
	if secret {
		digits = 2
	}
	return digest[:min(len(digest), digits)]
}

// keepTraces takes in the traces of this run. Where it did not see every
// object, it keeps the earlier ones on which it has no news.
func (e *Entry) keepTraces(sawAll bool) {
	secret, traced := map[report.Place]bool{}, map[report.Place]bool{}
	for _, entry := range e.stack.Drift {
		at := report.Place{Address: entry.Address, Path: entry.Path}
		secret[at] = secret[at] || entry.Sensitive
	}
	var traces []report.Trace
	for _, trace := range e.stack.Traces {
		traced[trace.Place], trace.Secret = true, trace.Secret || secret[trace.Place]
		if trace.Secret { // with so few digits, elements would pass for each other
			trace.Added, trace.Removed = nil, nil
		}
		trace.Object, trace.Was = cut(trace.Object, false), cut(trace.Was, trace.Secret)
		for _, digests := range [][]string{trace.Seen, trace.Added, trace.Removed} {
			for i, digest := range digests {
				digests[i] = cut(digest, trace.Secret)
			}
		}
		traces = append(traces, trace)
	}
	e.Traces = slices.Concat(traces, slices.DeleteFunc(e.Traces, func(old report.Trace) bool { return sawAll || traced[old.Place] }))
}

// Traces returns those that the last run left of a stack.
func (s *Store) Traces(name, path, workspace string) (traces []drift.Trace) {
	for _, t := range s.peek(&report.Stack{Name: name, Path: path, Workspace: workspace}).Traces {
		address, err := addr.ParseInstance(t.Address)
		var path addr.Path
		if err == nil && t.Path != "" {
			path, err = addr.ParsePath(t.Path)
		}
		if err == nil { // a name that was withheld in part may not parse
			traces = append(traces, drift.Trace{Address: address, Path: path, Object: t.Object, Seen: t.Seen, Was: t.Was, Added: t.Added, Removed: t.Removed, Secret: t.Secret})
		}
	}
	return traces
}
