package history

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

// The hexadecimal digits that are kept of a digest. Of a secret's they are so
// few that one guess in 256 fits, which confirms none.
const (
	plainDigits  = 8
	secretDigits = 2
)

// fingerprints returns what is kept of a finding's value: a check that changes
// with it, and a trace by which to find it in state.
func (e *Entry) fingerprints(finding *report.Finding, secret bool) (check string, trace *report.Trace) {
	digits, check := secretDigits, finding.Value // the same digits as the trace's, so that the two add up to no more
	if !secret && finding.Value != "" {
		sum := sha256.Sum256([]byte(e.Stack + "\x00" + finding.Address + "\x00" + finding.Path + "\x00" + finding.Value))
		digits, check = plainDigits, hex.EncodeToString(sum[:])
	}
	if whole := finding.Trace; whole != nil {
		trace = &report.Trace{Object: cut(whole.Object, plainDigits), Value: cut(whole.Value, digits)}
		if !secret { // so few digits would now and then take a new secret for the old one
			trace.Was = cut(whole.Was, digits)
		}
		for _, element := range whole.Elements {
			trace.Elements = append(trace.Elements, cut(element, digits))
		}
	}
	return cut(check, digits), trace
}

func cut(digest string, digits int) string { return digest[:min(len(digest), digits)] }

// Traces returns those of a stack's open findings.
func (s *Store) Traces(name, path, workspace string) (traces []drift.Trace) {
	for _, r := range s.peek(&report.Stack{Name: name, Path: path, Workspace: workspace}).Findings {
		address, err := addr.ParseInstance(r.Address)
		var path addr.Path
		if err == nil && r.Path != "" {
			path, err = addr.ParsePath(r.Path)
		}
		if err == nil && r.Trace != nil { // a name that was withheld in part may not parse
			traces = append(traces, drift.Trace{Address: address, Path: path, Object: r.Trace.Object, Value: r.Trace.Value, Was: r.Trace.Was, Elements: r.Trace.Elements})
		}
	}
	return traces
}
