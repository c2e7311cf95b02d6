// Package history remembers findings between runs, in one plain file for each
// stack. The files hold names and digests, and no attribute values.
package history

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/atomicfile"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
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
	// DriftCheck is the last run that would have seen any drift. Earlier releases kept none.
	DriftCheck *driftCheck `json:"drift_check,omitempty"`
	// State is the last one that could be read.
	State    *baseline `json:"state,omitempty"`
	Findings []record  `json:"findings"`
	// Traces outlive findings: they are kept for as long as state holds a change.
	Traces []trace `json:"traces,omitempty"`
	// Undelivered is written with the findings that it tells of, so that no
	// crash can separate the two.
	Undelivered []webhook.Event `json:"undelivered,omitempty"`
}

// baseline is the stored form of a [compare.Summary], which a later run compares its state with.
type baseline struct {
	Lineage string `json:"lineage"`
	Serial  uint64 `json:"serial"`
	Digest  string `json:"digest"`
	Managed int    `json:"managed"`
}

// record is one finding that is still open.
type record struct {
	Rule string `json:"rule"`
	place
	Severity report.Severity `json:"severity"`
	Accepted bool            `json:"accepted,omitempty"`
	Since    time.Time       `json:"since"`
	// Check changes with the drifted value, and is too short to give it away.
	Check string `json:"check,omitempty"`
	// Window is kept for a drifted attribute.
	Window *report.Window `json:"window,omitempty"`
	// Exposes takes the place of Check in an exposure, with a short digest for each part of it.
	Exposes []string `json:"exposes,omitempty"`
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
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		return nil, stop.ErrInterrupted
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

// load returns a stack's history. A file that cannot be used is never written
// over: the history then starts empty, is not saved, and comes with an error.
func (s *Store) load(stack *report.Stack) (*entry, error) {
	name := s.keyOf(stack)
	e := &entry{Observation: Unseen(stack), file: file{FormatVersion: formatVersion, Stack: name, Workspace: stack.Workspace}}
	if s.dir == "" {
		return e, nil
	}
	sum := sha256.Sum256([]byte(name + "\x00" + stack.Workspace))
	path := filepath.Join(s.dir, fmt.Sprintf("%.80s-%x.json", unsafeInName.ReplaceAllString(filepath.Base(name)+"_"+stack.Workspace, "_"), sum[:8]))
	var stored file
	found, err := read(path, &stored, func() bool { return stored.Findings != nil && stored.Stack == name })
	if err != nil {
		return e, err
	}
	if found {
		e.file = stored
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
// known whether the stack's path is ambiguous. [Store.Compare] reports what fails.
func (s *Store) peek(stack *report.Stack) file {
	e, _ := s.load(stack)
	if e.Findings == nil && stack.Path != "" {
		e, _ = s.load(&report.Stack{Name: stack.Name, Workspace: stack.Workspace})
	}
	return e.file
}

// read decodes a file of the history, if it exists. whole reports whether the result is sound.
func read[T file | claimLog](path string, into *T, whole func() bool) (found bool, err error) {
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var header struct {
		FormatVersion int `json:"format_version"`
	}
	_ = json.Unmarshal(text, &header) // with no version, the file is corrupt
	switch {
	case err != nil:
	case header.FormatVersion > formatVersion:
		err = fmt.Errorf("it has the newer format %d, and this release reads %d: upgrade tfstrata", header.FormatVersion, formatVersion)
	case header.FormatVersion < 1 || json.Unmarshal(text, into) != nil || !whole():
		err = errors.New("it is corrupt: restore it, or move it away to start afresh")
	default:
		return true, nil
	}
	return false, fmt.Errorf("the history file %s is kept as it is, and every finding counts as new: %w", path, err)
}

// largestFile has room for a million findings.
const largestFile = 256 << 20

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(text) > largestFile {
		return nil, errors.New("it is larger than the limit of 256 MiB: move it away to start afresh")
	}
	return text, err
}

// write replaces a file of the history atomically. With no path it does nothing.
func write[T file | claimLog](path string, content T) error {
	if path == "" {
		return nil
	}
	text, err := json.MarshalIndent(content, "", "  ")
	if err == nil {
		err = atomicfile.Write(path, append(text, '\n'), 0o644)
	}
	if err != nil {
		return fmt.Errorf("the history cannot be written: %w: check --history", err)
	}
	return nil
}
