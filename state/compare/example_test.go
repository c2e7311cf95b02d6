package compare_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/compare"
)

// Someone edited a state by hand: the content differs and the serial does not.
func ExampleStates() {
	const text = `{"version": 4, "serial": 7, "lineage": "f00d", "resources": [
		{"mode": "managed", "type": "aws_instance", "name": %q,
		 "instances": [{"attributes": {"id": "i-1", "instance_type": %q}}]}]}`
	read := func(name, size string) *state.State {
		all := func(addr.Instance) bool { return true }
		s, err := state.Read(strings.NewReader(fmt.Sprintf(text, name, size)), state.ReadOptions{Attributes: all})
		if err != nil {
			log.Fatal(err)
		}
		return s
	}

	diff := compare.States(read("web", "t3.micro"), read("app", "t3.large"), nil)
	for _, object := range diff.Objects {
		fmt.Println(object.Action, object.Latest().Address)
		for _, v := range object.Attributes {
			fmt.Printf("  %s: %v → %v\n", v.Path, v.Before, v.After)
		}
	}
	fmt.Println(diff.Anomalies)
	// Output:
	// moved aws_instance.app
	//   instance_type: t3.micro → t3.large
	// [serial-conflict]
}
