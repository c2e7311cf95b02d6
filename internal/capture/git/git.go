// Package git reads a repository through the git program. It writes nothing, not
// even a refreshed index, and it runs no hook and fetches no object.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

var errNoGit = errors.New("git is not on PATH: install it to read earlier revisions")

// repository runs git in one folder.
type repository struct {
	program string
	dir     string
	env     []string
	shallow bool
}

// readOnly comes last in the environment, and so overrules the user's.
var readOnly = []string{
	"GIT_OPTIONAL_LOCKS=0",
	// A partial clone fetches what it lacks. Older versions of git ignore
	// GIT_NO_LAZY_FETCH, but can fetch nothing without a protocol.
	"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none",
	"GIT_TERMINAL_PROMPT=0", "LC_ALL=C",
}

// misleading lists the variables that would make git read a path as a pattern.
var misleading = []string{"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}

// open finds the repository around dir, and dir's slash path from its root.
func open(ctx context.Context, dir string, env []string) (r *repository, prefix string, err error) {
	program, ok := childenv.LookPath(childenv.Get(env, "PATH"), "git")
	if !ok {
		return nil, "", errNoGit
	}
	r = &repository{program: program, dir: dir, env: slices.Concat(slices.DeleteFunc(childenv.Inherited(env), isMisleading), moreObjects(env), readOnly)}
	prefix, err = r.locate(ctx)
	if apart := separateWorkTree(env); err != nil && apart != nil {
		r.env = append(r.env, apart...)
		prefix, err = r.locate(ctx)
	}
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, "", fmt.Errorf("%s is not in a git repository, so it has no earlier revisions: run in a clone", absolute(dir))
	}
	return r, prefix, err
}

// locate moves r to the root of its work tree.
func (r *repository) locate(ctx context.Context) (prefix string, err error) {
	out, err := r.output(ctx, "", "rev-parse", "--is-shallow-repository", "--show-toplevel", "--show-prefix")
	if err != nil {
		return "", err
	}
	shallow, rest, _ := strings.Cut(out, "\n")
	top, prefix, _ := strings.Cut(rest, "\n")
	r.dir, r.shallow = filepath.FromSlash(top), shallow == "true"
	return filepath.ToSlash(filepath.Clean(strings.TrimSuffix(prefix, "\n"))), nil
}

func isMisleading(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains(misleading, name)
}

// moreObjects lets git read, as alternates, the objects that the user's variables
// point at, such as those of a push that a hook has yet to accept.
func moreObjects(env []string) []string {
	dirs := filepath.SplitList(childenv.Get(env, "GIT_ALTERNATE_OBJECT_DIRECTORIES"))
	if dir := childenv.Get(env, "GIT_OBJECT_DIRECTORY"); dir != "" {
		dirs = append(dirs, absolute(dir))
	}
	if len(dirs) == 0 {
		return nil
	}
	return []string{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(dirs, string(filepath.ListSeparator))}
}

// separateWorkTree returns the settings of a work tree that has no .git of its own.
func separateWorkTree(env []string) []string {
	dir, tree := childenv.Get(env, "GIT_DIR"), childenv.Get(env, "GIT_WORK_TREE")
	if dir == "" || tree == "" {
		return nil
	}
	return []string{"GIT_DIR=" + absolute(dir), "GIT_WORK_TREE=" + absolute(tree)}
}

func absolute(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		return abs
	}
	return name
}

// command is a run of git that keeps its standard error.
type command struct {
	*exec.Cmd
	verb   string
	stderr bytes.Buffer
}

func (r *repository) command(ctx context.Context, args ...string) *command {
	global := []string{"-C", r.dir, "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	c := &command{Cmd: exec.CommandContext(ctx, r.program, append(global, args...)...), verb: args[0]}
	c.Env, c.Stderr = r.env, &c.stderr
	return c
}

// explain puts git's own message in place of an exit status.
func (c *command) explain(ctx context.Context, err error) error {
	switch said := strings.TrimSpace(c.stderr.String()); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s was stopped: %w", c.verb, ctx.Err())
	case strings.Contains(said, "promisor remote"):
		return errPartial
	case said != "":
		return fmt.Errorf("git %s failed: %s", c.verb, strings.TrimPrefix(said, "fatal: "))
	default:
		return fmt.Errorf("git %s failed: %w", c.verb, err)
	}
}

var errPartial = errors.New("the clone lacks the files of that revision, and tfstrata fetches nothing: " +
	"clone without --filter, or run `git fetch --refetch --no-filter`")

func (r *repository) output(ctx context.Context, stdin string, args ...string) (string, error) {
	c := r.command(ctx, args...)
	c.Stdin = strings.NewReader(stdin)
	out, err := c.Output()
	return string(out), c.explain(ctx, err)
}

const deepen = "run `git fetch --unshallow`, or set fetch-depth: 0 on the checkout in CI"

// commit returns the id of the commit that ref names.
func (r *repository) commit(ctx context.Context, ref string) (string, error) {
	// Two steps, because a suffix would become part of a ref such as ":/subject".
	id, err := r.output(ctx, "", "rev-parse", "--verify", "--quiet", ref)
	if err == nil {
		id, err = r.output(ctx, "", "rev-parse", "--verify", "--quiet", strings.TrimSpace(id)+"^{commit}")
	}
	switch {
	case err == nil && !strings.HasPrefix(id, "^"):
		return strings.TrimSpace(id), nil
	case ctx.Err() != nil:
		return "", err
	case r.shallow:
		return "", fmt.Errorf("%q is no commit of this clone, which is shallow: %s", ref, deepen)
	default:
		return "", fmt.Errorf("%q is no commit of this repository: check the spelling, or `git fetch` it first", ref)
	}
}
