package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/dev/forgetest"
)

func TestMissingSettingsFailBeforeAnyCapture(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("got %s", r.URL) }))
	defer server.Close()
	hub, lab := "GITHUB_REPOSITORY=acme/infra GITHUB_API_URL="+server.URL, "CI_PROJECT_ID=42 CI_API_V4_URL="+server.URL
	for _, c := range [][3]string{
		{"", "drift --publish issues", "no job of GitHub Actions or GitLab CI"},
		{"GITHUB_REPOSITORY=acme/infra GITHUB_TOKEN=CANARY-a", "audit --publish issues", "GITHUB_API_URL is not set"},
		{"CI_PROJECT_ID=42 GITLAB_TOKEN=CANARY-a", "merge --publish issues", "CI_API_V4_URL is not set"},
		{hub, "check --publish issues", "GITHUB_TOKEN is not set: give the step"},
		{hub + " GH_TOKEN=CANARY-a GITHUB_REPOSITORY=acme/..", "drift --publish issues", "OWNER/NAME"},
		{hub + " GH_TOKEN=CANARY-a GITHUB_API_URL=http://me:CANARY-b@127.0.0.1:1", "drift --publish issues", "not a plain http or https URL"},
		{hub + " GH_TOKEN=CANARY-a\x01b", "drift --publish issues", "GH_TOKEN holds more than a token"},
		{hub + " GH_TOKEN=CANARY-a", "check --publish comment", "not on a pull request"},
		{lab + " CI_JOB_TOKEN=CANARY-a", "drift --publish issues", "CI_JOB_TOKEN cannot write"},
		{lab + " CI_JOB_TOKEN=CANARY-a GITLAB_TOKEN=CANARY-a", "drift --publish issues", "the token is CI_JOB_TOKEN"},
		{lab + " GITLAB_TOKEN=CANARY-a", "check --publish comment", "CI_MERGE_REQUEST_IID"},
		{hub + " " + lab + " GITLAB_CI=true GITHUB_TOKEN=CANARY-a", "drift --publish issues", "GITLAB_TOKEN is not set"},
		{hub, "drift --publish issue", "use one of issues, comment"},
		{hub, "drift --max-new-issues 3", "add --publish issues"},
		{hub, "drift --publish issues --max-new-issues -1", "cannot be negative"},
		{hub, "order --publish issues", "use --publish comment"},
	} {
		run := execute(t, strings.Fields(c[0]), "", append(strings.Fields(c[1]), "no-such-target")...).exits(1).complains(c[2])
		wantLacks(t, run.stdout+run.stderr, "no-such-target")
	}
}

func TestAnIssueIsOpenedOnceWhateverBecomesOfTheRequest(t *testing.T) {
	for name, fault := range map[string]forgetest.Fault{
		"lost reply": forgetest.LostReply, "bad gateway": forgetest.BadGateway, "not carried out": forgetest.Status(http.StatusServiceUnavailable, ""),
		"retry after": forgetest.RetryAfter(time.Minute), "used up": forgetest.UsedUp(5 * time.Minute),
		"last allowed": forgetest.LastAllowed(time.Minute), "silent limit": forgetest.SilentLimit,
	} {
		t.Run(name, func(t *testing.T) {
			onEachForge(t, func(_ *testing.T, j *ciJob) {
				j.Inject("POST /issues", 1, fault)
				j.merge(toIssues, drifted("a", "a.one"), drifted("b", "a.one")).exits(2).complains("issues/1", "issues/2")
				j.wrote("open 1", "open 2")
			})
		})
	}
}

func TestALostReplyIsNotPostedAgainWithoutAList(t *testing.T) {
	onEachForge(t, func(_ *testing.T, j *ciJob) {
		j.Inject("GET /issues", 1, forgetest.Serve)
		j.Inject("GET /issues", 4, forgetest.Status(http.StatusInternalServerError, ""))
		j.Inject("POST /issues", 1, forgetest.LostReply)
		j.merge(toIssues, drifted("a", "a.one"), drifted("b", "a.one")).exits(1).complains("nothing was published for a,", "no clear answer", "opened the issue of b")
		j.merge(toIssues, drifted("a", "a.one"), drifted("b", "a.one")).exits(2)
		j.wrote("open 1", "open 2")
	})
}

func TestWaitsAreBoundedAndCanBeStopped(t *testing.T) {
	for name, c := range map[string]struct {
		fault forgetest.Fault
		says  string
	}{
		"an hour":       {forgetest.UsedUp(time.Hour), "rate limit lasts until 14:00 UTC"},
		"never a pause": {forgetest.RetryAfter(0), "a run waits 10 minutes at most"},
		"down":          {forgetest.Status(http.StatusServiceUnavailable, ""), "503"},
		"stopped":       {forgetest.RetryAfter(time.Minute), "the run was stopped"},
	} {
		t.Run(name, func(t *testing.T) {
			onEachForge(t, func(t *testing.T, j *ciJob) {
				if name == "stopped" {
					j.ctx, j.Clock.OnWait = context.WithCancel(t.Context())
				}
				j.Inject("POST /issues", 1000, c.fault)
				run := j.merge(toIssues, drifted("a", "a.one"), drifted("b", "a.one")).exits(1).complains("nothing was published for a, b, as", c.says).shows("a.one")
				if waited := j.Clock.Elapsed() - time.Hour; waited > 11*time.Minute {
					t.Errorf("waited %s:\n%s", waited, run.stderr)
				}
			})
		})
	}
}

func TestTheTokenGoesToNoOtherHost(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the other server got %s", r.URL) }))
		defer other.Close()
		redirect := func(status int, base string) forgetest.Fault {
			return func(_ *forgetest.Server, w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, base+r.URL.RequestURI(), status)
			}
		}
		j.Inject("GET /issues", 1, func(_ *forgetest.Server, w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "<"+other.URL+`/issues?page=2>; rel="next"`)
			_, _ = w.Write([]byte("[]"))
		})
		j.merge(toIssues, drifted("a", "a.one")).exits(1).complains("next page outside")
		j.Inject("GET /issues", 1, redirect(http.StatusFound, other.URL))
		j.merge(toIssues, drifted("a", "a.one")).exits(1).complains("redirect")
		j.Inject("POST /issues", 1, redirect(http.StatusMovedPermanently, j.URL))
		j.merge(toIssues, drifted("a", "a.one")).exits(1).complains("redirect")
		j.Inject("POST /issues", 1, forgetest.Status(http.StatusForbidden, forgetest.Token+" may not"))
		j.merge(toIssues, drifted("a", "a.one")).exits(1).complains("(sensitive) may not")
		j.wrote()

		// A repository that was renamed is followed.
		j.Inject("GET /issues", 1, redirect(http.StatusMovedPermanently, j.URL))
		j.Inject("POST /issues", 1, redirect(http.StatusTemporaryRedirect, j.URL))
		j.merge(toIssues, drifted("a", "a.one")).exits(2)
		j.wrote("open 1")
	})
}

func TestTokens(t *testing.T) {
	onEachForge(t, func(_ *testing.T, j *ciJob) {
		j.set("GITHUB_TOKEN=CANARY-for-a-provider", "GITLAB_TOKEN=CANARY-for-a-provider")
		j.merge(toIssues, drifted("a", "a.one")).exits(1).complains("401", "the token is wrong")
		j.set("TFSTRATA_PUBLISH_TOKEN="+forgetest.Token+"\n").merge(toIssues, drifted("a", "a.one")).exits(2)
		j.wrote("open 1")
	})
}

func TestGitHubAccounts(t *testing.T) {
	j := onGitHub(t)
	for _, account := range []string{"github-actions[bot]", "acme-drift[bot]", "ana"} {
		j.Account = account
		j.merge(toIssues, drifted("a", "a.one")).exits(2)
		j.merge(toIssues, drifted("a", "a.one")).exits(2)
	}
	j.wrote("open 1", "open 2", "open 3")
	j.Account, j.NoGraphQL = "github-actions[bot]", true
	j.merge(toIssues, drifted("a")).exits(0)
	j.Account = "acme-drift[bot]"
	j.merge(toIssues, drifted("b", "a.one"), drifted("c", "a.one")).exits(1).complains("the token posts as acme-drift[bot]")
	j.wrote("close 1", "open 4")
}
