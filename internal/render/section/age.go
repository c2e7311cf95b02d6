package section

import (
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// EvidenceAge says how old a report's oldest evidence is, such as "the plan is 2 years old (3 March 2024, 10:00 UTC)".
// It returns "" unless some evidence is known to be older than the report.
func EvidenceAge(r *report.Report) string {
	stack, oldest := r.OldestEvidence()
	age := Age(r, oldest.At)
	if age == "" {
		return ""
	}
	subject := "the " + pieceName(oldest)
	if oldest.Source != report.SavedEvidence {
		subject = either(oldest.Source == report.BundledEvidence, "the bundle", "the evidence")
	}
	return subject + when(len(r.Stacks) > 1, " of "+stack.DisplayName()) + " is " + age + " old (" + text.Time(oldest.At) + ")"
}

// Age says how long before a report something happened, such as "3 days". It is "" for
// less than a minute, and where either time is not known.
func Age(r *report.Report, at time.Time) string {
	const day = 24 * time.Hour
	if at.IsZero() || r.CreatedAt.IsZero() {
		return ""
	}
	const year = 365 * day
	switch age := r.CreatedAt.Sub(at); {
	case age >= 2*year:
		return report.Count(int(age/year), "year")
	case age >= year/6:
		return report.Count(int(age/(year/12)), "month")
	case age >= 2*day:
		return report.Count(int(age/day), "day")
	case age >= 2*time.Hour:
		return report.Count(int(age/time.Hour), "hour")
	case age >= time.Minute:
		return report.Count(int(age/time.Minute), "minute")
	default:
		return ""
	}
}

// Times says when a report was made, and how old each kind of its evidence is. Of a fleet, it gives the oldest of each kind.
func Times(r *report.Report) Facts {
	var kinds []string
	byKind, undated := map[string][]report.EvidenceTime{}, 0
	for _, s := range r.Stacks {
		times := s.DatedEvidence()
		if len(times) == 0 && s.Complete { // one that failed may have no evidence at all
			undated++
		}
		for _, t := range times {
			if byKind[pieceName(t)] == nil {
				kinds = append(kinds, pieceName(t))
			}
			byKind[pieceName(t)] = append(byKind[pieceName(t)], t)
		}
	}
	var evidence Facts
	for _, kind := range kinds {
		evidence = append(evidence, Text{Label: kind, Content: oldestOf(r, byKind[kind])})
	}
	evidence = joinEqual(evidence)
	if len(evidence) == 1 && len(kinds) > 1 && undated == 0 {
		evidence[0].Label = "evidence"
	}
	if undated > 0 {
		evidence = append(evidence, Text{Label: "evidence" + when(len(r.Stacks) > 1, " of "+report.Count(undated, "stack")), Content: notRecorded})
	}
	return append(Facts{{Label: "report made", Content: either(r.CreatedAt.IsZero(), notRecorded, text.Time(r.CreatedAt))}}, evidence...)
}

const notRecorded = "time not recorded"

// oldestOf describes the oldest of some pieces of one kind, and counts those that have no time.
func oldestOf(r *report.Report, times []report.EvidenceTime) string {
	dated := slices.DeleteFunc(slices.Clone(times), func(t report.EvidenceTime) bool { return t.At.IsZero() })
	if len(dated) == 0 && times[0].Source == report.LiveEvidence {
		return "gathered by the run that saved this report; " + notRecorded
	}
	if len(dated) == 0 {
		return notRecorded
	}
	byTime := func(a, b report.EvidenceTime) int { return a.At.Compare(b.At) }
	oldest, newest := slices.MinFunc(dated, byTime), slices.MaxFunc(dated, byTime)
	words := evidenceTime(oldest)
	if age := Age(r, oldest.At); age != "" {
		words += ", " + age + " earlier"
	} else if oldest.Source == report.LiveEvidence && !newest.At.After(r.CreatedAt) {
		words = "gathered in this run"
	}
	return when(newest.At.Sub(oldest.At) >= time.Minute, "the oldest was ") + words +
		when(len(dated) < len(times), "; "+notRecorded+" in "+report.Count(len(times)-len(dated), "stack"))
}

// evidenceTime says when a piece came to be.
func evidenceTime(t report.EvidenceTime) string {
	switch {
	case t.At.IsZero():
		return notRecorded
	case t.Source == report.LiveEvidence:
		return "gathered " + text.Time(t.At)
	case t.Source == report.BundledEvidence:
		return "captured " + text.Time(t.At)
	default:
		return "made " + text.Time(t.At)
	}
}

func pieceName(t report.EvidenceTime) string { return text.Join(" ", t.Side, t.Piece) }

// joinEqual makes one fact of those that say the same.
func joinEqual(facts Facts) (joined Facts) {
	for _, fact := range facts {
		at := slices.IndexFunc(joined, func(other Text) bool { return other.Content == fact.Content })
		if at < 0 {
			joined = append(joined, fact)
		} else {
			joined[at].Label += ", " + fact.Label
		}
	}
	return joined
}
