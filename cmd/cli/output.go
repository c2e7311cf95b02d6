package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/render"
	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/table"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/atomicfile"
	"github.com/tfstrata/tfstrata/internal/sys/jq"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// output holds the flags that say what becomes of a report.
type output struct {
	format, file string
	jq, failIf   expression
	raw          bool
	failOn       report.Severity
	minSeverity  report.Severity
	newOnly      bool
	maxRows      int
	// renderer, if set, takes the place of format.
	renderer render.Format
	// graphs allows the formats that draw the destroy graph.
	graphs bool
	// document is the delivered report as jq sees it.
	document any
	// failIfHolds and failIfErr are what --fail-if made of it.
	failIfHolds bool
	failIfErr   error
}

// expression is a flag that holds a jq program, so that a mistake in it is
// found before anything is captured.
type expression struct {
	text    string
	program *jq.Program
}

func (e *expression) String() string { return e.text }

func (e *expression) Type() string { return "expr" }

func (e *expression) Set(text string) (err error) {
	e.text = text
	e.program, err = jq.Compile(text)
	return err
}

func (o *output) addFlags(cmd *cobra.Command) {
	o.addFormatFlags(cmd)
	addChoice(cmd, &o.failOn, "fail-on", "lowest severity that gives exit 2", report.Severities...)
	addChoice(cmd, &o.minSeverity, "min-severity", "lowest severity that the table lists, and does not just count", report.Info, report.Warning, report.Error)
	flags := cmd.Flags()
	flags.Lookup("min-severity").DefValue = string(report.Warning)
	flags.StringVarP(&o.file, "output", "o", "", "write the report to this `file`, in the format that its name implies")
	flags.Var(&o.jq, "jq", "filter the JSON report with a jq expression")
	flags.BoolVarP(&o.raw, "raw-output", "r", false, "with --jq, print strings without quotes")
	flags.Var(&o.failIf, "fail-if", "exit 2 where this jq expression is true of the JSON report")
	flags.IntVar(&o.maxRows, "max-rows", 0, "most `rows` in a table, 0 for all (default 100 on a terminal, else 2000)")
}

// prepare checks the flags, before any time is spent on a capture.
func (o *output) prepare(cmd *cobra.Command, c *console) error {
	if err := o.chooseFormat(cmd); err != nil {
		return err
	}
	if o.file == "-" || o.file == "/dev/stdout" {
		o.file = ""
	}
	if !cmd.Flags().Changed("max-rows") {
		o.maxRows = 2000
		if o.onTerminal(c) {
			o.maxRows = 100
		}
	}
	return o.guardFile()
}

func (o *output) onTerminal(c *console) bool { return o.file == "" && c.isTerminal(c.out) }

// guardFile keeps a slip of the hand from writing a report over the evidence.
func (o *output) guardFile() error {
	switch kind := capture.KindOfFile(o.file); kind {
	case input.State, input.ShownState, input.Plan, input.BinaryPlan, input.LockFile, input.Code:
		return fmt.Errorf("--output %s would overwrite %s: choose another file", o.file, kind)
	default:
		return nil
	}
}

// conclude delivers a report, and returns its exit code, if not 0.
func (o *output) conclude(ctx context.Context, c *console, r *report.Report) error {
	if err := o.deliver(ctx, c, r); err != nil {
		return err
	}
	return o.outcome(r)
}

// deliver writes a report and its errors, and asks --fail-if.
func (o *output) deliver(ctx context.Context, c *console, r *report.Report) (err error) {
	if o.jq.program != nil || o.failIf.program != nil {
		if o.document, err = value.Decode([]byte(value.Encode(r))); err != nil {
			return err
		}
	}
	err = o.write(ctx, c, func(w io.Writer) error { return o.render(ctx, c, w, r) })
	o.complainOfStacks(c, r.Stacks)
	for _, message := range r.Errors {
		c.complain(message)
	}
	if err == nil && o.failIf.program != nil {
		o.failIfHolds, o.failIfErr = o.failIf.program.Holds(ctx, o.document)
	}
	if r.Complete() || err != nil || o.failIfErr != nil {
		return cmp.Or(stop.Reason(ctx), err)
	}
	return nil
}

// complainOfStacks says each error of a fleet once, with the stacks that have it.
func (o *output) complainOfStacks(c *console, stacks []*report.Stack) {
	if len(stacks) == 1 {
		for _, message := range stacks[0].Errors {
			c.complain(message)
		}
		return
	}
	if o.format == "table" && o.jq.program == nil && o.onTerminal(c) && c.isTerminal(c.err) {
		return // the table has just said them, on the same screen
	}
	for _, cause := range section.Causes(stacks) {
		c.complain(strings.Join(cause.Stacks(), ", ") + ": " + strings.Join(cause.Lines(o.options(c).Variants()), "\n"))
	}
}

func (o *output) render(ctx context.Context, c *console, w io.Writer, r *report.Report) error {
	if o.jq.program == nil {
		format := o.renderer
		if format == nil {
			format = render.Find(o.format)
		}
		return format(w, r, render.Options{Options: o.options(c), FailOn: o.failOn, NewOnly: o.newOnly})
	}
	if err := o.jq.program.Print(ctx, w, o.document, o.raw); err != nil {
		return explainJq("--jq", err, "see the fields with --format json")
	}
	return nil
}

func explainJq(flag string, err error, fix string) error {
	if errors.Is(err, jq.ErrTooLarge) { // it has its own fix
		return fmt.Errorf("%s failed: %w", flag, err)
	}
	return fmt.Errorf("%s failed: %w: %s", flag, err, fix)
}

func (o *output) options(c *console) table.Options {
	options := table.Options{Colour: o.onTerminal(c) && c.allowsColour(), MaxRows: o.maxRows, Errors: o.file != "", MinSeverity: o.minSeverity}
	if o.minSeverity == "" && o.failOn == report.Info {
		options.MinSeverity = report.Info // what fails the run is shown
	}
	return options
}

func (o *output) write(ctx context.Context, c *console, content func(io.Writer) error) error {
	if o.file == "" {
		return content(c.out)
	}
	var buffer bytes.Buffer
	if err := content(&buffer); err != nil {
		return err
	}
	stop.Of(ctx).Checkpoint()
	err := atomicfile.Write(o.file, buffer.Bytes(), 0o644)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w: check --output", o.file, pathError.Err)
	}
	return err
}

// outcome returns the exit code of a report that was delivered, if not 0.
func (o *output) outcome(r *report.Report) error {
	switch {
	case o.failIfErr != nil:
		return explainJq("--fail-if", o.failIfErr, "try the expression with --jq")
	case !r.Complete():
		return failed
	case o.failIfHolds || r.Fails(o.failOn, o.newOnly):
		return findings
	default:
		return nil
	}
}
