// Package tftest runs real Terraform and OpenTofu against the fixture provider
// in temporary folders, with no network. `make tools` installs what it needs.
package tftest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Binary is an installed Terraform or OpenTofu.
type Binary struct {
	Name string // "terraform" or "tofu"
	Path string
}

var binaryNames = []string{"terraform", "tofu"}

// Each runs test once with each binary, in parallel subtests.
func Each(t *testing.T, test func(t *testing.T, bin Binary)) {
	t.Helper()
	for _, name := range binaryNames {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, binary(t, name))
		})
	}
}

// Terraform returns Terraform, for tests to which the binary makes no difference.
func Terraform(t testing.TB) Binary {
	t.Helper()
	return binary(t, "terraform")
}

// Tofu returns OpenTofu, for tests of what Terraform lacks.
func Tofu(t testing.TB) Binary {
	t.Helper()
	return binary(t, "tofu")
}

func binary(t testing.TB, name string) Binary {
	t.Helper()
	return Binary{Name: name, Path: Program(t, name)}
}

// Program returns the path of a program that `make tools` installs.
func Program(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("it runs %s", name)
	}
	path, err := lookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

// lookPath prefers the pinned binary to the one on PATH.
func lookPath(name string) (string, error) {
	if path, err := exec.LookPath(filepath.Join(toolsDir, "bin", name)); err == nil {
		return path, nil
	}
	return exec.LookPath(name)
}

// mirror returns the filesystem mirror that holds the fixture provider.
func mirror(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(toolsDir, "mirror")
	// Listing the package also ties Go's test cache to this build of the provider.
	files, err := os.ReadDir(filepath.Join(dir, providerPackage))
	if err != nil || len(files) == 0 {
		missing(t, "the fixture provider")
	}
	return dir
}

// providerPackage is the provider's place in a mirror, and in .terraform/providers.
const providerPackage = ProviderAddress + "/1.0.0/" + runtime.GOOS + "_" + runtime.GOARCH

// toolsDir is found at start-up, before a test can change the working folder.
var toolsDir = filepath.Join(moduleRoot(), ".tools")

func moduleRoot() string {
	dir, _ := os.Getwd() // on failure no tool is found, which is reported
	for {
		_, err := os.Stat(filepath.Join(dir, "go.mod"))
		if err == nil || filepath.Dir(dir) == dir {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

// missing skips the test, but not in CI, where a skip would hide lost coverage.
func missing(t testing.TB, what string) {
	t.Helper()
	stop := t.Skipf
	if os.Getenv("CI") != "" {
		stop = t.Fatalf
	}
	stop("%s is not installed: run `make test`, which installs it", what)
}
