package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

type github struct {
	*client
	repository  string
	pullRequest int64
	fromFork    bool
}

type githubUser struct{ Login string }

// githubPost is an issue, which goes by its number, or a comment, which has only an id.
type githubPost struct {
	ID, Number  int64
	URL         string `json:"html_url"`
	Body, State string
	StateReason string `json:"state_reason"`
	User        githubUser
	Labels      []struct{ Name string }
	Assignees   []githubUser
	PullRequest *struct{} `json:"pull_request"`
}

func (p githubPost) post() Post {
	if p.PullRequest != nil {
		return Post{} // it is listed among the issues, and with no author it is nobody's
	}
	post := Post{Number: cmp.Or(p.Number, p.ID), URL: p.URL, Body: p.Body, author: p.User.Login, Open: p.State == "open"}
	post.Dismissed = !post.Open && slices.Contains([]string{"not_planned", "duplicate"}, p.StateReason)
	for _, label := range p.Labels {
		post.Labels = append(post.Labels, label.Name)
	}
	for _, user := range p.Assignees {
		post.Assignees = append(post.Assignees, user.Login)
	}
	return post
}

// account asks REST for a person's name. The token of a workflow or an app is refused there,
// and GraphQL names its bot. A server that refuses both is taken to have a workflow's token.
func (g *github) account(ctx context.Context) (string, error) {
	var user githubUser
	_, err := g.call(ctx, request{method: http.MethodGet, url: g.at(nil, "user")}, &user)
	if !hasStatus(err, http.StatusForbidden) {
		return user.Login, err
	}
	endpoint := g.at(nil, "graphql")
	if strings.HasSuffix(g.api.Path, "/api/v3/") { // GitHub Enterprise Server
		endpoint = g.at(nil, "../graphql")
	}
	var answer struct{ Data struct{ Viewer githubUser } }
	_, err = g.call(ctx, request{method: http.MethodPost, url: endpoint, body: map[string]string{"query": "{ viewer { login } }"}, isQuery: true}, &answer)
	if _, isRefused := errors.AsType[refusal](err); err != nil && !isRefused {
		return "", err
	}
	return cmp.Or(strings.TrimSuffix(answer.Data.Viewer.Login, "[bot]"), "github-actions") + "[bot]", nil
}

// issues lists the oldest first, so that one that is opened meanwhile shifts no page.
func (g *github) issues(ctx context.Context, author string) ([]Post, error) {
	query := url.Values{"state": {"all"}, "creator": {author}, "sort": {"created"}, "direction": {"asc"}, "per_page": {"100"}}
	return list[githubPost](ctx, g.client, g.at(query, "repos", g.repository, "issues"))
}

func (g *github) writeIssue(ctx context.Context, issue Post, edit Edit) (Post, error) {
	fields := struct {
		Title       string     `json:"title,omitempty"`
		Body        string     `json:"body"`
		State       string     `json:"state,omitempty"`
		StateReason Transition `json:"state_reason,omitempty"`
		Routing
	}{Title: edit.Title, Body: edit.Body, StateReason: edit.Transition}
	if edit.Transition == Reopen {
		fields.State = "open"
	} else if edit.Transition != "" {
		fields.State = "closed"
	}
	// Each list replaces the one that the issue has.
	if len(edit.Add.Labels) > 0 {
		fields.Labels = issue.With(edit.Add).Labels
	}
	if len(edit.Add.Assignees) > 0 {
		fields.Assignees = issue.With(edit.Add).Assignees
	}
	r := request{method: http.MethodPost, url: g.at(nil, "repos", g.repository, "issues"), body: fields}
	if issue.Number != 0 {
		r.method, r.url = http.MethodPatch, r.url.JoinPath(fmt.Sprint(issue.Number))
	}
	return write[githubPost](ctx, g.client, r)
}

func (g *github) commentsURL(query url.Values) *url.URL {
	return g.at(query, "repos", g.repository, "issues", fmt.Sprint(g.pullRequest), "comments")
}

func (g *github) comments(ctx context.Context) ([]Post, error) {
	return list[githubPost](ctx, g.client, g.commentsURL(url.Values{"per_page": {"100"}}))
}

func (g *github) writeComment(ctx context.Context, comment Post, body string) (Post, error) {
	r := request{method: http.MethodPost, url: g.commentsURL(nil), body: map[string]string{"body": body}}
	if comment.Number != 0 {
		r.method, r.url = http.MethodPatch, g.at(nil, "repos", g.repository, "issues", "comments", fmt.Sprint(comment.Number))
	}
	return write[githubPost](ctx, g.client, r)
}

func (g *github) advice(status int, aboutComment bool) string {
	switch {
	case status == http.StatusUnauthorized:
		return "the token is wrong or has expired, so give another"
	case status == http.StatusForbidden && g.fromFork:
		return "a pull request from a fork gets a token that can only read, so leave out --publish there, and write --format markdown to $GITHUB_STEP_SUMMARY"
	case status == http.StatusForbidden && aboutComment:
		return "give the job `permissions: pull-requests: write`"
	case status == http.StatusForbidden:
		return "give the job `permissions: issues: write`"
	case status == http.StatusNotFound:
		return "check GITHUB_API_URL and GITHUB_REPOSITORY, and that the token may see " + g.repository
	case status == http.StatusGone:
		return "turn issues on in the settings of " + g.repository
	default:
		return ""
	}
}
