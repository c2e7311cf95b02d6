package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	repositoryName = regexp.MustCompile(`^[\w-]+/[\w.-]*[\w-][\w.-]*$`)
	pullRef        = regexp.MustCompile(`^refs/pull/(\d+)/`)
)

func findGitHub(getenv func(string) string) (*Forge, error) {
	api, apiErr := apiIn(getenv, "GITHUB_API_URL", "https://api.github.com")
	token, tokenErr := tokenIn(getenv, "give the step `env: GITHUB_TOKEN: ${{ github.token }}`, or set GH_TOKEN", "GITHUB_TOKEN", "GH_TOKEN")
	repository := getenv("GITHUB_REPOSITORY")
	var repositoryErr error
	if !repositoryName.MatchString(repository) {
		repositoryErr = errors.New("GITHUB_REPOSITORY names no repository: set it to OWNER/NAME")
	}
	if err := errors.Join(apiErr, repositoryErr, tokenErr); err != nil {
		return nil, err
	}
	event, eventErr := readEvent(getenv("GITHUB_EVENT_PATH"))
	ci := CI{PullRequest: event.pullRequest(), Commit: getenv("GITHUB_SHA"), Checkout: getenv("GITHUB_WORKSPACE")}
	branch, isBranch := strings.CutPrefix(getenv("GITHUB_REF"), "refs/heads/")
	ci.OnSideBranch = isBranch && branch != cmp.Or(event.Repository.DefaultBranch, branch)
	if match := pullRef.FindStringSubmatch(getenv("GITHUB_REF")); match != nil && ci.PullRequest == 0 {
		ci.PullRequest, _ = strconv.ParseInt(match[1], 10, 64) // the forge refuses one that is too long
	}
	if ci.PullRequest == 0 {
		ci.NoPullRequest = cmp.Or(eventErr, errors.New("this job is not on a pull request: run it on the pull_request event, or set GITHUB_REF to refs/pull/NUMBER/merge"))
	}
	if run := getenv("GITHUB_RUN_ID"); run != "" {
		ci.LogURL = getenv("GITHUB_SERVER_URL") + "/" + repository + "/actions/runs/" + run
	}
	c := &client{name: "GitHub", api: api, token: token, pace: pace{betweenWrites: time.Second}, header: http.Header{
		"Authorization": {"Bearer " + token}, "Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"},
	}}
	head := event.PullRequest.Head.Repo.FullName
	return &Forge{CI: ci, client: c, service: &github{client: c, repository: repository, pullRequest: ci.PullRequest, fromFork: head != "" && head != repository}}, nil
}

// githubEvent is what started a workflow.
type githubEvent struct {
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	}
	PullRequest struct {
		Number int64
		Head   struct {
			Repo struct {
				FullName string `json:"full_name"`
			}
		}
	} `json:"pull_request"`
	// Issue is what was commented on, which may be a pull request.
	Issue       githubPost
	WorkflowRun struct {
		PullRequests []struct{ Number int64 } `json:"pull_requests"`
	} `json:"workflow_run"`
}

func readEvent(path string) (event githubEvent, err error) {
	if path == "" {
		return event, nil
	}
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &event)
	}
	if err != nil {
		return event, fmt.Errorf("the event in GITHUB_EVENT_PATH cannot be read (%w): correct it, or set GITHUB_REF to refs/pull/NUMBER/merge", err)
	}
	return event, nil
}

func (e githubEvent) pullRequest() int64 {
	switch {
	case e.Issue.PullRequest != nil:
		return e.Issue.Number
	case len(e.WorkflowRun.PullRequests) == 1:
		return e.WorkflowRun.PullRequests[0].Number
	default:
		return e.PullRequest.Number
	}
}
