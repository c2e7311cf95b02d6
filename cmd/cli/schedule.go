package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

// schedule holds the flags of a run that is one of many.
type schedule struct {
	webhook       string
	webhookFormat webhook.Format
}

func (r *reporter) addScheduleFlags(cmd *cobra.Command) {
	r.webhookFormat = webhook.Slack
	flags := cmd.Flags()
	flags.StringVar(&r.History, "history", "", "remember findings between runs in this `folder`")
	flags.BoolVar(&r.newOnly, "new-only", false, "with --history, fail on new findings alone")
	flags.StringVar(&r.webhook, "webhook", "", "send alerts to this `URL` (default: "+childenv.Webhook+")")
	addChoice(cmd, &r.webhookFormat, "webhook-format", "shape of the message", webhook.Formats...)
}

// prepareSchedule checks those flags, where the command has them.
func (r *reporter) prepareSchedule(cmd *cobra.Command) (err error) {
	address := cmp.Or(r.webhook, r.console.getenv(childenv.Webhook))
	switch {
	case cmd.Flags().Lookup("webhook") == nil:
	case r.newOnly && r.History == "":
		return errors.New("--new-only needs earlier runs to compare with: add --history FOLDER")
	case address == "" && cmd.Flags().Changed("webhook"):
		return errors.New("--webhook is empty, so no alert would be sent: check the variable that should hold the URL")
	case address != "":
		r.Hook, err = webhook.New(address, r.webhookFormat)
	}
	return err
}
