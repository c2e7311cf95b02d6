package terraform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tfstrata/tfstrata/internal/capture/backend"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// opening is the outcome of the one attempt to open a session's store.
type opening struct {
	state *backend.State
	err   error
}

// HasStore reports whether the backend is of a type that can be read without Terraform.
func (s *Session) HasStore() bool { return backend.IsReadable(s.opts.Backend.Type) }

// Store opens the workspace's state where the backend keeps it, until Close. It starts no Terraform.
func (s *Session) Store(ctx context.Context) (*backend.State, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.opened == nil {
		s.opened = &opening{}
		c, err := s.storeConfig()
		if s.opened.err = err; err == nil {
			s.opened.state, s.opened.err = s.openStore(ctx, c)
		}
	}
	return s.opened.state, s.opened.err
}

func (s *Session) openStore(ctx context.Context, c store.Config) (*backend.State, error) {
	at, err := backend.Locate(c)
	if err != nil {
		return nil, err
	}
	return backend.Open(ctx, c, at, s.connect)
}

// OpenURL opens any state. It takes the stack's settings if its backend keeps its states in
// the same container, and otherwise the environment and --backend-config.
func (s *Session) OpenURL(ctx context.Context, at store.Location) (*backend.State, error) {
	if c, err := s.storeConfig(); s.HasStore() && err == nil {
		if own, _ := backend.Locate(c); own.Scheme == at.Scheme && own.Container == at.Container {
			return backend.Open(ctx, c, at, s.connect)
		}
	}
	c := s.bareConfig()
	c.Type, c.Guessed = backend.TypeOf(at), true
	if s.opts.Backend.Type == "" || s.opts.Backend.Type == c.Type {
		given, err := readBackendConfig(s.args.backendConfig)
		if err != nil {
			return nil, err
		}
		c.Settings = given
	}
	return backend.Open(ctx, c, at, s.connect)
}

// RequireLocation refuses any state but the workspace's own, so that no other is pushed over it.
func (s *Session) RequireLocation(at store.Location) error {
	where := "is not in such a store"
	if s.HasStore() {
		c, err := s.storeConfig()
		if err != nil {
			return err
		}
		own, err := backend.Locate(c)
		if err != nil || own == at.At("") {
			return err
		}
		where = "is " + own.String()
	}
	return &store.Error{
		Cause: fmt.Sprintf("the state of the workspace %q here %s, and not %s", s.Workspace(), where, at.At("")),
		Fix:   "Use the folder, the workspace, the variables and the environment that the timeline was made with.",
	}
}

// RequireTofu rules Terraform out, unless the user has named a binary.
func (s *Session) RequireTofu() { s.needsTofu.Store(true) }

func (s *Session) closeStore() {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.opened != nil && s.opened.state != nil {
		s.opened.state.Close()
	}
}

// MayManage reports whether Terraform may read what the store's client could not.
func (s *Session) MayManage(err error) bool {
	switch store.KindOf(err) {
	case store.Unsure:
		return true
	case store.Denied, store.Expired, store.Rejected:
		// A script in the place of the binary may bring credentials of its own.
		program, _ := s.findBinary()
		return bytes.Equal(readHead(program, 2), []byte("#!"))
	default:
		return false
	}
}

// storedWorkspaces reports false where Terraform has to list them.
func (s *Session) storedWorkspaces(ctx context.Context) (names []string, ok bool, err error) {
	if !s.HasStore() || s.opts.Backend.onHCP() {
		return nil, false, nil
	}
	state, err := s.Store(ctx)
	if err == nil {
		bucket, isBucket := state.Store.(store.Bucket)
		if !isBucket {
			return []string{defaultWorkspace}, true, nil
		}
		names, err = bucket.Workspaces(ctx)
	}
	// The s3 backend gets by without the right to list.
	if err != nil && (s.MayManage(err) || !s.createsState()) {
		return nil, false, nil
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == defaultWorkspace })
	return append([]string{defaultWorkspace}, names...), true, err
}

// NoState returns the error for a workspace whose store holds none: [ErrNoState], or that there is no such workspace.
func (s *Session) NoState(ctx context.Context) error {
	if s.Workspace() == defaultWorkspace {
		return ErrNoState
	}
	names, listed, err := s.storedWorkspaces(ctx)
	if listed && err == nil && !slices.Contains(names, s.Workspace()) {
		return requireWorkspace(s.Workspace(), names)
	}
	return ErrNoState
}

// createsState reports whether the backend writes an empty state when it is opened and finds none.
func (s *Session) createsState() bool {
	return s.opts.Backend.Type == "gcs" || s.opts.Backend.Type == "azurerm"
}

// RequireState asks the store whether there is a state, where Terraform would create one by looking.
func (s *Session) RequireState(ctx context.Context) error {
	if !s.createsState() || s.hasState.Load() {
		return nil
	}
	state, err := s.Store(ctx)
	if errors.Is(err, errBlockChanged) { // a new key is just where there is no state yet
		c, _ := s.storeConfig()
		if state, err = s.openStore(ctx, c); err == nil {
			defer state.Close()
		}
	}
	var object *store.Object
	if err == nil {
		object, err = state.Get(ctx, store.Version{})
	}
	if err == nil {
		defer object.Close()
		_, err = io.ReadFull(object, make([]byte, 1))
	}
	switch failure, _ := errors.AsType[*store.Error](err); {
	case errors.Is(err, io.EOF) || store.KindOf(err) == store.Missing:
		return s.NoState(ctx)
	case s.MayManage(err):
		s.note("It could not be asked whether there is a state, as %s. If there was none, the %s backend has created an empty one.", failure.Cause, s.opts.Backend.Type)
	case err != nil:
		return err
	}
	s.hasState.Store(true)
	return nil
}
