//go:build install && unix

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

const modulePath = "github.com/tfstrata/tfstrata"

// auditsAStack has an installed program find drift in a live stack.
func auditsAStack(t *testing.T, program string) {
	t.Helper()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + `resource "fixture_object" "web" {
  name = "web"
  size = 1
}`})
	s.Apply()
	s.Edit("web", func(object map[string]any) { object["size"] = 2 })
	found := outcome{t: t, stdout: runIn(t, s.Dir, s.Env, program, "audit", "--binary", bin.Path, "--format", "json")}.stack()
	wantEqual(t, "drift", verdicts(found), []string{"fixture_object.web size unmasked reverts"})
}

// release has goreleaser make v1.2.3 for this platform, and returns its folder.
func release(t *testing.T, env []string, flags ...string) (dir string) {
	dir = t.TempDir()
	// goreleaser has no flag to release for one platform, or into another folder.
	config := filepath.Join(t.TempDir(), "goreleaser.yaml")
	narrow := strings.NewReplacer("[darwin, linux, windows]", "["+runtime.GOOS+"]", "[amd64, arm64]", "["+runtime.GOARCH+"]", "bin/release", dir)
	succeed(t, os.WriteFile(config, []byte(narrow.Replace(fileText(t, "../../.goreleaser.yaml"))), 0o600))
	env = slices.Concat(os.Environ(), env, []string{"VERSION=v1.2.3", "SOURCE_DATE_EPOCH=1769860800", "DATE=2026-01-31T12:00:00Z"})
	runIn(t, "../..", env, "goreleaser", append([]string{"release", "--snapshot", "--config", config}, flags...)...)
	return dir
}

func TestInstallFromAnArchive(t *testing.T) {
	dir := release(t, nil, "--skip=docker")
	name := "tfstrata_1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	sum := sha256.Sum256([]byte(fileText(t, filepath.Join(dir, name+".tar.gz"))))
	wantEqual(t, "checksums", fileText(t, filepath.Join(dir, "SHA256SUMS")), fmt.Sprintf("%x  %s.tar.gz\n", sum, name))
	runIn(t, dir, nil, "tar", "-xzf", name+".tar.gz")
	for _, file := range []string{"LICENSE", "README.md", "completions/tfstrata.bash", "completions/_tfstrata"} {
		if fileText(t, filepath.Join(dir, name, file)) == "" {
			t.Errorf("%s is empty", file)
		}
	}
	program := filepath.Join(dir, name, "tfstrata")
	wantEqual(t, "version", runIn(t, dir, nil, program, "--version"), "tfstrata version v1.2.3\n")
	auditsAStack(t, program)
}

const importer = `package main

import (
	"fmt"
	"os"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/lockfile"
	"github.com/tfstrata/tfstrata/state"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func main() {
	dir := os.Args[1]
	s := must(state.Read(must(os.Open(dir+"/state.json")), state.ReadOptions{}))
	plan := must(drift.ReadPlan(must(os.Open(dir + "/refresh-only.json"))))
	lock := must(lockfile.Parse("lock.hcl", must(os.ReadFile(dir+"/lock.hcl"))))
	fmt.Println(s.Counts().Managed > 0, len(drift.Classify(drift.Input{Refresh: plan}).Changes) > 0, lock.Providers[0].Version)
}
`

// fromThisCheckout returns variables with which Go fetches the last commit as if it were published.
// The module cache is a new one, filled from the user's, which gains no such version.
func fromThisCheckout(t *testing.T) []string {
	checkout, err := filepath.Abs("../..")
	succeed(t, err)
	current := strings.Split(runIn(t, checkout, nil, "go", "env", "GOMODCACHE", "GOPROXY"), "\n")
	return []string{
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + checkout + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
		"GOPRIVATE=" + modulePath, "GONOPROXY=" + modulePath, "GOSUMDB=off", "GOPROXY=file://" + current[0] + "/cache/download," + current[1],
		"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw -trimpath",
	}
}

func TestInstallFromGit(t *testing.T) {
	capture, err := filepath.Abs("../../fixtures/demo/capture")
	succeed(t, err)
	dir := folderOf(t, map[string]string{"importer/main.go": importer})
	env := slices.Concat(os.Environ(), fromThisCheckout(t), []string{"CGO_ENABLED=0", "GOBIN=" + dir})

	runIn(t, dir, env, "go", "install", modulePath+"/cmd/tfstrata@latest")
	program := filepath.Join(dir, "tfstrata")
	outcome{t: t, stdout: runIn(t, dir, nil, program, "--version")}.shows("tfstrata version v")
	auditsAStack(t, program)

	dir = filepath.Join(dir, "importer")
	runIn(t, dir, env, "go", "mod", "init", "example.com/importer")
	runIn(t, dir, env, "go", "get", modulePath+"/state", modulePath+"/drift", modulePath+"/lockfile")
	wantEqual(t, "the importer's output", runIn(t, dir, env, "go", "run", ".", capture), "true true 1.0.0\n")
}
