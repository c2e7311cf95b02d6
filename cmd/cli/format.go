package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/render"
)

// reportFormat is the --format of a report. Only a command that draws graphs allows those.
type reportFormat struct{ choice[string] }

func (f reportFormat) Set(name string) error {
	if slices.Contains(render.GraphNames(), name) && !slices.Contains(f.allowed, name) {
		return fmt.Errorf("only `tfstrata order` draws a graph; here, use one of %s", strings.Join(f.allowed, ", "))
	}
	return f.choice.Set(cmp.Or(render.Aliases[name], name))
}

func (o *output) addFormatFlags(cmd *cobra.Command) {
	o.format = "table"
	names := render.Names()
	if o.graphs {
		names = append(names, render.GraphNames()...)
	}
	addChoice(cmd, &o.format, "format", "output format", names...)
	cmd.Flags().Lookup("format").Value = reportFormat{choice[string]{&o.format, names}}
	addJSONFlag(cmd)
}

// addJSONFlag adds Terraform's spelling of --format json.
func addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolFunc("json", "the same as --format json", func(value string) error {
		if value != "true" {
			return fmt.Errorf("it takes no value: to choose another format, use --format")
		}
		return cmd.Flags().Set("format", "json")
	})
}

// chooseFormat checks the flags that bear on the format. Where none names one, the name of the output file may.
func (o *output) chooseFormat(cmd *cobra.Command) error {
	flags, implied := cmd.Flags(), render.OfFile(o.file)
	switch {
	case flags.Changed("json") && o.format != "json":
		return fmt.Errorf("--json and --format %s contradict each other: leave one out", o.format)
	case o.jq.program != nil && flags.Changed("format") && o.format != "json":
		return fmt.Errorf("--jq filters JSON, not %s: leave out --format", o.format)
	case o.jq.program != nil || o.renderer != nil || flags.Changed("format") || implied == "":
		return nil
	}
	if err := flags.Set("format", implied); err != nil {
		return fmt.Errorf("--output %s asks for a graph, which only `tfstrata order` draws: choose another name, or add --format", o.file)
	}
	return nil
}
