package terraform

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
)

const (
	defaultWorkspace = "default"
	// selectionFile, in a data folder, names the selected workspace.
	selectionFile = "environment"
)

func selectedWorkspace(data string) string {
	content, _ := os.ReadFile(filepath.Join(data, selectionFile))
	return cmp.Or(strings.TrimSpace(string(content)), defaultWorkspace)
}

// Workspaces returns the names of the backend's workspaces. For a local backend,
// and where its store can be asked, it starts no Terraform.
func (s *Session) Workspaces(ctx context.Context) ([]string, error) {
	backend, ok, err := s.localBackend()
	if err != nil {
		return nil, err
	}
	if ok {
		return backend.workspaces(), nil
	}
	if names, ok, err := s.storedWorkspaces(ctx); ok {
		return names, err
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	var names []string
	err = s.prepared(ctx, func() (err error) {
		names, err = s.listWorkspaces(ctx, s.workdir)
		return err
	})
	return names, err
}

func (b localBackend) workspaces() []string {
	names := []string{defaultWorkspace}
	entries, _ := os.ReadDir(b.workspacesPath()) // absent until a workspace is made
	for _, entry := range entries {
		if name := entry.Name(); name != defaultWorkspace && isDir(filepath.Join(b.workspacesPath(), name)) {
			names = append(names, name)
		}
	}
	return names
}

func (s *Session) listWorkspaces(ctx context.Context, wd *workdir) ([]string, error) {
	defer s.step("Listing workspaces")()
	var names []string
	list := command{name: "workspace list", call: func(tf *tfexec.Terraform) (err error) {
		names, _, err = tf.WorkspaceList(ctx)
		return err
	}}
	if s.tool.product == openTofu {
		list.flags = s.earlyVars()
	}
	err := s.run(ctx, wd, list)
	switch {
	case kindOf(err) == noWorkspaces:
		return []string{defaultWorkspace}, nil
	case err != nil:
		return nil, err
	}
	return names, nil
}

// confirmWorkspace asks a remote backend whether the workspace exists. Listing
// is the only question that cannot create one.
func (s *Session) confirmWorkspace(ctx context.Context, wd *workdir) error {
	if _, local, _ := s.localBackend(); local || s.workspace == defaultWorkspace {
		return nil
	}
	names, err := s.listWorkspaces(ctx, wd)
	if err != nil {
		return err
	}
	return requireWorkspace(s.workspace, names)
}

// adoptSelection reconciles the workspace with the one that init left selected.
// Init silently switches to a backend's only workspace when the wanted one is
// missing, which is right only for a backend that has no default.
func (s *Session) adoptSelection(wd *workdir) error {
	selected := selectedWorkspace(wd.data)
	if s.workspace != defaultWorkspace {
		return requireWorkspace(s.workspace, []string{selected})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workspace = selected
	return nil
}

func requireWorkspace(name string, existing []string) error {
	if slices.Contains(existing, name) {
		return nil
	}
	return &Error{
		Cause: fmt.Sprintf("the workspace %q does not exist; the backend has: %s", name, cmp.Or(strings.Join(existing, ", "), "none")),
		Fix:   fixWorkspace,
	}
}
