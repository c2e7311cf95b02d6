package pipeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/analysis/events"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/pipeline/history"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// stack is a report on its way from the passes to redaction. It holds no evidence,
// so the memory of a fleet follows the number of jobs.
type stack struct {
	*report.Stack
	// secrets is nil where there are none to withhold, as in a report that was read back.
	secrets *redact.Redactor
	// printed says how an address or a path will read once it is redacted.
	printed     func(string) string
	settings    settings.InForce
	observation *history.Observation
	// wanted is nil unless audit logs are to be searched for its drift.
	wanted *events.Stack
	// order is the place of its target in the whole fleet.
	order int
	// skipped is set for one that is left out of the report after all.
	skipped *report.Skipped
}

func newStack(out *report.Stack, secrets *redact.Redactor) *stack {
	s := &stack{Stack: out, secrets: secrets, printed: asItIs}
	if secrets != nil {
		s.printed = secrets.Places(out)
	}
	return s
}

func reportsOf(stacks []*stack) []*report.Stack {
	reports := make([]*report.Stack, len(stacks))
	for i, s := range stacks {
		reports[i] = s.Stack
	}
	return reports
}

func asItIs(text string) string { return text }

// analyse runs the passes, and keeps of the facts what the later stages need.
func (j *Job) analyse(f *facts.Facts, q pass.Question, u unit) *stack {
	inForce := j.inForce(f.Stack, u.target)
	out, secrets := withOrigin(analysis.Stack(f, q), f.Label, f.Times), f.Secrets()
	noteLimits(out, f.Stack)
	s := newStack(out, secrets)
	s.settings, s.order = inForce, u.order
	if len(j.Events) > 0 {
		s.wanted = events.Of(f, s.Stack, j.refreshedBy(f.Stack))
	}
	if j.History != "" || j.Hook != nil {
		s.observation = history.Observe(f, s.Stack, s.printed)
		if !j.Reproducible {
			s.observation.Date(f.Plans(), j.Request.Now, time.Now())
		}
	}
	return s
}

// noteLimits names the code that was too much to evaluate. It comes last, as the passes and the redactor evaluate what they need.
func noteLimits(out *report.Stack, e *evidence.Stack) {
	const mostNamed = 10
	gaps := e.Code.NotEvaluated()
	for _, gap := range e.Base.NotEvaluated() {
		gaps = append(gaps, fmt.Sprintf("at %s, %s", e.BaseName, gap))
	}
	for _, gap := range gaps[:min(len(gaps), mostNamed)] {
		out.NotChecked = append(out.NotChecked, gap+": it was not evaluated, so make it smaller or split the stack")
	}
	if len(gaps) > mostNamed {
		out.NotChecked = append(out.NotChecked, report.Count(len(gaps)-mostNamed, "more part")+" of the code past a limit")
	}
	out.Conclude()
}

// withOrigin adds to a stack's report what it is called, and how old its evidence is.
func withOrigin(out *report.Stack, label string, times []evidence.Time) *report.Stack {
	out.Label = label
	for _, t := range times {
		out.EvidenceTimes = append(out.EvidenceTimes, report.EvidenceTime{Piece: t.Piece, Side: t.Side, Source: report.EvidenceSource(t.Source), At: t.At})
	}
	return out
}

// undate takes the run's own time off the evidence, unless the stack has that time anyway.
func (s *stack) undate() {
	for i, t := range s.EvidenceTimes {
		if t.Source == report.LiveEvidence && s.Run == nil && s.Provenance == nil {
			s.EvidenceTimes[i].At = time.Time{}
		}
	}
}

// withOrigins is withOrigin for the comparison of two stacks. Their code is not compared, so its time is left out.
func withOrigins(out *report.Stack, older, newer *evidence.Stack) *report.Stack {
	label := ""
	if older.Label != "" || newer.Label != "" {
		label = cmp.Or(older.Label, older.Name) + " → " + cmp.Or(newer.Label, newer.Name)
	}
	times := append(evidence.OnSide(evidence.Older, older.Times...), evidence.OnSide(evidence.Newer, newer.Times...)...)
	return withOrigin(out, label, slices.DeleteFunc(times, func(t evidence.Time) bool { return t.Piece == evidence.CodePiece }))
}

// inForce returns the settings for a stack. A bundle brings those of its capture,
// unless the user names others.
func (j *Job) inForce(e *evidence.Stack, target string) (in settings.InForce) {
	if e.Settings == nil || j.Settings.Chosen {
		return j.Settings.InForce(target, j.expiryClock(e))
	}
	if err := json.Unmarshal(e.Settings, &in); err != nil {
		e.Fail(fmt.Errorf("the settings in %s cannot be read: upgrade tfstrata, or give others with --config", e.Name))
	}
	return in
}

// expiryClock returns the time by which accept blocks expire. Build systems set
// SOURCE_DATE_EPOCH to a day long past, which must not bring one back to life.
// Only a report on saved files follows it, and no further back than their plan.
func (j *Job) expiryClock(e *evidence.Stack) time.Time {
	if e.Live {
		return time.Now()
	}
	now := j.Request.Now
	for _, plan := range e.Plans() {
		if planned := planjson.StartedAt(plan.JSON); planned.After(now) {
			now = planned
		}
	}
	return now
}

// redact withholds the stack's secrets, in the accept blocks of the whole report too.
func (s *stack) redact(accepts []report.Accept, noValues bool) {
	for i := range accepts {
		accepts[i].Reason = s.printed(accepts[i].Reason)
	}
	if s.secrets != nil {
		s.secrets.Stack(s.Stack)
	}
	if noValues {
		redact.DropValues(s.Stack)
	}
}
