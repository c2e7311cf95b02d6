package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/capture/terragrunt"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// openUnit is a Terragrunt unit while its evidence is gathered.
type openUnit struct {
	// Unit is as its files read without Terragrunt, and err why they do not. base is that at the base revision.
	*unit.Unit
	err    error
	base   *unit.Unit
	reader *unit.Reader
	// userEnv is the environment before the unit adds to it.
	userEnv []string
	// root is the folder that holds all of its files.
	root string
	// run is nil where Terragrunt is not run. Then files is the code, unless that has to be downloaded.
	run   *terragrunt.Open
	files config.Files
}

// findUnit reports whether the target is a unit, which may be one that a stack file has yet to generate.
func (g *Gatherer) findUnit() bool {
	dir := estate.RealPath(g.Target)
	reader := estate.NewReader(dir, g.Driver.Env)
	if g.Target == "-" || !reader.IsUnit(dir) {
		return false
	}
	g.unit = &openUnit{reader: reader, userEnv: g.Driver.Env}
	g.unit.Unit, g.unit.err = reader.Load(dir)
	g.unit.root = cmp.Or(git.Root(dir), g.unit.Top())
	return true
}

// enterUnit readies the unit's working copy, and reports whether there is one. Call leave in any case.
func (g *Gatherer) enterUnit(ctx context.Context) (leave func(), ready bool) {
	if _, broken := errors.AsType[*unit.SyntaxError](g.unit.err); broken {
		return func() {}, g.ok(g.unit.err)
	}
	_, absent := terragrunt.Program(g.Driver.Env)
	needsCodeAlone := !g.Needs.State && g.Needs.Plans == "" && g.unit.err == nil && g.unit.Module != ""
	if g.Offline || needsCodeAlone || absent != nil && g.Files.OfOneStack() {
		return func() {}, g.readUnit()
	}
	runner, closeRunner := g.Terragrunt, func() {}
	if runner == nil {
		runner = terragrunt.NewRunner(g.Driver.Env)
		closeRunner = func() { g.ok(runner.Close()) }
	}
	run, err := runner.Open(ctx, terragrunt.Request{Reader: g.unit.reader, Unit: g.unit.Unit, Root: g.unit.root, Driver: g.Driver, AmongMany: g.AmongMany})
	if errors.Is(err, terragrunt.ErrExcluded) {
		g.Skipped = err.Error()
	}
	if !g.ok(err) {
		// For check, the code may show that the failure is to be expected.
		return closeRunner, g.Propose != nil && g.Skipped == "" && g.unit.err == nil && g.readUnit()
	}
	g.useWorkingCopy(run)
	return func() {
		for _, messages := range [][]string{g.Errors, g.Notes} {
			for i, message := range messages {
				messages[i] = run.Restore(message)
			}
		}
		run.Close()
		closeRunner()
	}, true
}

func (g *Gatherer) useWorkingCopy(run *terragrunt.Open) {
	g.unit.run, g.Driver, g.dir = run, run.Driver, run.Driver.Dir
	g.Unit = estate.LayoutOf(g.unit.Unit, run.Module)
	g.Unit.Outputs = run.Outputs
	if g.unit.err != nil {
		g.Missing.Parts = append(g.Missing.Parts, report.GapOfUnitReads+": "+g.unit.err.Error())
	}
	var mocked []string
	for _, name := range slices.Sorted(maps.Keys(run.Mocked)) {
		for _, output := range run.Mocked[name] {
			mocked = append(mocked, "dependency."+name+".outputs."+output)
		}
	}
	if mocked != nil {
		g.mocked = "a plan would rest on mock_outputs for " + report.List(mocked, 3) + ", and show changes that are not real: apply the dependency first"
	}
}

// dropPlansOnMocks takes the mocks out of what is known of the variables too.
func (g *Gatherer) dropPlansOnMocks() {
	g.Refresh, g.Normal, g.Missing.Plan, g.Missing.Expected = nil, nil, g.mocked, true
	g.Missing.Parts = append(g.Missing.Parts, "what the next apply does: "+g.mocked)
	g.Inputs.Env = slices.Concat(g.Inputs.Env, g.Unit.Opaque)
}

// takeInputs adds the unit's inputs, once its code is read.
func (g *Gatherer) takeInputs() {
	inputs := g.unit.Variables(g.Code.Root)
	if g.readsAlone() {
		g.Inputs.Env = slices.Concat(inputs, g.Inputs.Env)
	}
	g.Unit.Opaque = slices.DeleteFunc(inputs, func(entry string) bool { return !strings.Contains(entry, config.UnknownText) })
}

// readUnit puts the working copy together without Terragrunt, as far as the files allow.
func (g *Gatherer) readUnit() bool {
	u := g.unit
	g.Offline, g.Live = true, false
	if u.err != nil && !errors.Is(u.err, unit.ErrRemoteUnit) {
		return g.ok(u.err)
	}
	g.dir, g.Unit = estate.Home(u.reader, u.Unit), estate.LayoutOf(u.Unit, u.Module)
	g.Driver.PlanArgs, g.Driver.Env, g.Driver.PreferTofu = u.PlanArgs, slices.Concat(g.Driver.Env, u.Env), true
	if !strings.Contains(u.Binary, config.UnknownText) {
		g.Driver.Binary = cmp.Or(g.Driver.Binary, u.Binary)
	}
	if u.Module == "" {
		g.Missing.Code, g.Missing.Expected = "only Terragrunt can fetch the unit's source: leave out --offline and --code-only", true
		if strings.Contains(u.Source, config.UnknownText) {
			g.Missing.Code = "the unit's source cannot be evaluated: set the variables that it takes from the environment, or leave out --offline and --code-only"
		}
		return true
	}
	files, lacking := u.Code(u.LocalModule(), nil)
	u.files = config.WithDownloads(files, config.Dir(g.dir, ""))
	for _, file := range lacking {
		g.Missing.Parts = append(g.Missing.Parts, fmt.Sprintf("the code that is generated at %s: only Terragrunt can evaluate it", file.Pos))
	}
	return true
}

// readsAlone reports whether the target is a unit that is read without Terragrunt.
func (g *Gatherer) readsAlone() bool { return g.unit != nil && g.unit.run == nil }

// useRemoteState sets the backend of such a unit.
func (g *Gatherer) useRemoteState(options *terraform.Options) {
	store := g.unit.Store
	switch {
	case store == nil && g.Code == nil:
		options.Backend.Computed = true
	case store != nil:
		options.Backend = terraform.Backend{Type: store.Type, Computed: store.Partial || strings.Contains(store.Settings["path"], config.UnknownText)}
		if store.Type == "local" && store.Settings["path"] != "" {
			options.BackendConfig = append([]string{"path=" + store.Settings["path"]}, options.BackendConfig...)
		}
	}
}

// lockFolder returns the one that holds the stack's lock file, if it has one.
func (g *Gatherer) lockFolder() string {
	if !g.readsAlone() {
		return g.dir
	}
	if own := g.unit.reader.Locate(g.unit.Dir); g.unit.Module == "" || isFile(filepath.Join(own, lockName)) {
		return own
	}
	return g.unit.Module
}
