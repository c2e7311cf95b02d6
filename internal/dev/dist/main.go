// Command dist builds the release archives and their checksums. `make dist` runs
// it in the root of the repository.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	program      = "./cmd/tfstrata"
	allPlatforms = "darwin/amd64 darwin/arm64 linux/amd64 linux/arm64 windows/amd64 windows/arm64"
)

// release is what all archives share.
type release struct {
	version string
	time    time.Time
	files   []file
}

func main() {
	version := flag.String("version", "", "the version to stamp (default: what git describes)")
	platforms := flag.String("platforms", allPlatforms, "the OS/ARCH pairs to build for")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*version, strings.Fields(*platforms), *out); err != nil {
		log.Fatal("dist: ", err)
	}
}

func run(version string, platforms []string, out string) error {
	r, err := newRelease(version)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		name, archive, err := r.archive(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), checksums, 0o644)
}

func newRelease(version string) (r release, err error) {
	if r.version = version; version == "" {
		described, err := output(nil, "git", "describe", "--tags", "--always", "--dirty")
		if err != nil {
			return r, fmt.Errorf("%w: outside a git checkout, run `make dist VERSION=v1.2.3`", err)
		}
		r.version = strings.TrimSpace(string(described))
	}
	if r.time, err = releaseTime(); err != nil {
		return r, err
	}
	r.files, err = sharedFiles()
	return r, err
}

// releaseTime is that of the commit, so that one commit gives one set of checksums.
func releaseTime() (time.Time, error) {
	epoch := os.Getenv("SOURCE_DATE_EPOCH")
	if epoch == "" {
		committed, _ := output(nil, "git", "log", "-1", "--format=%ct") // with none, parsing fails
		epoch = strings.TrimSpace(string(committed))
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return time.Time{}, errors.New("the files have no date: set SOURCE_DATE_EPOCH to a number of seconds")
	}
	return time.Unix(seconds, 0).UTC(), nil
}

func sharedFiles() (files []file, err error) {
	for _, name := range []string{"LICENSE", "README.md"} {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, content, 0o644})
	}
	// Each shell looks for its own name.
	for _, c := range []struct{ shell, name string }{
		{"bash", "tfstrata.bash"}, {"fish", "tfstrata.fish"}, {"powershell", "tfstrata.ps1"}, {"zsh", "_tfstrata"},
	} {
		script, err := output([]string{"CGO_ENABLED=0"}, "go", "run", "-trimpath", program, "completion", c.shell)
		if err != nil {
			return nil, err
		}
		files = append(files, file{"completions/" + c.name, script, 0o644})
	}
	return files, nil
}

// archive builds the program for a platform, and packs it in a folder that has
// the archive's name.
func (r release) archive(platform string) (name string, content []byte, err error) {
	goos, goarch, _ := strings.Cut(platform, "/")
	binary, err := r.build(goos, goarch)
	if err != nil {
		return "", nil, err
	}
	executable, suffix, pack := "tfstrata", ".tar.gz", packTar
	if goos == "windows" {
		executable, suffix, pack = "tfstrata.exe", ".zip", packZip
	}
	folder := strings.Join([]string{"tfstrata", strings.TrimPrefix(r.version, "v"), goos, goarch}, "_")
	content, err = pack(folder, append([]file{{executable, binary, 0o755}}, r.files...), r.time)
	return folder + suffix, content, err
}

func (r release) build(goos, goarch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "tfstrata-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "tfstrata")
	env := []string{"CGO_ENABLED=0", "GOOS=" + goos, "GOARCH=" + goarch}
	if _, err := output(env, "go", "build", "-trimpath", "-ldflags=-s -w -X main.version="+r.version, "-o", binary, program); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

func output(env []string, name string, args ...string) ([]byte, error) {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", name, args[0], err)
	}
	return out, nil
}
