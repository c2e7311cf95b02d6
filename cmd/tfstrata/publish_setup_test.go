package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/cmd/cli"
	"github.com/tfstrata/tfstrata/internal/dev/forgetest"
	"github.com/tfstrata/tfstrata/internal/publish/forge"
	"github.com/tfstrata/tfstrata/internal/report"
)

// ciJob runs commands in a repository on a mock of a forge.
type ciJob struct {
	*forgetest.Server
	t   *testing.T
	ctx context.Context
	env []string
	// runs gives each run its own time and its own page.
	runs int
}

func newJob(t *testing.T, server *forgetest.Server) *ciJob {
	env := append(server.Env(), "PATH="+t.TempDir(), "TFSTRATA_CACHE_DIR="+t.TempDir(), "AWS_EC2_METADATA_DISABLED=true")
	return &ciJob{Server: server, t: t, ctx: t.Context(), env: env}
}

func onEachForge(t *testing.T, test func(*testing.T, *ciJob)) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, server *forgetest.Server) { test(t, newJob(t, server)) })
}

func onGitHub(t *testing.T) *ciJob {
	t.Parallel()
	return newJob(t, forgetest.GitHub(t))
}

func (j *ciJob) set(variables ...string) *ciJob {
	j.env = append(j.env, variables...)
	return j
}

// run is [execute] by the mock's clock.
func (j *ciJob) run(args ...string) outcome {
	j.t.Helper()
	j.runs++
	if j.Clock.OnWait == nil {
		j.Clock.After(time.Hour)
	}
	env := append(slices.Clone(j.env), fmt.Sprint("GITHUB_RUN_ID=", j.runs), fmt.Sprint("CI_JOB_URL=", j.URL, "/jobs/", j.runs), fmt.Sprint("SOURCE_DATE_EPOCH=", 3600*j.runs))
	var stdout, stderr strings.Builder
	code := cli.Run(forge.WithClock(j.ctx, j.Clock), args, cli.Streams{Out: &stdout, Err: &stderr, Env: env})
	if all := stdout.String() + stderr.String(); strings.Contains(all, "CANARY") {
		j.t.Errorf("tfstrata %s printed a secret:\n%s", strings.Join(args, " "), all)
	}
	return outcome{j.t, code, stdout.String(), stderr.String()}
}

// wrote checks all that was written since the last check.
func (j *ciJob) wrote(writes ...string) {
	j.t.Helper()
	wantEqual(j.t, fmt.Sprint("writes of run ", j.runs), j.Writes(), writes)
}

// merge publishes a report of drift on some stacks.
func (j *ciJob) merge(flags string, stacks ...*report.Stack) outcome {
	j.t.Helper()
	return j.mergeReport(flags, &report.Report{Command: "drift", Stacks: stacks})
}

func (j *ciJob) mergeReport(flags string, r *report.Report) outcome {
	j.t.Helper()
	r.Stamp()
	encoded, err := json.Marshal(r)
	succeed(j.t, err)
	path := filepath.Join(j.t.TempDir(), "report.json")
	succeed(j.t, os.WriteFile(path, encoded, 0o644))
	return j.run(append([]string{"merge", path}, strings.Fields(flags)...)...)
}

// drifted is a stack that Terraform checked, with a warning for each address.
func drifted(name string, addresses ...string) *report.Stack {
	s := report.NewStack(name)
	s.Path, s.Workspace, s.Drift, s.Binary = name, "default", []report.Drift{}, &report.Binary{Product: "Terraform", Version: "1.9.0"}
	for _, address := range addresses {
		s.Findings = append(s.Findings, report.FindRule("drift-unmasked").Finding(address, report.Position{}, "It changed."))
	}
	return s
}

// changed returns a stack after an edit.
func changed(s *report.Stack, edit func(*report.Stack)) *report.Stack {
	edit(s)
	return s
}

func wantHolds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantLacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q stands in:\n%s", part, text)
		}
	}
}
