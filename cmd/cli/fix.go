package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/remedy"
	"github.com/tfstrata/tfstrata/internal/render/table"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/state/addr"
)

// fixer holds the flags of fix.
type fixer struct {
	source
	modes            map[report.FixMode]*bool
	addresses, paths []string
	format           string
}

func newFix(c *console) *cobra.Command {
	f := &fixer{source: source{console: c}, format: "text"}
	cmd := &cobra.Command{
		Use:   "fix [TARGET] --adopt|--ignore|--revert",
		Short: "Print the patch or the command that settles drift",
		Long: `Print a patch that puts drift into the code or under ignore_changes, or the targeted
apply that undoes it. Nothing is written. Each is proved by planning a scratch copy:
the chosen drift is gone, and nothing else changes. Drift that cannot be settled so is
listed, with the reason.

Standard output is for git apply, from the repository's root. The exit code is 0
where all that was chosen is settled, and 2 where some is left.`,
		Example: `  tfstrata fix envs/prod --adopt | git apply
  tfstrata fix --ignore --address aws_autoscaling_group.web --path desired_capacity
  tfstrata fix --revert --address aws_security_group.web`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, targets []string) error { return f.run(cmd, soleTarget(targets)) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.modes = map[report.FixMode]*bool{
		report.Adopt:       flags.Bool("adopt", false, "put reality into the code"),
		report.IgnoreDrift: flags.Bool("ignore", false, "add the narrowest ignore_changes, and mend those that cannot work"),
		report.Revert:      flags.Bool("revert", false, "print the apply that undoes the drift, and all else that it changes"),
	}
	flags.StringArrayVar(&f.addresses, "address", nil, "only the drift of this resource, instance or module `address` (repeatable)")
	flags.StringArrayVar(&f.paths, "path", nil, "only the drift of this `attribute`, such as 'tags[\"Owner\"]' (repeatable)")
	flags.BoolVar(&f.Request.Needs.Deep, "deep", false, "plan a copy without ignore_changes, to see all that they hide")
	addChoice(cmd, &f.format, "format", "output format", "text", "json")
	addJSONFlag(cmd)
	f.addFlags(cmd, evidence.Needs{Plans: evidence.Auto})
	f.addConfigFlag(cmd)
	return cmd
}

func (f *fixer) run(cmd *cobra.Command, target string) error {
	request, err := f.request()
	if err != nil {
		return err
	}
	return f.runSingle(cmd, []string{target}, func(ctx context.Context) error { return f.settle(ctx, target, request) })
}

func (f *fixer) settle(ctx context.Context, target string, request remedy.Request) error {
	if err := f.readSettings(target); err != nil {
		return err
	}
	fix, err := f.Fix(ctx, target, request)
	f.stopProgress()
	if err == nil {
		err = f.print(fix)
	}
	if err == nil && len(fix.Left()) > 0 {
		return findings
	}
	return err
}

func (f *fixer) request() (request remedy.Request, err error) {
	for mode, isChosen := range f.modes {
		if *isChosen && request.Mode != "" {
			return request, errors.New("--adopt, --ignore and --revert settle drift in different ways: give one, and choose its drift with --address")
		} else if *isChosen {
			request.Mode = mode
		}
	}
	if request.Mode == "" {
		return request, errors.New("say how to settle the drift: add --adopt to keep it in the code, --ignore to let it be, or --revert to undo it")
	}
	for _, text := range f.addresses {
		address, err := selector.Parse(text)
		if err != nil {
			return request, err
		}
		request.Addresses = append(request.Addresses, address)
	}
	for _, text := range f.paths {
		path, err := addr.ParsePath(text)
		if err != nil || len(path) == 0 {
			return request, fmt.Errorf(`%q is not the path of an attribute: write one such as size, 'disk[0].size' or 'tags["Owner"]'`, text)
		}
		request.Paths = append(request.Paths, path)
	}
	return request, nil
}

func (f *fixer) print(fix *report.Fix) error {
	c := f.console
	if f.format == "json" {
		encoder := json.NewEncoder(c.out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(fix)
	}
	return table.WriteFix(c.out, c.err, fix, table.Options{Colour: c.isTerminal(c.out) && c.isTerminal(c.err) && c.allowsColour()})
}
