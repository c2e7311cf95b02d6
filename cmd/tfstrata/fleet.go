package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/pipeline/fleet"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// fleetTimeout keeps one hung stack from holding a fleet's report back for ever.
const fleetTimeout = 30 * time.Minute

// selection holds the flags that say which stacks to run, and how many at once.
type selection struct {
	recursive, allWorkspaces, list bool
	filter                         fleet.Filter
	shard                          shardFlag
	jobs, retries                  int
	settingsFile                   string
	settings                       *settings.File
}

type shardFlag struct{ *report.Shard }

func (s *shardFlag) Type() string { return "I/N" }

func (s *shardFlag) String() string {
	if s.Shard == nil {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (s *shardFlag) Set(text string) error {
	shard, err := fleet.ParseShard(text)
	s.Shard = &shard
	return err
}

func (s *selection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&s.recursive, "recursive", "R", false, "run every root module under the targets")
	flags.StringArrayVar(&s.filter.Include, "include", nil, "with --recursive, only folders that match this `glob` (repeatable)")
	flags.StringArrayVar(&s.filter.Exclude, "exclude", nil, "with --recursive, no folders that match this `glob` (repeatable)")
	flags.BoolVar(&s.allWorkspaces, "all-workspaces", false, "run every workspace of each stack")
	flags.Var(&s.shard, "shard", "run only the Ith of N parts of the stacks")
	flags.BoolVar(&s.list, "list", false, "show what would run, and stop")
	flags.IntVarP(&s.jobs, "jobs", "j", 0, "run `n` stacks at once (default: twice the number of CPUs, up to 8)")
	flags.IntVar(&s.retries, "retries", 2, "try a stack `n` more times after throttling or a network error")
	flags.StringVar(&s.settingsFile, "config", "", "settings `file` (default: the nearest "+settings.Name+")")
}

// prepare checks the flags and reads the settings.
func (s *selection) prepare(source *source, targets []string) (err error) {
	switch {
	case s.jobs < 0 || s.retries < 0:
		return errors.New("--jobs and --retries cannot be negative")
	case !s.recursive && len(s.filter.Include)+len(s.filter.Exclude) > 0:
		return errors.New("--include and --exclude choose among the stacks that --recursive finds: add --recursive")
	case s.allWorkspaces && source.Driver.Workspace != "":
		return errors.New("--workspace and --all-workspaces contradict each other: leave one out")
	case (s.recursive || s.allWorkspaces) && source.Files.OfOneStack():
		return errors.New("--state, --plan and --lock-file describe one stack: leave out --recursive and --all-workspaces")
	}
	if s.jobs == 0 {
		s.jobs = min(2*runtime.NumCPU(), 8) // a plan mostly waits
	}
	if s.settingsFile != "" {
		s.settings, err = settings.Read(s.settingsFile)
	} else {
		s.settings, err = settings.Find(targets[0])
	}
	return errors.Join(err, s.filter.Check())
}

// choose returns the targets to run, and notes in the report what it left out.
func (s *selection) choose(targets []string, r *report.Report) ([]string, error) {
	if s.recursive {
		s.filter.Excludes = s.settings.Excludes
		found, skipped, err := fleet.Discover(targets, s.filter)
		if err != nil {
			return nil, err
		}
		if r.Skipped = skipped; len(found) == 0 {
			return nil, noStacks(targets, skipped)
		}
		targets = found
	}
	seen := map[string]bool{}
	targets = slices.DeleteFunc(targets, func(target string) (repeated bool) {
		repeated, seen[capture.NameOf(target)] = seen[capture.NameOf(target)], true
		return repeated
	})
	if r.Shard = s.shard.Shard; r.Shard != nil {
		targets = fleet.Split(targets, r.Shard)
	}
	return targets, nil
}

func noStacks(targets []string, skipped []report.Skipped) error {
	message := fmt.Sprintf("no root module was found under %s: check the folder, --include and --exclude", strings.Join(targets, ", "))
	for _, folder := range skipped[:min(len(skipped), 5)] {
		message += fmt.Sprintf("\n%s is skipped, as %s", folder.Name, folder.Reason)
	}
	return errors.New(message)
}

// units gives each target its workspaces. The command line wins over the settings.
func (s *selection) units(ctx context.Context, runner fleet.Runner, source *source, targets []string) (units []fleet.Unit) {
	if s.allWorkspaces {
		return runner.AllWorkspaces(ctx, targets)
	}
	for _, target := range targets {
		workspaces := s.settings.Workspaces(target)
		if workspaces == nil || source.Driver.Workspace != "" || source.Files.State != "" || len(source.Files.Plans) > 0 {
			workspaces = []string{source.Driver.Workspace}
		}
		for _, workspace := range workspaces {
			units = append(units, fleet.Unit{Target: target, Workspace: workspace})
		}
	}
	return units
}

// listUnits is --list. Stdout gets one line for each unit, and nothing else.
func listUnits(c *console, units []fleet.Unit, skipped []report.Skipped) (err error) {
	for _, unit := range units {
		line := text.Visible(capture.NameOf(unit.Target))
		if unit.Err != nil {
			c.complain(line + ": " + unit.Err.Error())
			err = failed
		} else if unit.Workspace != "" {
			line += "\t" + text.Visible(unit.Workspace)
		}
		fmt.Fprintln(c.out, line)
	}
	for _, folder := range skipped {
		c.complain(fmt.Sprintf("%s is skipped, as %s", folder.Name, folder.Reason))
	}
	return err
}
