package capture

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// date says how old each piece of the evidence is. No file's modification time
// counts, as a copy or a checkout sets it anew.
func (g *Gatherer) date() {
	add := func(piece string, isSaved bool, own time.Time) {
		g.Times = append(g.Times, g.timeOf(piece, isSaved, own))
	}
	if g.Refresh != nil {
		add(evidence.RefreshOnlyPiece, g.plansGiven, planjson.StartedAt(g.Refresh.JSON))
	}
	if g.Normal != nil {
		add(evidence.PlanPiece, g.plansGiven, planjson.StartedAt(g.Normal.JSON))
	}
	if g.Assessment != nil {
		add(evidence.AssessmentPiece, true, cmp.Or(g.assessedAt, planjson.StartedAt(g.Assessment.JSON)))
	}
	// Any other target than a file or a URL is a stack, whose own state and lock file are read unless others are given.
	isFile := g.Target == "-" || !isDir(g.Target) && g.Unit == nil
	if g.State != nil && g.StateSource != "plan" {
		isSaved := g.isStoredVersion || g.StateURL == "" && (isFile || g.Files.State != "")
		add(evidence.StatePiece, isSaved, g.storedAt)
	}
	if g.Lock != nil {
		add(evidence.LockPiece, isFile || g.Files.Lock != "", time.Time{})
	}
	if g.Code != nil {
		add(evidence.CodePiece, false, time.Time{})
	}
}

// timeOf dates a piece, which may have a time of its own.
func (g *Gatherer) timeOf(piece string, isSaved bool, own time.Time) evidence.Time {
	saved := evidence.Time{Piece: piece, Source: evidence.Saved, At: own.UTC().Truncate(time.Second)}
	switch {
	case g.bundle == nil && isSaved:
		return saved
	case g.bundle == nil:
		return evidence.Time{Piece: piece, Source: evidence.Live, At: g.Now}
	}
	at := slices.IndexFunc(g.capturedTimes, func(t evidence.Time) bool { return t.Piece == piece })
	switch {
	case at >= 0 && g.capturedTimes[at].Source == evidence.Saved:
		return g.capturedTimes[at]
	case at < 0 && !own.IsZero() && own.Before(g.bundle.CapturedAt): // a bundle of an earlier release has no times
		return saved
	default:
		return evidence.Time{Piece: piece, Source: evidence.Captured, At: g.bundle.CapturedAt}
	}
}

// date gives a history the times of its first and its last snapshot. A store's last one is its current state.
func (h *historian) date(entries []*evidence.Entry) {
	if len(entries) == 0 {
		return
	}
	timeOf := func(entry *evidence.Entry) evidence.Time {
		return cmp.Or(h.scannedTimes[entry.Name], evidence.Time{Piece: evidence.StatePiece, Source: evidence.Saved, At: entry.Time.UTC().Truncate(time.Second)})
	}
	last := timeOf(entries[len(entries)-1])
	if h.Backend != nil {
		last.Source, last.At = evidence.Live, h.request.Now
	}
	h.Times = []evidence.Time{last}
	if len(entries) > 1 {
		h.Times = append(evidence.OnSide(evidence.Older, timeOf(entries[0])), evidence.OnSide(evidence.Newer, last)...)
	}
}

// stateTime is zero where the evidence has no state of its own.
func (g *Gatherer) stateTime() evidence.Time {
	at := slices.IndexFunc(g.Times, func(t evidence.Time) bool { return t.Piece == evidence.StatePiece })
	if at < 0 {
		return evidence.Time{}
	}
	return g.Times[at]
}
