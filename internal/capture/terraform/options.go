package terraform

import (
	"time"

	"github.com/tfstrata/tfstrata/internal/capture/backend"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Options say which stack to read, and how.
type Options struct {
	// Dir is the root module's folder.
	Dir string
	// Binary is a name or a path. Empty means the one that the stack was made
	// with, else whichever is on PATH.
	Binary string
	// Workspace defaults to TF_WORKSPACE, then to the selected workspace.
	Workspace string
	// Vars, VarFiles and BackendConfig are as typed. A relative file is looked
	// for in the process's working directory, then in Dir.
	Vars, VarFiles, BackendConfig []string
	// InitArgs and PlanArgs are what Terragrunt adds to those commands. As of
	// TF_CLI_ARGS, only the flags that supply inputs are kept.
	InitArgs, PlanArgs []string
	// PreferTofu picks OpenTofu where nothing says which binary made the stack.
	PreferTofu bool
	// Parallelism is Terraform's default when zero.
	Parallelism int
	// Lock makes plans take the state lock, waiting for at most LockTimeout.
	Lock        bool
	LockTimeout time.Duration
	// Backend is what the code declares.
	Backend Backend
	// Env is the whole environment, in the form of os.Environ.
	Env []string
	// CacheDir keeps providers and their schemas between sessions. If it is
	// empty or unwritable, nothing is kept.
	CacheDir string
	// Step, if set, is called as each slow step starts, and done as it ends.
	Step func(name string) (done func())
}

// Backend is a root module's backend or cloud block.
type Backend struct {
	// Type is the block's label, "cloud" for a cloud block, or "" for none.
	Type string
	// Path and WorkspaceDir are the arguments of backend "local".
	Path, WorkspaceDir string
	// Settings are the text arguments of a cloud block or a remote backend, with
	// those of its workspaces block.
	Settings map[string]string
	// Block holds all the arguments of a backend that has a store, as JSON values. It is nil if any is not known.
	Block map[string]any
	// Computed is set if one of these comes from OpenTofu's variables, and is not known.
	Computed bool
}

// BackendOf returns the backend of some code.
func BackendOf(code *config.Tree, inputs config.Inputs) Backend {
	block := code.Root.Backend
	declared := Backend{Type: block.Type, Path: block.Path, WorkspaceDir: block.WorkspaceDir, Computed: block.Computed}
	if backend.IsReadable(block.Type) {
		declared.Block = code.Evaluator(inputs).BackendBlock()
	}
	if declared.onHCP() {
		settings, known := code.Evaluator(inputs).RemoteSettings()
		declared.Settings, declared.Computed = settings, !known
	}
	return declared
}

func (b Backend) local() bool { return b.Type == "" || b.Type == "local" }

// onHCP reports whether the backend is HCP Terraform or Terraform Enterprise.
func (b Backend) onHCP() bool { return b.Type == "cloud" || b.Type == "remote" }
