package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/tfstrata/tfstrata/cmd/cli"
)

// The examples work on saved evidence. Without --offline and the files, each runs Terraform in the stack's folder.
const (
	stack = "../../fixtures/demo"
	saved = stack + "/capture/"
)

// An audit, whose JSON report a program reads. docs/report.schema.json has its fields.
func ExampleRun_audit() {
	var out bytes.Buffer
	args := []string{"audit", stack, "--format", "json", "--offline", "--state", saved + "state.json", "--lock-file", saved + "lock.hcl"}
	if cli.Run(context.Background(), args, cli.Streams{Out: &out, Err: os.Stderr}) == 1 {
		log.Fatal("the audit did not finish")
	}
	var report struct {
		Stacks []struct {
			State struct{ Counts struct{ Managed int } }
			Lock  struct {
				Providers []struct{ Address, Version string }
			}
		}
	}
	if err := json.Unmarshal(out.Bytes(), &report); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", report.Stacks[0])
	// Output: {State:{Counts:{Managed:13}} Lock:{Providers:[{Address:example.com/tfstrata/fixture Version:1.0.0}]}}
}

// A drift check. Secrets are withheld before anything sees the report.
func ExampleRun_drift() {
	code := cli.Run(context.Background(), []string{
		"drift", stack, "--offline", "--plan", saved + "refresh-only.json", "--schema", saved + "schema.json",
		"-r", "--jq", `.stacks[0].drift[] | select(.address == "fixture_object.database") | "\(.path) is now \(.actual): \(.class)"`,
	}, cli.Streams{Out: os.Stdout, Err: os.Stderr})
	fmt.Println("exit", code)
	// Output:
	// password is now (sensitive): unmasked
	// tags["LastScan"] is now 2025-03-14: masked
	// exit 2
}

// A check before a refactor is applied: what would it destroy?
func ExampleRun_check() {
	code := cli.Run(context.Background(), []string{
		"check", saved + "plan.json", "--state", saved + "state.json", "--fail-on", "warning",
		"-r", "--jq", `.stacks[0].findings[] | select(.rule == "destroy").address`,
	}, cli.Streams{Out: os.Stdout, Err: os.Stderr})
	fmt.Println("exit", code)
	// Output:
	// fixture_object.dns
	// fixture_object.network
	// fixture_object.server
	// fixture_object.subnet[0]
	// fixture_object.subnet[1]
	// exit 2
}
