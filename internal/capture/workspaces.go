package capture

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// NameOf returns the name under which a target is reported.
func NameOf(target string) string { return filepath.ToSlash(filepath.Clean(target)) }

// Workspaces lists those of a root module, in order. Its error is redacted.
func Workspaces(ctx context.Context, request Request) (names []string, err error) {
	g := New(request)
	leave, ready := func() {}, true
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
