package order_test

import (
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/order"
)

// A check before a refactor: if these blocks leave the code, in what order are
// their objects destroyed, and what still depends on them?
func Example_beforeARefactor() {
	file, err := os.Open("../../fixtures/demo/capture/state.json")
	if err != nil {
		log.Fatal(err)
	}
	s, err := state.Read(file, state.ReadOptions{})
	if file.Close(); err != nil {
		log.Fatal(err)
	}

	leaving := []string{"fixture_object.network", "fixture_object.subnet", "fixture_object.server"}
	var staying, destroyed []*state.Object
	for i := range s.Objects {
		if object := &s.Objects[i]; slices.Contains(leaving, object.Address.Resource().String()) {
			destroyed = append(destroyed, object)
		} else {
			staying = append(staying, object)
		}
	}
	for _, step := range order.Destroy(destroyed) {
		fmt.Println("wave", step.Wave, step.Object.Address)
	}
	for _, dependent := range order.Dependents(staying, destroyed) {
		fmt.Println(dependent.Object.Address, "still depends on", dependent.On)
	}
	// Output:
	// wave 1 fixture_object.server
	// wave 2 fixture_object.subnet[0]
	// wave 2 fixture_object.subnet[1]
	// wave 3 fixture_object.network
	// fixture_object.dns still depends on [fixture_object.network fixture_object.server fixture_object.subnet]
}
