package store

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
)

// ErrLockUnseen is for a store that does not show whether a state is locked.
var ErrLockUnseen = errors.New("the store does not show its lock")

// Lock says who holds a state. Any field may be empty.
type Lock struct {
	ID, Who, Operation string
	Created            time.Time
}

// ReadLock reads Terraform's lock info. That there is a lock counts, whether or not it can be read.
func ReadLock(r io.Reader) *Lock {
	lock := &Lock{}
	_ = json.NewDecoder(io.LimitReader(r, 64<<10)).Decode(lock)
	lock.Operation = strings.ToLower(strings.TrimPrefix(lock.Operation, "OperationType"))
	return lock
}

// Writer returns the holder, unless the lock is that of a plan, which writes nothing.
func (l *Lock) Writer() Writer {
	if l.Operation == "plan" || l.Who == "" {
		return Writer{}
	}
	return Writer{l.Who, l.Operation}
}

// LockSpan is one version of a lock object, and when it was in force. Until is zero while it is.
type LockSpan struct {
	ID          string
	From, Until time.Time
}

// NoteLocks gives each version the locks that were in force when it was written.
// Both lists are in the order of writing.
func NoteLocks(versions []Version, spans []LockSpan) {
	writesUnder, atEdge := map[string]int{}, map[int]string{}
	for i := range versions {
		written := versions[i].Time
		for len(spans) > 0 && !spans[0].Until.IsZero() && spans[0].Until.Before(written) {
			spans = spans[1:]
		}
		for _, span := range spans {
			if span.From.After(written) || versions[i].Deleted {
				break
			}
			versions[i].Locks = append(versions[i].Locks, span.ID)
			writesUnder[span.ID]++
			if written.Equal(span.From) || written.Equal(span.Until) {
				atEdge[i] = span.ID
			}
		}
	}
	for i, lock := range atEdge {
		versions[i].MayBeUnlocked = writesUnder[lock] > 1
	}
}

// WriterOf returns who held the lock during a write. A clock that counts whole seconds may leave
// several candidates, and then it names no one unless they agree.
func WriterOf(version Version, open func(lock string) (io.ReadCloser, error)) Writer {
	var writers []Writer
	for _, id := range version.Locks {
		info, err := open(id)
		if err != nil {
			return Writer{}
		}
		if writer := ReadLock(info).Writer(); writer != (Writer{}) {
			writers = append(writers, writer)
		}
		info.Close()
	}
	if writers = slices.Compact(writers); len(writers) != 1 {
		return Writer{}
	}
	return writers[0]
}
