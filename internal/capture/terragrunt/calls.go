package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

const lockFile = ".terraform.lock.hcl"

// initCall is what a call of init leaves for the next call in its folder.
type initCall struct {
	flags []string
	// lock is the lock file, or nil.
	lock []byte
}

// answerer returns what answers every call but the unit's plan.
func (o *Open) answerer(ctx context.Context) func(*process, *call) *reply {
	return func(p *process, c *call) *reply {
		var answer reply
		var err error
		switch command := c.command(); {
		case strings.TrimLeft(command, "-") == "version", childenv.Get(c.Env, "TG_CTX_HOOK_NAME") != "": // a hook is the user's code
			answer.Program, err = o.binaryPath()
		case command == "init":
			err = o.init(ctx, p, c)
		case command == "output":
			answer.Stdout, err = o.output(ctx, p, c)
		case command == "plan" && o.unitAt(c.Dir) == o.unit && o.Driver.Dir == "":
			return nil
		default:
			err = errors.New("terragrunt asked Terraform for more than a plan and its dependencies' outputs: take that out of the unit's run_cmd")
		}
		if err != nil {
			o.failed, answer.Code = cmp.Or(o.failed, err), 1
		}
		return &answer
	}
}

// unitAt returns the unit that a working copy is of. For a dependency with remote_state it is nil,
// as Terragrunt makes a folder with only the backend in it.
func (o *Open) unitAt(dir string) *unit.Unit {
	rest := strings.TrimPrefix(dir, downloads(o.mirror(o.unit.Dir))+string(filepath.Separator))
	hash, _, _ := strings.Cut(rest, string(filepath.Separator))
	return o.related[hash]
}

// binary returns Terragrunt's choice for a unit, unless the user has made one.
func (o *Open) binary(u *unit.Unit) string {
	own := ""
	if u == nil || u == o.unit {
		u, own = o.unit, o.original(o.rendered.Binary)
	}
	if !strings.Contains(u.Binary, config.UnknownText) {
		own = cmp.Or(own, u.Binary)
	}
	return cmp.Or(o.user.Binary, childenv.Get(o.user.Env, "TG_TF_PATH"), childenv.Get(o.user.Env, "TERRAGRUNT_TFPATH"), own)
}

func (o *Open) binaryPath() (string, error) {
	dir := o.mirror(o.unit.Dir)
	if !isDir(dir) {
		dir = o.root
	}
	session, err := terraform.New(terraform.Options{Dir: dir, Binary: o.binary(o.unit), PreferTofu: true, Env: o.user.Env})
	if err != nil {
		return "", err
	}
	return session.Program()
}

// init only notes its flags. It takes the lock file away, or Terragrunt would copy it back to a folder that others read.
func (o *Open) init(ctx context.Context, p *process, c *call) error {
	lock, _ := os.ReadFile(filepath.Join(c.Dir, lockFile)) // there may be none
	noted := initCall{o.flagsOf(c), lock}
	o.inits[c.Dir] = noted
	if hooks := o.rendered.Terraform; o.unitAt(c.Dir) != o.unit || len(hooks.BeforeHook)+len(hooks.AfterHook) == 0 {
		return scratchError(os.RemoveAll(filepath.Join(c.Dir, lockFile)))
	}
	// A hook may run Terraform, and expect a folder that is initialised.
	session, _, err := o.session(p, c)
	if err != nil {
		return err
	}
	closeSession := stop.Of(ctx).Hold(session.Close)
	o.cleanUps = slices.Insert(o.cleanUps, 0, func() { _ = closeSession() }) // the last to go, and its folder has no state in it
	return session.InitInPlace(ctx)
}

// idleFlags have no bearing on what is read, and go without a word.
var idleFlags = regexp.MustCompile(`^--?(lock|lock-timeout|out|parallelism|compact-warnings|detailed-exitcode|get|reconfigure|lockfile|json)(=|$)`)

func (o *Open) flagsOf(c *call) (flags []string) {
	for _, word := range c.Args[1:] {
		if !idleFlags.MatchString(word) {
			flags = append(flags, o.restored(word))
		}
	}
	return flags
}

// options makes a working copy what it would be without the scratch copy, and says how to run Terraform in it.
func (o *Open) options(p *process, c *call) (terraform.Options, error) {
	options := o.user
	options.Vars, options.VarFiles, options.BackendConfig, options.Workspace = nil, nil, nil, ""
	options.Dir, options.Binary, options.PreferTofu = c.Dir, o.binary(o.unitAt(c.Dir)), true
	options.Env, options.InitArgs = slices.Concat(o.env(), p.added(c)), o.inits[c.Dir].flags
	entries, err := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if name := entry.Name(); config.IsCode(name) || strings.Contains(name, ".tfvars") {
			content, _ := os.ReadFile(filepath.Join(c.Dir, name)) // Terraform says so
			if restored := o.restored(string(content)); restored != string(content) {
				err = cmp.Or(err, replace(filepath.Join(c.Dir, name), []byte(restored)))
			}
		}
	}
	if noted, ran := o.inits[c.Dir]; ran {
		err = cmp.Or(err, replace(filepath.Join(c.Dir, lockFile), noted.lock))
	}
	return options, scratchError(err)
}

// replace writes a new file, as the old one may be a link. For nil it only removes.
func replace(file string, content []byte) error {
	if err := os.RemoveAll(file); err != nil || content == nil {
		return err
	}
	return os.WriteFile(file, content, 0o600)
}

// session returns one for a call, with where its state is kept.
func (o *Open) session(p *process, c *call) (*terraform.Session, config.Store, error) {
	options, err := o.options(p, c)
	if err != nil {
		return nil, config.Store{}, err
	}
	scout, err := terraform.New(options)
	if err != nil {
		return nil, config.Store{}, err
	}
	inputs := config.Inputs{Env: options.Env, Workspace: scout.Workspace()}
	code, err := config.Load(config.Dir(c.Dir, ""), config.Options{Tofu: scout.Tofu()})
	if err != nil {
		return nil, config.Store{}, err
	}
	options.Backend = terraform.BackendOf(code, inputs)
	session, err := terraform.New(options)
	if err != nil {
		return nil, config.Store{}, err
	}
	store := code.Evaluator(inputs).Store()
	given, _, err := session.BackendConfig()
	maps.Copy(store.Settings, given)
	return session, store, err
}

// ownCopy returns the working copy that the user's own Terragrunt has in place of one of the scratch copy.
func (o *Open) ownCopy(u *unit.Unit, dir string) string {
	_, rest, _ := strings.Cut(dir, unit.Hash(filepath.ToSlash(o.mirror(u.Dir))))
	return u.WorkingCopy(rest)
}

// OwnPath returns the user's file that one in the working copy stands for, and any other path as it is.
func (o *Open) OwnPath(path string) string {
	if rest, err := filepath.Rel(o.Driver.Dir, path); err == nil && filepath.IsLocal(rest) {
		return filepath.Join(o.ownCopy(o.unit, o.Driver.Dir), rest)
	}
	return path
}

// linkOwnFiles shows a working copy the local state and the init that the user's own has. Sessions only read them.
func (o *Open) linkOwnFiles(u *unit.Unit, dir string) (links []string) {
	own := o.ownCopy(u, dir)
	entries, _ := os.ReadDir(own) // Terragrunt may never have run here
	for _, entry := range entries {
		name, link := entry.Name(), filepath.Join(dir, entry.Name())
		if strings.Contains(name, ".tfstate") {
			_ = os.RemoveAll(link) // one that came with the unit's files is older
		}
		if (name == ".terraform" || strings.Contains(name, ".tfstate")) && os.Symlink(filepath.Join(own, name), link) == nil {
			links = append(links, link)
		}
	}
	return links
}
