// Package settings reads .tfstrata.hcl, and applies it to requests and reports.
package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Name is the name of the file.
const Name = ".tfstrata.hcl"

// File is a settings file. The zero File sets nothing.
type File struct {
	// path is as the user would type it, and dir is what patterns are relative to.
	path, dir  string
	exclude    []string
	stacks     []stack
	severities map[string]report.Severity
	accepts    []acceptBlock
	// Chosen is set where the user named the file, which then overrides the settings in a bundle.
	Chosen bool
}

// acceptBlock is an accept block before it is known which stack it is for, and when.
type acceptBlock struct {
	Accept
	stack string
	// namesAFolder reports whether stack could match in another run.
	namesAFolder func() bool
	// until is the first moment at which it no longer holds, or zero.
	until time.Time
}

// stack holds the settings of the stacks that match a pattern.
type stack struct {
	pattern, binary                     string
	workspaces, varFiles, backendConfig []string
	labels, assignees                   []string
	plans                               evidence.Plans
}

// Find reads the nearest file in or above a target, up to the root of its
// repository, or else the one in the current folder. There need not be one.
func Find(target string) (*File, error) {
	dir, err := filepath.Abs(target)
	for ; err == nil; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, Name); exists(path) {
			return Read(shortest(path))
		}
		if exists(filepath.Join(dir, ".git")) || dir == filepath.Dir(dir) {
			break
		}
	}
	if exists(Name) {
		return Read(Name)
	}
	return &File{}, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func shortest(path string) string {
	here, _ := os.Getwd() // with no current folder, the path stays absolute
	if relative, err := filepath.Rel(here, path); err == nil && len(relative) < len(path) {
		return relative
	}
	return path
}

// matches reports whether a pattern names a target. The empty pattern names all.
func (f *File) matches(pattern, target string) bool {
	if pattern == "" {
		return true
	}
	full, _ := filepath.Abs(target) // on failure nothing matches
	relative, _ := filepath.Rel(f.dir, full)
	return pattern == "**" || doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative))
}

// Exists reports whether there was a file to read.
func (f *File) Exists() bool { return f.path != "" }

// Excludes reports whether discovery is to pass over a folder.
func (f *File) Excludes(target string) bool {
	return slices.ContainsFunc(f.exclude, func(pattern string) bool { return f.matches(pattern+"/**", target) })
}

// Workspaces returns those to run for a target, or nil for the selected one.
func (f *File) Workspaces(target string) (workspaces []string) {
	for _, s := range f.stacks {
		if s.workspaces != nil && f.matches(s.pattern, target) {
			workspaces = s.workspaces
		}
	}
	return workspaces
}

// Plans returns those that drift and audit are to run for a target, if any block says.
func (f *File) Plans(target string) (plans evidence.Plans) {
	for _, s := range f.stacks {
		if f.matches(s.pattern, target) {
			plans = cmp.Or(s.plans, plans)
		}
	}
	return plans
}

// Routing returns the labels and assignees of a target's issue. The labels of all blocks add up,
// and the last block that has assignees decides those.
func (f *File) Routing(target, workspace string) (labels, assignees []string) {
	for _, s := range f.stacks {
		if !f.matches(s.pattern, target) {
			continue
		}
		for _, label := range s.labels {
			if label = strings.ReplaceAll(label, workspaceMark, workspace); !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
		if s.assignees != nil {
			assignees = s.assignees
		}
	}
	return labels, assignees
}

// Configure adds a target's settings to the options from the command line. Later
// blocks win over earlier ones, and the command line over all.
func (f *File) Configure(target string, options terraform.Options) terraform.Options {
	if len(f.stacks) == 0 {
		return options
	}
	var merged stack
	for _, s := range f.stacks {
		if f.matches(s.pattern, target) {
			merged.binary = cmp.Or(s.binary, merged.binary)
			merged.varFiles = append(merged.varFiles, s.varFiles...)
			merged.backendConfig = append(merged.backendConfig, s.backendConfig...)
		}
	}
	if strings.Contains(merged.binary, "/") && !filepath.IsAbs(merged.binary) {
		merged.binary = filepath.Join(f.dir, merged.binary)
	}
	workspace := options.Workspace
	if session, err := terraform.New(terraform.Options{Dir: target, Env: options.Env}); workspace == "" && err == nil {
		workspace = session.Workspace()
	}
	resolve := func(entries []string) (resolved []string) {
		for _, entry := range entries {
			entry = strings.ReplaceAll(entry, workspaceMark, workspace)
			if full, err := filepath.Abs(filepath.Join(target, entry)); err == nil && !strings.Contains(entry, "=") && !filepath.IsAbs(entry) {
				entry = full
			}
			resolved = append(resolved, entry)
		}
		return resolved
	}
	options.Binary = cmp.Or(options.Binary, merged.binary)
	options.VarFiles = append(resolve(merged.varFiles), options.VarFiles...)
	options.BackendConfig = append(resolve(merged.backendConfig), options.BackendConfig...)
	return options
}

// namesAFolder reports whether a pattern could match a stack in another run.
func (f *File) namesAFolder(pattern string) bool {
	found, _ := doublestar.Glob(os.DirFS(f.dir), pattern) // the pattern was checked
	return pattern == "" || len(found) > 0
}
