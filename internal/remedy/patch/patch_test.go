package patch_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/remedy/patch"
)

// version takes a line with CANARY for a secret, and one with # for private.
func version(text string) patch.Version {
	return patch.Version{Text: text, Privacy: func(line int) patch.Privacy {
		switch text := strings.Split(text, "\n")[line-1]; {
		case strings.Contains(text, "CANARY"):
			return patch.Secret
		case strings.Contains(text, "#"):
			return patch.Private
		default:
			return patch.Open
		}
	}}
}

// Git is the oracle: whatever context is left out, it must arrive at the new text.
func TestGitAppliesEveryPatch(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	wanted, all, refused := map[string]string{}, "", 0
	for n := range 600 {
		name := fmt.Sprint(n, []string{".tf", " b.tf", "é\"\t.tf"}[n%3])
		before, after := drawVersions(random)
		text, err := patch.Of(name, version(before), version(after))
		if _, isSecret := errors.AsType[*patch.SecretError](err); isSecret {
			refused++
			continue
		}
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(before), 0o600)); err != nil {
			t.Fatal(err)
		}
		wanted[name], all = after, all+text
	}
	if strings.Contains(all, "CANARY") || refused == 0 || refused > len(wanted) {
		t.Errorf("%d were refused and %d made, which must quote no secret:\n%s", refused, len(wanted), all)
	}
	git := exec.CommandContext(t.Context(), "git", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin, git.Env = dir, strings.NewReader(all), []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, want := range wanted {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != want {
			t.Errorf("%s is %q, want %q: %v", name, got, want, err)
		}
	}
}

func drawVersions(random *rand.Rand) (before, after string) {
	lines := []string{"a\n", "a\n", "b\n", "}\n", "}\n", "\n", "c\r\n", "# d\n", "# e\n", "-- f\n", "CANARY\n"}
	for range random.IntN(14) {
		line := lines[random.IntN(len(lines))]
		before += line
		if random.IntN(8) > 0 {
			after += line
		}
		if random.IntN(8) == 0 {
			after += lines[random.IntN(len(lines)-1)]
		}
	}
	if random.IntN(4) == 0 {
		before, after = strings.TrimSuffix(before, "\n"), strings.TrimSuffix(after, "\n")
	}
	return before, after
}

func TestManyChangesQuoteNoSecretBetweenThem(t *testing.T) {
	t.Parallel()
	var code strings.Builder
	for n := range 300 {
		fmt.Fprintf(&code, "block%d {\nsize = 1\nzone = 3\nCANARY\n}\n", n)
	}
	got, err := patch.Of("f", version(code.String()), version(strings.ReplaceAll(code.String(), "size = 1", "size = 2")))
	if changes := strings.Count(got, "\n-size = 1\n+size = 2\n zone = 3\n"); err != nil || changes != 300 || strings.Contains(got, "CANARY") {
		t.Errorf("got %v and %d changes, want 300 and no secret:\n%.1000s", err, changes, got)
	}
}

func TestContextStopsAtWhatIsPrivate(t *testing.T) {
	t.Parallel()
	got, err := patch.Of("f", version("a\n# b\nc\nd\n# e\n# f\ng\n"), version("a\n# b\nc\nD\n# e\n# f\ng\n"))
	if want := "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -3,3 +3,3 @@\n c\n-d\n+D\n # e\n"; err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}
