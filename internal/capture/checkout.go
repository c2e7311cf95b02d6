package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/capture/git"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// offerCheckout hands the stack's files to [Gatherer.Edit].
func (g *Gatherer) offerCheckout(ctx context.Context) {
	switch {
	case g.Edit == nil || g.Code == nil || ctx.Err() != nil:
	case g.bundle != nil:
		g.Edit(g.bundledCheckout())
	default:
		g.Edit(g.checkout(ctx))
	}
}

func (g *Gatherer) checkout(ctx context.Context) *evidence.Checkout {
	dir := estate.RealPath(g.Target)
	c := &evidence.Checkout{Root: git.Root(dir), Dir: dir, VarFiles: slices.Clone(g.Inputs.Files), Run: g.session.Invocation()}
	c.Run.Flags = g.ownVarFlags(dir)
	for i, arg := range g.session.VarArgs() {
		if arg.File != "" {
			c.VarFiles[i].Name = g.session.NameOf(arg.File)
		}
	}
	if g.unit != nil && g.unit.err == nil {
		c.Unit, c.Overriding = g.unit.Unit, slices.Concat(g.unit.userEnv, g.unit.Env)
		c.UnitSource, _ = os.ReadFile(c.Unit.Site().File()) // it has been read before
	}
	files := &ownFiles{Gatherer: g, checkout: c}
	c.Read, c.Locate = files.read, files.locate
	c.Caveats = func(name string) []string { return files.caveats(ctx, name) }
	switch {
	case g.Offline:
		c.NoPlan = "--offline runs no plan"
	case g.plansRemotely(ctx):
		c.NoPlan = "this workspace plans remotely, with variables that a local copy would lack"
	default:
		c.Plan = func(edited evidence.Edited) (*drift.Plan, error) { return g.planEdited(ctx, edited) }
	}
	return c
}

// ownVarFlags returns the variables that a command in the stack's folder has to repeat. Terragrunt adds its own.
func (g *Gatherer) ownVarFlags(dir string) (flags []evidence.Flag) {
	args := g.session.VarArgs()
	if g.unit != nil {
		args = args[len(args)-len(g.Driver.VarFiles)-len(g.Driver.Vars):]
	}
	for _, arg := range args {
		name, _, _ := strings.Cut(arg.Assignment, "=")
		switch {
		case arg.File == "":
			flags = append(flags, evidence.Flag{Name: "var", Withheld: name})
		case g.unit != nil: // which runs Terraform in another folder
			flags = append(flags, evidence.Flag{Name: "var-file", Value: arg.File})
		default:
			flags = append(flags, evidence.Flag{Name: "var-file", Value: relpath.From(dir, estate.RealPath(arg.File))})
		}
	}
	return flags
}

func (g *Gatherer) plansRemotely(ctx context.Context) bool {
	remote, err := g.session.PlansRemotely(ctx)
	return g.ok(err) && remote
}

func (g *Gatherer) planEdited(ctx context.Context, edited evidence.Edited) (*drift.Plan, error) {
	if !g.useGivenState(ctx) {
		return nil, errors.New("the state of --state cannot be planned")
	}
	saved, err := g.session.PlanEdited(ctx, edited)
	if diagnostics := diagnosticsOf(err); len(diagnostics) > 0 && ctx.Err() == nil {
		return nil, errors.New(diagnostics[0].Summary + ": " + diagnostics[0].Detail)
	} else if err != nil {
		return nil, err
	}
	var plan *drift.Plan
	err = g.withFile(saved.JSONPath, func(r io.Reader) (err error) {
		plan, err = drift.ReadPlan(r)
		return err
	})
	return plan, err
}

// bundledCheckout takes the place that the bundle records for the stack. It has no folder for variable files and units.
func (g *Gatherer) bundledCheckout() *evidence.Checkout {
	root := string(filepath.Separator)
	c := &evidence.Checkout{
		Root: root, Dir: filepath.Join(root, g.Path), IsBundle: true, NoPlan: "a bundle cannot be planned",
		Run: evidence.Invocation{Program: "terraform"},
	}
	for _, file := range g.Inputs.Files {
		if file.Assigns() == "" {
			c.Run.Flags = append(c.Run.Flags, evidence.Flag{Name: "var-file", Value: file.Name})
			file.Name = "-var-file/" + file.Name // apart from any file of the code
		} else {
			c.Run.Flags = append(c.Run.Flags, evidence.Flag{Name: "var", Withheld: file.Assigns()})
		}
		c.VarFiles = append(c.VarFiles, file)
	}
	c.Caveats = func(string) []string { return nil }
	if g.tofu {
		c.Run.Program = "tofu"
	}
	if g.Workspace != "default" {
		c.Run.Workspace = g.Workspace
	}
	c.Locate = func(name string) (string, error) {
		_, isCode := g.Code.Sources[name]
		switch {
		case config.IsDownloaded(name):
			return "", downloaded(g.Code, name)
		case !isCode || g.Unit != nil || !filepath.IsLocal(path.Join(g.Path, name)):
			return "", fmt.Errorf("the bundle does not say where %s is in the repository: run in the stack's folder", path.Base(name))
		case path.Dir(name) != ".":
			return "", fmt.Errorf("a bundle cannot tell whether other stacks share %s: run in the stack's folder", name)
		default:
			return filepath.Join(c.Dir, name), nil
		}
	}
	return c
}
