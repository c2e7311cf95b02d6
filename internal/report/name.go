package report

import (
	"path"
	"path/filepath"
	"strings"
)

// Title names a stack, with its workspace unless that is the default.
func Title(name, workspace string) string {
	if workspace == "" || workspace == "default" {
		return name
	}
	return name + " (" + workspace + ")"
}

// Title is the stack's [Title].
func (s *Stack) Title() string { return Title(s.Name, s.Workspace) }

// DisplayName is what a heading calls a stack. It is its [Stack.Title], but one that was
// run as "." or by an absolute path goes by its path in the repository, or by its folder's name.
func (s *Stack) DisplayName() string {
	name := s.Name
	switch {
	case s.KeepsName:
	case s.Label != "":
		name = s.Label
	case NeedsLabel(s.Name) && s.Path != "" && s.Path != ".": // an earlier release's report has no label
		name = s.Path
	}
	return Title(name, s.Workspace)
}

// NeedsLabel reports whether the name of a folder says only where the command was run, or on which machine.
func NeedsLabel(name string) bool { return strings.Trim(name, "./") == "" || isAbsolute(name) }

func isAbsolute(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) }

// keepNamesApart has the stacks of a fleet keep their names where shorter ones would not tell them apart:
// where two would be called the same, and where only a folder's name would be left of an absolute path.
func (r *Report) keepNamesApart() {
	names, callers := map[string]bool{}, map[string]int{}
	for _, s := range r.Stacks {
		s.KeepsName = false
		names[s.Name] = true
		callers[s.DisplayName()]++
	}
	for _, s := range r.Stacks {
		s.KeepsName = len(names) > 1 && (callers[s.DisplayName()] > 1 || isAbsolute(s.Name) && s.Path == "")
	}
}
