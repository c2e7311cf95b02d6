// Package capture gathers the evidence on a stack: it reads what is on disk, and
// runs Terraform for just what is still needed.
package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/capture/terragrunt"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state"
)

// Request says what to gather, and from where.
type Request struct {
	// Target is a root module's folder, a bundle, a file, the URL of a state, or "-" for Stdin.
	Target string
	// Beside is the folder whose backend may lend a URL its settings, if not the current one.
	// With OwnState, the URL must name the state of its workspace.
	Beside   string
	OwnState bool
	Stdin    io.Reader
	Files    Files
	Needs    evidence.Needs
	// Mirrors are searched for provider packages, besides the configured ones.
	Mirrors []string
	// Offline forbids starting Terraform, and the network.
	Offline bool
	// Watch, if set, is shown each distinct object of a history, with its attributes.
	Watch func(*state.Object)
	// Now is the time of the capture.
	Now time.Time
	// Driver lacks Dir and Backend, which come from the target.
	Driver terraform.Options
	// Terragrunt lets the units of a run share a scratch copy, and Estate finds the stacks
	// around this one. Either may be nil. AmongMany is set for a stack that was found by a search.
	Terragrunt *terragrunt.Runner
	Estate     *estate.Finder
	AmongMany  bool
	// Work, which may be nil, is what the capture is part of. If it is given up, scratch folders go and reading ends.
	Work *stop.Work
}

// step tells the user what the run is doing.
func (r Request) step(name string) (done func()) {
	if r.Driver.Step == nil {
		return func() {}
	}
	return r.Driver.Step(name)
}

// Files are used in place of capturing what they hold.
type Files struct {
	State, Lock, Schema string
	Plans               []string
}

// OfOneStack reports whether a file is given that describes a single stack.
// Schemas serve many.
func (f Files) OfOneStack() bool { return f.State != "" || f.Lock != "" || len(f.Plans) > 0 }

// Gatherer fills in the evidence on one stack.
type Gatherer struct {
	Request
	*evidence.Stack
	// Secrets learns from the attributes in state while they are read, as they are not kept.
	Secrets *redact.Redactor
	// Propose, if set, returns moved blocks to try. It is asked once all else is gathered.
	Propose func() string

	// Edit, if set, is given the stack's files once all else is gathered, while they can still be planned.
	Edit func(*evidence.Checkout)

	// lacks is that of [Gatherer.Gather].
	lacks        func() evidence.Lacks
	session      *terraform.Session
	closeSession func() error
	// dir is the root module's folder: the target, or the working copy of a unit.
	dir string
	// unit is nil for any other target. mocked says why it is not to be planned, if it is not.
	unit   *openUnit
	mocked string
	// dataDir is where the code's downloaded modules were read from.
	dataDir string
	// started holds the snapshot that each plan started from.
	started []*terraform.Plan
	// plansGiven is set where a plan was read from a file of the user's.
	plansGiven bool
	// binaryPlans are the given ones that wait for a session to convert them.
	binaryPlans []string
	// isStoredVersion is set where the state is a version in a store, and storedAt where the store says when it was written.
	isStoredVersion bool
	storedAt        time.Time
	// assessedAt is when HCP Terraform made the assessment.
	assessedAt time.Time
	// capturedTimes are those that a bundle has of its evidence.
	capturedTimes []evidence.Time
	// refreshed is the refresh-only plan, once it has succeeded on this machine.
	refreshed *terraform.Plan
	// givenState reads the file of --state again, for the plans to start from.
	givenState evidence.Source
	tofu       bool
	// variables are the -var and -var-file arguments.
	variables []variable
	// digests and contents hold the evidence as it was read, by name. Contents
	// is nil unless a bundle is being saved.
	digests  map[string]string
	contents map[string][]byte
	// fromStore reads a URL in place of a file.
	fromStore func(url string, want expectation) error
	// bundle is the one that files are read from, if any.
	bundle *bundle.Bundle
	// visit is that of [Gatherer.Scan]. Reading is the file being read, and pulled the
	// scratch file of a pulled state.
	visit           func(*state.Object) (learn bool)
	reading, pulled string
	unmarkedLearnt  bool
}

// New returns a gatherer whose evidence is still empty.
func New(request Request) *Gatherer {
	request.Offline = request.Offline || request.Needs.CodeOnly
	return &Gatherer{
		Request: request, dir: request.Target, Secrets: redact.New(), digests: map[string]string{},
		Stack: &evidence.Stack{
			Name: NameOf(request.Target), Label: labelOf(request.Target), Workspace: request.Driver.Workspace,
			CodeOnly: request.Needs.CodeOnly, Product: terraform.ProductNamed(request.Driver.Binary),
		},
	}
}

// Gather fills in the evidence. What fails is recorded in it, beside all that worked.
// After each plan it asks lacks what more the drift takes.
func (g *Gatherer) Gather(ctx context.Context, lacks func() evidence.Lacks) {
	g.lacks = lacks
	g.gather(ctx)
}

func (g *Gatherer) gather(ctx context.Context) {
	if !g.Offline && g.Needs.Plans != evidence.NoPlans && terraform.IsPlanFile(g.Target) {
		g.adoptPlanTarget()
	}
	info, err := os.Stat(g.Target)
	g.fromStore = func(url string, want expectation) error { return g.readURL(ctx, url, want) }
	switch {
	case store.IsURL(g.Target):
		g.readFile(g.Target, aState)
		g.readFiles()
		g.filesAlone()
	case g.findUnit():
		g.gatherUnit(ctx)
	case g.Target != "-" && errors.Is(err, fs.ErrNotExist):
		g.Fail(fmt.Errorf("%s does not exist: give the folder of a root module, or a state, plan or lock file", g.Target))
	case g.Target != "-" && g.replay():
		g.offerCheckout(ctx) // a bundle holds all that there is
	case g.Target == "-" || err != nil || !info.IsDir():
		g.readFile(g.Target, anyEvidence)
		g.readFiles()
		g.filesAlone()
		g.aroundFiles(ctx)
	case g.readFiles():
		g.folder(ctx)
	}
	g.checkGivenPlans()
	g.stateFromPlan()
	g.date()
	if g.bundle == nil && (g.Code != nil || g.Unit != nil) {
		g.link(ctx)
	}
	if g.Needs.Provenance {
		g.describe(ctx)
	}
}

func (g *Gatherer) gatherUnit(ctx context.Context) {
	if !g.readFiles() {
		return
	}
	g.Path, g.Live = pathInRepository(g.Target), !g.Offline
	leave, ready := g.enterUnit(ctx)
	defer leave()
	if ready {
		g.folder(ctx)
	}
}

// folder gathers what the given files leave open from a root module.
func (g *Gatherer) folder(ctx context.Context) {
	g.Path, g.Live = pathInRepository(g.Target), !g.Offline
	if g.Needs.Lock && g.Lock == nil {
		g.readLock()
	}
	if !g.open() {
		g.readSideFiles(g.Files.State, g.dir)
		g.hashPackages(ctx, g.dir)
		return
	}
	defer g.close()
	defer g.hashPackages(ctx, g.dir)
	g.readSideFiles(g.statePath(), g.dir)
	if !g.showBinaryPlans(ctx) {
		return
	}
	if g.mocked != "" {
		g.dropPlansOnMocks()
	}
	if g.State == nil && (g.Needs.State || g.Needs.LocalState) {
		g.withState(ctx)
	} else {
		g.runPlans(ctx)
	}
	if g.Needs.Base != "" && ctx.Err() == nil {
		g.readBase(ctx)
	}
	g.learnUnmarked(ctx) // while the providers can be asked
	g.tryBlocks(ctx)
	g.offerCheckout(ctx)
}

func (g *Gatherer) close() {
	if binary, ran := g.session.Binary(); ran {
		g.Binary = &evidence.Binary{Product: binary.Product, Version: binary.Version}
	}
	g.Notes = append(g.Notes, g.session.Notes()...)
	g.ok(g.closeSession())
}

// allSecrets returns the redactor, once it knows every secret in the evidence.
func (g *Gatherer) allSecrets() *redact.Redactor {
	var evaluator *config.Evaluator
	if g.Code != nil {
		evaluator = g.Code.Evaluator(g.Variables())
	}
	g.Secrets.LearnEvidence(g.Stack, evaluator)
	return g.Secrets
}

// ok records an error, and reports whether there was none.
func (g *Gatherer) ok(err error) bool {
	if err != nil {
		g.Fail(err)
	}
	return err == nil
}
