package tftest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Env returns a complete environment, as KEY=value, in which both binaries
// install providers from the mirror alone and the fixture provider keeps its
// objects in the folder cloud. None of the user's settings is inherited.
func Env(t testing.TB, cloud string) []string {
	t.Helper()
	home := t.TempDir()
	config := filepath.Join(home, "cli.tfrc")
	writeFile(t, config, fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror(t)))

	env := []string{
		"PATH=" + strings.Join([]string{filepath.Join(toolsDir, "bin"), os.Getenv("PATH")}, string(os.PathListSeparator)),
		"HOME=" + home,
		"XDG_CACHE_HOME=" + filepath.Join(home, ".cache"),
		"CHECKPOINT_DISABLE=1",
		"AWS_EC2_METADATA_DISABLED=true",
		"TF_CLI_CONFIG_FILE=" + config,
		"FIXTURE_CLOUD=" + cloud,
	}
	// Windows starts no program without these.
	for _, key := range []string{"SYSTEMROOT", "PATHEXT", "TEMP"} {
		if value, ok := os.LookupEnv(key); ok {
			env = append(env, key+"="+value)
		}
	}
	return env
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
