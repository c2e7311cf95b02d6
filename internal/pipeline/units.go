package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/capture/terragrunt"
	"github.com/tfstrata/tfstrata/internal/pipeline/fleet"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// Selection says which stacks of the targets to run.
type Selection struct {
	Recursive, AllWorkspaces bool
	Filter                   fleet.Filter
	// Shard is nil for the whole fleet.
	Shard *report.Shard
}

// unit is one workspace of one target.
type unit struct {
	target string
	// workspace is "" for the selected one.
	workspace string
	// order is the place of the target in the whole fleet.
	order int
	// optional marks the default workspace among others. Every stack has one,
	// so it is no fault if it was never applied.
	optional bool
	// err is why the unit cannot be run.
	err error
}

func (u unit) title() string {
	return (&report.Stack{Name: capture.NameOf(u.target), Workspace: u.workspace}).Title()
}

// stepsOf returns what is told the steps of one unit among many, which only a log has room for.
func (j *Job) stepsOf(u unit) func(string) {
	return func(step string) {
		if j.Log != nil {
			j.Log(u.title(), step)
		}
	}
}

// List tells visit of each stack that [Job.Run] would run, with the error that would
// stop it, and returns the folders that it would skip.
func (j *Job) List(ctx context.Context, targets []string, visit func(name, workspace string, err error)) ([]report.Skipped, error) {
	r := j.newReport()
	chosen, err := j.choose(ctx, targets, r)
	if err != nil {
		return nil, err
	}
	done := j.shareTerragrunt(ctx)
	units, err := j.units(ctx, chosen)
	for _, u := range units {
		visit(capture.NameOf(u.target), u.workspace, u.err)
	}
	return r.Skipped, errors.Join(err, done())
}

// choose returns a unit for each target to run, and notes in the report what it left out.
func (j *Job) choose(ctx context.Context, targets []string, r *report.Report) (chosen []unit, err error) {
	found, err := within(ctx, j.Timeout, func(context.Context) ([]string, error) { return j.find(targets, r) })
	if err != nil {
		return nil, err
	}
	var names []string
	seen := map[string]bool{}
	for _, target := range found {
		name := capture.NameOf(target)
		if seen[name] {
			continue
		}
		if j.Shard == nil || fleet.InShard(name, j.Shard) {
			chosen = append(chosen, unit{target: target, order: len(names)})
		}
		seen[name], names = true, append(names, name)
	}
	if j.Shard != nil {
		j.Shard.Fleet = fleet.Digest(names)
	}
	return chosen, nil
}

// find returns the stacks that some targets stand for.
func (j *Job) find(targets []string, r *report.Report) (stacks []string, err error) {
	env := j.Request.Driver.Env
	if j.Recursive {
		j.Filter.Excludes = j.Settings.Excludes
		if stacks, r.Skipped, err = fleet.Discover(targets, j.Filter, env); err != nil {
			return nil, err
		}
	}
	for i := 0; !j.Recursive && i < len(targets); i++ {
		units, skipped := fleet.UnitsOf(targets[i], env)
		stacks, r.Skipped = append(stacks, units...), append(r.Skipped, skipped...)
	}
	if len(stacks) == 0 {
		return nil, noStacks(targets, r.Skipped)
	}
	j.Request.Estate, j.Request.AmongMany = j.newFinder(targets, stacks), j.Recursive
	if _, absent := terragrunt.Program(env); absent != nil && !j.Request.Offline && !j.Question.CodeOnly {
		stacks = slices.DeleteFunc(stacks, func(stack string) bool {
			dir := estate.RealPath(stack)
			// One that the user named fails, as any stack does whose binary is missing.
			skip := (j.Recursive || !slices.Contains(targets, stack)) && estate.NewReader(dir, env).IsUnit(dir)
			if skip {
				r.Skipped = append(r.Skipped, report.Skipped{Name: capture.NameOf(stack), Reason: absent.Error()})
			}
			return skip
		})
	}
	return stacks, nil
}

// shareTerragrunt lets the units of a run use one scratch copy, until the result is called.
func (j *Job) shareTerragrunt(ctx context.Context) (done func() error) {
	j.Request.Terragrunt = terragrunt.NewRunner(j.Request.Driver.Env)
	return stop.Of(ctx).Hold(j.Request.Terragrunt.Close)
}

func noStacks(targets []string, skipped []report.Skipped) error {
	message := fmt.Sprintf("no root module was found under %s: check the folder, --include and --exclude", strings.Join(targets, ", "))
	for _, folder := range skipped[:min(len(skipped), 5)] {
		message += fmt.Sprintf("\n%s is skipped, as %s", folder.Name, folder.Reason)
	}
	return errors.New(message)
}

// units gives each target its workspaces. The command line wins over the settings.
func (j *Job) units(ctx context.Context, targets []unit) ([]unit, error) {
	units := make([][]unit, len(targets))
	err := j.each(len(targets), func(i int) {
		u := targets[i]
		workspaces := j.Settings.Workspaces(u.target)
		if j.AllWorkspaces {
			workspaces, u.err = j.workspaces(ctx, u.target)
		}
		given := j.Request.Driver.Workspace != "" || j.Request.Files.State != "" || len(j.Request.Files.Plans) > 0
		if workspaces == nil || given {
			workspaces = []string{j.Request.Driver.Workspace}
		}
		for _, name := range workspaces {
			u.workspace, u.optional = name, j.AllWorkspaces && name == "default" && len(workspaces) > 1
			units[i] = append(units[i], u)
		}
	})
	return slices.Concat(units...), err
}

func (j *Job) workspaces(ctx context.Context, target string) ([]string, error) {
	if err := stop.Reason(ctx); err != nil {
		return nil, err
	}
	return within(ctx, j.Timeout, func(ctx context.Context) ([]string, error) {
		return capture.Workspaces(ctx, j.request(ctx, target, "default", j.Progress))
	})
}
