package sarif

import (
	"net/url"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tfstrata/tfstrata/internal/render/repopath"
	"github.com/tfstrata/tfstrata/internal/report"
)

// location always has a file and a line, as code scanning refuses a result
// without. A finding with no position gets line 1 of the stack itself.
// The path is part of an alert's identity, so another choice would reopen dismissed alerts.
func location(s *report.Stack, f report.Finding) *sarif.Location {
	l := sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri(repopath.Of(s, f.File)))).
		WithRegion(sarif.NewRegion().WithStartLine(max(f.Line, 1))))
	l.WithID(0) // the library writes SARIF's default of -1, which is outside the range that code scanning allows
	if f.Address != "" {
		l.AddLogicalLocation(sarif.NewLogicalLocation().WithFullyQualifiedName(f.Address).WithKind("resource"))
	}
	return l
}

func uri(file string) string {
	if repopath.IsAbsolute(file) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/")}).String()
	}
	// A colon would make a scheme of what is before it, and code scanning refuses a log with any scheme but file.
	return strings.ReplaceAll((&url.URL{Path: file}).EscapedPath(), ":", "%3A")
}
