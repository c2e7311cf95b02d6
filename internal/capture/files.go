package capture

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/lockfile"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/integrity"
)

// expectation is what a file has to be. One whose content does not tell is read
// as the first kind, whose reader knows best what is wrong with it.
type expectation struct {
	name  string
	kinds []input.Kind
}

var (
	anyEvidence = expectation{"a state, plan JSON or a lock file", []input.Kind{input.State, input.ShownState, input.Plan, input.LockFile}}
	aState      = expectation{"a state", []input.Kind{input.State, input.ShownState}}
	aPlan       = expectation{"plan JSON", []input.Kind{input.Plan}}
	aLockFile   = expectation{"a lock file", []input.Kind{input.LockFile}}
	aSchema     = expectation{"the output of `terraform providers schema -json`", []input.Kind{input.Schema}}
)

// readFiles reads the files that flags name, and reports whether all were sound.
func (g *Gatherer) readFiles() bool {
	read := func(path string, want expectation) {
		if path != "" {
			g.readFile(path, want)
		}
	}
	read(g.Files.Schema, aSchema)
	read(g.Files.State, aState)
	read(g.Files.Lock, aLockFile)
	for _, path := range g.Files.Plans {
		if g.mayShowPlans() && terraform.IsPlanFile(path) {
			g.binaryPlans = append(g.binaryPlans, path)
		} else {
			read(path, aPlan)
		}
	}
	return g.acceptPlans()
}

// mayShowPlans reports whether there will be a stack in which Terraform can read a binary plan.
func (g *Gatherer) mayShowPlans() bool {
	info, err := os.Stat(g.Target)
	return !g.Offline && g.bundle == nil && err == nil && info.IsDir()
}

// acceptPlans fails on a given plan that is marked as errored, and reports whether all is sound so far.
func (g *Gatherer) acceptPlans() bool {
	if g.Planned() && g.Refresh != nil && g.Refresh.Errored { // it can fail on valid code
		g.Refresh = nil
	}
	for _, plan := range g.Plans() {
		if plan.Errored {
			g.Fail(errors.New("the plan is marked as errored, so it shows only a part of the stack: mend what made it fail, and plan again"))
		}
	}
	return len(g.Errors) == 0
}

func (g *Gatherer) readFile(path string, want expectation) bool {
	name := path
	if path == "-" {
		name = "standard input"
	}
	var err error
	if store.IsURL(path) && slices.Contains(want.kinds, input.State) {
		err = g.fromStore(path, want)
	} else {
		err = g.withFile(path, func(r io.Reader) error { return g.read(name, r, want) })
	}
	if _, named := errors.AsType[namedError](err); err != nil && !named {
		err = unreadable(name, err)
	}
	return g.ok(err)
}

// namedError is one that names its file already.
type namedError struct{ error }

func (g *Gatherer) withFile(path string, read func(io.Reader) error) error {
	g.reading = path
	if g.bundle != nil {
		return g.bundle.Read(path, read)
	}
	if path == "-" {
		return read(g.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return read(watchedFile{file, g.Work})
}

// watchedFile is read no further once the work is given up.
type watchedFile struct {
	fs.File
	work *stop.Work
}

func (f watchedFile) Read(p []byte) (int, error) {
	f.work.Checkpoint()
	return f.File.Read(p)
}

func (g *Gatherer) read(name string, r io.Reader, want expectation) error {
	kind, r, err := input.Sniff(r)
	// The reader of state can still tell serial and lineage of a damaged file.
	_, damaged := errors.AsType[*input.Damage](err)
	salvageable := damaged && r != nil && want.kinds[0] == input.State
	if err != nil && !salvageable {
		return err
	}
	if err != nil || kind == input.Empty || kind == input.Unknown && len(want.kinds) == 1 {
		kind = want.kinds[0]
	}
	if !slices.Contains(want.kinds, kind) {
		return wrongKind(kind, want)
	}
	switch kind {
	case input.Plan:
		return g.readPlan(r)
	case input.LockFile:
		return g.readLockFile(name, r)
	case input.Schema:
		return g.readSchemas(r)
	default:
		return g.readState(r)
	}
}

func wrongKind(kind input.Kind, want expectation) error {
	fix := "give " + want.name
	switch kind {
	case input.BinaryPlan:
		fix = "only Terraform can read it. Give its stack's folder as the target and the file as --plan FILE, without --offline. Or " + showByHand
	case input.EventStream:
		fix = "save a plan with `terraform plan -out=FILE`, and " + showByHand
	case input.Code:
		fix = "give the folder that holds it"
	default:
	}
	return fmt.Errorf("this is %s, not %s: %s", kind, want.name, fix)
}

func (g *Gatherer) readState(r io.Reader) error {
	g.Secrets.UseSchemas(g.Schemas)
	secrets := &learner{redactor: g.Secrets}
	options := state.ReadOptions{Visit: g.visitor(secrets), Digest: g.Needs.Digest, Identity: g.Needs.Identity}
	// A saved plan is held against every object, and the plans' data sources against theirs.
	if g.Needs.Attributes || g.visit == nil && (g.plansGiven || len(g.Files.Plans) > 0) {
		options = g.PackAttributes(options)
	} else if g.Needs.Drift {
		options.Attributes = func(instance addr.Instance) bool { return instance.Mode == addr.Data }
	}
	if g.visit != nil {
		r, g.Reread = g.rereadable(r)
	} else if g.plansOnGivenState() {
		r, g.givenState = g.rereadable(r)
	}
	var s *state.State
	err := g.recorded(r, func(r io.Reader) (name string, err error) {
		if s, err = state.Read(r, options); s == nil {
			return "", err
		}
		return stateFile, err
	})
	secrets.finish()
	g.State, g.StateSource, g.Encrypted = s, "file", errors.Is(err, state.ErrEncrypted)
	if s != nil && s.Shown {
		g.StateSource = "show"
	}
	return err
}

// visitor returns what looks at each object as the state is read, or nil.
func (g *Gatherer) visitor(secrets *learner) func(*state.Object) {
	g.Identities = nil
	if !g.Needs.State && !g.Needs.Integrity && g.visit == nil {
		return nil // only the providers of its resources are printed
	}
	return func(object *state.Object) {
		if g.Needs.Integrity {
			if n := len(g.Identities); n == cap(g.Identities) {
				// Growing by quarters, as append does, leaves four times the list behind.
				g.Identities = slices.Grow(g.Identities, n)
			}
			g.Identities = append(g.Identities, integrity.Identify(object))
		}
		if g.visit == nil || g.visit(object) {
			secrets.visit(object)
		}
	}
}

func (g *Gatherer) readPlan(r io.Reader) error {
	return g.recorded(r, func(r io.Reader) (string, error) {
		plan, err := drift.ReadPlan(r)
		if err != nil {
			return "", err
		}
		slot, kind, name := &g.Normal, "normal", normalFile
		if plan.RefreshOnly() {
			slot, kind, name = &g.Refresh, "refresh-only", refreshFile
		}
		if *slot != nil {
			return "", fmt.Errorf("this is a second %s plan: give at most one refresh-only plan and one normal plan", kind)
		}
		*slot, g.plansGiven = plan, true
		return name, nil
	})
}

// readPlanAs reads a plan whose kind is known, and records it under a name.
func (g *Gatherer) readPlanAs(path, name string) (plan *drift.Plan) {
	g.ok(g.withFile(path, func(r io.Reader) error {
		return g.recorded(r, func(r io.Reader) (_ string, err error) {
			plan, err = drift.ReadPlan(r)
			return name, err
		})
	}))
	return plan
}

func (g *Gatherer) readLockFile(name string, r io.Reader) error {
	return g.recorded(r, func(r io.Reader) (string, error) {
		text, err := limit.ReadAll(r)
		if errors.Is(err, limit.ErrFileSize) {
			return "", fmt.Errorf("%w: check that it is the lock file", err)
		} else if err != nil {
			return "", err
		}
		if g.Lock, err = lockfile.Parse(name, text); err != nil {
			return "", namedError{err}
		}
		g.LockName = filepath.ToSlash(name)
		return lockFile, nil
	})
}

func (g *Gatherer) readSchemas(r io.Reader) error {
	return g.recorded(r, func(r io.Reader) (string, error) {
		text, err := input.ReadJSON(r)
		if err != nil {
			return "", err
		}
		var schemas tfjson.ProviderSchemas
		if err := json.Unmarshal(text, &schemas); err != nil {
			return "", fmt.Errorf("the provider schemas cannot be read (%w): make the file again with `terraform providers schema -json`", err)
		}
		g.Schemas = &schemas
		return schemaFile, nil
	})
}

const lockName = ".terraform.lock.hcl"

// readLock reads the lock file of the target folder.
func (g *Gatherer) readLock() {
	path := filepath.Join(g.lockFolder(), lockName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		g.Missing.Lock = "there is no " + lockName + ": run `terraform init` and commit the file"
	} else if g.readFile(path, aLockFile) {
		g.LockName = lockName
	}
}

// filesAlone says what is missing where there is no root module to turn to.
func (g *Gatherer) filesAlone() {
	if len(g.Errors) > 0 {
		return
	}
	g.Missing = evidence.Missing{
		State: "no state was given: add --state FILE, or give the stack's folder",
		Code:  "no code was given: run in the stack's folder, with --plan FILE",
		Lock:  "no lock file was given: add --lock-file FILE, or give the stack's folder",
		Plan:  "no plan was given, and only a plan shows drift: add --plan FILE, or give the stack's folder",
	}
}

// stateFromPlan falls back on the state that a plan holds.
func (g *Gatherer) stateFromPlan() {
	plan := g.FullestPlan()
	if g.State == nil && plan != nil && !plan.Errored && plan.JSON.PriorState != nil {
		g.State, g.StateSource = planjson.PriorState(plan.JSON), "plan"
	}
}
