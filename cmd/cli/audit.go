package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newAudit(c *console) *cobra.Command {
	r := newReporter(c, pass.Audit, report.Never)
	cmd := r.attach(&cobra.Command{
		Use:   "audit [TARGET...]",
		Short: "Report state, destroy order, providers and drift in one go",
		Long: `Report all that state, order, lock and drift do, from one capture: the state, a
refresh-only plan and a normal plan. Verify the provider packages, and list where
secrets sit in state. With --code-only, list just the ignore_changes entries and the
provider constraints.`,
		Example: `  tfstrata audit
  tfstrata audit envs/prod --format json --output audit.json
  tfstrata audit --offline --state prod.tfstate --plan plan.json`,
	})
	r.addMirrorFlag(cmd)
	return cmd
}
