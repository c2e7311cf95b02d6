// Package history remembers findings between runs, in one plain file for each
// stack. The files hold names and digests, and no attribute values.
package history

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/atomicfile"
)

// formatVersion is that of the files. Every later release reads it.
const formatVersion = 1

// file is the stored form of one stack's history.
type file struct {
	FormatVersion int       `json:"format_version"`
	Stack         string    `json:"stack"`
	Workspace     string    `json:"workspace"`
	LastSuccess   time.Time `json:"last_success,omitzero"`
	FailingSince  time.Time `json:"failing_since,omitzero"`
	// State is the last one that could be read.
	State    *report.Baseline `json:"state,omitempty"`
	Findings []record         `json:"findings"`
	// NumberedKeys is set where Findings tell withheld keys apart.
	NumberedKeys bool `json:"numbered_keys,omitempty"`
	// Traces outlive findings: they are kept for as long as state holds a change.
	Traces []report.Trace `json:"traces,omitempty"`
	// Undelivered is written with the findings that it tells of, so that no
	// crash can separate the two.
	Undelivered []webhook.Event `json:"undelivered,omitempty"`
}

// record is one finding that is still open.
type record struct {
	Rule     string          `json:"rule"`
	Address  string          `json:"address"`
	Path     string          `json:"path,omitempty"`
	Severity report.Severity `json:"severity"`
	Accepted bool            `json:"accepted,omitempty"`
	Since    time.Time       `json:"since"`
	// Check changes with the drifted value, and is too short to give it away.
	Check string `json:"check,omitempty"`
}

// Store is the history of one command. The zero Store remembers nothing, so
// that every finding is new.
type Store struct {
	dir  string
	lock *flock.Flock
	// ambiguous holds the paths that stacks of several repositories have.
	ambiguous map[string]bool
}

// Open takes the lock that keeps runs of one command and shard apart. It is held
// from before the capture, or a slow run could record an older state last.
func Open(ctx context.Context, dir, command string, shard *report.Shard, patience time.Duration) (*Store, error) {
	dir = filepath.Join(dir, command)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("the history cannot be kept: %w: check --history", err)
	}
	name := "run.lock"
	if shard != nil {
		name = fmt.Sprintf("shard-%d-of-%d.lock", shard.Index, shard.Count)
	}
	s := &Store{dir: dir, lock: flock.New(filepath.Join(dir, name))}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch _, err := s.lock.TryLockContext(ctx, 100*time.Millisecond); {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("another run still holds %s: let it finish, or schedule runs further apart", s.lock.Path())
	case err != nil:
		return nil, fmt.Errorf("the history cannot be locked: %w: check --history", err)
	}
	s.sweep()
	return s, nil
}

// sweep removes what killed runs left half written. Another shard may be writing
// now, so only old files go.
func (s *Store) sweep() {
	leftovers, _ := filepath.Glob(filepath.Join(s.dir, ".*.tmp"))
	for _, path := range leftovers {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(path) // it does no harm where it is
		}
	}
}

// Close releases the lock.
func (s *Store) Close() error {
	if s.lock == nil {
		return nil
	}
	return s.lock.Close()
}

var unsafeInName = regexp.MustCompile(`[^a-zA-Z0-9_]+`)

// keyOf returns the name that a stack's history is kept under. The path in the
// repository is the same wherever a run starts from.
func (s *Store) keyOf(stack *report.Stack) string {
	if stack.Path == "" || s.ambiguous[stack.Path] {
		return stack.Name
	}
	return stack.Path
}

// Load returns a stack's history. A file that cannot be used is never written
// over: the history then starts empty, is not saved, and comes with an error.
func (s *Store) Load(stack *report.Stack) (*Entry, error) {
	name := s.keyOf(stack)
	e := &Entry{stack: stack, file: file{FormatVersion: formatVersion, Stack: name, Workspace: stack.Workspace}}
	if s.dir == "" {
		return e, nil
	}
	sum := sha256.Sum256([]byte(name + "\x00" + stack.Workspace))
	path := filepath.Join(s.dir, fmt.Sprintf("%.80s-%x.json", unsafeInName.ReplaceAllString(filepath.Base(name)+"_"+stack.Workspace, "_"), sum[:8]))
	text, err := os.ReadFile(path)
	if err == nil {
		err = e.decode(text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return e, fmt.Errorf("the history file %s is kept as it is, and every finding counts as new: %w", path, err)
	}
	e.path = path
	return e, nil
}

// HadState reports whether an earlier run saw objects in a stack's state.
func (s *Store) HadState(stack *report.Stack) bool {
	then := s.peek(stack).State
	return then != nil && then.Managed > 0
}

// peek reads a stack's history while the run is under way, when it is not yet
// known whether the stack's path is ambiguous. [Store.Update] reports what fails.
func (s *Store) peek(stack *report.Stack) file {
	entry, _ := s.Load(stack)
	if entry.Findings == nil && stack.Path != "" {
		entry, _ = s.Load(&report.Stack{Name: stack.Name, Workspace: stack.Workspace})
	}
	return entry.file
}

func (e *Entry) decode(text []byte) error {
	var stored file
	err := json.Unmarshal(text, &stored)
	switch {
	case stored.FormatVersion > formatVersion:
		return fmt.Errorf("it has the newer format %d, and this release reads %d: upgrade tfstrata", stored.FormatVersion, formatVersion)
	case err != nil || stored.FormatVersion < 1 || stored.Findings == nil || stored.Stack != e.Stack:
		return errors.New("it is corrupt: restore it, or move it away to start afresh")
	}
	e.file = stored
	return nil
}

// Save writes the history atomically.
func (e *Entry) Save() error {
	if e.path == "" {
		return nil
	}
	text, err := json.MarshalIndent(e.file, "", "  ")
	if err == nil {
		err = atomicfile.Write(e.path, append(text, '\n'), 0o644)
	}
	if err != nil {
		return fmt.Errorf("the history cannot be written: %w: check --history", err)
	}
	return nil
}
