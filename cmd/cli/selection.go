package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/pipeline"
	"github.com/tfstrata/tfstrata/internal/pipeline/fleet"
	"github.com/tfstrata/tfstrata/internal/render/text"
)

type shardFlag struct{ selection *pipeline.Selection }

func (s shardFlag) Type() string { return "I/N" }

func (s shardFlag) String() string { return "" }

func (s shardFlag) Set(text string) error {
	shard, err := fleet.ParseShard(text)
	s.selection.Shard = &shard
	return err
}

func (s *source) addSelectionFlags(cmd *cobra.Command, list *bool) {
	flags := cmd.Flags()
	flags.BoolVarP(&s.Recursive, "recursive", "R", false, "run every root module under the targets")
	flags.StringArrayVar(&s.Filter.Include, "include", nil, "with --recursive, only folders that match this `glob` (repeatable)")
	flags.StringArrayVar(&s.Filter.Exclude, "exclude", nil, "with --recursive, no folders that match this `glob` (repeatable)")
	flags.BoolVar(&s.AllWorkspaces, "all-workspaces", false, "run every workspace of each stack")
	flags.Var(shardFlag{&s.Selection}, "shard", "run only the Ith of N parts of the stacks")
	flags.BoolVar(list, "list", false, "show what would run, and stop")
	flags.IntVarP(&s.Jobs, "jobs", "j", 0, "run `n` stacks at once (default: twice the number of CPUs, up to 8)")
	flags.IntVar(&s.Retries, "retries", 2, "try a stack `n` more times after throttling or a network error")
	s.addConfigFlag(cmd)
}

// prepareSelection checks the flags that say which stacks to run, and reads the settings.
func (s *source) prepareSelection(targets []string) error {
	switch {
	case s.Jobs < 0 || s.Retries < 0:
		return errors.New("--jobs and --retries cannot be negative")
	case !s.Recursive && len(s.Filter.Include)+len(s.Filter.Exclude) > 0:
		return errors.New("--include and --exclude choose among the stacks that --recursive finds: add --recursive")
	case s.AllWorkspaces && s.Request.Driver.Workspace != "":
		return errors.New("--workspace and --all-workspaces contradict each other: leave one out")
	case (s.Recursive || s.AllWorkspaces) && s.Request.Files.OfOneStack():
		return errors.New("--state, --plan and --lock-file describe one stack: leave out --recursive and --all-workspaces")
	}
	s.Jobs = cmp.Or(s.Jobs, min(2*runtime.NumCPU(), 8)) // a plan mostly waits
	return errors.Join(s.readSettings(targets[0]), s.Filter.Check())
}

// listStacks is --list. Stdout gets one line for each stack and workspace, and nothing else.
func (s *source) listStacks(ctx context.Context, targets []string) error {
	var outcome error
	skipped, err := s.List(ctx, targets, func(name, workspace string, err error) {
		s.stopProgress()
		line := text.Visible(name)
		if err != nil {
			s.console.complain(line + ": " + err.Error())
			outcome = failed
		} else if workspace != "" {
			line += "\t" + text.Visible(workspace)
		}
		fmt.Fprintln(s.console.out, line)
	})
	if err != nil {
		return err
	}
	for _, folder := range skipped {
		s.console.complain(fmt.Sprintf("%s is skipped, as %s", folder.Name, folder.Reason))
	}
	return outcome
}
