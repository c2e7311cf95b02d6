package sarif

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tfstrata/tfstrata/internal/report"
)

// location always has a file and a line, as code scanning refuses a result
// without. A finding with no position gets line 1 of the stack itself.
func location(s *report.Stack, f report.Finding) *sarif.Location {
	l := sarif.NewLocationWithPhysicalLocation(sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri(locate(s, f.File)))).
		WithRegion(sarif.NewRegion().WithStartLine(max(f.Line, 1))))
	if f.Address != "" {
		l.AddLogicalLocation(sarif.NewLogicalLocation().WithFullyQualifiedName(f.Address).WithKind("resource"))
	}
	return l
}

// home is the stack's place in its repository, or else the target as it was given.
func home(s *report.Stack) string { return cmp.Or(s.Path, s.Name) }

// locate returns the path of one of a stack's files.
func locate(s *report.Stack, file string) string {
	// A lock file that is named on the command line is relative to the current
	// folder, as the stack's name is, and not to the root module.
	given := s.Lock != nil && file != "" && file == s.Lock.File && file != ".terraform.lock.hcl"
	switch {
	case file == s.Name:
		return file
	case !given && !absolute.MatchString(file):
		return path.Join(home(s), file)
	}
	if relative, err := filepath.Rel(s.Name, file); err == nil && s.Path != "" {
		return path.Join(s.Path, filepath.ToSlash(relative))
	}
	return path.Clean(file)
}

// absolute matches Windows paths too, since merge may run on a different system from the shards.
var absolute = regexp.MustCompile(`^(/|[a-zA-Z]:/)`)

func uri(file string) string {
	if absolute.MatchString(file) {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/")}).String()
	}
	// A colon would make a scheme of what is before it.
	return strings.ReplaceAll((&url.URL{Path: file}).EscapedPath(), ":", "%3A")
}
