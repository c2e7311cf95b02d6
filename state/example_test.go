package state_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/integrity"
)

// An audit: where does a state stand in its history, and is it sound?
func Example_audit() {
	file, err := os.Open("../fixtures/states/current.tfstate")
	if err != nil {
		log.Fatal(err)
	}
	s, err := state.Read(file, state.ReadOptions{})
	if file.Close(); err != nil {
		log.Fatal(err)
	}

	fmt.Printf("serial %d, written by %s, %+v\n", s.Serial, s.TerraformVersion, s.Counts())
	for _, problem := range integrity.Check(s, nil) {
		fmt.Println(problem.Kind, problem.Objects[0].Address)
	}
	// Output:
	// serial 7, written by 1.15.5, {Managed:4 Data:1 Tainted:1 Deposed:1}
	// tainted-object terraform_data.server
	// deposed-object terraform_data.server
}

// A damaged file still gives what comes before the damage.
func ExampleDamagedError() {
	s, err := state.Read(strings.NewReader("{\n  \"version\": 4,\n  \"serial\": 7,\n<<<<<<< HEAD\n"), state.ReadOptions{})
	if damage, ok := errors.AsType[*state.DamagedError](err); ok {
		fmt.Println("serial", s.Serial, "is damaged from line", damage.Line)
	}
	fmt.Println(err)
	// Output:
	// serial 7 is damaged from line 4
	// line 4: merge-conflict markers: take one side of the merge whole
}
