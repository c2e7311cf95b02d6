package evidence

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/shell"
)

// Invocation is how a user runs Terraform on a workspace.
type Invocation struct {
	Program string
	// Workspace is "" where the default one is selected, and is the one.
	Workspace string
	// Reconfigure is set where an init has recorded a backend, and Initialised where that init will do.
	Initialised, Reconfigure bool
	// Flags are the -backend-config, and any variables that the backend block depends on.
	Flags []Flag
}

// Flag is one of Terraform's, without its dash. Withheld is set in place of a value NAME=TEXT that may hold a secret, to its NAME.
type Flag struct{ Name, Value, Withheld string }

// InWorkspace returns the start of a shell command that runs in a workspace, or "" for "".
func InWorkspace(name string) string {
	if name == "" {
		return ""
	}
	return "TF_WORKSPACE=" + shell.Join(name) + " "
}

// FlagsText writes flags for a shell, which is to ask for what may be a secret by its name in capitals.
func FlagsText(flags []Flag, format string) (text string) {
	for _, flag := range flags {
		value := shell.Join(flag.Value)
		if flag.Withheld != "" {
			value = shell.Join(flag.Withheld+"=") + `"${` + strings.ToUpper(notInAName.ReplaceAllString(flag.Withheld, "_")) + `:?}"`
		}
		text += fmt.Sprintf(format, flag.Name) + value
	}
	return text
}

var notInAName = regexp.MustCompile(`\W`)
