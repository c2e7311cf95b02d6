package capture

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// open reads the code and makes the session. It starts no process.
func (g *Gatherer) open() bool {
	options := g.Driver
	options.Dir = g.dir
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
	if g.Code != nil {
		options.Backend = terraform.BackendOf(g.Code, g.Variables())
	}
	if g.readsAlone() {
		g.useRemoteState(&options)
	}
	g.session, err = terraform.New(options)
	if err == nil {
		g.closeSession = g.Work.Hold(g.session.Close)
	}
	return g.ok(err)
}

func (g *Gatherer) loadCode(session *terraform.Session) bool {
	g.dataDir, g.tofu = session.DataDir(), session.Tofu()
	files := config.Dir(g.dir, g.dataDir)
	if g.readsAlone() {
		files = g.unit.files
	}
	if files == nil {
		return true // the unit's source is remote
	}
	code, err := config.Load(files, g.codeOptions())
	switch {
	case errors.Is(err, config.ErrNoCode) && g.Files.OfOneStack():
		g.filesAlone()
	case errors.Is(err, config.ErrNoCode) && g.unit != nil:
		g.Fail(errors.New("neither the unit nor its source holds a .tf or .tofu file: check its source"))
	case errors.Is(err, config.ErrNoCode) && estate.NewReader(g.dir, nil).IsStack(estate.RealPath(g.dir)):
		g.Fail(fmt.Errorf("%s is a stack of Terragrunt units: give one of them, as `tfstrata state --list` names them", g.folderName()))
	case errors.Is(err, config.ErrNoCode):
		g.Fail(fmt.Errorf("%s is not a root module, as it holds no .tf or .tofu file: run in the folder where you run `terraform plan`, or give that folder", g.folderName()))
	case g.ok(err):
		g.Code = code
		if g.unit != nil {
			g.takeInputs()
		}
		return true
	}
	return false
}

func (g *Gatherer) codeOptions() config.Options {
	return config.Options{Tofu: g.tofu, Inputs: &g.Inputs, StandIns: g.CodeOnly && g.Needs.Base != "", Checkpoint: g.Work.Checkpoint}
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
			source, err := limit.ReadNamed(arg.File)
			if err != nil && g.Offline || errors.Is(err, limit.ErrFileSize) { // otherwise the plan says so
				g.Fail(fmt.Errorf("the var file cannot be read: %w: check --var-file", err))
			}
			v = variable{File: filepath.Base(arg.File), Text: string(source)}
		}
		g.variables, g.Inputs.Files = append(g.variables, v), append(g.Inputs.Files, v.input())
	}
}
