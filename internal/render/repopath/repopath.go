// Package repopath turns the file of a finding, which is relative to its stack, into
// the path that a CI service can link to: one from the root of the repository.
package repopath

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Home is the stack's place in its repository, or else the target as it was given.
func Home(s *report.Stack) string { return cmp.Or(s.Path, s.Name, ".") }

// Of returns the path of one of a stack's files, or with "" that of the stack. It is never empty.
func Of(s *report.Stack, file string) string {
	// A lock file that is named on the command line is relative to the current
	// folder, as the stack's name is, and not to the root module.
	given := s.Lock != nil && file != "" && file == s.Lock.File && file != ".terraform.lock.hcl"
	switch {
	case file == s.Name && file != "":
		return file
	case !given && !IsAbsolute(file):
		return path.Join(Home(s), file)
	}
	if relative, err := filepath.Rel(s.Name, file); err == nil && s.Path != "" {
		return path.Join(s.Path, filepath.ToSlash(relative))
	}
	return path.Clean(file)
}

var absolute = regexp.MustCompile(`^(/|[a-zA-Z]:/)`)

// IsAbsolute knows Windows paths too, since merge may run on a different system from the shards.
func IsAbsolute(file string) bool { return absolute.MatchString(file) }
