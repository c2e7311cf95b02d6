package cli

import (
	"encoding/json"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
)

func newVersion(c *console) *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print tfstrata's version", Example: "  tfstrata version\n  tfstrata version --json", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print it as JSON, with the platform")
	cmd.RunE = func(*cobra.Command, []string) error {
		if *asJSON {
			return json.NewEncoder(c.out).Encode(map[string]string{"tfstrata_version": Version, "platform": runtime.GOOS + "_" + runtime.GOARCH})
		}
		_, err := fmt.Fprintln(c.out, "tfstrata version", Version)
		return err
	}
	return cmd
}
