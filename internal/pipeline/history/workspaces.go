package history

import (
	"os"
	"path/filepath"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Departures returns a stack for each workspace that held objects, and has gone from
// a stack whose workspaces were all listed. Most backends list the states that they
// hold, so a state that is lost takes its workspace with it.
func (r *Run) Departures() (vanished []*report.Stack) {
	peers, listed := map[string]*report.Stack{}, map[[2]string]bool{}
	for _, e := range r.entries {
		if e.stack.Workspace != "" {
			peers[e.Stack], listed[[2]string{e.Stack, e.stack.Workspace}] = e.stack, true
		}
	}
	names, _ := os.ReadDir(r.store.dir) // a folder that cannot be read has failed each stack already
	for _, name := range names {
		var stored file
		if filepath.Ext(name.Name()) == ".json" {
			_, _ = read(filepath.Join(r.store.dir, name.Name()), &stored, func() bool { return true }) // it names no stack if it fails
		}
		// A default workspace with no state is left out of a report, and never deleted.
		peer := peers[stored.Stack]
		if peer == nil || listed[[2]string{stored.Stack, stored.Workspace}] || stored.Workspace == "" || stored.Workspace == "default" {
			continue
		}
		stack := report.NewStack(peer.Name)
		stack.Path, stack.Workspace = peer.Path, stored.Workspace
		if e, err := r.store.load(stack); err == nil {
			e.forgetWorkspace()
			r.entries = append(r.entries, e)
		}
		if len(stack.Findings) > 0 {
			vanished = append(vanished, stack)
		}
	}
	return vanished
}

// endedOutages returns the histories of the stacks that once failed before their
// workspaces were known, and now get further. Such a failure stands under no
// workspace, where no later run would end it, and the next would be no news.
func (s *Store) endedOutages(observations []*Observation) (entries []*entry) {
	reached := map[string]bool{}
	for _, o := range observations {
		if o.stack.Workspace == "" || len(o.stack.Errors) > 0 || reached[o.stack.Name] {
			continue
		}
		reached[o.stack.Name] = true
		e, err := s.load(&report.Stack{Name: o.stack.Name})
		if err == nil && len(e.Findings) == 0 && (!e.FailingSince.IsZero() || len(e.Undelivered) > 0) {
			entries = append(entries, e)
		}
	}
	return entries
}

func ambiguousPaths(observations []*Observation) map[string]bool {
	names, ambiguous := map[string]string{}, map[string]bool{}
	for _, o := range observations {
		if name, seen := names[o.stack.Path]; seen && name != o.stack.Name {
			ambiguous[o.stack.Path] = true
		}
		names[o.stack.Path] = o.stack.Name
	}
	return ambiguous
}
