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
	"time"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
)

// Request says what to gather, and from where.
type Request struct {
	// Target is a root module's folder, a bundle, a file, or "-" for Stdin.
	Target string
	Stdin  io.Reader
	Files  Files
	Needs  Needs
	// Mirrors are searched for provider packages, besides the configured ones.
	Mirrors []string
	// Offline forbids starting Terraform.
	Offline bool
	// Recall returns what the history knows of a stack's drift. It may be nil.
	Recall func(name, path, workspace string) []drift.Trace
	// Now is the time of the capture.
	Now time.Time
	// Driver lacks Dir and Backend, which come from the target.
	Driver terraform.Options
}

// Files are used in place of capturing what they hold.
type Files struct {
	State, Lock, Schema string
	Plans               []string
}

// OfOneStack reports whether a file is given that describes a single stack.
// Schemas serve many.
func (f Files) OfOneStack() bool { return f.State != "" || f.Lock != "" || len(f.Plans) > 0 }

// Needs says which evidence a command uses. The code is always read.
type Needs struct {
	// State is pulled from its backend if need be. LocalState is read only where
	// that starts no process.
	State, LocalState bool
	Lock              bool
	// Integrity adds the identities of objects, and the files around the state.
	Integrity bool
	// Verify adds the hashes of the provider packages on disk.
	Verify bool
	// Digest adds that of the state's content.
	Digest bool
	// Attributes keeps those of every object in state.
	Attributes bool
	// Base is a git revision at which to read the code as well.
	Base string
	// Drift adds the provider schemas where they would make a difference, and
	// Schemas adds them anyway.
	Drift, Schemas bool
	// Provenance adds the time, the git revision and the digests of the evidence.
	Provenance bool
	Plans      Plans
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
	session *terraform.Session
	// dataDir is where the code's downloaded modules were read from.
	dataDir string
	// started holds the snapshot that each plan started from.
	started []*terraform.Plan
	tofu    bool
	// variables are the -var and -var-file arguments.
	variables []variable
	// digests and contents hold the evidence as it was read, by name. Contents
	// is nil unless a bundle is being saved.
	digests  map[string]string
	contents map[string][]byte
	// bundle is the one that files are read from, if any.
	bundle *bundle.Bundle
	// visit is that of [Scan]. Reading is the file being read, and pulled the
	// scratch file of a pulled state.
	visit           func(*state.Object) (learn bool)
	reading, pulled string
	unmarkedLearnt  bool
}

// Stack gathers evidence. What fails is recorded in it, beside all that worked.
func Stack(ctx context.Context, request Request) *evidence.Stack {
	g := newGatherer(request)
	g.gather(ctx)
	return g.Stack
}

func newGatherer(request Request) *gatherer {
	return &gatherer{Request: request, digests: map[string]string{}, Stack: &evidence.Stack{
		Name: NameOf(request.Target), Workspace: request.Driver.Workspace, Secrets: redact.New(),
	}}
}

func (g *gatherer) gather(ctx context.Context) {
	info, err := os.Stat(g.Target)
	switch {
	case g.Target != "-" && errors.Is(err, fs.ErrNotExist):
		g.Fail(fmt.Errorf("%s does not exist: give the folder of a root module, or a state, plan or lock file", g.Target))
	case g.Target != "-" && g.replay():
		// It was a bundle, which holds all that there is.
	case g.Target == "-" || err != nil || !info.IsDir():
		g.readFile(g.Target, anyEvidence)
		g.readFiles()
		g.filesAlone()
		g.aroundFiles(ctx)
	case g.readFiles():
		g.folder(ctx)
	}
	g.stateFromPlan()
	g.recall()
	if g.Needs.Provenance {
		g.describe(ctx)
	}
}

// folder gathers what the given files leave open from a root module.
func (g *gatherer) folder(ctx context.Context) {
	g.Path = pathInRepository(g.Target)
	if g.Needs.Lock && g.Lock == nil {
		g.readLock()
	}
	if !g.open() {
		g.readSideFiles(g.Files.State, g.Target)
		g.hashPackages(ctx, g.Target)
		return
	}
	defer g.close()
	defer g.hashPackages(ctx, g.Target)
	g.readSideFiles(g.statePath(), g.Target)
	g.recall() // before the plans, as earlier drift may call for a normal one
	if g.State == nil && (g.Needs.State || g.Needs.LocalState) {
		g.withState(ctx, func() { g.runPlans(ctx) })
	} else {
		g.runPlans(ctx)
	}
	if g.Needs.Base != "" && ctx.Err() == nil {
		g.readBase(ctx)
	}
	g.learnUnmarked(ctx) // while the providers can be asked
}

// recall asks the history once, when the stack's name and workspace are known.
func (g *gatherer) recall() {
	if g.Recall != nil {
		g.Earlier, g.Recall = g.Recall(g.Name, g.Path, g.Workspace), nil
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
