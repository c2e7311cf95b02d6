package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Files returns the code around the root module dir as it was at a revision.
// Links and checked-out submodules are followed; what lies outside the
// repository is absent. The result reads under ctx, with one process for each
// folder, and is not safe for concurrent use.
func Files(ctx context.Context, dir, ref string, env []string) (config.Files, error) {
	if ref == "" || strings.HasPrefix(ref, "-") {
		return nil, fmt.Errorf("%q is not a git revision: give a branch, a tag or a commit, such as origin/main", ref)
	}
	r, prefix, err := open(ctx, dir, env)
	if err != nil {
		return nil, err
	}
	commit, err := r.commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	root := &entry{mode: folderMode}
	if err := root.list(ctx, r, commit); err != nil {
		return nil, err
	}
	return &revision{ctx: ctx, top: r.dir, prefix: prefix, root: root}, nil
}

// revision is the tree of one commit, seen from a root module.
type revision struct {
	ctx         context.Context // config.Files takes none
	top, prefix string
	root        *entry
}

func (v *revision) ReadDir(dir string) ([]string, error) {
	folder, err := v.find(dir)
	if err == nil && !folder.isFolder() {
		err = errors.New("not a folder")
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	return folder.fileNames(), nil
}

func (v *revision) ReadFile(name string) ([]byte, error) {
	file, err := v.find(name)
	if err == nil && file.isFolder() {
		err = errors.New("is a folder")
	} else if err == nil {
		err = file.read(v.ctx)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file.content, nil
}

// mostLinks is how many links one path may lead through, as on Linux.
const mostLinks = 40

var errOutside = fmt.Errorf("it lies outside the repository, so at that revision the %w", fs.ErrNotExist)

// find walks a path as the system would, so ".." after a link leaves its target.
func (v *revision) find(name string) (*entry, error) {
	if !filepath.IsAbs(name) {
		name = v.prefix + "/" + name
	}
	at, steps := v.start(v.root, name)
	for links := 0; len(steps) > 0; {
		next, err := at.step(v.ctx, steps[0])
		if err != nil {
			return nil, err
		}
		steps = steps[1:]
		if next.mode != linkMode {
			at = next
			continue
		}
		links++
		if links > mostLinks {
			return nil, errors.New("its links lead in a circle")
		}
		if err := next.read(v.ctx); err != nil {
			return nil, err
		}
		var target []string
		at, target = v.start(at, string(next.content))
		steps = append(target, steps...)
	}
	return at, nil
}

// start returns where a path sets out from, and its steps. The "." at the end
// enters a submodule that the path ends at.
func (v *revision) start(from *entry, name string) (*entry, []string) {
	if filepath.IsAbs(name) || path.IsAbs(name) {
		inside, err := filepath.Rel(v.top, name)
		if err != nil {
			inside = ".."
		}
		from, name = v.root, filepath.ToSlash(inside)
	}
	return from, strings.Split(name+"/.", "/")
}
