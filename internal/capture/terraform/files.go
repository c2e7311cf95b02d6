package terraform

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// under returns path as seen from dir.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// absolute returns path as seen from the process's working directory, or
// unchanged if that directory is gone.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// resolve returns the absolute form of path, with no links in it.
func resolve(path string) (string, error) {
	return filepath.EvalSymlinks(absolute(path))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// glob matches a pattern below dir, whose own name is not a pattern. It returns
// slash-separated paths relative to dir.
func glob(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // fails only on a malformed pattern
	return names
}

// readHead returns at most the first limit bytes of a file, or nothing.
func readHead(path string, limit int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, limit))
	return head
}

// readJSON decodes a file. On failure it returns the zero value.
func readJSON[T any](path string) (T, error) {
	var document, zero T
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &document)
	}
	if err != nil {
		return zero, err
	}
	return document, nil
}

func writeJSON[T any](path string, document T) error {
	content, err := json.Marshal(document)
	if err != nil {
		return err
	}
	return writeFile(path, content)
}

func writeFile(path string, content []byte) error {
	return writeStream(path, bytes.NewReader(content))
}

func writeStream(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// copyIfPresent copies the small file name from one folder to another.
func copyIfPresent(from, to, name string) error {
	content, err := os.ReadFile(filepath.Join(from, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(to, name), content)
}

// linkOrCopy makes a folder appear at a second path. Links need a privilege on
// Windows.
func linkOrCopy(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(from, to); err == nil {
		return nil
	}
	return os.CopyFS(to, os.DirFS(from))
}

// storeInCache lets fill create a file or folder under a temporary name, then
// moves it to path, so that other sessions see all of it or none. It reports no
// failure, because a missing cache entry costs only time.
func storeInCache(path string, fill func(temp string) error) {
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return
	}
	defer os.RemoveAll(dir)
	temp := filepath.Join(dir, "new")
	if err := fill(temp); err == nil {
		_ = os.Rename(temp, path)
	}
}

// sink writes to a file and keeps its first error for Close. terraform-exec
// stops reading a child's output when a write fails, which blocks the child.
type sink struct {
	file *os.File
	err  error
}

func (s *sink) Write(p []byte) (int, error) {
	if s.err == nil {
		_, s.err = s.file.Write(p)
	}
	return len(p), nil
}

func (s *sink) Close() error { return errors.Join(s.err, s.file.Close()) }
