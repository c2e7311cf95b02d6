package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis/diff"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

// defaultLast is how many of a store's writes are read where no flag bounds them.
const defaultLast = 100

// timeliner holds the flags of timeline.
type timeliner struct {
	*reporter
	committed []string
	address   *diff.Address
	backend   bool
	since     string
	window    capture.Window
}

func newTimeline(c *console) *cobra.Command {
	t := &timeliner{reporter: newReporter(c, 0, report.Never)}
	cmd := &cobra.Command{
		Use:   "timeline {--backend [DIR] | URL | FILE|FOLDER...}",
		Short: "Put the versions of a state in order, and find the last good one",
		Long: `With --backend, or given the URL of a state, read its versions from the store, in the
order of writing. Name the write that rolled it back, replaced, emptied or deleted it,
the last good version, what was lost, and the commands that restore it.

Given files, group them by lineage, order them by serial, and show the gaps, the forks and
what each step did. Folders are searched to any depth. It needs no Terraform.`,
		Example: `  tfstrata timeline --backend envs/prod --since 7d
  tfstrata timeline s3://acme-state/prod.tfstate --address aws_db_instance.main.instance_class
  tfstrata timeline backups/ terraform.tfstate
  tfstrata timeline --git terraform.tfstate`,
		Args: t.check,
	}
	flags := cmd.Flags()
	flags.BoolVar(&t.backend, "backend", false, "read the versions that the stack's backend keeps")
	flags.StringVar(&t.since, "since", "", "from the version that was current at this `time`: 2026-03-10, RFC 3339, or an age such as 7d")
	flags.IntVar(&t.window.Last, "last", 0, fmt.Sprintf("just the last `n` writes, 0 for all (default %d, or all with --since)", defaultLast))
	flags.StringArrayVar(&t.committed, "git", nil, "add every committed version of the state at this `path` (repeatable)")
	flags.Func("address", "follow just this `address`: an instance, a resource, a module or an attribute", func(text string) (err error) {
		t.address, err = diff.ParseAddress(text)
		return err
	})
	t.compare(cmd, func(ctx context.Context, targets []string) *report.Report {
		if t.backend {
			return t.StoredTimeline(ctx, soleTarget(targets), t.window, t.address)
		}
		return t.Timeline(ctx, targets, t.committed, t.address)
	})
	t.source.addFlags(cmd, evidence.Needs{})
	flags.Lookup("schema").Usage = "learn what is sensitive from this `file` of provider schemas"
	hideFlags(cmd, "state", "plan")
	return cmd
}

// check also completes the window.
func (t *timeliner) check(cmd *cobra.Command, targets []string) (err error) {
	t.backend = t.backend || len(targets) == 1 && len(t.committed) == 0 && capture.IsStoredState(targets[0])
	bounded := cmd.Flags().Changed("last") || cmd.Flags().Changed("since")
	switch {
	case t.Request.Files.OfOneStack():
		return errors.New("timeline takes its snapshots as targets: leave out --state, --plan and --lock-file")
	case !t.backend && len(targets)+len(t.committed) == 0:
		return errors.New("timeline needs snapshots: give --backend, state files, a folder that holds them, or --git PATH")
	case !t.backend && bounded:
		return errors.New("--since and --last bound the versions in a store: add --backend, or leave them out")
	case t.backend && (len(targets) > 1 || len(t.committed) > 0):
		return errors.New("--backend reads the versions of one state: give one folder or URL, and no --git")
	case t.window.Last < 0:
		return errors.New("--last cannot be negative")
	case !bounded:
		t.window.Last = defaultLast
	case cmd.Flags().Changed("since"):
		t.window.Since, err = parseSince(t.since, time.Now())
	}
	if t.backend && !capture.IsStoredState(soleTarget(targets)) {
		err = cmp.Or(err, t.Prepare(cmd.Context(), func() error { return t.readSettings(soleTarget(targets)) }))
	}
	return err
}

// parseSince takes a time with no zone for one in UTC, as the report prints them.
func parseSince(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if since, err := time.Parse(layout, text); err == nil {
			return since, nil
		}
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	}
	if age, err := time.ParseDuration(text); err == nil && age > 0 {
		return now.Add(-age), nil
	}
	return time.Time{}, errors.New("--since takes a date such as 2026-03-10, a time such as 2026-03-10T14:00:00Z, or an age such as 7d or 12h")
}
