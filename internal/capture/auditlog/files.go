package auditlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// mostReaders bounds the files that are read at once, each of which has its buffers.
const mostReaders = 8

var (
	errNoLogs = errors.New("the folder holds no audit log: check the path, and that the download has finished")
	// jsonName matches the name of a file that is damaged if it holds no JSON.
	jsonName = regexp.MustCompile(`(?i)\.(?:json|jsonl|ndjson)(?:\.gz)?$`)
)

func (r *reader) readSource(ctx context.Context, source string, stdin io.Reader) (log evidence.AuditLog) {
	info, err := os.Stat(source)
	switch {
	case source == Stdin:
		log = r.readStream(ctx, stdin)
	case err == nil && info.IsDir():
		log = r.readFolder(ctx, source)
	default:
		log = r.readFile(ctx, source)
	}
	log.Source = source
	if log.Err != nil && ctx.Err() != nil {
		log.Err = stopped(ctx)
	}
	if log.Err != nil {
		log.Err = fmt.Errorf("--events %s: %w", source, log.Err)
	}
	return log
}

func (r *reader) readFile(ctx context.Context, name string) evidence.AuditLog {
	file, err := os.Open(name)
	if err != nil {
		return evidence.AuditLog{Err: unreadable(err)}
	}
	defer file.Close()
	// Closing the file ends a wait on a pipe.
	dismiss := context.AfterFunc(ctx, func() { file.Close() })
	defer dismiss()
	return r.readStream(ctx, file)
}

func unreadable(err error) error {
	return fmt.Errorf("%w: check the path and its permissions", withoutPath(err))
}

// folder sums up the files of one source.
type folder struct {
	mutex sync.Mutex
	log   evidence.AuditLog
	// logs counts the files that are audit logs, and failures those that could not be read.
	logs, failures int
	// failed is the first of those by name, so that the message is the same in every run.
	failed string
}

// readFolder reads the files at any depth, several at once.
func (r *reader) readFolder(ctx context.Context, root string) evidence.AuditLog {
	var f folder
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostReaders))
	walkErr := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			f.add(name, evidence.AuditLog{Err: unreadable(err)})
		case !entry.IsDir():
			group.Go(func() error {
				f.add(name, r.readMember(ctx, filepath.Join(root, name)))
				return nil
			})
		}
		return ctx.Err()
	})
	_ = group.Wait() // the folder has the errors
	switch {
	case f.failures > 1:
		f.log.Err = fmt.Errorf("%d files cannot be read, of which the first is %s: %w", f.failures, f.failed, f.log.Err)
	case f.failures == 1:
		f.log.Err = fmt.Errorf("%s: %w", f.failed, f.log.Err)
	case f.logs == 0:
		f.log.Err = errNoLogs
	}
	f.log.Err = cmp.Or(walkErr, f.log.Err)
	return f.log
}

// readMember reads a file that was found in a folder. Its error is [errNotALog] for any
// stray, such as a digest or a note, but not for what may be a damaged log.
func (r *reader) readMember(ctx context.Context, name string) (log evidence.AuditLog) {
	defer stop.Recover(&log.Err)
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return evidence.AuditLog{Err: unreadable(err)}
	case info.IsDir():
		return evidence.AuditLog{Err: errors.New("a link to a folder is not followed: give it as an --events of its own")}
	case !info.Mode().IsRegular() || strings.HasPrefix(filepath.Base(name), "."):
		return evidence.AuditLog{Err: errNotALog}
	}
	log = r.readFile(ctx, name)
	_, isDamage := errors.AsType[*input.Damage](log.Err)
	holdsNoJSON := isDamage || errors.Is(log.Err, errNotJSON) || errors.Is(log.Err, errEmpty)
	if holdsNoJSON && log.Records == 0 && !jsonName.MatchString(name) {
		log.Err = errNotALog
	}
	return log
}

func (f *folder) add(name string, file evidence.AuditLog) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	switch {
	case errors.Is(file.Err, errNotALog):
		f.log.OtherFiles++
		return
	case file.Err == nil:
		f.logs++
	default:
		f.failures++
		if f.failures == 1 || name < f.failed {
			f.failed, f.log.Err = name, file.Err
		}
	}
	f.log.Records += file.Records
	f.log.More = f.log.More || file.More
	widen(&f.log, file.From)
	widen(&f.log, file.To)
}
