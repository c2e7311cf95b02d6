package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfstrata/tfstrata/internal/sys/suggest"
)

const needless = "leave it out, as tfstrata always "

// terraformFlags says what to do about each flag of Terraform's that a command does not have.
var terraformFlags = map[string]string{
	"chdir":             "give the folder after the command, as in `tfstrata drift envs/prod`",
	"out":               "tfstrata saves no plan. --output FILE writes the report, and `tfstrata capture` saves the evidence",
	"target":            "tfstrata plans the whole stack. `drift --address` narrows the report to one resource or module",
	"refresh-only":      "`tfstrata drift` runs that plan by itself, and `drift --plans refresh-only` runs no other",
	"refresh":           "`tfstrata drift` has to refresh. With --offline a command uses only the files at hand",
	"destroy":           "`tfstrata order --all` shows a full destroy",
	"auto-approve":      "leave it out, as tfstrata never applies",
	"input":             needless + "runs without prompts",
	"detailed-exitcode": needless + "exits with 0 for nothing to act on, 2 for findings and 1 for an error",
	"compact-warnings":  "leave it out, as tfstrata shows none of Terraform's warnings",
}

// respell writes Terraform's -name and -name=value as --name. Read as letters, -offline
// would write a report to the file "ffline". Values of flags, and all after --, stay as they are.
func respell(root *cobra.Command, args []string) ([]string, error) {
	cmd := root
	respelled := append([]string{}, args...) // given nil, cobra would take the process's
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := cmd.Flag(name)
		switch {
		case !strings.HasPrefix(args[i], "-") && cmd == root:
			cmd, _, _ = root.Find(args[i : i+1]) // cobra reports a command that does not exist
			if cmd == root {
				return respelled, nil
			}
		case !strings.HasPrefix(args[i], "-"):
		case flag != nil:
			respelled[i] = "--" + strings.TrimLeft(args[i], "-")
			if flag.NoOptDefVal == "" && !hasValue {
				i++
			}
		case terraformFlags[name] != "":
			return nil, fmt.Errorf("-%s is a flag of Terraform's: %s", name, terraformFlags[name])
		case len(name) > 1 && !strings.HasPrefix(args[i], "--") && isFlagOfAny(root, name):
			respelled[i] = "-" + args[i] // to be refused by its name
		case !strings.HasPrefix(args[i], "--") && !hasValue && takesNext(cmd, name):
			i++
		}
	}
	return respelled, nil
}

func isFlagOfAny(root *cobra.Command, name string) bool { return len(commandsWith(root, name)) > 0 }

func commandsWith(root *cobra.Command, name string) (names []string) {
	for _, cmd := range root.Commands() {
		if flag := cmd.Flags().Lookup(name); flag != nil && !flag.Hidden {
			names = append(names, cmd.Name())
		}
	}
	return names
}

// takesNext reports whether a run of one-letter flags ends in one whose value is the next argument.
func takesNext(cmd *cobra.Command, letters string) bool {
	for i := range len(letters) {
		if flag := cmd.Flags().ShorthandLookup(letters[i : i+1]); flag != nil && flag.NoOptDefVal == "" {
			return i == len(letters)-1
		}
	}
	return false
}

// flagError adds the way out to an error in a command line: the command that has a flag, or the flag that was meant.
func flagError(cmd *cobra.Command, err error) error {
	name, isUnknown := strings.CutPrefix(err.Error(), "unknown flag: --")
	if !isUnknown {
		return fmt.Errorf("%w: see `%s --help`", err, cmd.CommandPath())
	}
	if others := commandsWith(cmd.Root(), name); len(others) > 0 {
		return fmt.Errorf("%w: it is a flag of %s, not of `%s`", err, strings.Join(others, ", "), cmd.CommandPath())
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return fmt.Errorf("%w: %s", err, suggest.Fix("--"+name, names, "see `"+cmd.CommandPath()+" --help`"))
}
