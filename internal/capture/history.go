package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/capture/snapshots"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// historian fills in the evidence on many snapshots.
type historian struct {
	// request serves for the targets that are more than a plain file.
	request Request
	*evidence.History
	secrets *redact.Redactor
	seen    map[string]bool
	cache   snapshots.Cache
	// scannedTimes are those of the entries from bundles and URLs, by name.
	scannedTimes map[string]evidence.Time
}

// History finds the snapshots in files, folders, bundles and URLs, and in the git
// history of the committed paths. It reads each for its serial and its secrets,
// and keeps only a digest of each distinct object. It never starts Terraform.
func History(ctx context.Context, request Request, targets, committed []string) (*evidence.History, *redact.Redactor) {
	h := newHistorian(request, filepath.ToSlash(strings.Join(slices.Concat(committed, targets), ", ")))
	if len(h.Errors) > 0 {
		committed, targets = nil, nil
	}
	for _, path := range committed {
		h.addCommitted(ctx, path)
	}
	for _, target := range targets {
		h.addTarget(ctx, target)
	}
	entries := h.withoutCopies(ctx, h.ordered())
	h.date(entries)
	h.Steps = h.steps(ctx, entries)
	return h.History, h.secrets
}

func newHistorian(request Request, name string) *historian {
	schemas := New(request)
	if request.Files.Schema != "" {
		schemas.readFile(request.Files.Schema, aSchema)
	}
	request.Files, request.Needs = Files{}, evidence.Needs{State: true}
	h := &historian{request: request, secrets: redact.New(), seen: map[string]bool{}, scannedTimes: map[string]evidence.Time{}}
	h.History = &evidence.History{Name: name, Label: labelOf(name), Schemas: schemas.Schemas, Errors: schemas.Errors}
	h.secrets.UseSchemas(h.Schemas)
	return h
}

func (h *historian) fail(name string, err error) {
	h.Errors = append(h.Errors, unreadable(name, err).Error())
}

func (h *historian) addCommitted(ctx context.Context, path string) {
	versions, err := git.History(ctx, path, h.request.Driver.Env)
	if errors.Is(err, git.ErrShallow) {
		h.NotChecked = append(h.NotChecked, fmt.Sprintf("the whole history of %s: %v", path, err))
	} else if err != nil {
		h.Errors = append(h.Errors, err.Error())
	}
	for _, version := range versions {
		name := fmt.Sprintf("%s@%.10s", filepath.ToSlash(path), version.Commit)
		h.add(ctx, &evidence.Entry{Name: name, Committed: path, Commit: version.Commit, Time: version.Time, Source: func(read func(io.Reader) error) error {
			content, err := version.Open()
			if err != nil {
				return err
			}
			defer content.Close()
			return read(content)
		}}, true)
	}
}

func (h *historian) addTarget(ctx context.Context, target string) {
	info, err := os.Stat(target)
	switch {
	case target == "-" || store.IsURL(target) || err == nil && !info.IsDir() && !info.Mode().IsRegular():
		h.addScanned(ctx, target)
	case err != nil:
		h.fail(target, err)
	default:
		h.addPath(ctx, filepath.Clean(target), info, true)
	}
}

// addPath adds a file, or all that is below a folder. It does not enter
// .terraform, whose modules bring the states of their own tests.
func (h *historian) addPath(ctx context.Context, path string, info fs.FileInfo, given bool) {
	if h.seen[path] {
		return
	}
	h.seen[path] = true
	if _, err := bundle.Open(path); !errors.Is(err, bundle.ErrNotBundle) {
		h.addScanned(ctx, path)
		return
	}
	if !info.IsDir() {
		name := filepath.Base(path)
		meant := given || strings.Contains(name, "tfstate")
		h.add(ctx, &evidence.Entry{Name: filepath.ToSlash(path), Source: fileSource(path, info)}, meant)
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		h.fail(path, err)
	}
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		switch info, err := os.Stat(inner); {
		case entry.Name() == ".git" || entry.Name() == ".terraform":
		case err == nil && (entry.IsDir() || info.Mode().IsRegular()):
			h.addPath(ctx, inner, info, false)
		default:
			h.Skipped++ // a link to a folder or to nothing, or a pipe
		}
	}
}

// addScanned adds a bundle, a stream or a URL.
func (h *historian) addScanned(ctx context.Context, target string) {
	request := h.request
	request.Target, request.Offline = target, request.Offline || !store.IsURL(target)
	stack := New(request)
	stack.Scan(ctx, func(*state.Object) {})
	h.secrets.Merge(stack.allSecrets())
	switch {
	case len(stack.Errors) > 0:
		h.Errors = append(h.Errors, stack.Errors...)
	case stack.Reread == nil:
		h.Skipped++
	default:
		h.scannedTimes[filepath.ToSlash(target)] = stack.stateTime()
		h.add(ctx, &evidence.Entry{Name: filepath.ToSlash(target), Source: stack.Reread}, true)
	}
}

// add reads a snapshot. What breaks off before it shows what it is counts as a
// damaged state only where it is meant to be one.
func (h *historian) add(ctx context.Context, entry *evidence.Entry, meant bool) {
	if ctx.Err() != nil && len(h.Errors) > 0 {
		return
	}
	s, err := h.learnFrom(ctx, entry)
	_, damaged := errors.AsType[*input.Damage](err)
	switch {
	case errors.Is(err, state.ErrNotState) && meant && isBroken(entry):
		h.fail(entry.Name, err)
	case errors.Is(err, state.ErrNotState), errors.Is(err, state.ErrNoState), errors.Is(err, state.ErrBackendStub),
		damaged && !meant && s.Version == 0 && s.Lineage == "":
		h.Skipped++
	case err != nil:
		h.fail(entry.Name, err)
	case s.Shown:
		h.NotChecked = append(h.NotChecked, entry.Name+": `show -json` records no serial or lineage, so it has no place in a timeline; use `tfstrata diff`")
	default:
		h.addSound(ctx, entry, s)
	}
}

func (h *historian) addSound(ctx context.Context, entry *evidence.Entry, s *state.State) {
	if err := h.summarize(ctx, entry, s); err != nil {
		h.fail(entry.Name, err)
		return
	}
	h.Entries = append(h.Entries, entry)
}

// learnFrom is the first reading of a snapshot.
func (h *historian) learnFrom(ctx context.Context, entry *evidence.Entry) (*state.State, error) {
	reader := h.cache.NewReader()
	return readSource(ctx, entry.Source, state.ReadOptions{Visit: func(object *state.Object) {
		if !reader.Visit(object, "") {
			return
		}
		h.secrets.LearnObject(object)
		if h.request.Watch != nil {
			h.request.Watch(object)
		}
	}})
}

// summarize ends that of one which is sound.
func (h *historian) summarize(ctx context.Context, entry *evidence.Entry, s *state.State) error {
	entry.Summary = compare.Summarize(s)
	h.secrets.LearnOutputs(s.Outputs)
	if !redact.LacksMarks(s.TerraformVersion) {
		return nil
	}
	return unmarkedState{s, entry.Source, h.request.Driver.CacheDir, nil}.learn(ctx, h.secrets)
}

// isBroken tells a state that is past reading from a file of another kind.
func isBroken(entry *evidence.Entry) bool {
	var kind input.Kind
	_ = entry.Source(func(r io.Reader) (err error) { // it has just been read
		kind, _, err = input.Sniff(r)
		return err
	})
	name := strings.TrimSuffix(strings.TrimSuffix(entry.Name, ".gz"), ".backup")
	return kind == input.State || kind == input.Unknown && (entry.Commit != "" || strings.HasSuffix(name, ".tfstate"))
}
