// Package auditlog reads the audit logs of AWS, GCP and Azure as streams, and passes
// on the writes that succeeded. Its errors quote nothing from a log.
package auditlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

// The sources that are no paths.
const (
	// Service asks CloudTrail itself.
	Service = "cloudtrail"
	Stdin   = "-"
)

// Search takes the calls. It must be safe for concurrent use.
type Search interface {
	// Wants reports whether a text may name an object that is looked for. A record with no such text is not decoded.
	Wants(cloud evidence.Cloud, text []byte) bool
	Add(*evidence.Call)
	// Saw is told where the records are from, whether they are wanted or not.
	Saw(evidence.Scope)
	// Lookups returns the regions in which to ask the service.
	Lookups() []evidence.Lookup
	// Unexplained returns the identifiers of the objects in a region for which a call from before a time may yet be the likeliest.
	Unexplained(region string, before time.Time) []string
}

// Request says which logs to read.
type Request struct {
	// Sources are files, folders, [Stdin] and [Service].
	Sources []string
	Stdin   io.Reader
	// Env is that of the run, as NAME=VALUE.
	Env []string
	// Progress is told which source is being read.
	Progress func(string)
}

// Check refuses a source that does not exist. It reads nothing.
func Check(sources []string) error {
	for _, source := range sources {
		if source == Service || source == Stdin {
			continue
		}
		_, err := os.Stat(source)
		if err != nil {
			return fmt.Errorf("--events %s: %w: give a file or a folder of audit logs, or %q to ask that service", source, withoutPath(err), Service)
		}
	}
	return nil
}

// Read passes the calls of every source to a search, and says what each source covered.
// It goes on past one that fails.
func Read(ctx context.Context, request Request, search Search) (logs []evidence.AuditLog) {
	r := &reader{search: search, operations: newOperations(search.Add)}
	for i, source := range request.Sources {
		if source == Service || slices.Contains(request.Sources[:i], source) {
			continue
		}
		request.Progress("Searching " + source)
		logs = append(logs, r.readSource(ctx, source, request.Stdin))
	}
	r.operations.flush()
	// The service is slow, so it comes last, and is asked only for what the files leave open.
	if slices.Contains(request.Sources, Service) {
		logs = append(logs, r.askService(ctx, request, serviceLimits)...)
	}
	return logs
}

// reader is what the sources of a run share.
type reader struct {
	search     Search
	operations *operations
}

// widen extends the period of a log to a time, unless that is zero.
func widen(log *evidence.AuditLog, at time.Time) {
	if at.IsZero() {
		return
	}
	if log.From.IsZero() || at.Before(log.From) {
		log.From = at
	}
	if at.After(log.To) {
		log.To = at
	}
}

// withoutPath returns the cause of a file system's error, for a message that names the path itself.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// stopped explains why a context has ended.
func stopped(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errors.New("the search timed out: raise --timeout, or give the logs of fewer days")
	}
	return errors.New("the search was interrupted: run it again")
}
