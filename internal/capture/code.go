package capture

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// open reads the code and makes the session. It starts no process.
func (g *Gatherer) open() bool {
	options := g.Driver
	options.Dir = g.Target
	// Which files count as code depends on the binary, and where state lies
	// depends on the code. So a first session, which never runs, is only asked.
	scout, err := terraform.New(options)
	if !g.ok(err) {
		return false
	}
	// With the code alone, nothing says that the default workspace is the one that is used.
	if !g.CodeOnly || scout.Workspace() != "default" {
		g.Workspace = scout.Workspace()
	}
	g.readVariables(scout)
	if !g.loadCode(scout) {
		return false
	}
	options.Backend = g.backend()
	g.session, err = terraform.New(options)
	return g.ok(err)
}

func (g *Gatherer) backend() terraform.Backend {
	block := g.Code.Root.Backend
	backend := terraform.Backend{Type: block.Type, Path: block.Path, WorkspaceDir: block.WorkspaceDir, Computed: block.Computed}
	if block.Type == "cloud" || block.Type == "remote" {
		settings, known := g.Code.Evaluator(g.Variables()).RemoteSettings()
		backend.Settings, backend.Computed = settings, !known
	}
	return backend
}

func (g *Gatherer) loadCode(session *terraform.Session) bool {
	g.dataDir, g.tofu = session.DataDir(), session.Tofu()
	code, err := config.Load(config.Dir(g.Target, g.dataDir), g.codeOptions())
	switch {
	case errors.Is(err, config.ErrNoCode) && g.Files.OfOneStack():
		g.filesAlone()
	case errors.Is(err, config.ErrNoCode):
		g.Fail(fmt.Errorf("%s is not a root module, as it holds no .tf or .tofu file: run in the folder where you run `terraform plan`, or give that folder", g.folderName()))
	case g.ok(err):
		g.Code = code
		return true
	}
	return false
}

func (g *Gatherer) codeOptions() config.Options {
	return config.Options{Tofu: g.tofu, Inputs: &g.Inputs, StandIns: g.CodeOnly && g.Needs.Base != ""}
}

func (g *Gatherer) folderName() string {
	if g.Name == "." {
		return "the current folder"
	}
	return g.Name
}

// readVariables collects the values that the code is evaluated with.
func (g *Gatherer) readVariables(session *terraform.Session) {
	g.Inputs.Env = g.Driver.Env
	for _, arg := range session.VarArgs() {
		v := variable{Text: arg.Assignment}
		if arg.File != "" {
			source, err := os.ReadFile(arg.File)
			if err != nil && g.Offline { // otherwise the plan says so
				g.Fail(fmt.Errorf("the var file cannot be read: %w: check --var-file", err))
			}
			v = variable{File: filepath.Base(arg.File), Text: string(source)}
		}
		g.variables, g.Inputs.Files = append(g.variables, v), append(g.Inputs.Files, v.input())
	}
}
