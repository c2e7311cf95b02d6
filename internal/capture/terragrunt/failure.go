package terragrunt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
)

var (
	// quoted matches a text in quotes, with the word that shows it to be a name.
	quoted     = regexp.MustCompile(`((?:named|dependency) )?"(?:[^"\\]|\\.)*"?`)
	failedHook = regexp.MustCompile(`^Hook ("[^"]*") `)
)

// failure explains an exit, or returns nil.
func (p *process) failure() error {
	if p.err == nil {
		return nil
	}
	cause := strings.NewReplacer(p.dir+string(filepath.Separator), "", p.tree, "").Replace(causeIn(p.stderr.Bytes(), p.err))
	return fmt.Errorf("terragrunt failed: %s.\nCorrect that and try again; `terragrunt plan` in the unit's folder shows its full message", strings.TrimRight(cause, "."))
}

// causeIn takes the first line of the last error in Terragrunt's log. The other lines are source
// code and the output of hooks, and what is in quotes may be a value: all may be secrets.
func causeIn(log []byte, exit error) string {
	cause := exit.Error()
	for line := range bytes.Lines(log) {
		var entry struct{ Level, Msg string }
		if json.Unmarshal(line, &entry) != nil || entry.Level != "error" {
			continue
		}
		if hook := failedHook.FindStringSubmatch(entry.Msg); hook != nil {
			return "the hook " + hook[1] + " ended with an error"
		}
		cause = entry.Msg
	}
	for line := range strings.Lines(cause) {
		if line = strings.Trim(line, "* \t\r\n"); line != "" && !strings.HasSuffix(line, "occurred:") {
			cause = line
			break
		}
	}
	return terraform.ScrubURLs(quoted.ReplaceAllStringFunc(cause, func(text string) string {
		if !strings.HasPrefix(text, `"`) {
			return text
		}
		return "(redacted)"
	}))
}
