package lockfile

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
)

// Hash is the checksum of a provider package for one platform, written
// "scheme:value". It does not say which platform, so a package that matches
// none of a provider's hashes may be for a platform that was never recorded.
type Hash string

// Scheme returns the text before the colon, or "" if there is no colon: "h1"
// for a hash of the package's files, "zh" for a hash of its zip archive. Other
// schemes are valid in a lock file, but cannot be checked.
func (h Hash) Scheme() string {
	scheme, _, ok := strings.Cut(string(h), ":")
	if !ok {
		return ""
	}
	return scheme
}

// HashDir returns the h1 hash of an unpacked package. The path may be a link,
// as it is where init used a plugin cache or a mirror.
func HashDir(path string) (Hash, error) {
	h1, err := hashDir(path)
	if err != nil {
		return "", fmt.Errorf("hashing the provider package in %s: %w", path, err)
	}
	return Hash(h1), nil
}

func hashDir(path string) (string, error) {
	dir, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	names, err := dirhash.DirFiles(dir, "")
	if err != nil {
		return "", err
	}
	return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) {
		return openRegular(filepath.Join(dir, name))
	})
}

// HashZip returns both hashes of a packed package: h1 of the files that it
// unpacks to, and zh of the archive itself.
func HashZip(path string) (h1, zh Hash, err error) {
	if h1, zh, err = hashZip(path); err != nil {
		return "", "", fmt.Errorf("hashing the provider archive %s: %w", path, err)
	}
	return h1, zh, nil
}

func hashZip(path string) (h1, zh Hash, err error) {
	file, err := openRegular(path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	digest := sha256.New()
	size, err := io.Copy(digest, file)
	if err != nil {
		return "", "", err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return "", "", err
	}
	h1, err = hashEntries(archive)
	return h1, Hash(fmt.Sprintf("zh:%x", digest.Sum(nil))), err
}

// hashEntries leaves out entries for folders. dirhash.HashZip counts them, and
// then disagrees with the hash of the unpacked package, which init records.
func hashEntries(archive *zip.Reader) (Hash, error) {
	var names []string
	entries := map[string]*zip.File{}
	for _, entry := range archive.File {
		if !entry.FileInfo().IsDir() {
			names = append(names, entry.Name)
			entries[entry.Name] = entry
		}
	}
	h1, err := dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return entries[name].Open() })
	return Hash(h1), err
}

// openRegular refuses pipes and devices, which could be read for ever.
func openRegular(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.Open(path)
}
