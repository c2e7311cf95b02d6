// Package capture gathers the evidence on a stack: it reads what is on disk, and
// has the driver run Terraform for just what is still needed.
package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfstrata/tfstrata/internal/driver"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Request says what to gather, and from where.
type Request struct {
	// Target is a root module's folder, a file, or "-" for Stdin.
	Target string
	Stdin  io.Reader
	Files  Files
	Needs  Needs
	// Offline forbids starting Terraform.
	Offline bool
	// Driver lacks Dir and Backend, which come from the target.
	Driver driver.Options
}

// Files are used in place of capturing what they hold.
type Files struct {
	State, Lock, Schema string
	Plans               []string
}

func (f Files) any() bool { return f.State != "" || f.Lock != "" || len(f.Plans) > 0 }

// Needs says which evidence a command uses. The code is always read.
type Needs struct {
	// State is pulled from its backend if need be. LocalState is read only where
	// that starts no process.
	State, LocalState bool
	Lock              bool
	// Attributes keeps those of every object in state.
	Attributes bool
	// Base is a git revision at which to read the code as well.
	Base string
	// Drift adds the provider schemas where they would make a difference.
	Drift bool
	Plans Plans
	// Deep adds a plan without ignore_changes where the HCL leaves values open.
	Deep bool
}

// Plans says which plans to run.
type Plans string

// The choices of plan. Auto is a refresh-only plan, and then a normal one only
// where that found real drift.
const (
	NoPlans     Plans = ""
	Auto        Plans = "auto"
	RefreshOnly Plans = "refresh-only"
	Normal      Plans = "normal"
	Both        Plans = "both"
)

// gatherer fills in the evidence on one stack.
type gatherer struct {
	Request
	*evidence.Stack
	session *driver.Session
	// dataDir is where the code's downloaded modules were read from.
	dataDir string
	// started holds the snapshot that each plan started from.
	started []*driver.Plan
}

// Stack gathers evidence. What fails is recorded in it, beside all that worked.
func Stack(ctx context.Context, request Request) *evidence.Stack {
	g := &gatherer{Request: request, Stack: &evidence.Stack{
		Name: filepath.ToSlash(filepath.Clean(request.Target)), Workspace: request.Driver.Workspace,
	}}
	if request.Needs.Drift || request.Needs.Plans != NoPlans && !request.Offline {
		g.Secrets = redact.New()
	}
	info, err := os.Stat(request.Target)
	switch {
	case request.Target != "-" && errors.Is(err, fs.ErrNotExist):
		g.Fail(fmt.Errorf("%s does not exist: give the folder of a root module, or a state, plan or lock file", request.Target))
	case request.Target == "-" || err != nil || !info.IsDir():
		g.readFile(request.Target, anyEvidence)
		g.readFiles()
		g.filesAlone()
	case g.readFiles():
		g.folder(ctx)
	}
	g.stateFromPlan()
	return g.Stack
}

// folder gathers what the given files leave open from a root module.
func (g *gatherer) folder(ctx context.Context) {
	if g.Needs.Lock && g.Lock == nil {
		g.readLock()
	}
	if !g.open() {
		return
	}
	defer g.close()
	if g.State == nil && (g.Needs.State || g.Needs.LocalState) {
		g.withState(ctx, func() { g.runPlans(ctx) })
	} else {
		g.runPlans(ctx)
	}
	if g.Needs.Base != "" && ctx.Err() == nil {
		g.readBase(ctx)
	}
}

func (g *gatherer) close() {
	if binary, ran := g.session.Binary(); ran {
		g.Binary = &report.Binary{Product: binary.Product, Version: binary.Version}
	}
	g.Notes = append(g.Notes, g.session.Notes()...)
	g.ok(g.session.Close())
}

// ok records an error, and reports whether there was none.
func (g *gatherer) ok(err error) bool {
	if err != nil {
		g.Fail(err)
	}
	return err == nil
}
