//go:build install && linux

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// realGo returns the path of go, and the variables that let it use the user's caches under another HOME.
func realGo(t *testing.T) (program string, env []string) {
	names := []string{"GOROOT", "GOCACHE", "GOMODCACHE", "GOPROXY"}
	values := strings.Split(runIn(t, ".", nil, "go", append([]string{"env"}, names...)...), "\n")
	for i, name := range names {
		env = append(env, name+"="+values[i])
	}
	return filepath.Join(values[0], "bin", "go"), env
}

func TestInstallByTheAction(t *testing.T) {
	g := newGitHubProject(t)
	program, env := realGo(t)
	g.runner.Programs["go"], g.runner.Env = program, slices.Concat(g.Env, env, []string{"GOOS=windows"})
	g.describe("outside")
	workflow := inputs{"targets": "stack", "terraform-version": "1.15.5"}.workflow()
	wantHolds(t, g.ends(workflow, true, "2").Log, "tfstrata version source-")
	wantHolds(t, g.ends(workflow, true, "2").Log, "Using the build of an earlier run")
}

func TestInstallOnGitLab(t *testing.T) {
	g := newGitLabProject(t)
	program, env := realGo(t)
	g.path, env = filepath.Dir(program)+":"+g.path, append(env, fromThisCheckout(t)...)
	var builds []string
	for range 2 {
		run, _ := g.job("tfstrata-install", "schedule", env)
		run.exits(0)
		builds = append(builds, runIn(t, g.checkout, nil, "stat", "--format=%y", ".tfstrata/bin/tfstrata"))
	}
	wantEqual(t, "the time of the build after a second job", builds[1], builds[0])
	auditsAStack(t, g.checkout+"/.tfstrata/bin/tfstrata")
}

// With no Docker at hand, this runs the Dockerfile's build on the files that .dockerignore lets in.
func TestInstallFromTheImagesSources(t *testing.T) {
	context := t.TempDir()
	runIn(t, "../..", nil, "cp", slices.Concat([]string{"-R"}, linesOf(fileText(t, "../../.dockerignore"), "!"), []string{context})...)
	runIn(t, context, nil, "find", ".", "(", "-name", "testdata", "-o", "-name", "*_test.go", ")", "-prune", "-exec", "rm", "-r", "{}", "+")
	build := regexp.MustCompile(`RUN (.* go build .*)`).FindStringSubmatch(fileText(t, "../../Dockerfile"))[1]
	env := append(os.Environ(), "TARGETOS=linux", "TARGETARCH="+runtime.GOARCH, "VERSION=v1.2.3")
	runIn(t, context, env, "sh", "-c", strings.Replace(build, "-o /", "-o ./", 1))
	wantEqual(t, "version", runIn(t, context, nil, "./tfstrata", "--version"), "tfstrata version v1.2.3\n")
}

// A docker that runs nothing shows what goreleaser would hand to the real one.
func TestInstallHandsDockerTheReleasedBinary(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	docker := shimmed(t, tftest.Binary{Name: "docker", Path: "true"}, `case "$*" in *" build "*) { echo "$*"; ls; ./tfstrata --version; } >>`+log+";; esac")
	release(t, []string{"PATH=" + filepath.Dir(docker.Path) + ":" + os.Getenv("PATH")})
	wantHolds(t, fileText(t, log), "--platform=linux/"+runtime.GOARCH, "--build-arg=BINARY=release", "tfstrata:1.2.3-"+runtime.GOARCH,
		"Dockerfile\ntfstrata\ntfstrata version v1.2.3\n")
}
