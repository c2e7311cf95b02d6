package history

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
)

// departure is a workspace that the history knows and its backend no longer lists.
type departure struct {
	*Entry
	// peer is the index of a stack of the report with the same code.
	peer int
}

// departures returns the workspaces that have gone from the stacks whose
// workspaces were all listed. Most backends list the states that they hold, so
// a state that is lost takes its workspace with it.
func (s *Store) departures(stacks []*report.Stack) (gone []departure) {
	peers, listed := map[string]int{}, map[[2]string]bool{}
	for i, stack := range stacks {
		if stack.Workspace != "" {
			peers[s.keyOf(stack)], listed[[2]string{s.keyOf(stack), stack.Workspace}] = i, true
		}
	}
	names, _ := os.ReadDir(s.dir) // a folder that cannot be read has failed each stack already
	for _, name := range names {
		var stored file
		text, err := os.ReadFile(filepath.Join(s.dir, name.Name()))
		if filepath.Ext(name.Name()) != ".json" || err != nil || json.Unmarshal(text, &stored) != nil {
			continue
		}
		peer, ran := peers[stored.Stack]
		// A default workspace with no state is left out of a report, and never deleted.
		if !ran || listed[[2]string{stored.Stack, stored.Workspace}] || stored.Workspace == "" || stored.Workspace == "default" {
			continue
		}
		stack := &report.Stack{
			Name: stacks[peer].Name, Path: stacks[peer].Path, Workspace: stored.Workspace,
			Errors: []string{}, NotChecked: []string{}, Findings: []report.Finding{},
		}
		if entry, err := s.Load(stack); err == nil {
			gone = append(gone, departure{entry, peer})
		}
	}
	return gone
}

// close forgets a workspace, and reports whether it held objects. That is told
// once, since a workspace may just as well have been destroyed between two runs.
func (d departure) close() (heldObjects bool) {
	then := d.State
	d.State, d.Findings, d.Traces, d.FailingSince = nil, nil, nil, time.Time{}
	if then == nil || then.Managed == 0 {
		return false
	}
	finding := rules.StateVanished.Finding("", report.Position{},
		"The last run saw serial %d with %s. Now the workspace does not exist.", then.Serial, report.Count(then.Managed, "managed instance"))
	finding.Fix = "Unless it was destroyed and deleted on purpose, restore its state from a backup. This is reported only once."
	d.stack.Findings = append(d.stack.Findings, finding)
	return true
}
