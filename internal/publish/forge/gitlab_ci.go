package forge

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
)

func findGitLab(getenv func(string) string) (*Forge, error) {
	api, apiErr := apiIn(getenv, "CI_API_V4_URL", "https://gitlab.com/api/v4")
	token, tokenErr := tokenIn(getenv, "CI_JOB_TOKEN cannot write issues or comments, so "+gitlabTokenFix, "GITLAB_TOKEN")
	if token != "" && token == getenv("CI_JOB_TOKEN") {
		tokenErr = errors.New("the token is CI_JOB_TOKEN, which cannot write issues or comments: " + gitlabTokenFix)
	}
	project := getenv("CI_PROJECT_ID")
	var projectErr error
	if project == "" {
		projectErr = errors.New("CI_PROJECT_ID is not set: set it to the number of the project")
	}
	if err := errors.Join(apiErr, projectErr, tokenErr); err != nil {
		return nil, err
	}
	ci := CI{Commit: getenv("CI_COMMIT_SHA"), Checkout: getenv("CI_PROJECT_DIR"), LogURL: getenv("CI_JOB_URL")}
	branch, main := getenv("CI_COMMIT_BRANCH"), getenv("CI_DEFAULT_BRANCH")
	ci.OnSideBranch = branch != "" && main != "" && branch != main
	ci.PullRequest, _ = strconv.ParseInt(getenv("CI_MERGE_REQUEST_IID"), 10, 64) // 0 where there is none
	if ci.PullRequest == 0 {
		ci.NoPullRequest = errors.New(`this job is not on a merge request, as CI_MERGE_REQUEST_IID holds no number: give it the rule if: $CI_PIPELINE_SOURCE == "merge_request_event"`)
	}
	c := &client{name: "GitLab", api: api, token: token, header: http.Header{"Private-Token": {token}}}
	g := &gitlab{
		client: c, project: url.PathEscape(project), mergeProject: url.PathEscape(cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), project)),
		mergeRequest: ci.PullRequest, userIDs: map[string]int64{},
	}
	if page := cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_URL"), getenv("CI_PROJECT_URL")); page != "" {
		g.mergeURL = fmt.Sprint(page, "/-/merge_requests/", ci.PullRequest)
	}
	return &Forge{CI: ci, client: c, service: g}, nil
}
