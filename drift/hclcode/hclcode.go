// Package hclcode reads the code of a root module for [drift.Classify]: its
// ignore_changes rules, and the values that it gives each argument.
package hclcode

import (
	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/driftcode"
)

// ErrNoCode is the error for a folder that holds no .tf or .tofu file.
var ErrNoCode = config.ErrNoCode

// Options says how the code is run. A value that depends on something left out is unknown, or takes its default.
type Options struct {
	// Plan, if not nil, gives the variables the values that it was made with. Otherwise they
	// have their defaults, and the values in the folder's terraform.tfvars and *.auto.tfvars.
	Plan *drift.Plan
	// Workspace is terraform.workspace.
	Workspace string
	// Tofu lets a .tofu file take the place of its .tf twin, as OpenTofu does.
	Tofu bool
	// DataDir holds the downloaded modules, as TF_DATA_DIR does. The default is the folder's .terraform.
	DataDir string
}

// Load reads a root module and the modules that it calls. It starts no process and downloads
// nothing: a module that is not on disk is listed in [drift.Code.Unread]. The result holds
// secrets in plain text, and is not safe for concurrent use.
func Load(dir string, options Options) (*drift.Code, error) {
	tree, err := config.Load(config.Dir(dir, options.DataDir), config.Options{Tofu: options.Tofu})
	if err != nil {
		return nil, err
	}
	run := evidence.Stack{Workspace: options.Workspace, Normal: options.Plan}
	return driftcode.Of(tree, tree.Evaluator(run.Variables())), nil
}
