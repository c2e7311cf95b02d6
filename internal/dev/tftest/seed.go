package tftest

import (
	"errors"
	"flag"
	"strconv"
)

// SeedProperties makes a package's rapid tests draw the same cases in every run,
// unless -rapid.seed and -rapid.checks say otherwise. Call it from init.
func SeedProperties(checks int) {
	err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", strconv.Itoa(checks)), flag.Set("rapid.nofailfile", "true"))
	if err != nil {
		panic(err)
	}
}
