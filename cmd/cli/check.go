package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/render"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newCheck(c *console) *cobra.Command {
	r := newReporter(c, pass.Refactor|pass.Reads, report.Error)
	var strict, emitMoved bool
	cmd := &cobra.Command{
		Use:   "check [TARGET...]",
		Short: "Say whether a refactor is safe to apply",
		Long: `Say whether a change to the code is safe to apply, from state, code and one normal
plan. Each finding has a position, the consequence and a fix to paste.

The moved blocks that it proposes are tried in a plan of a scratch copy. Outputs
that go or change are checked against the other stacks of the repository that read them.

--offline needs no credentials and does all that state and HCL allow. --code-only
needs no state either, and compares the code with that at --base.`,
		Example: `  tfstrata check --base origin/main
  tfstrata check --strict
  tfstrata check --offline --state prod.tfstate --base HEAD
  tfstrata check --code-only --base origin/main --recursive
  tfstrata check --emit-moved >> moved.tf`,
		PreRunE: func(cmd *cobra.Command, targets []string) error {
			if strict {
				r.Question.Topics |= pass.Strict
			}
			if !emitMoved {
				return nil
			}
			if len(targets) > 1 || cmd.Flags().Changed("format") || cmd.Flags().Changed("jq") {
				return errors.New("--emit-moved prints the HCL for one stack: give one target, and no --format or --jq")
			}
			r.renderer = render.Moved(c.err)
			return nil
		},
	}
	r.addBaseFlag(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on any change at all, other than a move")
	cmd.Flags().BoolVar(&emitMoved, "emit-moved", false, "print only the moved blocks that the code lacks")
	return r.attach(cmd)
}
