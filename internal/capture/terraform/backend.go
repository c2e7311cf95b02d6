package terraform

import (
	"cmp"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"
)

const (
	// stateFile names both the default local state and, in a data folder, the
	// stub in which init records the backend.
	stateFile    = "terraform.tfstate"
	workspaceDir = "terraform.tfstate.d"
)

// backendStub is the backend as the last init configured it.
type backendStub struct {
	Type   string         `json:"type"`
	Config map[string]any `json:"config"` // -backend-config included
	Hash   uint64         `json:"hash"`   // covers the backend block, but not -backend-config
}

// readStub returns the zero stub if no backend is recorded.
func readStub(data string) backendStub {
	file, _ := readJSON[struct{ Backend backendStub }](filepath.Join(data, stateFile))
	return file.Backend
}

// localHash returns the hash that init records for a local backend's block.
func localHash(b Backend) uint64 {
	optional := func(s string) cty.Value {
		if s == "" {
			return cty.NullVal(cty.String)
		}
		return cty.StringVal(s)
	}
	block := cty.ObjectVal(map[string]cty.Value{"path": optional(b.Path), "workspace_dir": optional(b.WorkspaceDir)})
	return backendHash(b.Type, block)
}

// backendHash is the hash that init records for a backend's block.
func backendHash(backendType string, block cty.Value) uint64 {
	return uint64(cty.TupleVal([]cty.Value{cty.StringVal(backendType), block}).Hash())
}

// localBackend is where a local backend keeps its states. An empty setting
// stands for the default.
type localBackend struct {
	stack              string
	path, workspaceDir string
}

func (b localBackend) workspacesPath() string {
	return under(b.stack, cmp.Or(b.workspaceDir, workspaceDir))
}

func (b localBackend) statePath(workspace string) string {
	if workspace == defaultWorkspace {
		return under(b.stack, cmp.Or(b.path, stateFile))
	}
	return filepath.Join(b.workspacesPath(), workspace, stateFile)
}

// LocalState returns the workspace's state file, which may not exist. If ok is
// false, only PullState can get the state. It starts no process.
func (s *Session) LocalState() (path string, ok bool, err error) {
	backend, ok, err := s.localBackend()
	if !ok || err != nil {
		return "", false, err
	}
	workspace := s.Workspace()
	if err := requireWorkspace(workspace, backend.workspaces()); err != nil {
		return "", false, err
	}
	return backend.statePath(workspace), true, nil
}

// localBackend reports false if the backend is remote, or if only Terraform can
// tell where its files are.
func (s *Session) localBackend() (localBackend, bool, error) {
	code := s.opts.Backend
	if !code.local() || code.Computed {
		return localBackend{}, false, nil
	}
	stub := readStub(s.stackData)
	if stub.Type != "" && stub.Type != code.Type {
		s.noteBackendChanged()
	}
	settings := backendSettings{"path": code.Path, "workspace_dir": code.WorkspaceDir}
	switch {
	case code.Type == "" && len(s.args.backendConfig) > 0:
		s.note("Ignored -backend-config: the code declares no backend.")
	case len(s.args.backendConfig) > 0:
		// As in init, these replace whatever an earlier init was given.
		if err := settings.override(s.args.backendConfig); err != nil {
			return localBackend{}, false, err
		}
	case code.Type == "" || stub.Type != code.Type:
	case stub.Hash == localHash(code):
		settings = stub.settings()
	case code.Path == "":
		// The block has changed since init, or has a path that the caller cannot see.
		return localBackend{}, false, nil
	default:
		s.noteBackendChanged()
	}
	return localBackend{stack: s.dir, path: settings["path"], workspaceDir: settings["workspace_dir"]}, true, nil
}

func (s *Session) noteBackendChanged() {
	s.note("The backend has changed since the last init. The state is read from the one in the code, and is not migrated to it.")
}

// initConfig returns the -backend-config that lets an init in the shadow tree,
// from which the default state files are hidden, find the real ones.
func (b localBackend) initConfig() []string {
	var config []string
	if path := b.statePath(defaultWorkspace); b.path != "" || exists(path) {
		config = append(config, "path="+path)
	}
	if path := b.workspacesPath(); b.workspaceDir != "" || exists(path) {
		config = append(config, "workspace_dir="+path)
	}
	return config
}
