package capture

import (
	"bufio"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"github.com/tfstrata/tfstrata/internal/capture/backend"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/state"
)

// fromBackend is the source of a state that was read from its store.
const fromBackend = "backend"

// needsNoInit reports whether the state is all that Terraform would be started for.
func (g *Gatherer) needsNoInit() bool {
	return g.Needs.Plans == evidence.NoPlans && (!g.Needs.Modules || g.Code == nil || len(g.Code.Unloaded) == 0)
}

// storedState reads the stack's state from its store. It returns an error where Terraform is to try instead.
func (g *Gatherer) storedState(ctx context.Context) error {
	stored, err := g.session.Store(ctx)
	if err == nil {
		err = g.download(ctx, stored, "", func(r io.Reader) error {
			text := bufio.NewReader(r)
			if start, _ := text.Peek(1); isEncoded(start) {
				return &store.Error{Kind: store.Unsure, Cause: errEncoded.Error()}
			}
			return g.readState(text)
		})
	}
	switch _, ofStore := errors.AsType[*store.Error](err); {
	case err == nil:
	case store.KindOf(err) == store.Missing || errors.Is(err, state.ErrNoState):
		g.lacksState(g.session.NoState(ctx))
	case g.Encrypted:
		g.session.RequireTofu()
		return &store.Error{Kind: store.Unsure, Cause: "it is encrypted"}
	case g.session.MayManage(err):
		return err
	case ofStore || stored == nil:
		g.Fail(err)
	default:
		g.Fail(fmt.Errorf("%s: %w", stored.At, err))
	}
	return nil
}

var errEncoded = errors.New("it is compressed, in UTF-16 or has a byte order mark, which Terraform cannot read")

// isEncoded tells a state that only tfstrata reads, such as one that PowerShell saved. It must not pass for sound in a backend.
func isEncoded(start []byte) bool {
	return len(start) > 0 && (start[0] >= utf8.RuneSelf || start[0] == 0x1f)
}

// lacksState reports whether there is an error, which may be that there is no state.
func (g *Gatherer) lacksState(err error) bool {
	if errors.Is(err, terraform.ErrNoState) {
		g.noState()
		return true
	}
	return !g.ok(err)
}

// explainDetour says why Terraform was asked for the state after all.
func (g *Gatherer) explainDetour(err error) {
	failure, _ := errors.AsType[*store.Error](err)
	if _, ran := g.session.Binary(); len(g.Errors) > 0 && failure.Fix != "" && (!ran || failure.Kind != store.Unsure) {
		g.Fail(err)
	} else if len(g.Errors) == 0 && !g.NoState {
		g.Notes = append(g.Notes, "The state was pulled with Terraform and not read from its store, as "+failure.Cause+".")
	}
}

// download passes a version of a state to its reader. Of the current one, it checks the lock and the digest too.
func (g *Gatherer) download(ctx context.Context, stored *backend.State, version string, read func(io.Reader) error) error {
	defer g.step("Reading the state")()
	g.reading, g.StateURL = "", stored.At.At(version).String()
	var digest string
	if version == "" && g.Needs.Integrity {
		digest = askGuards(ctx, stored, &g.Disk)
	}
	g.Disk.LockAsked = g.Disk.LockAsked || version != "" // no lock is of an earlier version
	object, err := stored.Get(ctx, store.Version{ID: version})
	if store.KindOf(err) == store.Missing {
		checkDigest(stored, digest, "", &g.Disk)
	}
	if err != nil {
		return err
	}
	defer object.Close()
	g.isStoredVersion, g.storedAt = version != "", object.Written
	content, hash := io.Reader(object), md5.New()
	if digest != "" {
		content = io.TeeReader(content, hash)
	}
	err = read(content)
	if g.StateSource == "file" {
		g.StateSource = fromBackend
	}
	if _, broken := errors.AsType[*store.Error](err); broken {
		g.State = nil // what has arrived says nothing of the state's soundness
	} else if _, restErr := io.Copy(io.Discard, content); restErr == nil {
		checkDigest(stored, digest, hex.EncodeToString(hash.Sum(nil)), &g.Disk)
	}
	return err
}

// askLock comes before any plan, which may take the lock itself.
func (g *Gatherer) askLock(ctx context.Context) {
	if !g.Needs.Integrity || !g.session.HasStore() {
		return
	}
	if stored, err := g.session.Store(ctx); err == nil { // Terraform says what is wrong
		noteLock(ctx, stored, &g.Disk)
	}
}

// askGuards notes a store's lock, and returns the digest that the state must have, or "".
func askGuards(ctx context.Context, stored *backend.State, disk *evidence.Disk) (digest string) {
	unlocked := noteLock(ctx, stored, disk)
	// While an apply runs, the digest lags behind the state.
	if digester, ok := stored.Store.(store.Digester); ok && unlocked {
		digest, _ = digester.Digest(ctx) // Terraform does without it too
	}
	return digest
}

// noteLock records a store's lock, and reports whether there is known to be none.
func noteLock(ctx context.Context, stored *backend.State, disk *evidence.Disk) (unlocked bool) {
	lock, err := stored.Lock(ctx)
	disk.LockAsked = !errors.Is(err, store.ErrLockUnseen)
	if disk.LockAsked && err != nil {
		disk.LockUnknown = err.Error()
	}
	if lock != nil {
		disk.StateLock = stateLockOf(lock)
	}
	return lock == nil && err == nil
}

func stateLockOf(lock *store.Lock) *evidence.StateLock {
	held := &evidence.StateLock{ID: lock.ID, Who: lock.Who, Operation: lock.Operation}
	if !lock.Created.IsZero() {
		held.Since = lock.Created.UTC().Format(time.RFC3339)
	}
	return held
}

func checkDigest(stored *backend.State, recorded, actual string, disk *evidence.Disk) {
	if digester, ok := stored.Store.(store.Digester); ok && recorded != "" && recorded != actual {
		disk.DropDigest = digester.DropDigestCommand()
	}
}

// readURL reads the state that a URL names.
func (g *Gatherer) readURL(ctx context.Context, target string, want expectation) error {
	at, err := store.ParseURL(target)
	if err != nil {
		return namedError{err}
	}
	stored, err := g.openURL(ctx, at)
	if err == nil {
		defer stored.Close()
		err = g.download(ctx, stored, at.Version, func(r io.Reader) error { return g.read(target, r, want) })
	}
	if _, ofStore := errors.AsType[*store.Error](err); ofStore {
		return namedError{err}
	}
	if g.Encrypted && g.contents != nil { // a bundle can hold it as it is
		g.Missing.State = state.ErrEncrypted.Error()
		return nil
	}
	return err
}

// openURL lets the backend of a folder lend its settings: that of the target, or else the one beside the run.
func (g *Gatherer) openURL(ctx context.Context, at store.Location) (*backend.State, error) {
	if g.Offline {
		return nil, &store.Error{Cause: at.String() + " is on the network, which --offline forbids", Fix: "Leave out --offline, or give a file."}
	}
	folder := cmp.Or(g.Beside, ".")
	if isDir(g.Target) {
		folder = g.Target
	}
	options := g.Driver
	options.Dir = folder
	if lender := New(Request{Target: folder, Driver: g.Driver}); lender.open() {
		options.Backend = terraform.BackendOf(lender.Code, lender.Variables())
	}
	session, err := terraform.New(options)
	if err != nil {
		return nil, err
	}
	if g.OwnState {
		if err := session.RequireLocation(at); err != nil {
			return nil, err
		}
	}
	return session.OpenURL(ctx, at)
}
