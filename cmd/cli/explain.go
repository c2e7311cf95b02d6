package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/render/table"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/suggest"
)

func newExplain(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "explain [RULE]",
		Short: "Say when a rule fires, why it matters and what to do",
		Long:  "Print the page of the rule that a finding names. With no rule, list them all.",
		Example: `  tfstrata explain
  tfstrata explain lost-destroy-order`,
		ValidArgsFunction: completeRule,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return table.Rules(c.out, report.Rules())
			case len(args) > 1:
				return errors.New("explain takes one rule: run it once for each")
			case report.FindRule(args[0]) == nil:
				return unknownRule(args[0])
			default:
				return table.Rule(c.out, report.FindRule(args[0]))
			}
		},
	}
}

func unknownRule(id string) error {
	var ids []string
	for _, rule := range report.Rules() {
		ids = append(ids, rule.ID)
	}
	return fmt.Errorf("there is no rule %q: %s", id, suggest.Fix(id, ids, "`tfstrata explain` lists them"))
}

func completeRule(_ *cobra.Command, args []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		for _, rule := range report.Rules() {
			choices = append(choices, cobra.CompletionWithDesc(rule.ID, rule.Summary))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
