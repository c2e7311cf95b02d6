// Package bundle stores files of evidence with a manifest of their digests, as
// a folder or a zip archive, and refuses to read them once they are altered.
package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// formatVersion is the version of the layout. Every later release reads it.
const formatVersion = 1

// FactsName is a file that every bundle has.
const FactsName = "facts.json"

const (
	kind         = "tfstrata-evidence"
	manifestName = "manifest.json"
	// sealName holds the manifest's own digest, as sha256sum writes it.
	sealName = "manifest.sha256"
)

// Manifest says where evidence came from, and lists its files.
type Manifest struct {
	Kind          string    `json:"kind"`
	FormatVersion int       `json:"format_version"`
	CapturedAt    time.Time `json:"captured_at"`
	Tool          string    `json:"tfstrata_version"`
	Stack         string    `json:"stack"`
	Workspace     string    `json:"workspace"`
	Product       string    `json:"binary,omitempty"`
	Version       string    `json:"binary_version,omitempty"`
	GitRevision   string    `json:"git_revision,omitempty"`
	GitDirty      bool      `json:"git_dirty,omitempty"`
	// Files holds the SHA-256 of each file, by name.
	Files map[string]string `json:"files"`
}

// Digest returns the SHA-256 of content in hex.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func seal(manifest []byte) []byte { return []byte(Digest(manifest) + "  " + manifestName + "\n") }
