package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// clone is a real repository in a temporary folder.
type clone struct {
	*testing.T
	dir string
	env []string
}

func newClone(t *testing.T) clone {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	c := clone{t, t.TempDir(), []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
		"GIT_COMMITTER_DATE=2024-05-06T07:08:09+02:00",
	}}
	c.git("init", "-b", "main")
	return c
}

func (c clone) git(args ...string) string {
	c.Helper()
	cmd := exec.Command("git", append([]string{"-c", "protocol.file.allow=always"}, args...)...)
	cmd.Dir, cmd.Env = c.dir, c.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (c clone) path(name string) string { return filepath.Join(c.dir, name) }

// write takes pairs of name and content. Content "-> x" makes a link to x.
func (c clone) write(pairs ...string) {
	c.Helper()
	for i := 0; i < len(pairs); i += 2 {
		name := c.path(pairs[i])
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, isLink := strings.CutPrefix(pairs[i+1], "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, name))
		} else {
			err = errors.Join(err, os.WriteFile(name, []byte(pairs[i+1]), 0o644))
		}
		if err != nil {
			c.Fatal(err)
		}
	}
}

func (c clone) commit(pairs ...string) string {
	c.Helper()
	c.write(pairs...)
	c.git("add", ".")
	c.git("commit", "-m", "change")
	return c.git("rev-parse", "HEAD")
}

func (c clone) cloned(flags ...string) clone {
	other := clone{c.T, c.TempDir(), c.env}
	c.git("config", "uploadpack.allowFilter", "true")
	other.git(append([]string{"clone", "file://" + filepath.ToSlash(c.dir), "."}, flags...)...)
	return other
}

func (c clone) files(dir, ref string) config.Files {
	c.Helper()
	files, err := Files(c.Context(), c.path(dir), ref, c.env)
	if err != nil {
		c.Fatal(err)
	}
	return files
}

func mentions(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestFilesLoadAsTheWorkTreeDid(t *testing.T) {
	library, c := newClone(t), newClone(t)
	library.commit("main.tf", `resource "a_b" "old" {}`)
	c.git("submodule", "add", library.dir, "vendor")
	c.commit(
		"envs/prod é/main.tf", "module \"net\" { source = \"../../modules/net\" }\n"+
			"module \"linked\" { source = \"./alias\" }\nmodule \"vendor\" { source = \"../../vendor\" }",
		"envs/prod é/shared.tf", "-> ../shared.tf", "envs/shared.tf", "-> ../common/shared.tf",
		"envs/prod é/absolute.tf", "-> "+c.path("common/empty.tf"), "common/empty.tf", "",
		"envs/prod é/alias", "-> ../../modules/net", "envs/prod é/terraform.tfvars", "a = 1",
		"common/shared.tf", `resource "a_b" "shared" {}`, "modules/net/main.tf", `resource "a_b" "net" {}`,
	)
	want, err := config.Load(config.Dir(c.path("envs/prod é"), ""), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	clone{t, c.path("vendor"), c.env}.commit("main.tf", `resource "a_b" "new" {}`)
	c.commit("modules/net/main.tf", "", "common/shared.tf", "", "envs/prod é/new.tf", "")

	got, err := config.Load(c.files("envs/prod é", "HEAD~1"), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want.Sources, got.Sources); diff != "" || len(got.Resources()) != 4 {
		t.Errorf("%d resources; sources (-disk +git):\n%s", len(got.Resources()), diff)
	}
}

func TestWhatIsAbsent(t *testing.T) {
	c := newClone(t)
	c.commit("a/main.tf", "", "a/dangling.tf", "-> nowhere", "a/out.tf", "-> ../../x", "a/loop.tf", "-> loop.tf")
	c.write("a/new.tf", "", "b/main.tf", "")
	files := c.files("a", "main")
	for _, name := range []string{"new.tf", "dangling.tf", "out.tf", "../../x", "main.tf/x", ".terraform/modules/modules.json"} {
		if _, err := files.ReadFile(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v, want it absent", name, err)
		}
	}
	_, err := files.ReadFile("loop.tf")
	mentions(t, err, "circle")
	if _, err := config.Load(c.files("b", "HEAD"), config.Options{}); !errors.Is(err, config.ErrNoCode) {
		t.Errorf("a new stack: got %v, want no code", err)
	}
}

func TestErrorsNameTheFix(t *testing.T) {
	c := newClone(t)
	c.commit("main.tf", "# one")
	c.commit("main.tf", "# two")
	outside := t.TempDir()
	for _, test := range []struct {
		dir, ref, want string
		env            []string
	}{
		{c.dir, "HEAD", "git is not on PATH", []string{"PATH=" + outside}},
		{outside, "HEAD", "not in a git repository", append(c.env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(outside))},
		{c.dir, "mian", "check the spelling", c.env},
		{c.dir, "HEAD:main.tf", "is no commit", c.env},
		{c.dir, "HEAD~1..HEAD", "is no commit", c.env},
		{c.dir, "--all", "not a git revision", c.env},
		{c.cloned("--depth=1").dir, "HEAD~1", "--unshallow", c.env},
	} {
		_, err := Files(t.Context(), test.dir, test.ref, test.env)
		mentions(t, err, test.want)
	}
}

func TestAPartialCloneIsNotFilledIn(t *testing.T) {
	c := newClone(t)
	c.commit("main.tf", "# one")
	c.commit("main.tf", "# two")
	partial := c.cloned("--filter=blob:none")
	before := tftest.HashTree(t, partial.dir)
	_, err := partial.files(".", "HEAD~1").ReadFile("main.tf")
	mentions(t, err, "fetches nothing")
	if diff := cmp.Diff(before, tftest.HashTree(t, partial.dir)); diff != "" {
		t.Errorf("the clone changed:\n%s", diff)
	}
}

func TestTheEnvironmentOfAHook(t *testing.T) {
	c := newClone(t)
	head := c.commit("stack/main.tf", "# committed")
	for _, inherited := range [][]string{
		{"GIT_DIR=.git", "GIT_INDEX_FILE=.git/index", "GIT_WORK_TREE=."},
		{"GIT_DIR=" + c.path(".git"), "GIT_INDEX_FILE=" + c.path(".git/index.lock")},
	} {
		hook := clone{t, c.dir, append(inherited, c.env...)}
		if got, err := hook.files("stack", "HEAD").ReadFile("main.tf"); string(got) != "# committed" {
			t.Errorf("%v: read %q, %v", inherited, got, err)
		}
		if got, _ := Describe(t.Context(), c.path("stack"), hook.env); got != (Checkout{head, false}) {
			t.Errorf("%v: described as %+v", inherited, got)
		}
	}
}

func TestDescribeLeavesAStaleIndexAlone(t *testing.T) {
	c := newClone(t)
	if _, ok := Describe(t.Context(), c.dir, c.env); ok {
		t.Error("described a repository with no commit")
	}
	head := c.commit("main.tf", "", "other.tf", "")
	c.write("other.tf", "# edited")
	if err := os.Chtimes(c.path("main.tf"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	before := tftest.HashTree(t, c.dir)
	if got, ok := Describe(t.Context(), c.dir, c.env); !ok || got != (Checkout{head, true}) {
		t.Errorf("got %+v, %v", got, ok)
	}
	if diff := cmp.Diff(before, tftest.HashTree(t, c.dir)); diff != "" {
		t.Errorf("the repository changed:\n%s", diff)
	}
}

func contents(t *testing.T, versions []Version) (all []string) {
	t.Helper()
	for _, version := range versions {
		file, err := version.Open()
		if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		all = append(all, string(content))
	}
	return all
}

func TestHistory(t *testing.T) {
	c := newClone(t)
	first := c.commit("old name", "1")
	c.commit("old name", "2", "unrelated", "x")
	c.write("gone/keep", "")
	c.git("mv", "old name", "gone/[a].tfstate")
	c.commit("gone/a.tfstate", "not it")
	c.git("switch", "-c", "side")
	c.commit("gone/[a].tfstate", "3")
	c.git("switch", "main")
	c.commit("unrelated", "y")
	c.git("merge", "--no-commit", "side")
	c.commit("gone/[a].tfstate", "4")
	c.git("rm", "-r", "gone")
	c.commit()

	versions, err := History(t.Context(), c.path("gone/[a].tfstate"), c.env)
	if diff := cmp.Diff([]string{"1", "2", "3", "4"}, contents(t, versions)); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}
	if got := versions[0]; got.Commit != first || got.Time != time.Date(2024, 5, 6, 5, 8, 9, 0, time.UTC) {
		t.Errorf("the first version is %s at %s", got.Commit, got.Time)
	}
	_, err = History(t.Context(), c.path("never"), c.env)
	mentions(t, err, "no commit holds")

	shallow := c.cloned("--depth=1")
	versions, err = History(t.Context(), shallow.path("unrelated"), c.env)
	if !errors.Is(err, ErrShallow) || len(versions) != 1 {
		t.Errorf("a shallow clone gave %d versions and %v", len(versions), err)
	}
}

func TestAVersionCanBeClosedUnread(t *testing.T) {
	c := newClone(t)
	c.commit("large", strings.Repeat("more than a pipe holds\n", 1e5))
	versions, err := History(t.Context(), c.path("large"), c.env)
	if err != nil {
		t.Fatal(err)
	}
	file, err := versions[0].Open()
	if err != nil || file.Close() != nil {
		t.Fatalf("cannot open and close: %v", err)
	}
}
