package history

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/across"
	"github.com/tfstrata/tfstrata/internal/report"
)

// A finding across stacks arises only in merge, which has no history. So each shard
// remembers in which runs it made each claim, and merge goes through those runs again.

// claimLog is the stored form of a shard's claims.
type claimLog struct {
	FormatVersion int            `json:"format_version"`
	Claims        []report.Claim `json:"claims"`
}

// keptRuns is for how many runs a claim is remembered once it is no longer made.
const keptRuns = 200

// Remember adds the earlier runs to a shard's claims.
func (r *Run) Remember(shard *report.Shard, now time.Time) (err error) {
	var log claimLog
	if r.store.dir != "" {
		path := filepath.Join(r.store.dir, fmt.Sprintf("shard-%d-of-%d.claims", shard.Index, shard.Count))
		if _, err = read(path, &log, func() bool { return true }); err == nil {
			r.claimsPath = path
		}
	}
	shard.RecordedAt, shard.Claims = now, extend(log.Claims, shard.Claims, now)
	r.claims = claimLog{formatVersion, shard.Claims}
	return err
}

// extend returns the claims of this run, each with the run in which it began, and then the rest of the log.
func extend(log, claims []report.Claim, now time.Time) []report.Claim {
	waiting, ran := map[string][]*report.Claim{}, stacksOf(claims)
	for i := range claims {
		claims[i].Since = now
		id := identity(&claims[i])
		waiting[id] = append(waiting[id], &claims[i])
	}
	var rest []report.Claim
	for _, old := range log {
		old.First++
		id := identity(&old)
		switch same := waiting[id]; {
		case old.Last > 0:
			old.Last++
		case len(same) > 0:
			same[0].First, same[0].Since, waiting[id] = old.First, old.Since, same[1:]
			continue
		case old.Rule == "" || ran[old.Title()]:
			old.Last, old.Until = 1, now
		default: // Its stack was not run, and may be in the next: fleets can share a history.
		}
		if old.Last <= keptRuns {
			rest = append(rest, old)
		}
	}
	all := slices.Concat(claims, rest)
	remembered := stacksOf(all)
	return slices.DeleteFunc(all, func(c report.Claim) bool { return !remembered[c.Title()] })
}

// stacksOf returns the titles of the stacks that the claims say were run.
func stacksOf(claims []report.Claim) map[string]bool {
	ran := map[string]bool{}
	for _, c := range claims {
		ran[c.Title()] = ran[c.Title()] || c.Rule == ""
	}
	return ran
}

// identity is all that has a bearing on the age of a claim's finding. The number of a withheld key has none.
func identity(c *report.Claim) string {
	return fmt.Sprintf("%q %q %v", []string{c.Stack, c.Workspace, c.Rule, c.Key, placeholder.ReplaceAllString(c.Address, ""), string(c.Severity)}, c.Values, c.Accepted != nil)
}

// Replay returns, for each stack that the claims name, its findings across stacks with
// their ages and those that are resolved, as one run with a history would have them.
func Replay(claims []report.Claim, now time.Time) map[string]*report.Stack {
	// Only the runs in which a claim began or ended need going through.
	times := map[int]time.Time{}
	for _, c := range claims {
		times[c.First] = c.Since
		if c.Last > 0 {
			times[c.Last-1] = c.Until
		}
	}
	times[0] = now
	records := map[string][]record{}
	var stacks map[string]*report.Stack
	for _, ago := range slices.Backward(slices.Sorted(maps.Keys(times))) {
		made := slices.DeleteFunc(slices.Clone(claims), func(c report.Claim) bool { return c.First < ago || c.Last > ago })
		ran := stacksOf(made)
		stacks = across.Stacks(slices.DeleteFunc(made, func(c report.Claim) bool { return !ran[c.Title()] }))
		wholeFleet := !slices.ContainsFunc(slices.Collect(maps.Values(stacks)), func(s *report.Stack) bool { return len(s.Errors) > 0 })
		for title, stack := range stacks {
			e := entry{file: file{Findings: records[title]}, Observation: Unseen(stack)}
			e.record(times[ago], report.Never, wholeFleet)
			records[title] = e.Findings
		}
	}
	return stacks
}
