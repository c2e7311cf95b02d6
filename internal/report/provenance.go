package report

import "time"

// Provenance says where the evidence on a stack came from.
type Provenance struct {
	// CapturedAt is when the evidence was gathered.
	CapturedAt  time.Time `json:"captured_at"`
	GitRevision string    `json:"git_revision,omitempty"`
	// GitDirty is set where the work tree differed from that revision.
	GitDirty bool `json:"git_dirty,omitempty"`
	// Bundle is the SHA-256 of the manifest, where the evidence is a bundle.
	Bundle   string   `json:"bundle,omitempty"`
	Evidence []Digest `json:"evidence"`
}

// Digest identifies one piece of evidence.
type Digest struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}
