package drift_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/drift/hclcode"
)

// A drift check: what changed outside Terraform, and what will the next apply do
// about it? The files are the output of `terraform show -json PLANFILE`.
func Example_driftCheck() {
	read := func(path string) *drift.Plan {
		file, err := os.Open(path)
		if err != nil {
			log.Fatal(err)
		}
		plan, err := drift.ReadPlan(file)
		if file.Close(); err != nil {
			log.Fatal(err)
		}
		return plan
	}
	refresh, normal := read("../fixtures/demo/capture/refresh-only.json"), read("../fixtures/demo/capture/plan.json")
	// A plan does not hold ignore_changes, so the rules come from the code.
	code, err := hclcode.Load("../fixtures/demo", hclcode.Options{Plan: normal})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range drift.Classify(drift.Input{Refresh: refresh, Normal: normal, Code: code}).Changes {
		if change.MaskedBy != nil {
			fmt.Printf("masked at %s:%d %s %s\n", change.MaskedBy.File, change.MaskedBy.Line, change.Address, change.Path)
		} else {
			fmt.Println(change.Class, change.Next, change.Address)
		}
	}
	// Output:
	// sibling keeps fixture_object.admins
	// unmasked reverts fixture_object.database
	// masked at main.tf:33 fixture_object.database tags["LastScan"]
	// deleted creates fixture_object.disk_alarm
	// unmasked reverts fixture_object.firewall
	// masked at modules/service/main.tf:28 module.service["api"].fixture_object.pool size
	// unmasked reverts module.service["worker"].fixture_object.pool
}
