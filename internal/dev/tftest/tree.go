package tftest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// HashTree describes every file, folder and link under dir, by relative path.
// Two results are equal only if names, modes, contents and link targets are.
// Links are not followed.
func HashTree(t testing.TB, dir string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil {
			tree[name], err = describe(filepath.Join(dir, name))
		}
		return err
	}))
	return tree
}

// StampTree is [HashTree] with the modification time of each entry too.
func StampTree(t testing.TB, dir string) map[string]string {
	t.Helper()
	tree := HashTree(t, dir)
	for name := range tree {
		info, err := os.Lstat(filepath.Join(dir, name))
		must(t, err)
		tree[name] += " " + info.ModTime().String()
	}
	return tree
}

func describe(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	switch mode := info.Mode(); {
	case mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return fmt.Sprintf("%s -> %s", mode, target), err
	case mode.IsRegular():
		content, err := os.ReadFile(path)
		return fmt.Sprintf("%s %x", mode, sha256.Sum256(content)), err
	default:
		return mode.String(), nil
	}
}
