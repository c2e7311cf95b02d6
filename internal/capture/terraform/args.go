package terraform

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

const cliArgs = "TF_CLI_ARGS"

// VarArg is one -var-file, with an absolute path, or one -var.
type VarArg struct{ File, Assignment string }

// VarArgs returns every -var and -var-file of a plan, those from TF_CLI_ARGS
// and TF_CLI_ARGS_plan included. A later one overrides an earlier one.
func (s *Session) VarArgs() []VarArg { return slices.Clone(s.args.vars) }

// arguments are the user's inputs that reach Terraform. Files are absolute,
// because Terraform runs in more than one folder.
type arguments struct {
	vars          []VarArg
	initVars      []VarArg // passed only to init, before vars
	backendConfig []string
	pluginDirs    []string // for init, which then installs from nowhere else
	dropped       []string // one note for each variable that lost flags
}

// parseArguments orders the inputs as Terraform does: a command's own variable,
// then TF_CLI_ARGS, then the command line.
func parseArguments(opts Options, env environment, stack string) (arguments, error) {
	var args arguments
	for _, suffix := range []string{"_init", "_plan", "_show", "_state_pull", "_providers_schema", "_workspace_list", ""} {
		if err := args.inherit(cliArgs+suffix, env[cliArgs+suffix], stack); err != nil {
			return arguments{}, err
		}
	}
	args.inheritWords("extra_arguments", cliArgs+"_init", opts.InitArgs, stack)
	args.inheritWords("extra_arguments", cliArgs+"_plan", opts.PlanArgs, stack)
	for _, file := range opts.VarFiles {
		args.vars = append(args.vars, VarArg{File: findFile(absolute(file), under(stack, file))})
	}
	for _, assignment := range opts.Vars {
		if name, _, ok := strings.Cut(assignment, "="); !ok || name == "" {
			return arguments{}, &Error{Cause: "a --var is not of the form NAME=VALUE", Fix: "Write it as --var NAME=VALUE, or use --var-file for a file."}
		}
		args.vars = append(args.vars, VarArg{Assignment: assignment})
	}
	for _, item := range opts.BackendConfig {
		if isBackendFile(item) {
			item = findFile(absolute(item), under(stack, item))
		}
		args.backendConfig = append(args.backendConfig, item)
	}
	return args, nil
}

// flagName matches only what is certainly a flag's name, and so safe to print.
var flagName = regexp.MustCompile(`^--?([a-z]+(?:-[a-z]+)*)(?:=|$)`)

// inherit keeps the flags of one TF_CLI_ARGS variable that supply inputs. Any
// other could write (-force-copy) or hide part of the stack (-target).
func (a *arguments) inherit(variable, line, stack string) error {
	// Terraform uses the same library, which by default expands nothing.
	words, err := shellwords.Parse(line)
	if err != nil {
		return &Error{Cause: variable + " has an unclosed quote or an unquoted parenthesis, or ends in a backslash", Fix: "Correct or unset it."}
	}
	a.inheritWords(variable, variable, words, stack)
	return nil
}

// inheritWords takes flags from an origin as if they stood in a variable.
func (a *arguments) inheritWords(origin, variable string, words []string, stack string) {
	var dropped []string
	for i := 0; i < len(words); i++ {
		match := flagName.FindStringSubmatch(words[i])
		if match == nil || match[1] == "no-color" || match[1] == "input" {
			continue
		}
		name := match[1]
		_, value, joined := strings.Cut(words[i], "=")
		if !joined && i+1 < len(words) && slices.Contains([]string{"var", "var-file", "backend-config", "plugin-dir"}, name) {
			i++
			value = words[i]
		}
		if !a.keep(variable, name, value, stack) && !slices.Contains(dropped, "-"+name) {
			dropped = append(dropped, "-"+name)
		}
	}
	if len(dropped) > 0 {
		a.dropped = append(a.dropped, fmt.Sprintf("Ignored %s in %s.", strings.Join(dropped, ", "), origin))
	}
}

// keep records a flag that supplies an input, and reports false for any other.
func (a *arguments) keep(variable, name, value, stack string) bool {
	forInit := variable == cliArgs+"_init"
	if value == "" || (!forInit && variable != cliArgs+"_plan" && variable != cliArgs) {
		return false
	}
	vars := &a.vars
	if forInit {
		vars = &a.initVars
	}
	// A relative path in TF_CLI_ARGS is meant for a Terraform that runs in the stack.
	file := findFile(under(stack, value), absolute(value))
	switch {
	case name == "var":
		*vars = append(*vars, VarArg{Assignment: value})
	case name == "var-file":
		*vars = append(*vars, VarArg{File: file})
	case name == "plugin-dir" && variable != cliArgs+"_plan":
		a.pluginDirs = append(a.pluginDirs, file)
	case name != "backend-config" || variable == cliArgs+"_plan":
		return false
	case isBackendFile(value):
		a.backendConfig = append(a.backendConfig, file)
	default:
		a.backendConfig = append(a.backendConfig, value)
	}
	return true
}

// findFile returns first, unless only second exists.
func findFile(first, second string) string {
	if !exists(first) && exists(second) {
		return second
	}
	return first
}

func isBackendFile(item string) bool { return !strings.Contains(item, "=") }

// checkVarFiles reports the first variable file that cannot be read.
func (a arguments) checkVarFiles() error {
	for _, arg := range slices.Concat(a.initVars, a.vars) {
		if arg.File == "" {
			continue
		}
		// Reading is the only sure test, but would drain a pipe.
		if _, err := os.Stat(arg.File); err != nil || isDir(arg.File) {
			return &Error{
				Cause: fmt.Sprintf("the variable file %s does not exist or is not a file", arg.File),
				Fix:   "Correct the path given to --var-file, or to -var-file in TF_CLI_ARGS.",
				err:   err,
			}
		}
	}
	return nil
}

func varFlags(vars []VarArg) []string {
	flags := make([]string, len(vars))
	for i, arg := range vars {
		flags[i] = "-var=" + arg.Assignment
		if arg.File != "" {
			flags[i] = "-var-file=" + arg.File
		}
	}
	return flags
}

// joinWords quotes arguments for a TF_CLI_ARGS variable.
func joinWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
	}
	return strings.Join(quoted, " ")
}
