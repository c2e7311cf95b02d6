package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// replica is the scratch copy of one folder, which is a repository as a rule.
type replica struct {
	*Runner
	// tree stands for the root of the file system.
	root, tree string
}

// mirror returns the path in the copy that stands for an absolute one.
func (w *replica) mirror(path string) string {
	return filepath.Join(w.tree, strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// original is the reverse of mirror.
func (w *replica) original(path string) string {
	if rest, ok := strings.CutPrefix(filepath.FromSlash(path), w.tree); ok {
		return filepath.VolumeName(w.root) + rest
	}
	return path
}

// restored spells each path in a text as it would be without the copy. A value that is built
// from get_terragrunt_dir() would otherwise be a change. A file that a hook made stays where it is.
func (w *replica) restored(text string) string {
	paths := regexp.MustCompile(regexp.QuoteMeta(filepath.ToSlash(w.tree)) + `[^\s"',]*`)
	return paths.ReplaceAllStringFunc(text, func(path string) string {
		_, missing := os.Stat(w.original(path))
		if info, err := os.Stat(path); err == nil && !info.IsDir() && missing != nil {
			return path
		}
		return filepath.ToSlash(w.original(path))
	})
}

// holds reports whether a write to a path stays in the copy, whatever links it leads through.
func (w *replica) holds(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return relpath.Within(w.tree, resolved)
		}
	}
	return false
}

// copyTree copies a folder to its mirror. What lies beside its parents is linked, so that a
// path that leaves it still resolves.
func (w *replica) copyTree(ctx context.Context) error {
	if err := os.RemoveAll(w.tree); err != nil { // what a stopped attempt left
		return err
	}
	if err := os.MkdirAll(filepath.Dir(w.mirror(w.root)), 0o700); err != nil {
		return err
	}
	err := filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil: // Terragrunt fails on it as it would have, if it needs it
			return errors.Join(os.RemoveAll(w.mirror(path)), os.Symlink(path, w.mirror(path)))
		case entry.IsDir() && (name == ".git" || name == ".terraform" || name == unit.CacheDir || path == w.scratch):
			return filepath.SkipDir
		case name == ".git":
			return nil
		}
		return w.copyEntry(path, entry)
	})
	for dir := w.root; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(filepath.Dir(dir)) // the user may be allowed to enter it and not to list it
		for _, entry := range entries {
			if path := filepath.Join(filepath.Dir(dir), entry.Name()); path != dir {
				err = cmp.Or(err, os.Symlink(path, w.mirror(path)))
			}
		}
	}
	return cmp.Or(err, copyGit(w.root, w.mirror(w.root)))
}

func (w *replica) copyEntry(path string, entry fs.DirEntry) error {
	switch {
	case entry.IsDir():
		return os.Mkdir(w.mirror(path), 0o755)
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		if filepath.IsAbs(target) {
			target = w.mirror(target)
		}
		return cmp.Or(err, os.Symlink(target, w.mirror(path)))
	case !entry.Type().IsRegular():
		return nil
	}
	err := copyFile(path, w.mirror(path))
	if errors.Is(err, fs.ErrPermission) {
		return os.Symlink(path, w.mirror(path))
	} else if errors.Is(err, fs.ErrNotExist) { // it has just been deleted
		return nil
	}
	return err
}

// copyFile keeps the mode, which goes into the hash of an archive.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(info.Mode().Perm()), target.Close())
}

var workTreeSetting = regexp.MustCompile(`(?mi)^\s*(worktree|bare)\s*=.*$`)

// copyGit makes a copy a work tree with the same references and remotes, for get_repo_root() and
// run_cmd("git"). It borrows the objects, and so can write nothing to the user's repository.
func copyGit(root, copied string) error {
	// In a linked work tree or a submodule, files say where the folders are.
	follow := func(dir, file, prefix, otherwise string) string {
		text, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			return otherwise
		}
		return under(dir, strings.TrimSpace(strings.TrimPrefix(string(text), prefix)))
	}
	own := follow(root, ".git", "gitdir:", filepath.Join(root, ".git"))
	common, to := follow(own, "commondir", "", own), filepath.Join(copied, ".git")
	settings, err := os.ReadFile(filepath.Join(common, "config"))
	if err != nil {
		return nil // it is no repository
	}
	errs := []error{
		os.MkdirAll(filepath.Join(to, "objects", "info"), 0o700),
		os.WriteFile(filepath.Join(to, "objects", "info", "alternates"), []byte(filepath.Join(common, "objects")+"\n"), 0o600),
		os.WriteFile(filepath.Join(to, "config"), workTreeSetting.ReplaceAll(settings, nil), 0o600),
	}
	for name, from := range map[string]string{"HEAD": own, "index": own, "packed-refs": common, "shallow": common} {
		errs = append(errs, copyFile(filepath.Join(from, name), filepath.Join(to, name)))
	}
	for _, name := range []string{"refs", "reftable"} {
		errs = append(errs, os.CopyFS(filepath.Join(to, name), os.DirFS(filepath.Join(common, name))))
	}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, fs.ErrNotExist) })...)
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
