// Package planfile reads the archive that `plan -out` writes, which spares a
// `show` and with it a start of every provider. Its layout is internal to Terraform,
// so callers hold what they read against a documented output, and can do without it.
package planfile

import (
	"archive/zip"
	"io"
)

// File is the path of a plan file. One that is encrypted or was made remotely is no archive, and gives only errors.
type File string

// The entries of the archive.
const (
	planEntry      = "tfplan"
	refreshedEntry = "tfstate"
	previousEntry  = "tfstate-prev"
)

// IsArchive reports whether the file is a plan that can be opened.
func (f File) IsArchive() bool {
	entry, err := f.open(planEntry)
	if err == nil {
		entry.Close()
	}
	return err == nil
}

// Refreshed opens the state after the refresh and the moves, which has the stored serial and lineage.
func (f File) Refreshed() (io.ReadCloser, error) { return f.open(refreshedEntry) }

func (f File) open(name string) (io.ReadCloser, error) {
	archive, err := zip.OpenReader(string(f))
	if err != nil {
		return nil, err
	}
	entry, err := archive.Open(name)
	if err != nil {
		archive.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{entry, archive}, nil
}

// decode reads one entry.
func decode[T any](f File, name string, read func(io.Reader) (T, error)) (decoded T, err error) {
	entry, err := f.open(name)
	if err != nil {
		return decoded, err
	}
	defer entry.Close()
	return read(entry)
}
