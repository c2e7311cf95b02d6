package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/render/text"
)

func newCapture(c *console) *cobra.Command {
	var s source
	var location string
	s.Needs = capture.Needs{State: true, Integrity: true, Lock: true, Verify: true, Drift: true, Schemas: true, Plans: capture.Both}
	cmd := &cobra.Command{
		Use:   "capture [TARGET] --output BUNDLE",
		Short: "Save the evidence on a stack, for any command to use later",
		Long: `Save state, plans, provider schemas, lock file and code, with a manifest of their
digests. Every command takes the bundle as its target and gives the same answers
later, on any machine, without Terraform. An altered bundle is refused.

The bundle is a folder, or an archive if its name ends in .zip. It holds secrets
in plain text, so only its owner can read it.`,
		Example: "  tfstrata capture envs/prod --output incident.zip\n  tfstrata audit incident.zip",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, targets []string) error {
			if location == "" {
				return errors.New("say where the bundle goes: add --output BUNDLE")
			}
			if err := errors.Join(s.prepare(c, targets), bundle.Vacant(location)); err != nil {
				return err
			}
			return save(cmd, c, &s, soleTarget(targets), location)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&location, "output", "o", "", "the new `bundle`: a folder, or a file that ends in .zip")
	cmd.Flags().BoolVar(&s.Needs.Deep, "deep", false, "add a plan without ignore_changes")
	s.addBaseFlag(cmd)
	s.addMirrorFlag(cmd)
	s.addFlags(cmd)
	return cmd
}

func save(cmd *cobra.Command, c *console, s *source, target, location string) error {
	line := c.progress()
	ctx, request, cancel := s.request(cmd.Context(), target, line)
	defer cancel()
	e, digest, err := capture.Save(ctx, request, location, buildVersion())
	line.Stop()
	redactor := e.Redactor()
	for _, message := range e.Errors {
		c.complain(redactor.Text(message))
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot write %s: %w", location, err)
	case digest == "" && len(e.Errors) == 0:
		return fmt.Errorf("there is nothing to save: %s", e.Missing.State)
	case digest == "":
		return failed
	}
	fmt.Fprintf(c.out, "Saved %s. Keep the SHA-256 of its manifest apart from it:\n%s\n", text.Visible(location), digest)
	fmt.Fprintln(c.err, "The bundle holds secrets in plain text. Only its owner can read it: keep it so.")
	if len(e.Errors) > 0 {
		return failed
	}
	return nil
}
