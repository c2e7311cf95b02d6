package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
)

func newOrder(c *console) *cobra.Command {
	r := newReporter(c, pass.NextApply, report.Never)
	r.graphs = true
	cmd := &cobra.Command{
		Use:   "order [TARGET...]",
		Short: "Show what left the code, and the order in which it will be destroyed",
		Long: `Show each object that is in state and no longer in the code, in the waves in which
Terraform will destroy it, with the recorded dependencies that put it there.

With --offline it works from state and HCL alone, which cannot judge a change of
count or for_each. Given only a state file, or --all, it orders a full destroy.
In a stack's folder that order follows the code where the code and state differ.

--remove previews a deletion before you make it: what would go, what depends on it in state, what
refers to it in the code, and whether prevent_destroy guards it. --why shows how
one address depends on another, in either direction. Neither runs a plan. Both
take a resource, an instance or a module. --remove takes output.NAME too, and
lists the other stacks that read what goes.

With --recursive it also gives the order in which the stacks can be destroyed.
--code-only gives that alone, and starts no Terraform.

In a graph (--format dot or mermaid), an arrow leads from a dependent to what it
depends on, which is also the order of a destroy.`,
		Example: `  tfstrata order
  tfstrata order --offline
  tfstrata order terraform.tfstate
  tfstrata order --remove module.network --remove 'aws_eip.nat["eu"]'
  tfstrata order --remove output.vpc_id envs/network
  tfstrata order --recursive --code-only --format mermaid
  tfstrata order --why aws_instance.web aws_vpc.main envs/prod
  tfstrata order --all --format dot | dot -Tsvg > destroy.svg`,
	}
	var remove []string
	why := &pair{cmd: cmd}
	flags := cmd.Flags()
	all := flags.Bool("all", false, "order a destroy of everything")
	flags.StringArrayVar(&remove, "remove", nil, "show what deleting this `address` would destroy (repeatable)")
	flags.Var(why, "why", "show the chain of dependencies between the addresses `A B`")
	r.attach(cmd).RunE = func(cmd *cobra.Command, args []string) error {
		ends, targets, err := why.take(args)
		if err != nil {
			return err
		}
		if err := r.suppose(*all, remove, ends); err != nil {
			return err
		}
		isFleet := r.Recursive || len(targets) > 1
		if r.Question.CodeOnly && (!isFleet || len(remove)+len(ends) > 0) {
			return errors.New("--code-only orders stacks and not their objects: add --recursive, and leave out --remove and --why")
		}
		if isFleet && len(remove)+len(ends) == 0 {
			r.Question.Topics |= pass.Reads
		}
		return r.run(cmd, targets)
	}
	return cmd
}

// suppose asks about something else than the next apply, which takes no plan.
func (r *reporter) suppose(all bool, remove, why []string) (err error) {
	switch {
	case all && len(remove)+len(why) > 0, len(remove) > 0 && len(why) > 0:
		return errors.New("--all, --remove and --why ask different questions: give one of them")
	case all:
		r.Question.Topics = pass.FullDestroy
	case len(remove) > 0:
		remove, r.Question.Outputs = splitOutputs(remove)
		r.Question.Topics = pass.Readers
		if len(remove) > 0 {
			r.Question.Topics |= pass.Removal
		}
	case len(why) > 0:
		r.Question.Topics = pass.Why
	}
	r.Question.Addresses, err = parseAddresses(slices.Concat(remove, why))
	if err == nil && len(why) > 0 && len(r.Question.Addresses) == 1 {
		return errors.New("--why got the same address twice: give two different ones")
	}
	return err
}

// splitOutputs takes the names of outputs from among addresses.
func splitOutputs(texts []string) (addresses, outputs []string) {
	for _, text := range texts {
		if name, isOutput := strings.CutPrefix(text, "output."); !isOutput {
			addresses = append(addresses, text)
		} else if !slices.Contains(outputs, name) {
			outputs = append(outputs, name)
		}
	}
	return addresses, outputs
}

// parseAddresses leaves out repeats.
func parseAddresses(texts []string) (addresses []selector.Selector, err error) {
	for i, text := range texts {
		address, err := selector.Parse(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(texts[:i], text) {
			addresses = append(addresses, address)
		}
	}
	return addresses, nil
}

// pair is a flag with two values. The parser hands it the first, and takes the
// second for the next argument, so the flag notes which argument that is.
type pair struct {
	cmd    *cobra.Command
	firsts []string
	second int
}

func (p *pair) String() string { return "" }

func (p *pair) Type() string { return "pair" }

func (p *pair) Set(first string) error {
	p.firsts, p.second = append(p.firsts, first), p.cmd.Flags().NArg()
	return nil
}

// take returns the two values, if the flag was given, and the other arguments.
func (p *pair) take(args []string) (values, rest []string, err error) {
	switch {
	case p.firsts == nil:
		return nil, args, nil
	case len(p.firsts) > 1 || p.second >= len(args):
		return nil, nil, errors.New("--why takes two addresses: write `tfstrata order --why A B [TARGET]`")
	default:
		return []string{p.firsts[0], args[p.second]}, slices.Concat(args[:p.second], args[p.second+1:]), nil
	}
}
