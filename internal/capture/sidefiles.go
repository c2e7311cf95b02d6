package capture

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/state"
)

const (
	erroredName = "errored.tfstate"
	// headSize is enough for the start of a state.
	headSize = 64 << 10
)

// aroundFiles looks beside the files that were given with no folder.
func (g *Gatherer) aroundFiles(ctx context.Context) {
	if g.Files.State != "" || g.StateSource != "" {
		g.readSideFiles(cmp.Or(g.Files.State, g.Target), "")
	}
	g.hashPackages(ctx, filepath.Dir(cmp.Or(g.Files.Lock, g.Target)))
}

// readSideFiles looks at what Terraform leaves around a state file, and in the
// folder that it ran in. Either may be "". It comes before any plan, which may
// take the lock itself.
func (g *Gatherer) readSideFiles(statePath, folder string) {
	if !g.Needs.Integrity {
		return
	}
	var folders []string
	if folder != "" {
		folders = append(folders, folder)
	}
	if statePath != "" && statePath != "-" && !store.IsURL(statePath) {
		dir, name := filepath.Split(statePath)
		g.Disk.StateLock = g.readStateLock(filepath.Join(dir, "."+name+".lock.info"))
		g.Disk.Backup = g.readSnapshot(statePath + ".backup")
		folders = append(folders, dir)
		if absolute, err := filepath.Abs(statePath); err == nil && filepath.Base(filepath.Dir(filepath.Dir(absolute))) == "terraform.tfstate.d" {
			folders = append(folders, filepath.Join(dir, "..", ".."))
		}
	}
	for _, dir := range folders {
		if g.Disk.Errored == nil && filepath.Base(statePath) != erroredName {
			g.Disk.Errored = g.readSnapshot(filepath.Join(dir, erroredName))
		}
	}
}

// statePath returns the file that holds a root module's state, or "".
func (g *Gatherer) statePath() string {
	if g.Files.State != "" {
		return g.Files.State
	}
	path, _, _ := g.session.LocalState() // reading the state reports the error
	return path
}

func (g *Gatherer) readStateLock(path string) *evidence.StateLock {
	if !isFile(path) {
		return nil
	}
	lock := &evidence.StateLock{}
	// That the file is there is the finding, whether or not it can be read.
	_ = g.withFile(path, func(r io.Reader) error {
		lock = stateLockOf(store.ReadLock(r))
		return nil
	})
	lock.File = g.displayPath(path)
	return lock
}

// readSnapshot returns nil for a file that is absent or empty.
func (g *Gatherer) readSnapshot(path string) *evidence.Snapshot {
	if !isFile(path) {
		return nil
	}
	snapshot := &evidence.Snapshot{File: g.displayPath(path)}
	var err error
	// Terraform writes serial and lineage first, so the rest is seldom needed.
	for _, limit := range []int64{headSize, 1 << 62} {
		var s *state.State
		err = g.withFile(path, func(r io.Reader) (err error) {
			s, err = state.Read(io.LimitReader(r, limit), state.ReadOptions{})
			return err
		})
		if s != nil && (err == nil || s.Serial > 0 && s.Lineage != "") {
			snapshot.Serial, snapshot.Lineage = s.Serial, s.Lineage
			return snapshot
		}
	}
	if errors.Is(err, state.ErrNoState) {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	snapshot.Unreadable = err.Error()
	return snapshot
}

// displayPath spells a path from the stack's folder, if it lies within that.
func (g *Gatherer) displayPath(path string) string {
	resolve := func(path string) string {
		absolute, _ := filepath.Abs(path) // "" is within nothing
		resolved, _ := filepath.EvalSymlinks(absolute)
		return resolved
	}
	if g.unit != nil && g.unit.run != nil {
		path = g.unit.run.OwnPath(path)
	}
	relative, err := filepath.Rel(resolve(g.Target), resolve(filepath.Dir(path)))
	if err == nil && filepath.IsLocal(relative) {
		path = filepath.Join(relative, filepath.Base(path))
	}
	return filepath.ToSlash(path)
}
