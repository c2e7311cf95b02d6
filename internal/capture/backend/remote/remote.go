// Package remote reads the states of the cloud block and the remote backend, from HCP Terraform
// and Terraform Enterprise.
package remote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/capture/hcp"
)

// Connect finds the token for a host where Terraform does, unless one is given.
type Connect func(ctx context.Context, c store.Config, hostname, token string) (*hcp.Client, error)

// Locate returns the workspace that the backend uses.
func Locate(c store.Config) (store.Location, error) {
	hostname, organization, workspaces := c.Settings.Text("hostname"), c.Settings.Text("organization"), c.Settings.Object("workspaces")
	if c.Type == "cloud" {
		hostname, organization = c.Text("hostname", "TF_CLOUD_HOSTNAME"), c.Text("organization", "TF_CLOUD_ORGANIZATION")
	}
	name, prefix := workspaces.Text("name"), workspaces.Text("prefix")
	at := store.Location{Scheme: "hcp", Container: cmp.Or(hostname, hcp.DefaultHost) + "/" + organization}
	switch {
	case organization == "":
		return at, store.NotReproducible("the cloud or backend block names no organization")
	case workspaces == nil && c.Type != "cloud": // which can leave it to TF_WORKSPACE
		return at, store.NotReproducible("the backend has no workspaces block")
	case name != "" && c.Workspace != store.DefaultWorkspace && c.Workspace != name:
		return at, &store.Error{Kind: store.Unsure, Cause: "the block has just the workspace " + name, Fix: "Leave out --workspace and TF_WORKSPACE."}
	case name == "" && c.Workspace == store.DefaultWorkspace:
		return at, &store.Error{Kind: store.Unsure, Cause: "no workspace is selected", Fix: "Choose one with --workspace or TF_WORKSPACE."}
	}
	at.Key = cmp.Or(name, prefix+strings.TrimPrefix(c.Workspace, prefix))
	return at, nil
}

// workspace reads one state.
type workspace struct {
	hcp.Workspace
	at           store.Location
	organization string
	client       *hcp.Client
}

// Open looks the workspace up.
func Open(ctx context.Context, c store.Config, at store.Location, connect Connect) (store.Store, error) {
	if err := c.Settings.Only("hostname organization token workspaces"); err != nil {
		return nil, err
	}
	hostname, organization, _ := strings.Cut(at.Container, "/")
	client, err := connect(ctx, c, hostname, c.Settings.Text("token"))
	if err != nil {
		return nil, err
	}
	w := &workspace{at: at, organization: organization, client: client}
	w.Workspace, err = client.FindWorkspace(ctx, organization, at.Key)
	if errors.Is(err, hcp.ErrNotFound) {
		return nil, hcp.NoWorkspace(hostname, organization, at.Key)
	}
	return w, w.access(at.String()).Explain(err)
}

func (w *workspace) access(subject string) store.Access {
	hostname, _, _ := strings.Cut(w.at.Container, "/")
	return store.Access{Subject: subject, Permission: `the workspace's permission "Read state versions"`, Login: hcp.FixToken(hostname)}
}

// explain tells what is missing from what the token may not read, which the service answers alike.
func (w *workspace) explain(subject string, err error) error {
	if errors.Is(err, hcp.ErrNotFound) && !w.CanReadState {
		return w.access(subject).Refuse(store.Denied, nil)
	}
	return w.access(subject).Explain(err)
}

func (w *workspace) Get(ctx context.Context, version store.Version) (*store.Object, error) {
	subject := w.at.At(version.ID).String()
	found, err := w.client.StateVersion(ctx, w.Workspace, version.ID)
	switch {
	case err != nil:
		return nil, w.explain(subject, err)
	case found.Workspace != "" && found.Workspace != w.ID:
		return nil, w.access(subject).Refuse(store.Missing, nil)
	case !found.HasContent() && !w.CanReadState:
		return nil, w.access(subject).Refuse(store.Denied, nil)
	case !found.HasContent():
		return nil, w.access(subject).Refuse(store.Archived, nil)
	}
	body, err := w.client.State(ctx, found)
	if errors.Is(err, hcp.ErrNotFound) { // the state is there, so it must not pass for missing
		return nil, w.access(subject).Refuse(store.Denied, nil)
	} else if err != nil {
		return nil, w.explain(subject, err)
	}
	return &store.Object{ReadCloser: w.access(subject).Body(body), Writer: store.Writer{Who: found.Writer}, Written: found.CreatedAt}, nil
}

func (w *workspace) Versions(ctx context.Context, window store.Window) (*store.Listing, error) {
	listing := &store.Listing{}
	for page := 1; page > 0; {
		found, err := w.client.StateVersions(ctx, w.organization, w.Name, page)
		if err != nil {
			return nil, w.explain("the versions of "+w.at.String(), err)
		}
		for _, v := range found.Versions {
			if v.WasWritten() {
				listing.Versions = append(listing.Versions, store.Version{ID: v.ID, Time: v.CreatedAt})
			}
		}
		listing.Older, page = found.Older, found.Next
		if n := len(listing.Versions); n > 0 && window.IsFilledBy(n, listing.Versions[n-1]) {
			break
		}
	}
	slices.Reverse(listing.Versions)
	return listing, nil
}

func (w *workspace) Lock(ctx context.Context) (*store.Lock, error) {
	if !w.Locked {
		return nil, nil
	}
	who, since := w.client.LockHolder(ctx, w.Workspace)
	return &store.Lock{Who: who, Created: since}, nil
}
