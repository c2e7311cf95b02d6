package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/capture/auditlog"
)

func (s *source) addEventsFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.Events, "events", nil, "find who made the drift in this `source` of audit logs: a file, a folder or cloudtrail (repeatable)")
}

// checkEvents refuses a source that cannot be read, before any time is spent on plans.
func (s *source) checkEvents(targets []string) error {
	files := s.Request.Files
	otherInputs := slices.Concat(targets, files.Plans, []string{files.State, files.Lock, files.Schema})
	switch {
	case s.Request.Offline && slices.Contains(s.Events, auditlog.Service):
		return errors.New("--events cloudtrail uses the network, which --offline forbids: leave one of them out, or give the logs as files")
	case slices.Contains(s.Events, auditlog.Stdin) && slices.Contains(otherInputs, "-"):
		return errors.New("standard input can be read only once: give --events a file")
	default:
		return auditlog.Check(s.Events)
	}
}
