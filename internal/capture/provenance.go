package capture

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/evidence"
)

// The names of the pieces of evidence, in a bundle and in a report's provenance.
const (
	stateFile    = "state.json"
	refreshFile  = "plan-refresh-only.json"
	normalFile   = "plan.json"
	unmaskedFile = "plan-unmasked.json"
	trialFile    = "plan-with-moves.json"
	assessedFile = "plan-assessment.json"
	schemaFile   = "schema.json"
	lockFile     = "lock.hcl"
)

// recorded passes evidence to its reader, and notes its digest and content as
// far as they are wanted. The reader returns the evidence's name, or "".
func (g *Gatherer) recorded(r io.Reader, read func(io.Reader) (string, error)) error {
	if !g.Needs.Provenance {
		_, err := read(r)
		return err
	}
	hash, content := sha256.New(), &bytes.Buffer{}
	r = io.TeeReader(r, hash)
	if g.contents != nil {
		r = io.TeeReader(r, content)
	}
	name, err := read(r)
	if name == "" { // it was refused, so the rest may be without end
		return err
	}
	if _, restErr := io.Copy(io.Discard, r); restErr == nil {
		g.digests[name] = hex.EncodeToString(hash.Sum(nil))
		if g.contents != nil {
			g.contents[name] = content.Bytes()
		}
	}
	return err
}

// describe says when and from what the evidence was gathered. A bundle has
// brought its own account.
func (g *Gatherer) describe(ctx context.Context) {
	if g.Provenance == nil {
		g.Provenance = &evidence.Provenance{CapturedAt: g.Now}
		if g.Code != nil {
			checkout, _ := git.Describe(ctx, g.inRepository(), g.Driver.Env)
			g.Provenance.GitRevision, g.Provenance.GitDirty = checkout.Revision, checkout.Dirty
		}
	}
	if g.Code != nil {
		g.digests["code"] = digestOfAll(g.Code.Sources)
	}
	g.Provenance.Digests = g.digests
}

// digestOfAll is the SHA-256 of what sha256sum prints for the code's files, in
// order. Variable files are left out, since a digest lets a short secret be guessed.
func digestOfAll(files map[string][]byte) string {
	var list bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.Contains(name, ".tfvars") && !strings.HasSuffix(name, "/modules.json") {
			fmt.Fprintf(&list, "%s  %s\n", bundle.Digest(files[name]), name)
		}
	}
	return bundle.Digest(list.Bytes())
}

// pathInRepository returns a folder as a slash path from the root of its git
// repository, or "" outside one. It starts no process.
func pathInRepository(folder string) string {
	full, _ := filepath.Abs(folder) // "" is in no repository
	relative, err := filepath.Rel(git.Root(full), full)
	if err != nil {
		return ""
	}
	return filepath.ToSlash(relative)
}
