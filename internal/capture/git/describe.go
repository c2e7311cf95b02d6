package git

import (
	"context"
	"path"
	"path/filepath"
	"strings"
)

// Checkout says which code a folder holds.
type Checkout struct {
	// Revision is the full id of HEAD.
	Revision string
	// Dirty is set where git shows a change or a new file anywhere in the
	// repository, as a stack's modules may lie anywhere in it.
	Dirty bool
}

// Ignores reports whether a file is in a repository that ignores it.
func Ignores(ctx context.Context, file string, env []string) bool {
	r, prefix, err := open(ctx, filepath.Dir(file), env)
	if err != nil {
		return false
	}
	listed, err := r.output(ctx, "", "ls-files", "--others", "--ignored", "--exclude-standard", "--", path.Join(prefix, filepath.Base(file)))
	return err == nil && listed != ""
}

// Describe reports false if git is missing, dir is in no repository, or the
// repository has no commit yet.
func Describe(ctx context.Context, dir string, env []string) (Checkout, bool) {
	r, _, err := open(ctx, dir, env)
	if err != nil {
		return Checkout{}, false
	}
	head, err := r.output(ctx, "", "rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		return Checkout{}, false
	}
	changes, err := r.output(ctx, "", "status", "--porcelain", "--untracked-files=normal", "--no-renames")
	if err != nil {
		return Checkout{}, false
	}
	return Checkout{Revision: strings.TrimSpace(head), Dirty: changes != ""}, true
}
