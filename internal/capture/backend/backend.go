// Package backend opens the store behind a backend or a URL, without Terraform.
package backend

import (
	"context"
	"net/http"

	"github.com/tfstrata/tfstrata/internal/capture/backend/azurerm"
	"github.com/tfstrata/tfstrata/internal/capture/backend/gcs"
	"github.com/tfstrata/tfstrata/internal/capture/backend/httpstate"
	"github.com/tfstrata/tfstrata/internal/capture/backend/remote"
	"github.com/tfstrata/tfstrata/internal/capture/backend/s3"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// kind is how one type of backend is read.
type kind struct {
	// scheme is that of the URLs of its states.
	scheme string
	locate func(store.Config) (store.Location, error)
	// open is nil for HCP Terraform, which takes a token from the CLI configuration.
	open func(context.Context, store.Config, store.Location) (store.Store, error)
}

var kinds = map[string]kind{
	"s3":      {"s3", s3.Locate, s3.Open},
	"gcs":     {"gs", gcs.Locate, gcs.Open},
	"azurerm": {"az", azurerm.Locate, azurerm.Open},
	"http":    {"gitlab", httpstate.Locate, httpstate.Open},
	"remote":  {"hcp", remote.Locate, nil},
	"cloud":   {"", remote.Locate, nil},
}

// IsReadable reports whether there is a client for a type of backend.
func IsReadable(backend string) bool { return kinds[backend].locate != nil }

// TypeOf returns the type of backend that keeps a state at a URL.
func TypeOf(at store.Location) string {
	for name, k := range kinds {
		if k.scheme == at.Scheme {
			return name
		}
	}
	return ""
}

// Locate returns where a backend that [IsReadable] keeps its workspace's state. With an error,
// the container is still set if it is known.
func Locate(c store.Config) (store.Location, error) { return kinds[c.Type].locate(c) }

// State is one state in its store.
type State struct {
	store.Store
	// At has no version.
	At store.Location

	transport *http.Transport
}

// Open readies a state for reading. It may be any in the backend's container.
func Open(ctx context.Context, c store.Config, at store.Location, connect remote.Connect) (s *State, err error) {
	c.Transport, at.Version = store.NewTransport(c.Env), ""
	s = &State{At: at, transport: c.Transport}
	if open := kinds[c.Type].open; open != nil {
		s.Store, err = open(ctx, c, at)
	} else {
		s.Store, err = remote.Open(ctx, c, at, connect)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends its connections.
func (s *State) Close() { s.transport.CloseIdleConnections() }
