package capture

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tfstrata/tfstrata/internal/capture/backend"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// download is a write with its content, or with why it has none.
type download struct {
	write
	source      evidence.Source
	md5, sha256 string
	err         error
}

// download gets the newest first. It gives up on the rest once the store itself has failed often enough.
func (h *historian) download(ctx context.Context, stored *backend.State, writes []write, spooled *spool) []download {
	downloads := make([]download, len(writes))
	var mutex sync.Mutex
	var done int
	var failures []error
	var group errgroup.Group
	group.SetLimit(store.Parallel)
	for i := range slices.Backward(writes) {
		group.Go(func() error {
			d := &downloads[i]
			mutex.Lock()
			if d.write = writes[i]; len(failures) >= store.Parallel && !d.Deleted {
				d.err = failures[0]
			}
			mutex.Unlock()
			if d.err == nil && !d.Deleted {
				d.err = d.get(ctx, stored, spooled)
			}
			mutex.Lock()
			defer mutex.Unlock()
			if d.err != nil && !isOfOneVersion(d.err) {
				failures = append(failures, d.err)
			}
			done++
			h.request.step(fmt.Sprintf("Downloaded %d of %d versions", done, len(writes)))
			return nil
		})
	}
	_ = group.Wait() // each keeps its own error
	return downloads
}

// isOfOneVersion tells what is to be expected of an old version from a failure of the run.
func isOfOneVersion(err error) bool {
	return slices.Contains([]store.Kind{store.Archived, store.OtherKey, store.Missing}, store.KindOf(err))
}

// get starts again where the connection breaks, as the clients retry only up to the first byte.
func (d *download) get(ctx context.Context, stored *backend.State, spooled *spool) (err error) {
	defer stop.Recover(&err)
	const attempts = 3
	for attempt := 1; ; attempt++ {
		object, err := stored.Get(ctx, d.Version)
		if err != nil {
			return err
		}
		short, long := md5.New(), sha256.New()
		d.source, err = spooled.keep(io.TeeReader(object, io.MultiWriter(short, long)))
		object.Close()
		if err == nil || attempt == attempts {
			d.Writer, d.md5, d.sha256 = object.Writer, hex.EncodeToString(short.Sum(nil)), string(long.Sum(nil))
			return err
		}
	}
}

// addDownloads makes an entry of each write that changed anything.
func (h *historian) addDownloads(ctx context.Context, at store.Location, downloads []download) {
	firstWith := map[string]*evidence.Entry{}
	var unread []download
	var before download
	for i, d := range downloads {
		h.request.step(fmt.Sprintf("Read %d of %d versions", i, len(downloads)))
		entry := &evidence.Entry{Name: nameOfVersion(d.Version), Time: d.Time, Copies: d.copies, Source: d.source}
		entry.Version = evidence.Version{ID: d.ID, Writer: d.Writer.Who, Operation: d.Writer.Operation, WriterInDoubt: d.MayBeUnlocked}
		if at.IsURL() && !d.Deleted {
			entry.Version.URL = at.At(d.ID).String()
		}
		switch {
		case d.Supposed && store.KindOf(d.err) == store.Missing:
			continue
		case d.Deleted:
			entry.Version.Content = evidence.Deleted
		case d.err == nil && before.err == nil && d.sha256 == before.sha256:
			original := h.Entries[len(h.Entries)-1]
			original.Copies = slices.Concat(original.Copies, []string{entry.Name}, entry.Copies)
			continue
		case d.err == nil:
			d.err = h.readVersion(ctx, entry)
		}
		if d.err != nil {
			entry.Version.Content, entry.Version.Why, unread = evidence.Unread, reasonOf(d.err), append(unread, d)
		} else if original := firstWith[d.sha256]; original != nil && !d.Deleted {
			entry.Version.Repeats = original.Version.ID
		} else {
			firstWith[d.sha256] = entry
		}
		h.Entries, before = append(h.Entries, entry), d
	}
	h.nameUnread(unread, downloads[len(downloads)-1].ID)
}

// readVersion returns an error where it cannot be told what the version holds.
func (h *historian) readVersion(ctx context.Context, entry *evidence.Entry) error {
	s, err := h.learnFrom(ctx, entry)
	_, damaged := errors.AsType[*state.DamagedError](err)
	switch version := &entry.Version; {
	case errors.Is(err, state.ErrNoState) && len(startOf(entry)) == 0:
		version.Content = evidence.Empty
	case errors.Is(err, state.ErrNoState):
		version.Content, version.Why = evidence.Damaged, "it holds no state, and is not empty"
	case errors.Is(err, state.ErrEncrypted):
		version.Content, entry.Summary = evidence.Encrypted, compare.Summarize(s)
	case damaged || errors.Is(err, state.ErrNotState) || errors.Is(err, state.ErrBackendStub):
		version.Content, version.Why = evidence.Damaged, withoutFix(err)
	case err != nil:
		return err
	case s.Shown:
		version.Content, version.Why = evidence.Damaged, "it is the output of `show -json`, which Terraform cannot read"
	case isEncoded(startOf(entry)) && !strings.HasSuffix(h.Backend.URL, ".gz"): // which is meant for copies
		version.Content, version.Why = evidence.Damaged, errEncoded.Error()
	default:
		return h.summarize(ctx, entry, s)
	}
	return nil
}

// startOf returns the first byte, if there is one.
func startOf(entry *evidence.Entry) (start []byte) {
	_ = entry.Source(func(r io.Reader) (err error) { // it has just been read
		start, err = io.ReadAll(io.LimitReader(r, 1))
		return err
	})
	return start
}

func reasonOf(err error) string {
	if failure, ofStore := errors.AsType[*store.Error](err); ofStore {
		return cmp.Or(failure.Reason, failure.Cause)
	}
	return err.Error()
}

// nameUnread has one message for each reason. Only an old version may stay unread without failing the run.
func (h *historian) nameUnread(unread []download, current string) {
	for len(unread) > 0 {
		first := unread[0].err
		var names []string
		failed := !isOfOneVersion(first)
		unread = slices.DeleteFunc(unread, func(d download) bool {
			alike := reasonOf(d.err) == reasonOf(first)
			if alike {
				names, failed = append(names, nameOfVersion(d.Version)), failed || d.ID == current
			}
			return alike
		})
		explanation := reasonOf(first)
		if failure, ofStore := errors.AsType[*store.Error](first); ofStore && failure.Kind != store.Missing {
			explanation += ".\n" + failure.Fix
		}
		if subject := report.List(names, 3); failed {
			h.Errors = append(h.Errors, fmt.Sprintf("%s of %s cannot be read: %s", subject, h.Backend.URL, explanation))
		} else {
			h.NotChecked = append(h.NotChecked, subject+": "+strings.ReplaceAll(explanation, "\n", " "))
		}
	}
}

// withoutFix drops the advice that ends an error of the state's reader, which is meant for a file.
func withoutFix(err error) string {
	text := err.Error()
	if at := strings.LastIndex(text, ": "); at > 0 {
		return text[:at]
	}
	return text
}
