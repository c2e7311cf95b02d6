package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/across"
	"github.com/tfstrata/tfstrata/internal/pipeline/fleet"
	"github.com/tfstrata/tfstrata/internal/pipeline/history"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// Merge joins the reports in the named files, and does the stages that shards have to
// leave out. It goes on past a report that cannot be read, as long as one can.
func (j *Job) Merge(ctx context.Context, names []string) (*report.Report, error) {
	var reports []*report.Report
	var read, failures []string
	for _, name := range names {
		if r, err := j.readReport(ctx, name); err != nil {
			failures = append(failures, fmt.Sprintf("%s: %s", name, err))
		} else {
			reports, read = append(reports, r), append(read, name)
		}
	}
	if len(reports) == 0 {
		return nil, errors.New(failures[0])
	}
	merged, reports := fleet.Join(reports, read)
	merged.Errors, merged.CreatedAt = append(failures, merged.Errors...), j.Request.Now
	stacks, tally := inFleetOrder(merged, reports), &settings.Tally{}
	for _, r := range reports {
		tally.AddReport(r)
	}
	if merged.Command == "audit" && (len(read) > 1 || reports[0].Shard != nil) {
		if err := j.compareReports(stacks, reports); err != nil {
			return nil, err
		}
	}
	for i := 0; j.Question.NoValues && i < len(stacks); i++ {
		dropValues(stacks[i].Stack)
	}
	if err := stop.Reason(ctx); err != nil {
		return nil, err
	}
	return j.finish(merged, stacks, tally), nil
}

// settingsNear returns the job's settings. Unless some were named, merge has none, and takes those nearest to a folder.
func (j *Job) settingsNear(folder string) (*settings.File, error) {
	if j.Settings != nil {
		return j.Settings, nil
	}
	return settings.Find(folder)
}

func (j *Job) readReport(ctx context.Context, name string) (*report.Report, error) {
	if name == "-" {
		return fleet.ReadReport(j.stdin(ctx))
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%w: check the path", err)
	}
	defer file.Close()
	return fleet.ReadReport(file)
}

// inFleetOrder returns the stacks as one run would list them, or by name where no shard says how.
func inFleetOrder(merged *report.Report, reports []*report.Report) (stacks []*stack) {
	order := map[*report.Stack]int{}
	for _, r := range reports {
		for i := 0; r.Shard != nil && i < min(len(r.Stacks), len(r.Shard.Order)); i++ {
			order[r.Stacks[i]] = r.Shard.Order[i]
		}
	}
	for _, s := range merged.Stacks {
		stacks = append(stacks, newStack(s, nil))
	}
	slices.SortStableFunc(stacks, func(a, b *stack) int {
		if len(order) >= len(stacks) {
			return order[a.Stack] - order[b.Stack]
		}
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Workspace, b.Workspace))
	})
	return stacks
}

// compareReports adds the findings across the stacks of several reports.
func (j *Job) compareReports(stacks []*stack, reports []*report.Report) error {
	nearby, err := j.settingsNear(".")
	if err != nil {
		return err
	}
	position, taken := map[string]int{}, map[*report.Stack]bool{}
	for i, s := range stacks {
		position[s.Title()], taken[s.Stack] = math.MinInt+i, true // before those that have left the fleet
	}
	var claims []report.Claim
	var recordedAt time.Time
	for _, r := range reports {
		claims = append(claims, claimsOf(r, taken, nearby)...)
		if r.Shard != nil && r.Shard.RecordedAt.After(recordedAt) {
			recordedAt = r.Shard.RecordedAt
		}
	}
	slices.SortStableFunc(claims, func(a, b report.Claim) int { return cmp.Compare(position[a.Title()], position[b.Title()]) })
	var found map[string]*report.Stack
	if recordedAt.IsZero() {
		found = across.Stacks(claims)
	} else {
		found = history.Replay(claims, recordedAt)
	}
	for _, s := range stacks {
		if compared := found[s.Title()]; compared != nil {
			s.takeFindings(compared)
		}
	}
	return nil
}

// claimsOf returns the claims of a report, without those of a stack that is taken from
// another. Unless the report says that it had settings, the nearby ones judge it.
func claimsOf(r *report.Report, taken map[*report.Stack]bool, nearby *settings.File) []report.Claim {
	shard := cmp.Or(r.Shard, &report.Shard{})
	claims := shard.Claims
	for _, s := range r.Stacks {
		if !taken[s] {
			claims = slices.DeleteFunc(claims, func(c report.Claim) bool { return c.Title() == s.Title() })
		} else if shard.Claims == nil {
			claims = append(append(claims, across.Presence(s)), across.Claims(s)...)
		}
	}
	if shard.Settings {
		return claims
	}
	inForce := map[string]settings.InForce{}
	of := func(name string) settings.InForce {
		if _, known := inForce[name]; !known {
			inForce[name] = nearby.InForce(name, time.Now())
		}
		return inForce[name]
	}
	for _, s := range r.Stacks {
		of(s.Name).Judge(s, asItIs)
	}
	for i := range claims {
		of(claims[i].Stack).JudgeClaim(&claims[i], asItIs)
	}
	return claims
}

// takeFindings adds those across stacks. One that its report had already, from
// the stacks of its own run, keeps its age and its acceptance.
func (s *stack) takeFindings(compared *report.Stack) {
	own := s.Findings
	for _, f := range compared.Findings {
		if at := slices.IndexFunc(own, func(old report.Finding) bool { return old.Rule == f.Rule && old.Address == f.Address }); at >= 0 {
			s.Findings[at].Message = f.Message
		} else {
			s.Findings = append(s.Findings, f)
		}
	}
	s.Resolved = append(s.Resolved, compared.Resolved...)
}
