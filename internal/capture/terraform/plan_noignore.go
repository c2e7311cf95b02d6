package terraform

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/capture/terraform/noignore"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// ErrRemotePlans means that the stack is planned elsewhere, with variables
// and credentials that a copy here would lack.
var ErrRemotePlans = errors.New("the workspace's plans run remotely")

// UnmaskedPlan is a plan of the code without its ignore_changes.
type UnmaskedPlan struct {
	*Plan
	// Places are folders that appear in planned values, through path.cwd or
	// abspath(), only because of where the plan was made.
	Places []string
}

// PlanUnmasked plans a scratch copy of the code without its ignore_changes, on
// a scratch copy of the state. That is the refreshed state of the last plan if
// it can be had; otherwise the state is pulled, and refreshed once more. Like
// [Session.Plan], it may return a partial plan and an error.
func (s *Session) PlanUnmasked(ctx context.Context) (*UnmaskedPlan, error) {
	state, refreshed, err := s.stateToCopy(ctx)
	if err != nil {
		return nil, err
	}
	defer state.Close()
	s.busy.Lock()
	defer s.busy.Unlock()
	code, err := s.newRewrittenCode(state)
	if err != nil {
		return nil, err
	}
	run := planRun{
		step: "Planning without ignore_changes", workdir: code.workdir,
		options: []tfexec.PlanOption{tfexec.Lock(false), tfexec.Refresh(!refreshed)},
	}
	if text := s.env["TF_ENCRYPTION"]; text != "" {
		run.env = environment{"TF_ENCRYPTION": noignore.Encryption(text)}
	}
	file, failure := s.writePlan(ctx, run)
	plan, err := s.finishPlan(ctx, run, file, failure)
	if plan == nil {
		return nil, err
	}
	places := []string{filepath.ToSlash(s.scratch)}
	// The code may have been applied from another checkout.
	if parent := filepath.Dir(s.env["PWD"]); code.relocated && parent != filepath.Dir(parent) {
		places = append(places, filepath.ToSlash(parent))
	}
	return &UnmaskedPlan{plan, places}, err
}

func (s *Session) stateToCopy(ctx context.Context) (state io.ReadCloser, refreshed bool, err error) {
	s.busy.Lock()
	file := s.lastPlan
	s.busy.Unlock()
	if state, err := openPlanState(file); err == nil {
		return state, true, nil
	}
	if remote, err := s.PlansRemotely(ctx); remote || err != nil {
		return nil, false, cmp.Or(err, ErrRemotePlans)
	}
	path, err := s.PullState(ctx)
	if err != nil {
		return nil, false, err
	}
	state, err = os.Open(path)
	return state, false, scratchError(err)
}

// rewrittenCode is a shadow in which the files that need it are rewritten. Every
// other file is a link at its usual relative path, for file() and path.module.
type rewrittenCode struct {
	*shadow
	workdir *workdir
	moves   []noignore.Move
	// relocated is set if the code uses path.cwd or abspath().
	relocated bool
}

func (s *Session) newRewrittenCode(state io.Reader) (*rewrittenCode, error) {
	tree, err := s.newShadow(localStates)
	if err != nil {
		return nil, err
	}
	data, err := s.newFolder("data-")
	if err != nil {
		return nil, err
	}
	c := &rewrittenCode{shadow: tree, workdir: &workdir{path: tree.dir, data: data}, moves: []noignore.Move{
		{Scratch: filepath.ToSlash(tree.dir), Real: filepath.ToSlash(s.env["PWD"])},
		{Scratch: filepath.ToSlash(tree.root), Real: filepath.VolumeName(s.dir)},
	}}
	// With no backend in the code and none recorded, the copy needs no init.
	err = errors.Join(
		writeFile(filepath.Join(data, selectionFile), []byte(s.workspace)),
		writeStream(localBackend{stack: tree.dir}.statePath(s.workspace), state),
		copyIfPresent(s.workdir.path, tree.dir, lockFile),
		linkProviders(s.workdir.data, data),
		c.rewriteFolder(tree.dir),
		c.rewriteModules(s.workdir.data),
	)
	if err != nil {
		return nil, &Error{
			Cause: fmt.Sprintf("cannot copy the code without its ignore_changes: %v", err),
			Fix:   "Check that every module can be read and that the temporary folder has room, or leave out --deep.",
			err:   err,
		}
	}
	return c, nil
}

// rewriteModules rewrites each module that init recorded in the data folder from.
func (c *rewrittenCode) rewriteModules(from string) error {
	if err := copyIfPresent(from, c.workdir.data, manifestFile); err != nil {
		return err
	}
	done := map[string]bool{c.dir: true}
	return editManifest(filepath.Join(c.workdir.data, manifestFile), func(_, dir string) (string, error) {
		dir, err := c.placeModule(dir, from)
		// Init never drops a module from its list, so the folder may be gone.
		if folder := under(c.dir, dir); err == nil && !done[folder] && isDir(folder) {
			done[folder] = true
			err = c.rewriteFolder(folder)
		}
		return dir, err
	})
}

// placeModule returns the folder by which the copy reaches a module. One that a
// private init downloaded into data appears where the stack's own init would
// put it, which keeps its path.module.
func (c *rewrittenCode) placeModule(dir, data string) (string, error) {
	if !filepath.IsAbs(dir) {
		return dir, nil
	}
	downloads := filepath.Join(data, filepath.Dir(manifestFile))
	rel, err := filepath.Rel(downloads, dir)
	if err != nil || !filepath.IsLocal(rel) {
		return c.mirror(dir), nil
	}
	pkg, _, _ := strings.Cut(filepath.ToSlash(rel), "/")
	usual := filepath.Join(defaultData, filepath.Dir(manifestFile))
	return filepath.ToSlash(filepath.Join(usual, rel)), c.graft(filepath.Join(downloads, pkg), filepath.Join(c.dir, usual, pkg))
}

func (c *rewrittenCode) rewriteFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(dir, entry.Name())
		if !config.IsCode(name) || isDir(file) {
			continue
		}
		source, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		stripped := noignore.HideClock(name, noignore.File(name, source))
		rewritten := noignore.Relocate(name, stripped, c.moves)
		c.relocated = c.relocated || !bytes.Equal(rewritten, stripped)
		if bytes.Equal(rewritten, source) {
			continue
		}
		if err := c.replace(file, rewritten); err != nil {
			return err
		}
	}
	return nil
}
