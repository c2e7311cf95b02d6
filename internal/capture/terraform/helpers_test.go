package terraform_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

const (
	lockFile = ".terraform.lock.hcl"
	// object needs the fixture provider; builtIn needs none, and is quicker.
	object  = tftest.Providers + "resource \"fixture_object\" \"a\" { name = \"a\" }\n"
	builtIn = "resource \"terraform_data\" \"a\" { input = terraform.workspace }\n"
)

type files = map[string]string

// each is tftest.Each, in parallel with the other tests.
func each(t *testing.T, test func(t *testing.T, bin tftest.Binary)) {
	t.Helper()
	t.Parallel()
	tftest.Each(t, test)
}

func applied(t *testing.T, bin tftest.Binary, code files) *tftest.Stack {
	t.Helper()
	stack := tftest.NewStack(t, bin, code)
	stack.Apply()
	return stack
}

func options(stack *tftest.Stack, bin tftest.Binary, env ...string) terraform.Options {
	return terraform.Options{Dir: stack.Dir, Binary: bin.Path, Env: slices.Concat(stack.Env, env)}
}

// withSession runs use, then checks that the stack and its parent are as they
// were and that no temporary file is left.
func withSession(t *testing.T, opts terraform.Options, use func(*terraform.Session)) {
	t.Helper()
	// t.TempDir is too long a path for a provider's socket.
	temp, err := os.MkdirTemp("", "d")
	must(t, err)
	defer os.RemoveAll(temp)
	opts.Env = append(slices.Clone(opts.Env), "TMPDIR="+temp)
	before := tftest.HashTree(t, filepath.Dir(opts.Dir))
	session, err := terraform.New(opts)
	must(t, err)
	use(session)
	must(t, session.Close())
	if diff := cmp.Diff(before, tftest.HashTree(t, filepath.Dir(opts.Dir))); diff != "" {
		t.Errorf("the stack changed:\n%s", diff)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
}

// planOnce makes a normal plan in a session of its own.
func planOnce(t *testing.T, opts terraform.Options) (result *tfjson.Plan, notes string) {
	t.Helper()
	withSession(t, opts, func(s *terraform.Session) {
		result = plan(t, s, terraform.Normal)
		notes = strings.Join(s.Notes(), "\n")
	})
	return result, notes
}

// failedPlan returns the error of a plan that must fail and leave no plan.
func failedPlan(t *testing.T, opts terraform.Options) (failure *terraform.Error) {
	t.Helper()
	withSession(t, opts, func(s *terraform.Session) {
		result, err := s.Plan(t.Context(), terraform.RefreshOnly)
		if result != nil || !errors.As(err, &failure) {
			t.Fatalf("Plan() = %v, %v; want only a *terraform.Error", result, err)
		}
	})
	return failure
}

func plan(t *testing.T, s *terraform.Session, mode terraform.Mode) *tfjson.Plan {
	t.Helper()
	result, err := s.Plan(t.Context(), mode)
	must(t, err)
	var decoded tfjson.Plan
	must(t, decoded.UnmarshalJSON([]byte(read(t, result.JSONPath))))
	return &decoded
}

// wantChanges checks the addresses that a normal plan would change.
func wantChanges(t *testing.T, p *tfjson.Plan, want ...string) {
	t.Helper()
	var got []string
	for _, change := range p.ResourceChanges {
		if !change.Change.Actions.NoOp() {
			got = append(got, change.Address)
		}
	}
	if len(p.ResourceChanges) == 0 || !slices.Equal(got, want) {
		t.Errorf("the plan changes %v of %d objects, want %v", got, len(p.ResourceChanges), want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%s", part, text)
		}
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
