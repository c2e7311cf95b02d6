package capture

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// replay reads the target if it is a bundle, and reports whether it is one.
func (g *Gatherer) replay() bool {
	b, err := bundle.Open(g.Target)
	if errors.Is(err, bundle.ErrNotBundle) {
		return false
	}
	var f facts
	if err == nil {
		err = b.Read(bundle.FactsName, func(r io.Reader) error { return json.NewDecoder(r).Decode(&f) })
	}
	switch {
	case err != nil:
		g.Fail(fmt.Errorf("%s: %w", g.Target, err))
	case g.Files.OfOneStack() || g.Files.Schema != "":
		g.Fail(errors.New("a bundle holds its own evidence: leave out --state, --plan, --lock-file and --schema"))
	case g.Needs.Base != "" && g.Needs.Base != f.BaseName:
		g.Fail(fmt.Errorf("the bundle does not hold the code at %s: capture it with --base %[1]s", g.Needs.Base))
	case g.Driver.Workspace != "" && b.Workspace != "" && g.Driver.Workspace != b.Workspace:
		g.Fail(fmt.Errorf("the bundle holds the workspace %q, not %q: leave out --workspace, or capture that one", b.Workspace, g.Driver.Workspace))
	case len(g.Mirrors) > 0:
		g.Fail(errors.New("a bundle holds only the hashes that were taken at its capture: give --mirror to `tfstrata capture`"))
	default:
		g.bundle = b
		g.restoreFacts(b, f)
		g.restoreFiles(b, f)
	}
	return true
}

func (g *Gatherer) restoreFacts(b *bundle.Bundle, f facts) {
	g.Name, g.Path, g.Workspace, g.Missing, g.Notes, g.Diagnostics = b.Stack, f.Path, b.Workspace, f.Missing, f.Notes, f.Diagnostics
	g.Disk, g.NoState, g.Settings, g.Unit, g.Links = f.Disk, f.NoState, f.Settings, f.Unit, f.Links
	g.Label, g.capturedTimes = f.Label, f.Times
	if g.Label == "" && strings.Trim(g.Name, "./") == "" && cmp.Or(g.Path, ".") == "." {
		g.Label = filepath.Base(g.Target) // an earlier release's bundle of "." has no other name
	}
	if b.Product != "" {
		g.Binary = &evidence.Binary{Product: b.Product, Version: b.Version}
	}
	if g.Needs.Provenance {
		g.Provenance = &evidence.Provenance{CapturedAt: b.CapturedAt, GitRevision: b.GitRevision, GitDirty: b.GitDirty, Bundle: b.Digest}
	}
	// A plan that failed is no fault of a command that does not use it.
	if g.Needs.Plans != evidence.NoPlans || !b.Has(stateFile) && g.Needs.State {
		g.Errors = f.Errors
	}
	g.tofu, g.variables, g.Inputs.Env = f.Tofu, f.Variables, f.Environment
	for _, v := range f.Variables {
		g.Inputs.Files = append(g.Inputs.Files, v.input())
	}
	g.Code, g.Base, g.BaseName = g.restoreCode(b, f.Code), g.restoreCode(b, f.Base), f.BaseName
}

func (g *Gatherer) restoreCode(b *bundle.Bundle, names map[string]string) *config.Tree {
	if len(names) == 0 {
		return nil
	}
	sources, err := b.ReadAll(names)
	if !g.ok(err) {
		return nil
	}
	code, err := config.Load(config.Memory(sources), g.codeOptions())
	g.ok(err)
	return code
}

func (g *Gatherer) restoreFiles(b *bundle.Bundle, f facts) {
	read := func(needed bool, name string, want expectation) bool {
		return needed && b.Has(name) && g.readFile(name, want)
	}
	planned := g.Needs.Plans != evidence.NoPlans
	read(planned || g.visit != nil, schemaFile, aSchema)
	if read(g.Needs.State || g.Needs.LocalState, stateFile, aState) {
		g.StateSource, g.StateURL = f.StateSource, f.StateURL
	}
	if read(g.Needs.Lock, lockFile, aLockFile) {
		g.LockName = f.LockName
	}
	for _, slot := range g.planSlots() {
		if !planned || !b.Has(slot.name) {
			continue
		}
		plan := g.readPlanAs(slot.name, slot.name)
		if plan != nil && slices.Contains(f.FailedPlans, slot.name) {
			plan.Errored = true
		}
		*slot.plan = plan
	}
	if g.Propose != nil && g.Planned() {
		g.Trial = f.Trial
	}
	if g.Trial != nil && b.Has(trialFile) {
		g.Trial.Plan = g.readPlanAs(trialFile, trialFile)
	}
	if len(g.Plans()) == 0 {
		g.Missing.Plan = cmp.Or(g.Missing.Plan, "the bundle holds no plan: capture it again without --offline")
	}
}

// planSlot is where the evidence holds one kind of plan.
type planSlot struct {
	name string
	plan **drift.Plan
}

func (g *Gatherer) planSlots() []planSlot {
	return []planSlot{{refreshFile, &g.Refresh}, {normalFile, &g.Normal}, {assessedFile, &g.Assessment}, {unmaskedFile, &g.Unmasked}}
}
