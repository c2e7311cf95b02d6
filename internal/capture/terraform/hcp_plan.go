package terraform

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/capture/hcp"
)

const fixAdmin = "Use a user token, or the token of a team, with the workspace's admin permission; an organization token will not do."

// PlansRemotely reports whether the workspace's plans run on HCP Terraform. For
// other backends it starts no process.
func (s *Session) PlansRemotely(ctx context.Context) (bool, error) {
	if !s.opts.Backend.onHCP() {
		return false, nil
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	err := s.prepared(ctx, func() error { return nil })
	return err == nil && s.workdir.remote(), err
}

func (wd *workdir) remote() bool { return wd.hcp != nil && wd.hcp.Remote }

// Assessment is a plan that HCP Terraform made on its own schedule, of the code
// that was last applied.
type Assessment struct {
	*Plan
	CreatedAt time.Time
}

// Assessment returns the latest health assessment of a workspace that
// [Session.PlansRemotely], or nil if there is none that is usable.
func (s *Session) Assessment(ctx context.Context) (*Assessment, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	defer s.step("Reading the health assessment")()
	workspace := s.workdir.hcp
	latest, err := workspace.client.Assessment(ctx, workspace.Workspace)
	switch {
	case errors.Is(err, hcp.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, hcpError(ctx, workspace.hostname, err)
	case !latest.Succeeded:
		s.note("The workspace's latest health assessment failed, and was not used.")
		return nil, nil
	case latest.Outdated:
		s.note("The workspace's latest health assessment is older than its state, and was not used.")
		return nil, nil
	}
	body, err := workspace.client.AssessmentJSON(ctx, latest)
	plan, err := s.downloadPlan(ctx, "the workspace's health assessment", body, err)
	if err != nil {
		return nil, err
	}
	return &Assessment{plan, latest.CreatedAt}, nil
}

var runLink = regexp.MustCompile(`https://\S+/runs/(run-\w+)`)

// planRemotely makes a speculative run, which nobody can apply. Terraform does so
// only without -out: with it, the run is saved for a later apply.
func (s *Session) planRemotely(ctx context.Context, run planRun) (*Plan, error) {
	workspace := s.workdir.hcp
	if !workspace.CanPlan {
		return nil, &Error{
			Cause: fmt.Sprintf("the workspace %q plans remotely, and the token may not queue a plan there", workspace.Name),
			Fix:   fixAdmin,
		}
	}
	defer s.step(run.step + " on " + workspace.hostname)()
	var output strings.Builder
	flags := slices.Concat(run.flags, varFlags(s.args.vars))
	failure := s.run(ctx, s.workdir, command{name: "plan", flags: flags, stdout: &output, call: func(tf *tfexec.Terraform) error {
		_, err := tf.Plan(ctx, tfexec.Lock(false))
		return err
	}})
	link := runLink.FindStringSubmatch(output.String())
	if link == nil || ctx.Err() != nil {
		return nil, orNoPlan(failure)
	}
	plan, err := workspace.client.Plan(ctx, link[1])
	if err != nil {
		return nil, hcpError(ctx, workspace.hostname, err)
	}
	if !plan.Finished {
		return nil, s.runFailure(link[0], output.String())
	}
	s.note("The workspace plans remotely, so this is a speculative run, which cannot be applied: %s", link[0])
	body, err := workspace.client.PlanJSON(ctx, plan)
	return s.downloadPlan(ctx, "the plan of the speculative run", body, err)
}

// runFailure explains a run whose plan did not finish, from the log that
// Terraform has relayed.
func (s *Session) runFailure(link, log string) error {
	failure := &Error{Op: "plan", Cause: "the speculative run did not finish its plan"}
	if at := strings.Index(log, "Error: "); at >= 0 {
		failure = s.failure("plan", parseText(log[at:]))
	}
	// The usual fixes and retries are local, and do not apply to a remote run.
	failure.kind, failure.Fix = other, "See the run's log, and the workspace's variables: "+link
	return failure
}

// downloadPlan saves the plan JSON that a request has opened, or explains its error.
func (s *Session) downloadPlan(ctx context.Context, what string, body io.ReadCloser, err error) (*Plan, error) {
	if errors.Is(err, hcp.ErrNotFound) {
		return nil, &Error{Cause: fmt.Sprintf("the token may not read %s as JSON", what), Fix: fixAdmin}
	}
	if err != nil {
		return nil, hcpError(ctx, s.workdir.hcp.hostname, err)
	}
	defer body.Close()
	path, err := s.save(func(file io.Writer) error {
		if _, err := io.Copy(file, body); err != nil {
			return hcpError(ctx, s.workdir.hcp.hostname, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Plan{JSONPath: path}, nil
}
