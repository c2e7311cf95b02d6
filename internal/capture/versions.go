package capture

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/capture/backend"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Window bounds the versions that are read. Its zero value is all of them.
type Window = store.Window

// StoredHistory reads the versions of the state of a root module, a unit or a URL from its store.
// It starts no Terraform. The history can be read until done is called.
func StoredHistory(ctx context.Context, request Request, window Window) (history *evidence.History, secrets *redact.Redactor, done func()) {
	h := newHistorian(request, NameOf(request.Target))
	g, spooled := New(h.request), &spool{}
	if len(h.Errors) == 0 {
		g.withStore(ctx, func(stored *backend.State, about *evidence.Backend) {
			h.Backend = about
			h.addVersions(ctx, stored, window, spooled)
		})
	}
	// What today's code has in plain text does not make it public in an earlier state, so only its secrets count.
	if g.Code != nil {
		for _, secret := range g.Code.Evaluator(g.Variables()).Secrets() {
			h.secrets.Learn(secret.Name, secret.JSON)
		}
	}
	for i, message := range g.Errors {
		g.Errors[i] = g.allSecrets().Text(message)
	}
	h.Workspace, h.Errors = g.Workspace, append(h.Errors, g.Errors...)
	h.date(h.Entries)
	h.Steps, h.Between = h.steps(ctx, h.Entries), h.between(ctx)
	return h.History, h.secrets, spooled.remove
}

// withStore opens the store of the target.
func (g *Gatherer) withStore(ctx context.Context, use func(*backend.State, *evidence.Backend)) {
	if store.IsURL(g.Target) {
		g.withStoreAtURL(ctx, use)
		return
	}
	leave, ready := func() {}, true
	switch {
	case g.Offline:
		ready = g.ok(errors.New("--backend reads from the network, which --offline forbids: leave one of them out"))
	case g.findUnit():
		leave, ready = g.enterUnit(ctx)
	case !isDir(g.Target):
		ready = g.ok(fmt.Errorf("%s is not a folder: --backend takes the folder of a root module, or the URL of a state", g.Target))
	}
	defer leave()
	if !ready || !g.open() {
		return
	}
	defer g.close()
	if !g.session.HasStore() {
		g.Fail(g.keepsNoVersions())
		return
	}
	stored, err := g.session.Store(ctx)
	if !g.ok(err) {
		return
	}
	about := &evidence.Backend{Dir: filepath.ToSlash(g.Target), Unit: g.unit != nil, Run: g.session.Invocation()}
	if about.Unit { // Terragrunt brings its own
		about.Run.Flags = nil
	} else if !reflect.DeepEqual(g.Code.Evaluator(g.Variables()).BackendBlock(), g.Code.Evaluator(config.Inputs{Env: g.Inputs.Env}).BackendBlock()) {
		about.Run.Flags = append(about.Run.Flags, g.session.VarFlags(stored.At.String())...)
	}
	use(stored, about)
}

func (g *Gatherer) withStoreAtURL(ctx context.Context, use func(*backend.State, *evidence.Backend)) {
	at, err := store.ParseURL(g.Target)
	if err == nil && at.Version != "" {
		err = errors.New("--backend reads all the versions of a state: leave out ?version=")
	}
	if !g.ok(err) {
		return
	}
	if stored, err := g.openURL(ctx, at); g.ok(err) {
		defer stored.Close()
		use(stored, &evidence.Backend{Run: evidence.Invocation{Flags: terraform.BackendFlags(g.Driver.BackendConfig)}})
	}
}

func (g *Gatherer) keepsNoVersions() error {
	if path, isLocal, _ := g.session.LocalState(); isLocal {
		return fmt.Errorf("a local state has no versions, but it may have a backup or commits: run `tfstrata timeline %[1]s.backup %[1]s`, or add --git", g.displayPath(path))
	}
	return fmt.Errorf("the %s backend keeps no versions that tfstrata can read, as s3, gcs, azurerm, HCP Terraform and GitLab do: give copies of the state as files", g.Code.Root.Backend.Type)
}

// write is a version, and those right after it that have the same content.
type write struct {
	store.Version
	copies []string
}

func (h *historian) addVersions(ctx context.Context, stored *backend.State, window Window, spooled *spool) {
	h.Backend.URL = stored.At.String()
	if bucket, isBucket := stored.Store.(store.Bucket); isBucket {
		h.Backend.Upload = bucket.UploadCommand(evidence.UploadFile)
	}
	h.request.step("Listing the versions")
	digest := askGuards(ctx, stored, &h.Backend.Disk)
	if digester, ok := stored.Store.(store.Digester); ok && digest != "" {
		h.Backend.DropDigest = digester.DropDigestCommand()
	}
	listing, err := stored.Versions(ctx, window)
	if err == nil && len(listing.Versions) == 0 {
		err = &store.Error{
			Cause: "the store holds no version of " + h.Backend.URL,
			Fix:   "Check the workspace and the backend's settings. Without versioning, a state that was deleted leaves no trace.",
		}
	}
	if err == nil {
		err = spooled.open(h.request.Driver.Env, h.request.Work)
	}
	if err != nil {
		h.Errors = append(h.Errors, err.Error())
		return
	}
	if listing.Unversioned != "" {
		h.NotChecked = append(h.NotChecked, "earlier writes: "+listing.Unversioned)
	}
	writes := withoutRepeats(listing.Versions)
	first := len(writes) - 1
	for first > 0 && !window.IsFilledBy(len(writes)-first, writes[first].Version) {
		first--
	}
	h.leaveOut(writes, first, listing.Older)
	downloads := h.download(ctx, stored, writes[first:], spooled)
	if current := downloads[len(downloads)-1]; current.err == nil {
		checkDigest(stored, digest, current.md5, &h.Backend.Disk)
	}
	h.addDownloads(ctx, stored.At, downloads)
}

// withoutRepeats folds what a listing shows to be no change, so that it takes no download and no room in the window.
func withoutRepeats(versions []store.Version) (writes []write) {
	for _, v := range versions {
		switch n := len(writes) - 1; {
		case n >= 0 && v.Deleted && writes[n].Deleted:
		case n >= 0 && v.Checksum != "" && v.Checksum == writes[n].Checksum:
			writes[n].copies = append(writes[n].copies, nameOfVersion(v))
		default:
			writes = append(writes, write{Version: v})
		}
	}
	return writes
}

func nameOfVersion(v store.Version) string {
	switch {
	case v.ID != "":
		return "version " + v.ID
	case v.Deleted:
		return "the deletion"
	default:
		return "the current state"
	}
}

// leaveOut says what lies before the first write that is read, and what the listing alone shows to be amiss there.
func (h *historian) leaveOut(writes []write, first, unlisted int) {
	if h.Backend.LeftOut = first + unlisted; h.Backend.LeftOut == 0 {
		return
	}
	gap := fmt.Sprintf("%s before %s: read more with --last or --since, or all with --last 0",
		report.Count(h.Backend.LeftOut, "older write"), nameOfVersion(writes[first].Version))
	var suspect time.Time
	seen := map[string]bool{}
	for _, w := range writes[:first+1] {
		if w.Deleted || w.Checksum != "" && seen[w.Checksum] {
			suspect = w.Time
		}
		seen[w.Checksum] = true
	}
	if !suspect.IsZero() {
		gap += ". The listing shows a deletion or the return of an old copy there: add --since " + suspect.UTC().Format(time.RFC3339)
	}
	h.NotChecked = slices.Insert(h.NotChecked, 0, gap)
}
