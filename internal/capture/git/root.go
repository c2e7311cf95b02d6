package git

import (
	"os"
	"path/filepath"
)

// Root returns the root of the work tree around an absolute path, or "". It starts no process.
func Root(path string) string {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return path
		}
		if path == filepath.Dir(path) {
			return ""
		}
	}
}
