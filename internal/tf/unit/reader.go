// Package unit reads Terragrunt's units and stack files without running Terragrunt. What
// takes a program, a cloud or another unit's state to tell is left unknown.
package unit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// The names of Terragrunt's files and folders.
const (
	ConfigFile = "terragrunt.hcl"
	StackFile  = "terragrunt.stack.hcl"
	CacheDir   = ".terragrunt-cache"
	StackDir   = ".terragrunt-stack"
	valuesFile = "terragrunt.values.hcl"
)

// Reader reads units by their absolute paths. It sees the units of stack files where
// Terragrunt would generate them, whether or not it has. It is not safe for concurrent use.
type Reader struct {
	files config.Files
	env   []string
	// repository is the root of the git repository, or "".
	repository string
	parsed     map[string]parsedFile
	stacks     map[string]*expansion
	// meter, chain and passed are those of the unit that is being read. passed is the first limit that it has passed.
	meter  *limit.Meter
	chain  int
	passed error
}

// NewReader returns a reader of the files on a disk or at a git revision.
func NewReader(files config.Files, env []string, repository string) *Reader {
	return &Reader{files: files, env: env, repository: repository, parsed: map[string]parsedFile{}, stacks: map[string]*expansion{}, meter: new(limit.Meter)}
}

// IsUnit reports whether a folder is a unit. Terragrunt's own working copy of one is not: it is a plain root module.
func (r *Reader) IsUnit(dir string) bool {
	if slices.Contains(strings.Split(filepath.ToSlash(dir), "/"), CacheDir) || r.isFile(filepath.Join(dir, ".terragrunt-source-version")) {
		return false
	}
	place := r.placeOf(dir)
	return place != nil && !place.Stack || r.configIn(dir) != ""
}

// IsStack reports whether a folder has a stack file.
func (r *Reader) IsStack(dir string) bool { return r.isFile(filepath.Join(dir, StackFile)) }

// configIn returns the unit's file in a folder, or "".
func (r *Reader) configIn(dir string) string {
	for _, name := range []string{ConfigFile, ConfigFile + ".json"} {
		if file := filepath.Join(dir, name); r.isFile(file) {
			return file
		}
	}
	return ""
}

func (r *Reader) isFile(name string) bool {
	_, err := r.read(name)
	return err == nil || errors.Is(err, fs.ErrPermission) || errors.Is(err, limit.ErrFileSize) || errors.Is(err, limit.ErrNotRegular)
}

func (r *Reader) exists(name string) bool {
	_, err := r.files.ReadDir(r.Locate(name))
	return err == nil || r.isFile(name)
}

func (r *Reader) read(name string) ([]byte, error) { return r.files.ReadFile(r.Locate(name)) }

// Locate returns the path that a generated one is copied from, and any other as it is.
func (r *Reader) Locate(name string) string {
	for dir := name; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if place := r.placeOf(dir); place != nil && place.Source != "" {
			return filepath.Join(place.Source, strings.TrimPrefix(name, dir))
		}
	}
	return name
}

// under returns a path as seen from a folder.
func under(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
