// Package store says what a place that keeps states can be asked, and holds what the
// clients of such places share. Nothing in it, or in them, can write.
package store

import (
	"context"
	"io"
	"time"
)

// Store reads the state of one workspace. It is safe for concurrent use.
type Store interface {
	// Get opens a version. The zero one is the current state.
	Get(ctx context.Context, version Version) (*Object, error)
	// Versions lists at least those in the window.
	Versions(ctx context.Context, window Window) (*Listing, error)
	// Lock returns the lock that is held, or nil. Its error is [ErrLockUnseen] where no one can tell.
	Lock(ctx context.Context) (*Lock, error)
}

// Bucket is a store whose states are objects.
type Bucket interface {
	Store
	// Workspaces lists those that the backend has besides the default one.
	Workspaces(ctx context.Context) ([]string, error)
	// UploadCommand returns the words of a command by which a user stores a file as the state.
	UploadCommand(file string) []string
}

// Digester is a store that records the MD5 of the state apart from it. Terraform refuses a state with another.
type Digester interface {
	// Digest returns it in hexadecimal, or "" where none is recorded.
	Digest(ctx context.Context) (string, error)
	// DropDigestCommand returns the words of a command by which a user deletes the record.
	DropDigestCommand() []string
}

// Object is the content of a version.
type Object struct {
	io.ReadCloser
	// Writer and Written are zero where the store does not say.
	Writer  Writer
	Written time.Time
}

// Writer is who wrote a version. Operation is that of the lock which they held, if that is how they are known.
type Writer struct{ Who, Operation string }

// Version is one write to a state.
type Version struct {
	// ID is "" for the current state of a store that gives it none, and for a deletion that left no marker.
	ID string
	// Time is zero where the store does not tell.
	Time    time.Time
	Deleted bool
	// Checksum, if there is one, is equal only for equal content.
	Checksum string
	Writer   Writer
	// Locks are the versions of the lock object that were in force at Time.
	Locks []string
	// MayBeUnlocked is set where it may as well have been written just before or after those.
	MayBeUnlocked bool
	// Supposed is set where the store has no list, so that the version may not exist.
	Supposed bool
}

// Listing is the versions of a state.
type Listing struct {
	// Versions are in the order of writing.
	Versions []Version
	// Older counts those before them that were not listed.
	Older int
	// Unversioned is set where the store does not keep every write. It says so, and how to change that.
	Unversioned string
}

// Window bounds a history. Its zero value is all of it.
type Window struct {
	Since time.Time
	Last  int
}

// IsFilledBy reports whether no version before some latest ones is in the window.
func (w Window) IsFilledBy(count int, oldest Version) bool {
	// The state as it stood at Since was written before it. And a deletion says nothing without what it deleted.
	stoodAtSince := !oldest.Time.IsZero() && oldest.Time.Before(w.Since)
	return !oldest.Deleted && (stoodAtSince || w.Last > 0 && count >= w.Last)
}
