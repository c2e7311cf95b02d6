package capture

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// NameOf returns the name under which a target is reported.
func NameOf(target string) string {
	if store.IsURL(target) {
		return target
	}
	return filepath.ToSlash(filepath.Clean(target))
}

// IsURL reports whether a target names a state in a store.
func IsURL(target string) bool { return store.IsURL(target) }

// IsStoredState reports whether a target is the URL of a state, and not of one version.
func IsStoredState(target string) bool {
	at, err := store.ParseURL(target)
	return store.IsURL(target) && err == nil && at.Version == ""
}

// CheckURLs refuses a URL that is malformed before any report can name it, as it may hold a token.
func CheckURLs(targets ...string) error {
	for _, target := range targets {
		if _, err := store.ParseURL(target); store.IsURL(target) && err != nil {
			return err
		}
	}
	return nil
}

// Workspaces lists those of a root module, in order. Its error is redacted.
func Workspaces(ctx context.Context, request Request) (names []string, err error) {
	g := New(request)
	leave, ready := func() {}, true
	if store.IsURL(g.Target) {
		return nil, errors.New("a URL names the state of one workspace: leave out --all-workspaces, or give the stack's folder")
	}
	if g.findUnit() {
		g.Needs.State = true
		leave, ready = g.enterUnit(ctx)
	}
	if ready && g.open() {
		if _, isLocal, _ := g.session.LocalState(); g.Offline && !isLocal {
			err = errors.New("only Terraform can list the workspaces of this backend: leave out --offline or --all-workspaces")
		} else {
			names, err = g.session.Workspaces(ctx)
		}
		g.ok(err)
		g.close()
	}
	leave()
	if g.Skipped != "" {
		return []string{"default"}, nil // where it is skipped once more, and said to be
	}
	if len(g.Errors) > 0 {
		return nil, errors.New(g.allSecrets().Text(strings.Join(g.Errors, "\n")))
	}
	slices.Sort(names)
	return names, nil
}
