package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const gitlabTokenFix = "make a project access token with the api scope and the Reporter role, and put it in a masked variable GITLAB_TOKEN"

type gitlab struct {
	*client
	// project holds the issues. The merge request is in another where it comes from a fork.
	project, mergeProject string
	mergeRequest          int64
	// mergeURL is the merge request's page, or "". The API gives a note no URL.
	mergeURL string
	// userIDs holds the accounts that were looked up, with 0 for a name that has none.
	userIDs map[string]int64
}

type gitlabUser struct {
	ID       int64
	Username string
}

type gitlabIssue struct {
	IID                int64
	URL                string `json:"web_url"`
	Description, State string
	Author             gitlabUser
	Labels             []string
	Assignees          []gitlabUser
}

func (i gitlabIssue) post() Post {
	post := Post{Number: i.IID, URL: i.URL, Body: i.Description, author: i.Author.Username, Open: i.State == "opened", Routing: Routing{Labels: i.Labels}}
	for _, user := range i.Assignees {
		post.Assignees, post.assigneeIDs = append(post.Assignees, user.Username), append(post.assigneeIDs, user.ID)
	}
	return post
}

type gitlabNote struct {
	ID     int64
	Body   string
	Author gitlabUser
}

func (n gitlabNote) post() Post { return Post{Number: n.ID, Body: n.Body, author: n.Author.Username} }

func (g *gitlab) account(ctx context.Context) (string, error) {
	var user gitlabUser
	_, err := g.call(ctx, request{method: http.MethodGet, url: g.at(nil, "user")}, &user)
	return user.Username, err
}

// oldestFirst keeps a post that is made meanwhile from shifting the pages.
func oldestFirst() url.Values {
	return url.Values{"order_by": {"created_at"}, "sort": {"asc"}, "per_page": {"100"}}
}

func (g *gitlab) issues(ctx context.Context, _ string) ([]Post, error) {
	query := oldestFirst()
	query.Set("scope", "created_by_me")
	return list[gitlabIssue](ctx, g.client, g.at(query, "projects", g.project, "issues"))
}

func (g *gitlab) writeIssue(ctx context.Context, issue Post, edit Edit) (Post, error) {
	fields := struct {
		Title       string  `json:"title,omitempty"`
		Description string  `json:"description"`
		StateEvent  string  `json:"state_event,omitempty"`
		Labels      string  `json:"labels,omitempty"`
		AddLabels   string  `json:"add_labels,omitempty"`
		AssigneeIDs []int64 `json:"assignee_ids,omitempty"`
	}{Title: edit.Title, Description: withoutQuickActions(edit.Body)}
	if edit.Transition == Reopen {
		fields.StateEvent = "reopen"
	} else if edit.Transition != "" {
		fields.StateEvent = "close"
	}
	if added := g.idsOf(ctx, edit.Add.Assignees); len(added) > 0 {
		fields.AssigneeIDs = slices.Concat(issue.assigneeIDs, added)
	}
	labels, collection := strings.Join(edit.Add.Labels, ","), g.at(nil, "projects", g.project, "issues")
	if issue.Number == 0 {
		fields.Labels = labels
		return write[gitlabIssue](ctx, g.client, request{method: http.MethodPost, url: collection, body: fields})
	}
	fields.AddLabels = labels
	return write[gitlabIssue](ctx, g.client, request{method: http.MethodPut, url: collection.JoinPath(fmt.Sprint(issue.Number)), body: fields})
}

// idsOf leaves out a name that cannot be looked up, which the written issue then shows.
func (g *gitlab) idsOf(ctx context.Context, names []string) (ids []int64) {
	for _, name := range names {
		if _, known := g.userIDs[name]; !known {
			var users []gitlabUser
			_, err := g.call(ctx, request{method: http.MethodGet, url: g.at(url.Values{"username": {name}}, "users")}, &users)
			g.userIDs[name] = 0
			if err == nil && len(users) == 1 {
				g.userIDs[name] = users[0].ID
			}
		}
		if id := g.userIDs[name]; id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

func (g *gitlab) notesURL(query url.Values) *url.URL {
	return g.at(query, "projects", g.mergeProject, "merge_requests", fmt.Sprint(g.mergeRequest), "notes")
}

func (g *gitlab) withURL(note Post) Post {
	note.URL = fmt.Sprint("note ", note.Number, " of merge request ", g.mergeRequest)
	if g.mergeURL != "" {
		note.URL = fmt.Sprint(g.mergeURL, "#note_", note.Number)
	}
	return note
}

func (g *gitlab) comments(ctx context.Context) ([]Post, error) {
	notes, err := list[gitlabNote](ctx, g.client, g.notesURL(oldestFirst()))
	for i, note := range notes {
		notes[i] = g.withURL(note)
	}
	return notes, err
}

func (g *gitlab) writeComment(ctx context.Context, comment Post, body string) (Post, error) {
	r := request{method: http.MethodPost, url: g.notesURL(nil), body: map[string]string{"body": withoutQuickActions(body)}}
	if comment.Number != 0 {
		r.method, r.url = http.MethodPut, r.url.JoinPath(fmt.Sprint(comment.Number))
	}
	note, err := write[gitlabNote](ctx, g.client, r)
	return g.withURL(note), err
}

// withoutQuickActions indents each line that starts with a slash, which GitLab would run as a command
// of the token's account. It drops carriage returns first, as GitLab does, and trusts no code block.
func withoutQuickActions(body string) string {
	return strings.ReplaceAll("\n"+strings.ReplaceAll(body, "\r", ""), "\n/", "\n /")[1:]
}

func (g *gitlab) advice(status int, aboutComment bool) string {
	switch {
	case status == http.StatusUnauthorized:
		return "the token is wrong, has expired or is a job's, so " + gitlabTokenFix
	case status != http.StatusForbidden && status != http.StatusNotFound:
		return ""
	case aboutComment && g.mergeProject != g.project:
		return "the merge request comes from a fork, whose token may not comment on it, so run the pipeline in the parent project"
	case status == http.StatusNotFound:
		return "check CI_API_V4_URL and CI_PROJECT_ID, and that the token's account is a member of the project"
	case aboutComment:
		return "the token needs the api scope and the Reporter role"
	default:
		return "the token needs the api scope and the Reporter role, and the project needs issues turned on"
	}
}
