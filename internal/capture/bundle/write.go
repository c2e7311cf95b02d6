package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/atomicfile"
)

// Vacant checks that a bundle can be written at a path. Evidence never takes the
// place of anything but an empty folder.
func Vacant(path string) error {
	if _, err := os.Stat(filepath.Dir(filepath.Clean(path))); err != nil {
		return fmt.Errorf("the folder for %s does not exist: create it first", path)
	}
	_, err := os.Lstat(path)
	if entries, dirErr := os.ReadDir(path); err == nil && (dirErr != nil || len(entries) > 0) {
		return fmt.Errorf("%s exists already, and evidence is never overwritten: choose a new name", path)
	}
	return nil
}

// Write stores files for their owner alone: as an archive if the path ends in
// .zip, and otherwise as a folder. It returns the digest of the manifest.
func Write(path string, manifest Manifest, files map[string][]byte) (string, error) {
	if err := Vacant(path); err != nil {
		return "", err
	}
	manifest.Kind, manifest.FormatVersion, manifest.Files = kind, formatVersion, map[string]string{}
	for name, content := range files {
		manifest.Files[name] = Digest(content)
	}
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return "", err
	}
	text = append(text, '\n')
	files = maps.Clone(files)
	files[manifestName], files[sealName] = text, seal(text)
	if strings.EqualFold(filepath.Ext(path), ".zip") {
		return Digest(text), writeZip(path, manifest, files)
	}
	return Digest(text), writeFolder(filepath.Clean(path), files)
}

func writeZip(path string, manifest Manifest, files map[string][]byte) error {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: manifest.CapturedAt}
		header.SetMode(0o600)
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write(files[name])
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return atomicfile.Write(path, buffer.Bytes(), 0o600)
}

func writeFolder(path string, files map[string][]byte) error {
	temp, err := os.MkdirTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	for name, content := range files {
		file := filepath.Join(temp, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err != nil {
			return err
		}
	}
	_ = os.Remove(path) // an empty folder, if anything; Rename says if it is still there
	return os.Rename(temp, path)
}
