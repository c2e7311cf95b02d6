package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/pipeline/history"
	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

// schedule holds the flags of a run that is one of many.
type schedule struct {
	history, webhook string
	webhookFormat    webhook.Format
	hook             *webhook.Hook
}

func (s *schedule) addFlags(cmd *cobra.Command, o *output) {
	s.webhookFormat = webhook.Slack
	flags := cmd.Flags()
	flags.StringVar(&s.history, "history", "", "remember findings between runs in this `folder`")
	flags.BoolVar(&o.newOnly, "new-only", false, "with --history, fail on new findings alone")
	flags.StringVar(&s.webhook, "webhook", "", "send news to this `URL` (default: "+childenv.Webhook+")")
	addChoice(cmd, &s.webhookFormat, "webhook-format", "shape of the message", webhook.Slack, webhook.JSON)
}

// prepare checks the flags.
func (s *schedule) prepare(cmd *cobra.Command, c *console, o *output, source *source) (err error) {
	if cmd.Flags().Lookup("webhook") == nil {
		return nil
	}
	source.Needs.Digest = s.history != ""
	address := cmp.Or(s.webhook, c.getenv(childenv.Webhook))
	switch {
	case o.newOnly && s.history == "":
		return errors.New("--new-only needs earlier runs to compare with: add --history FOLDER")
	case address == "" && cmd.Flags().Changed("webhook"):
		return errors.New("--webhook is empty, so no alert would be sent: check the variable that should hold the URL")
	case address != "":
		s.hook, err = webhook.New(address, s.webhookFormat)
	}
	return err
}

// open returns the history, or nil where the run has no use for one.
func (s *schedule) open(ctx context.Context, r *report.Report, timeout time.Duration) (*history.Store, error) {
	switch {
	case s.history != "":
		return history.Open(ctx, s.history, r.Command, r.Shard, cmp.Or(timeout, fleetTimeout))
	case s.hook != nil:
		return &history.Store{}, nil
	default:
		return nil, nil
	}
}
