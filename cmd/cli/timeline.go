package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
)

func newTimeline(c *console) *cobra.Command {
	r := newReporter(c, 0, report.Never)
	var committed []string
	var address *selector.Selector
	cmd := &cobra.Command{
		Use:   "timeline FILE|FOLDER...",
		Short: "Put snapshots of a state in order, and say what each step did",
		Long: `Group snapshots by lineage, order them by serial, and show the gaps, the forks and
what each step did. Folders are searched to any depth. It never starts Terraform.`,
		Example: `  tfstrata timeline backups/ terraform.tfstate
  tfstrata timeline --git terraform.tfstate
  tfstrata timeline versions/ --address aws_db_instance.main`,
		Args: func(_ *cobra.Command, targets []string) error {
			if len(targets)+len(committed) == 0 {
				return errors.New("timeline needs snapshots: give state files, a folder that holds them, or --git PATH")
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&committed, "git", nil, "add every committed version of the state at this `path` (repeatable)")
	flags.Func("address", "follow just this `address`: an instance, a resource or a module", func(text string) error {
		parsed, err := selector.Parse(text)
		address = &parsed
		return err
	})
	flags.StringVar(&r.Request.Files.Schema, "schema", "", "learn what is sensitive from this `file` of provider schemas")
	r.compare(cmd, func(targets []string) *report.Report { return r.Timeline(cmd.Context(), targets, committed, address) })
	return cmd
}
