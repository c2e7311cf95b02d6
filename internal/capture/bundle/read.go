package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// ErrNotBundle is for a path that holds something else.
var ErrNotBundle = errors.New("not an evidence bundle")

const (
	maxManifest = 64 << 20
	// maxHeld bounds the files that are read whole and at once, which are code.
	maxHeld = 256 << 20
)

// Bundle is stored evidence whose digests have been checked.
type Bundle struct {
	Manifest
	// Digest is that of the manifest, and so stands for the whole bundle.
	Digest string
	path   string
}

// Open checks every file of a bundle against its manifest.
func Open(location string) (*Bundle, error) {
	b := &Bundle{path: location}
	err := b.with(func(files fs.FS) error {
		if err := b.readManifest(files); err != nil {
			return err
		}
		return b.verify(files)
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Bundle) with(use func(fs.FS) error) error {
	info, err := os.Stat(b.path)
	if err == nil && info.IsDir() {
		return use(os.DirFS(b.path))
	}
	if err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return ErrNotBundle
	}
	archive, err := zip.OpenReader(b.path)
	if err != nil {
		return ErrNotBundle
	}
	defer archive.Close()
	return use(archive)
}

func (b *Bundle) readManifest(files fs.FS) error {
	text, err := readAtMost(files, manifestName, maxManifest)
	sealed, sealErr := readAtMost(files, sealName, maxManifest)
	var head struct {
		Kind          string `json:"kind"`
		FormatVersion int    `json:"format_version"`
	}
	ours := err == nil && json.Unmarshal(text, &head) == nil && head.Kind == kind
	if _, factsErr := fs.Stat(files, FactsName); !ours && (sealErr != nil || factsErr != nil) {
		return ErrNotBundle
	}
	if head.FormatVersion > formatVersion {
		return fmt.Errorf("the bundle has format %d, and this release reads up to %d: upgrade tfstrata", head.FormatVersion, formatVersion)
	}
	if !ours || !bytes.Equal(sealed, seal(text)) || json.Unmarshal(text, &b.Manifest) != nil {
		return altered(manifestName, "does not match "+sealName)
	}
	b.Digest = Digest(text)
	return nil
}

func altered(name, how string) error {
	return fmt.Errorf("the bundle was altered after its capture: %s %s; use an untouched copy, or capture again", name, how)
}

func (b *Bundle) verify(files fs.FS) error {
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		file, err := files.Open(name)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
			return altered(name, "is missing")
		} else if err != nil {
			return err
		}
		hash := sha256.New()
		n, err := io.Copy(hash, io.LimitReader(file, input.MaxSize+1))
		_ = file.Close() // it was only read
		if n > input.MaxSize {
			return fmt.Errorf("%s: %w", name, input.ErrTooLarge)
		}
		if err != nil || hex.EncodeToString(hash.Sum(nil)) != b.Files[name] {
			return altered(name, "does not match its SHA-256 in the manifest")
		}
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		// File managers leave hidden files about.
		known := b.Files[name] != "" || name == manifestName || name == sealName || strings.HasPrefix(path.Base(name), ".")
		if err == nil && !known && !entry.IsDir() {
			return altered(name, "is not in the manifest")
		}
		return err
	})
}

// Has reports whether the bundle holds a file.
func (b *Bundle) Has(name string) bool { return b.Files[name] != "" }

// Read passes one file to a reader.
func (b *Bundle) Read(name string, read func(io.Reader) error) error {
	return b.with(func(files fs.FS) error {
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return read(file)
	})
}

// ReadAll returns the files that a map names, under that map's keys.
func (b *Bundle) ReadAll(names map[string]string) (map[string][]byte, error) {
	contents := make(map[string][]byte, len(names))
	left := int64(maxHeld)
	return contents, b.with(func(files fs.FS) (err error) {
		for key, name := range names {
			if !b.Has(name) {
				return altered(name, "is not in the manifest")
			}
			if contents[key], err = readAtMost(files, name, left); err != nil {
				return err
			}
			left -= int64(len(contents[key]))
		}
		return nil
	})
}

func readAtMost(files fs.FS, name string, limit int64) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s takes the bundle's code past the limit of 256 MiB: check that it is the right bundle", name)
	}
	return content, err
}
