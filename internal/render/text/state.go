package text

import (
	"cmp"
	"fmt"

	"github.com/tfstrata/tfstrata/internal/report"
)

// StateHeadline counts the instances in a state.
func StateHeadline(s *report.State) string {
	headline := "encrypted"
	if c := s.Counts; c != nil {
		headline = fmt.Sprintf("%d managed, %d data, %d tainted, %d deposed", c.Managed, c.Data, c.Tainted, c.Deposed)
	}
	if s.Partial {
		headline += " (partial: only what came before the damage)"
	}
	return headline
}

// StateOrigin places a state in its history, and names what wrote it.
func StateOrigin(s *report.State) string {
	by := "written"
	if s.Source == "show" {
		by = "shown"
	}
	return fmt.Sprintf("serial %s, lineage %s, format %s, %s by %s", Or(s.Serial, "unknown"),
		cmp.Or(Or(s.Lineage, "unknown"), "none"), Or(s.Version, "unknown"), by, Or(s.TerraformVersion, "an unknown version"))
}

// SecretsHeadline counts the places in a state that hold a secret.
func SecretsHeadline(secrets []report.Secret) string {
	return "in plain text at " + report.Count(len(secrets), "place") + " in state"
}
