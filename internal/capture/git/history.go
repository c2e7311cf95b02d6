package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// ErrShallow comes with the versions that a shallow clone has, where there may
// be earlier ones.
var ErrShallow = errors.New("the clone is shallow, so earlier versions may be missing: " + deepen)

// Version is a file as one commit left it.
type Version struct {
	Commit string
	// Time is when it was committed, in UTC.
	Time time.Time
	// Open streams the content, under the context that [History] was given.
	Open func() (io.ReadCloser, error)
}

// History returns every version of a file that leads up to HEAD, oldest first.
// It follows renames, and the file need not exist any more.
func History(ctx context.Context, file string, env []string) ([]Version, error) {
	dir, name := nearestFolder(file)
	r, prefix, err := open(ctx, dir, env)
	if err != nil {
		return nil, err
	}
	if _, err := r.commit(ctx, "HEAD"); err != nil {
		return nil, err
	}
	log, err := r.output(ctx, "", "log", "--follow", "--date-order", "--root", "-c", "--raw", "-z", "--no-abbrev",
		"--no-show-signature", "--no-color", "--format=%H %ct %P", "HEAD", "--", path.Join(prefix, name))
	if err != nil {
		return nil, err
	}
	versions, fromFirstCommit := r.versions(ctx, log)
	switch {
	case r.shallow && (fromFirstCommit || len(versions) == 0):
		return versions, ErrShallow
	case len(versions) == 0:
		return nil, fmt.Errorf("no commit holds %s: check the path, and that git does not ignore it", file)
	default:
		return versions, nil
	}
}

// nearestFolder splits a path after its last folder that exists, links resolved.
func nearestFolder(file string) (dir, name string) {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	dir, name = filepath.Dir(file), filepath.Base(file)
	for dir != filepath.Dir(dir) {
		if _, err := filepath.EvalSymlinks(dir); err == nil {
			break
		}
		dir, name = filepath.Dir(dir), path.Join(filepath.Base(dir), name)
	}
	return dir, name
}

// versions reads a log whose records are "COMMIT TIME PARENT...", then for a
// change ":MODE... BLOB... STATUS" and one path, or two for a rename or copy.
func (r *repository) versions(ctx context.Context, log string) (versions []Version, fromFirstCommit bool) {
	var commit []string
	records := strings.Split(log, "\x00")
	for i := 0; i < len(records); i++ {
		fields := strings.Fields(records[i])
		if len(fields) < 2 {
			continue
		}
		if fields[0][0] != ':' {
			commit = fields
			continue
		}
		blob, status := fields[len(fields)-2], fields[len(fields)-1]
		i++ // past the path
		if len(fields) == 5 && (status[0] == 'R' || status[0] == 'C') {
			i++
		}
		if deleted := strings.Trim(blob, "0") == ""; !deleted && status != "R100" {
			seconds, _ := strconv.ParseInt(commit[1], 10, 64) // git wrote it
			versions = append(versions, Version{commit[0], time.Unix(seconds, 0).UTC(), func() (io.ReadCloser, error) {
				return r.stream(ctx, blob)
			}})
		}
		fromFirstCommit = len(commit) == 2
		if status[0] == 'C' {
			break // what follows is the history of the file that it was copied from
		}
	}
	slices.Reverse(versions)
	return versions, fromFirstCommit
}

// stream is the output of a running git. If git fails, Read returns that error
// in place of io.EOF.
type stream struct {
	io.ReadCloser
	wait func() error
}

func (r *repository) stream(ctx context.Context, blob string) (io.ReadCloser, error) {
	c := r.command(ctx, "cat-file", "blob", blob)
	out, err := c.StdoutPipe()
	if err == nil {
		err = c.Start()
	}
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return stream{out, sync.OnceValue(func() error { return c.explain(ctx, c.Wait()) })}, nil
}

func (s stream) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if err != nil {
		err = cmp.Or(s.wait(), io.EOF)
	}
	return n, err
}

// Close ends git, which stops at a closed pipe. That is not an error for the caller.
func (s stream) Close() error {
	_ = s.ReadCloser.Close()
	_ = s.wait()
	return nil
}
