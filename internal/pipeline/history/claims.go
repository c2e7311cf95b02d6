package history

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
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

// Remember adds the earlier runs to a shard's claims. The targets tell apart the
// fleets that share a history.
func (r *Run) Remember(shard *report.Shard, targets []string, now time.Time) (err error) {
	var log claimLog
	if r.store.dir != "" {
		path := filepath.Join(r.store.dir, fmt.Sprintf("shard-%d-of-%d-%.8s.claims", shard.Index, shard.Count, digest(strings.Join(targets, "\n"))))
		if _, err = read(path, &log, func() bool { return true }); err == nil {
			r.claimsPath = path
		}
	}
	latest := map[string][]*report.Claim{}
	for i := range log.Claims {
		old := &log.Claims[i]
		old.First, old.Last = old.First+1, old.Last+1
		if old.Last == 1 {
			old.Until, latest[identity(old)] = now, append(latest[identity(old)], old)
		}
	}
	for i := range shard.Claims {
		c := &shard.Claims[i]
		c.Since = now
		if earlier := latest[identity(c)]; len(earlier) > 0 {
			c.First, c.Since, latest[identity(c)] = earlier[0].First, earlier[0].Since, earlier[1:]
			earlier[0].Last = 0
		}
	}
	lapsed := slices.DeleteFunc(log.Claims, func(old report.Claim) bool { return old.Last == 0 || old.Last > keptRuns })
	shard.RecordedAt, shard.Claims = now, append(shard.Claims, lapsed...)
	r.claims = claimLog{formatVersion, shard.Claims}
	return err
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
		stacks = across.Stacks(slices.DeleteFunc(slices.Clone(claims), func(c report.Claim) bool { return c.First < ago || c.Last > ago }))
		wholeFleet := !slices.ContainsFunc(slices.Collect(maps.Values(stacks)), func(s *report.Stack) bool { return len(s.Errors) > 0 })
		for title, stack := range stacks {
			e := entry{file: file{Findings: records[title]}, Observation: Unseen(stack)}
			e.record(times[ago], report.Never, wholeFleet)
			records[title] = e.Findings
		}
	}
	return stacks
}
