package terraform

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/tf/planfile"
)

// Mode is a kind of plan.
type Mode int

const (
	// RefreshOnly compares the state with reality.
	RefreshOnly Mode = iota
	// Normal also works out what an apply would do.
	Normal
)

// Plan is a plan that was made and will never be applied.
type Plan struct {
	// JSONPath is the scratch file with the untouched output of show -json, or "" before [Session.Show].
	JSONPath string
	// Serial and Lineage are those of the state that the plan started from.
	Serial  uint64
	Lineage string
	// HasState is false if there was no state, or if the plan file is encrypted
	// or was made remotely.
	HasState bool
	// Log is empty for a plan that this session did not make on this machine.
	Log PlanLog

	file planfile.File
	run  planRun
}

func newPlan(file string, run planRun) *Plan {
	start := startingState(planfile.File(file))
	return &Plan{Serial: start.serial, Lineage: start.lineage, HasState: !start.blank(), file: planfile.File(file), run: run}
}

// Outline reads what it can of the plan without a process.
func (p *Plan) Outline() (*planfile.Outline, error) { return p.file.Outline() }

// Plan makes a plan and converts it to JSON. If it fails part-way, both the partial plan and the error
// are returned.
func (s *Session) Plan(ctx context.Context, mode Mode) (*Plan, error) {
	plan, failure := s.PlanUnshown(ctx, mode)
	s.busy.Lock()
	defer s.busy.Unlock()
	return s.finishPlan(ctx, plan, failure)
}

// PlanUnshown is [Session.Plan] without the conversion, which starts every provider once more.
func (s *Session) PlanUnshown(ctx context.Context, mode Mode) (plan *Plan, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	run := planRun{step: "Planning"}
	if mode == RefreshOnly {
		run = planRun{step: "Planning (refresh only)", flags: []string{"-refresh-only"}}
	}
	err = s.prepared(ctx, func() (err error) {
		if s.workdir.remote() {
			plan, err = s.planRemotely(ctx, run)
			return err
		}
		dir, err := s.newFolder("lock-")
		if err != nil {
			return err
		}
		run.workdir, run.options = s.workdir, s.lockOptions(dir)
		if err := s.onGivenState(&run); err != nil {
			return err
		}
		plan, err = s.writePlan(ctx, run)
		return err
	})
	if err == nil {
		s.refreshed = plan.file
	}
	return plan, err
}

// Show converts a plan to JSON, unless that is done.
func (s *Session) Show(ctx context.Context, plan *Plan) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	return s.show(ctx, plan)
}

// planRun is where and how one plan is made.
type planRun struct {
	step    string
	workdir *workdir
	options []tfexec.PlanOption
	flags   []string
	env     environment
	// vars, if not nil, take the place of the session's.
	vars []VarArg
}

// finishPlan converts the plan, if there is one, to JSON. failure is the error of the plan itself.
func (s *Session) finishPlan(ctx context.Context, plan *Plan, failure error) (*Plan, error) {
	if plan == nil {
		return nil, failure
	}
	err := s.show(ctx, plan)
	switch {
	case err == nil:
		return plan, failure
	case failure == nil || ctx.Err() != nil:
		return nil, err
	default:
		return nil, failure
	}
}

// wholePlan makes a plan and converts it, unless it fails.
func (s *Session) wholePlan(ctx context.Context, run planRun) (*Plan, error) {
	plan, err := s.writePlan(ctx, run)
	if err != nil {
		return nil, err
	}
	return s.finishPlan(ctx, plan, nil)
}

// writePlan returns nil if there is no plan file to trust.
func (s *Session) writePlan(ctx context.Context, run planRun) (*Plan, error) {
	defer s.step(run.step)()
	dir, err := s.newFolder("plan-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "plan")
	options := append(slices.Clip(run.options), tfexec.Out(file))
	if s.opts.Parallelism > 0 {
		options = append(options, tfexec.Parallelism(s.opts.Parallelism))
	}
	env := environment{}
	if s.opts.Backend.onHCP() {
		// Even if the workspace has just been switched to remote execution, -out
		// must not save a run there.
		env[forceLocal] = "1"
	}
	maps.Copy(env, run.env)
	var log bytes.Buffer
	if run.vars == nil {
		run.vars = s.args.vars
	}
	// For PlanJSON and RefreshOnly, terraform-exec would ask for the version again in each new folder.
	flags := slices.Concat([]string{"-json"}, run.flags, varFlags(run.vars))
	err = s.run(ctx, run.workdir, command{name: "plan", flags: flags, env: env, stdout: &log, call: func(tf *tfexec.Terraform) error {
		// The first result comes from the exit code, which does not reliably show drift.
		_, err := tf.Plan(ctx, options...)
		return err
	}})
	if ctx.Err() != nil && err != nil {
		return nil, err
	}
	// Terraform can report a broken variable file, plan on the defaults and
	// succeed. Such a plan is about some other stack.
	logged := parseLog(log.Bytes())
	misled := err == nil && len(logged.errors) > 0
	if len(logged.errors) > 0 {
		err = s.failure("plan", logged.errors)
	}
	if misled || kindOf(err) == badVarFile || !exists(file) {
		return nil, orNoPlan(err)
	}
	plan := newPlan(file, run)
	plan.Log = logged
	return plan, err
}

func orNoPlan(err error) error {
	if err != nil {
		return err
	}
	return &Error{Op: "plan", Cause: "it succeeded but left no plan", Fix: fixRerun}
}

// lockOptions returns the options for the state lock. A local state is locked
// through a link in dir, so that the real file is locked but Terraform writes its
// lock info file beside the link.
func (s *Session) lockOptions(dir string) []tfexec.PlanOption {
	state, local, _ := s.LocalState()
	// Locking a local state that does not exist would create it.
	if !s.opts.Lock || (local && !exists(state)) {
		return []tfexec.PlanOption{tfexec.Lock(false)}
	}
	options := []tfexec.PlanOption{tfexec.Lock(true), tfexec.LockTimeout(s.opts.LockTimeout.String())}
	if !local {
		return options
	}
	link := filepath.Join(dir, stateFile)
	if err := os.Symlink(state, link); err == nil {
		options = append(options, tfexec.State(link)) //nolint:staticcheck // deprecated, but nothing else moves the path for one plan
	}
	return options
}

func (s *Session) show(ctx context.Context, plan *Plan) (err error) {
	if plan.JSONPath != "" {
		return nil
	}
	defer s.step("Reading the plan")()
	flags := append([]string{"-json"}, s.earlyVars()...)
	// The raw form avoids terraform-json's types, which round large numbers.
	plan.JSONPath, err = s.capture(ctx, plan.run.workdir, command{name: "show", flags: flags, env: plan.run.env, call: func(tf *tfexec.Terraform) error {
		_, err := tf.ShowPlanFileRaw(ctx, string(plan.file))
		return err
	}})
	return err
}

// startingState returns a blank snapshot if the plan file's state cannot be read.
func startingState(file planfile.File) snapshot {
	entry, err := file.Refreshed()
	if err != nil {
		return snapshot{}
	}
	defer entry.Close()
	head, err := readSnapshot(entry)
	if err != nil {
		return snapshot{}
	}
	head.hasResources = false // data sources are read even where there is no state
	return head
}
