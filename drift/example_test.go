package drift_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/state/addr"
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
	// A plan does not hold ignore_changes, so the rules come from the code. List
	// every resource that you look at: any other counts as gone from the code.
	pool, err := addr.ParseResource("module.service.fixture_object.pool")
	if err != nil {
		log.Fatal(err)
	}
	ignores := []drift.Rule{{Text: "size", Path: addr.Path{{Attr: "size"}}}}

	result := drift.Classify(drift.Input{
		Refresh: read("../fixtures/demo/capture/refresh-only.json"),
		Normal:  read("../fixtures/demo/capture/plan.json"),
		Code:    &drift.Code{Blocks: map[addr.Resource]*drift.Block{pool: {Ignores: ignores}}},
	})
	for _, change := range result.Changes {
		if change.Address.Resource() == pool && !change.Sensitive {
			fmt.Printf("%s %s: %v → %v (%s, %s)\n", change.Address, change.Path, change.Recorded, change.Actual, change.Class, change.Next)
		}
	}
	// Output:
	// module.service["api"].fixture_object.pool size: 2 → 6 (masked, keeps)
	// module.service["worker"].fixture_object.pool tags["Owner"]: platform → data-team (unmasked, reverts)
}
