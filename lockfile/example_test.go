package lockfile_test

import (
	"fmt"
	"log"

	"github.com/tfstrata/tfstrata/lockfile"
)

// A review of a change to the lock file: what moved, and does the code still allow it?
func ExampleCompare() {
	parse := func(version string) *lockfile.File {
		text := fmt.Sprintf("provider \"registry.terraform.io/hashicorp/aws\" {\n  version = %q\n}\n", version)
		file, err := lockfile.Parse(".terraform.lock.hcl", []byte(text))
		if err != nil {
			log.Fatal(err)
		}
		return file
	}

	for _, change := range lockfile.Compare(parse("6.10.0"), parse("6.9.0")) {
		allowed, err := lockfile.Allows("~> 6.10", change.After.Version)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(change.Address, change.Action, "to", change.After.Version, "allowed:", allowed)
	}
	// Output:
	// registry.terraform.io/hashicorp/aws downgraded to 6.9.0 allowed: false
}
