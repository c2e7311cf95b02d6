package capture

import (
	"path/filepath"

	"github.com/tfstrata/tfstrata/internal/report"
)

// labelOf returns what to call a target whose name tells a reader nothing, and "" for any other.
func labelOf(target string) string {
	if target == "-" {
		return "standard input"
	}
	if !report.NeedsLabel(NameOf(target)) || !isDir(target) {
		return ""
	}
	if path := pathInRepository(target); path != "" && path != "." {
		return path
	}
	full, _ := filepath.Abs(target) // it fails only where the current folder is gone, which isDir has ruled out
	return filepath.Base(full)
}
