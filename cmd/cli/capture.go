package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/render/text"
)

func newCapture(c *console) *cobra.Command {
	s := source{console: c}
	var location string
	cmd := &cobra.Command{
		Use:   "capture [TARGET] --output BUNDLE",
		Short: "Save a stack's state, plans and code, for any command to use later",
		Long: `Save state, plans, provider schemas, lock file, code and the settings in force, with
a manifest of their digests. Every command takes the bundle as its target and gives
the same answers later, on any machine, without Terraform. An altered bundle is refused.

The bundle is a folder, or an archive if its name ends in .zip. It holds secrets
in plain text, so only its owner can read it.`,
		Example: "  tfstrata capture envs/prod --output incident.zip\n  tfstrata audit incident.zip",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, targets []string) error {
			if location == "" {
				return errors.New("say where the bundle goes: add --output BUNDLE")
			}
			if s.Request.OwnState = s.Request.Beside != ""; s.Request.OwnState && !capture.IsURL(soleTarget(targets)) {
				return errors.New("--state-of checks the URL of a state: give one as the target, or leave it out")
			}
			return s.runSingle(cmd, targets, func(ctx context.Context) error { return s.saveBundle(ctx, soleTarget(targets), location) })
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&location, "output", "o", "", "the new `bundle`: a folder, or a file that ends in .zip")
	cmd.Flags().BoolVar(&s.Request.Needs.Deep, "deep", false, "add a plan without ignore_changes")
	cmd.Flags().StringVar(&s.Request.Beside, "state-of", "", "refuse a URL that is not the state of the stack in this `folder`, in its workspace")
	s.addBaseFlag(cmd)
	s.addMirrorFlag(cmd)
	s.addFlags(cmd, evidence.Needs{Lock: true, Plans: evidence.Both})
	s.addConfigFlag(cmd)
	return cmd
}

func (s *source) saveBundle(ctx context.Context, target, location string) error {
	if err := errors.Join(s.readSettings(target), bundle.Vacant(location)); err != nil {
		return err
	}
	digest, err := s.Capture(ctx, target, location)
	s.stopProgress()
	if digest != "" {
		fmt.Fprintf(s.console.out, "Saved %s. Keep the SHA-256 of its manifest apart from it:\n%s\n", text.Visible(location), digest)
		fmt.Fprintln(s.console.err, "The bundle holds secrets in plain text. Only its owner can read it: keep it so.")
	}
	return err
}
