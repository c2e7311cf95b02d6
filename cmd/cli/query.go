package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/query"
	"github.com/tfstrata/tfstrata/internal/sys/jq"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// querier holds the flags of query.
type querier struct {
	source
	raw, reveal, list bool
}

func newQuery(c *console) *cobra.Command {
	q := &querier{source: source{console: c}}
	cmd := &cobra.Command{
		Use:   "query EXPR [TARGET]",
		Short: "Run a jq expression over the instances in a state",
		Long: `Run a jq expression over a flat list of the instances in a state. Each has address,
module, mode, type, name, key, provider, provider_config, deposed, tainted,
dependencies, identity and attributes. Secrets are withheld before the expression runs.

With --recursive or --all-workspaces the list covers every state, and each instance has
stack and workspace too. A state that cannot be read is named, and the exit code is 1.`,
		Example: `  tfstrata query -r '.[].address'
  tfstrata query '.[] | select(.type == "aws_instance") | {address, ip: .attributes.private_ip}'
  tfstrata query 'map(select(.tainted)) | length' terraform.tfstate.backup
  tfstrata query -R -r '.[] | select(.attributes.id == "sg-0a1b") | .stack'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 && len(args) != 2 {
				return errors.New("query takes an expression, in quotes, and at most one target, as in `tfstrata query '.[].address' FILE`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return q.run(cmd, args[0], soleTarget(args[1:]))
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVarP(&q.raw, "raw-output", "r", false, "print strings without quotes")
	cmd.Flags().BoolVar(&q.reveal, "reveal", false, "let the expression see and print secrets")
	cmd.Flags().Bool("json", true, "print JSON, as query always does")
	q.addFlags(cmd, evidence.Needs{})
	q.addSelectionFlags(cmd, &q.list)
	hideFlags(cmd, "json", "plan", "retries")
	return cmd
}

func (q *querier) run(cmd *cobra.Command, expression, target string) error {
	program, err := query.Compile(expression)
	if err != nil {
		return fmt.Errorf("the expression is not valid: %w: give the expression first, then the target", err)
	}
	if info, err := os.Stat(target); q.Request.Files.State != "" && (err != nil || !info.IsDir()) {
		return errors.New("--state and the target both name a state: give one of them")
	}
	defer q.stopProgress()
	if err := q.prepare(cmd, []string{target}); err != nil {
		return err
	}
	// A single state is read with no settings file unless one is named.
	many := q.Recursive || q.AllWorkspaces || q.Shard != nil || q.list
	if many || q.settingsFile != "" || len(q.Filter.Include)+len(q.Filter.Exclude) > 0 {
		err := q.Prepare(cmd.Context(), func() error { return q.prepareSelection([]string{target}) })
		if err != nil {
			return err
		}
	}
	ctx := cmd.Context()
	switch {
	case q.list:
		return q.listStacks(ctx, []string{target})
	case many:
		return q.searchAll(ctx, program, target)
	}
	return q.Single(ctx, func(ctx context.Context) error {
		in, err := q.Scan(ctx, target, program)
		if err != nil {
			return err
		}
		return q.print(ctx, program, []*query.Input{in})
	})
}

func (q *querier) searchAll(ctx context.Context, program *query.Query, target string) error {
	inputs, skipped, err := q.ScanAll(ctx, []string{target}, program)
	q.stopProgress()
	for _, stack := range skipped {
		q.console.complain(fmt.Sprintf("%s was not searched, as %s", stack.Name, stack.Reason))
	}
	if len(inputs) == 0 {
		return cmp.Or(err, errors.New("no state was searched"))
	}
	printErr := q.Single(ctx, func(ctx context.Context) error { return q.print(ctx, program, inputs) })
	return errors.Join(printErr, err)
}

func (q *querier) print(ctx context.Context, program *query.Query, inputs []*query.Input) error {
	q.stopProgress()
	for _, in := range inputs {
		if q.reveal {
			in.Redactor = nil
		}
	}
	out := bufio.NewWriter(q.console.out)
	err := program.Print(ctx, out, inputs, q.raw)
	if err = cmp.Or(out.Flush(), stop.Reason(ctx), q.explain(err)); err != nil || q.reveal {
		return err
	}
	var notes []string
	for _, in := range inputs {
		if note := in.Redactor.Guesses(); note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
			q.console.complain(note)
		}
	}
	return nil
}

// explain keeps what was revealed off standard error, which tends to go to a log.
func (q *querier) explain(err error) error {
	switch _, inExpression := errors.AsType[query.Failure](err); {
	case !inExpression:
		return err
	case errors.Is(err, jq.ErrTooLarge):
		return err
	case q.reveal:
		return errors.New("the expression failed, and its error may quote a secret: run it without --reveal to see why")
	default:
		return fmt.Errorf("the expression failed: %w: its input is a list, whose fields `tfstrata query first` shows", err)
	}
}
