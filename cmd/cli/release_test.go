package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// The file has a line for each command of the release, and one for each of its
// flags, with the shorthand, type and default.
func TestEveryReleasedFlagKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	current := map[string]bool{}
	for _, cmd := range newRoot(&console{}).Commands() {
		current[cmd.Name()] = true
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			current[fmt.Sprintf("%s --%s %q %s %q", cmd.Name(), f.Name, f.Shorthand, f.Value.Type(), f.DefValue)] = true
		})
	}
	released, err := os.ReadFile("../tfstrata/testdata/stored/v1/flags.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(released)) {
		if !current[strings.TrimSpace(line)] {
			t.Errorf("gone or changed: %s", line)
		}
	}
}
