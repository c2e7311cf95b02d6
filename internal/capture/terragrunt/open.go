package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
	"github.com/tfstrata/tfstrata/state"
)

// Request says which unit to open.
type Request struct {
	Reader *unit.Reader
	// Unit may have failed to load. Root is the folder to copy.
	Unit *unit.Unit
	Root string
	// Driver has the user's options.
	Driver terraform.Options
	// AmongMany heeds an exclude block as `run --all` does.
	AmongMany bool
}

// ErrExcluded means that the unit is not to be planned.
var ErrExcluded = errors.New("its exclude block keeps Terragrunt from planning it")

// Open is a unit whose working copy is ready, until Close.
type Open struct {
	// Driver is how to run Terraform there. It lacks the Backend.
	Driver terraform.Options
	// Module is the folder that the code was copied from, or "" for one that was downloaded.
	Module string
	// Outputs holds those that it reads of each dependency, and Mocked the ones that were made up.
	Outputs map[string]map[string]state.Output
	Mocked  map[string][]string

	*replica
	reader   *unit.Reader
	unit     *unit.Unit
	user     terraform.Options
	rendered rendered
	// related holds the unit and all that it depends on, by the name of their folders in the cache.
	related map[string]*unit.Unit
	inits   map[string]initCall
	served  []*outputs
	// failed is why a call could not be answered.
	failed   error
	cleanUps []func()
}

// Open has Terragrunt go as far as the plan of a unit.
func (r *Runner) Open(ctx context.Context, request Request) (*Open, error) {
	o := &Open{
		reader: request.Reader, unit: request.Unit, user: request.Driver,
		related: map[string]*unit.Unit{}, inits: map[string]initCall{},
	}
	if request.Driver.Step != nil {
		defer request.Driver.Step("Running Terragrunt")()
	}
	err := r.once(ctx, "start", func() error { return r.start(ctx) })
	if err == nil {
		o.replica = &replica{r, request.Root, filepath.Join(r.scratch, unit.Hash(request.Root)[:8])}
		err = o.prepare(ctx, request.AmongMany)
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

// Close lets Terragrunt finish, with the unit's after hooks.
func (o *Open) Close() {
	for _, cleanUp := range slices.Backward(o.cleanUps) {
		cleanUp()
	}
}

func (o *Open) prepare(ctx context.Context, amongMany bool) error {
	if err := o.once(ctx, "copy "+o.root, func() error { return scratchError(o.copyTree(ctx)) }); err != nil {
		return err
	}
	o.relate(o.unit)
	if err := o.generateStacks(ctx); err != nil {
		return err
	}
	if err := o.refuseWrites(); err != nil {
		return err
	}
	release, err := o.takeTurn(ctx, "unit "+o.mirror(o.unit.Dir)) // its workspaces share a working copy
	if err != nil {
		return err
	}
	o.cleanUps = append(o.cleanUps, release, func() { _ = os.RemoveAll(downloads(o.mirror(o.unit.Dir))) })
	if err := o.render(ctx); err != nil {
		return err
	}
	if amongMany && o.rendered.excluded() {
		return ErrExcluded
	}
	for label, file := range o.rendered.Generate {
		if filepath.IsAbs(file.Path) && !o.holds(file.Path) {
			return writesOutside(fmt.Sprintf("the generate block %q", label))
		}
	}
	return o.plan(ctx)
}

func (o *Open) relate(u *unit.Unit) {
	o.related[unit.Hash(filepath.ToSlash(o.mirror(u.Dir)))] = u
	for _, d := range u.Dependencies {
		if d.Dir != "" && o.related[unit.Hash(filepath.ToSlash(o.mirror(d.Dir)))] == nil {
			next, _ := o.reader.Load(d.Dir) // Terragrunt says what is wrong with it
			o.relate(next)
		}
	}
}

func (o *Open) env() []string {
	if o.user.Workspace == "" {
		return o.user.Env
	}
	return append(slices.Clip(o.user.Env), "TF_WORKSPACE="+o.user.Workspace)
}

// plan starts a plan, and keeps it waiting.
func (o *Open) plan(ctx context.Context) error {
	o.failed, o.served = nil, nil
	p, err := o.launch(ctx, o.mirror(o.unit.Dir), o.env(), "run", "--", "plan")
	if err != nil {
		return err
	}
	o.cleanUps = append(o.cleanUps, p.end)
	c, err := p.serve(ctx, o.answerer(ctx))
	if c == nil {
		return cmp.Or(o.failed, err, ErrExcluded)
	}
	if o.Driver, err = o.options(p, c); err != nil {
		return err
	}
	links := o.linkOwnFiles(o.unit, c.Dir)
	o.cleanUps = append(o.cleanUps, func() {
		for _, link := range links { // no hook may write through them
			_ = os.Remove(link)
		}
		finishing, cancel := context.WithTimeout(ctx, afterHookTime)
		defer cancel()
		if send(c.file+replySuffix, reply{}) == nil {
			_, _ = p.serve(finishing, o.answerer(finishing)) // a hook that wants the plan file finds none
		}
	})
	o.Driver.Vars, o.Driver.VarFiles, o.Driver.BackendConfig = o.user.Vars, o.user.VarFiles, o.user.BackendConfig
	o.Driver.Workspace, o.Driver.PlanArgs = o.user.Workspace, o.flagsOf(c)
	o.findModule()
	o.findMocks()
	return nil
}

func (o *Open) findModule() {
	source := cmp.Or(childenv.Get(o.user.Env, "TG_SOURCE"), o.rendered.Terraform.Source, ".")
	if dir := o.reader.Locate(under(o.unit.Dir, o.original(source))); isDir(dir) {
		o.Module = dir
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Restore takes the scratch copy out of a message.
func (o *Open) Restore(text string) string {
	return strings.NewReplacer(o.Driver.Dir+string(filepath.Separator), "", o.tree, "").Replace(text)
}

// Download fetches a module as the source of a unit that has nothing else, and returns its folder.
func (o *Open) Download(ctx context.Context, source string) (string, error) {
	dir, err := os.MkdirTemp(downloads(o.mirror(o.unit.Dir)), "source-")
	if err == nil {
		text := hclwrite.TokensForValue(cty.StringVal(source)).Bytes()
		err = os.WriteFile(filepath.Join(dir, unit.ConfigFile), fmt.Appendf(nil, "terraform {\n  source = %s\n}\n", text), 0o600)
	}
	if err != nil {
		return "", scratchError(err)
	}
	p, err := o.launch(ctx, dir, o.env(), "run", "--", "plan")
	if err != nil {
		return "", err
	}
	defer p.end()
	c, err := p.serve(ctx, func(p *process, c *call) *reply {
		if c.command() == "init" || c.command() == "plan" {
			return nil
		}
		return o.answerer(ctx)(p, c)
	})
	if c == nil {
		return "", cmp.Or(err, ErrExcluded)
	}
	return c.Dir, nil
}
