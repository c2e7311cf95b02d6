package terraform

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"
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
	// JSONPath is the scratch file with the untouched output of show -json.
	JSONPath string
	// Serial and Lineage are those of the state that the plan started from.
	Serial  uint64
	Lineage string
	// HasState is false if there was no state, or if the plan file is encrypted
	// or was made remotely.
	HasState bool
}

// Plan makes a plan. If it fails part-way, both the partial plan and the error
// are returned.
func (s *Session) Plan(ctx context.Context, mode Mode) (*Plan, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	var file string
	var remote *Plan
	run := planRun{step: "Planning"}
	if mode == RefreshOnly {
		run = planRun{step: "Planning (refresh only)", flags: []string{"-refresh-only"}}
	}
	failure := s.prepared(ctx, func() (err error) {
		if s.workdir.remote() {
			remote, err = s.planRemotely(ctx, run)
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
		file, err = s.writePlan(ctx, run)
		return err
	})
	if remote != nil {
		return remote, nil
	}
	if failure == nil {
		s.lastPlan = file
	}
	return s.finishPlan(ctx, run, file, failure)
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

// finishPlan converts the plan file, if there is one, to JSON. failure is the
// error of the plan itself.
func (s *Session) finishPlan(ctx context.Context, run planRun, file string, failure error) (*Plan, error) {
	if file == "" {
		return nil, failure
	}
	plan, err := s.showPlan(ctx, run, file)
	if err != nil && (failure == nil || ctx.Err() != nil) {
		return nil, err
	}
	return plan, failure
}

// writePlan returns the plan file, or "" if there is none to trust.
func (s *Session) writePlan(ctx context.Context, run planRun) (string, error) {
	defer s.step(run.step)()
	dir, err := s.newFolder("plan-")
	if err != nil {
		return "", err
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
		return "", err
	}
	// Terraform can report a broken variable file, plan on the defaults and
	// succeed. Such a plan is about some other stack.
	diags := parseLog(log.Bytes())
	misled := err == nil && len(diags) > 0
	if len(diags) > 0 {
		err = s.failure("plan", diags)
	}
	if misled || kindOf(err) == badVarFile || !exists(file) {
		return "", orNoPlan(err)
	}
	return file, err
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

func (s *Session) showPlan(ctx context.Context, run planRun, file string) (*Plan, error) {
	defer s.step("Reading the plan")()
	flags := append([]string{"-json"}, s.earlyVars()...)
	// The raw form avoids terraform-json's types, which round large numbers.
	path, err := s.capture(ctx, run.workdir, command{name: "show", flags: flags, env: run.env, call: func(tf *tfexec.Terraform) error {
		_, err := tf.ShowPlanFileRaw(ctx, file)
		return err
	}})
	if err != nil {
		return nil, err
	}
	start := startingState(file)
	return &Plan{JSONPath: path, Serial: start.serial, Lineage: start.lineage, HasState: !start.blank()}, nil
}

// openPlanState opens the "tfstate" entry of a plan file, which holds the
// refreshed objects under the stored serial and lineage; "tfstate-prev" holds the
// stored objects but neither of those. An encrypted or remote plan is no archive.
func openPlanState(planFile string) (io.ReadCloser, error) { return openPlanEntry(planFile, "tfstate") }

func openPlanEntry(planFile, name string) (io.ReadCloser, error) {
	archive, err := zip.OpenReader(planFile)
	if err != nil {
		return nil, err
	}
	entry, err := archive.Open(name)
	if err != nil {
		archive.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{entry, archive}, nil
}

// startingState returns a blank snapshot if the plan file's state cannot be read.
func startingState(planFile string) snapshot {
	entry, err := openPlanState(planFile)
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
