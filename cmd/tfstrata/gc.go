package main

import (
	"os"

	"github.com/tfstrata/tfstrata/internal/sys/gcpace"
)

// delayFirstCollection also paces the later ones, unless the user has set either.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		gcpace.Start()
	}
}
