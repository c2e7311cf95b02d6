package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

const (
	// githubAPI is where GitHub Enterprise Server has it.
	githubAPI     = "/api/v3"
	notAccessible = "Resource not accessible by integration"
)

// GitHub starts a server whose token is a workflow's.
func GitHub(t testing.TB) *Server {
	s := start(t, "GitHub", "github-actions[bot]", (*Server).admitToGitHub)
	s.env = []string{"GITHUB_API_URL=" + s.URL + githubAPI, "GITHUB_REPOSITORY=acme/infra", "GITHUB_TOKEN=" + Token, "GITHUB_SERVER_URL=" + s.URL}
	s.onPullRequest = fmt.Sprintf("GITHUB_REF=refs/pull/%d/merge", PullRequest)
	s.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusNotFound, "Not Found") })
	s.routes.HandleFunc("GET "+githubAPI+"/user", func(w http.ResponseWriter, _ *http.Request) {
		if strings.HasSuffix(s.Account, "[bot]") {
			refuse(w, http.StatusForbidden, notAccessible)
		} else {
			answer(w, http.StatusOK, object{"login": s.Account})
		}
	})
	s.routes.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, _ *http.Request) {
		if s.NoGraphQL {
			answer(w, http.StatusOK, object{"data": nil, "errors": []object{{"type": "FORBIDDEN", "message": notAccessible}}})
		} else {
			answer(w, http.StatusOK, object{"data": object{"viewer": object{"login": s.Account}}})
		}
	})
	// Links and redirects name a repository by its number.
	for _, issues := range []string{githubAPI + "/repos/acme/infra/issues", githubAPI + "/repositories/42/issues"} {
		comments := fmt.Sprint(issues, "/", PullRequest, "/comments")
		s.routes.HandleFunc("GET "+issues, s.listGitHubIssues)
		s.routes.HandleFunc("POST "+issues, s.writeGitHubIssue)
		s.routes.HandleFunc("PATCH "+issues+"/{number}", s.writeGitHubIssue)
		s.routes.HandleFunc("GET "+comments, func(w http.ResponseWriter, r *http.Request) { s.githubPage(w, r, s.Comments, s.githubComment) })
		s.routes.HandleFunc("POST "+comments, s.writeGitHubComment)
		s.routes.HandleFunc("PATCH "+issues+"/comments/{number}", s.writeGitHubComment)
	}
	return s
}

func (s *Server) admitToGitHub(w http.ResponseWriter, r *http.Request) bool {
	isWrite := r.Method != http.MethodGet && r.URL.Path != "/api/graphql"
	if isWrite && r.Referer() == "" { // a redirected write is the same write
		if s.Clock.Now().Sub(s.lastWrite) < time.Second {
			s.t.Errorf("%s %s came less than a second after the last write", r.Method, r.URL)
		}
		s.lastWrite = s.Clock.Now()
	}
	switch {
	case r.UserAgent() == "" || r.Header.Get("X-GitHub-Api-Version") != "2022-11-28":
		refuse(w, http.StatusBadRequest, "A User-Agent and a supported version are required")
	case r.Header.Get("Authorization") != "Bearer "+Token:
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	case isWrite && s.ReadOnly:
		refuse(w, http.StatusForbidden, notAccessible)
	default:
		return true
	}
	return false
}

func (s *Server) githubPage(w http.ResponseWriter, r *http.Request, posts []*Post, spell func(*Post) object) {
	base := s.URL + strings.Replace(r.URL.Path, "/repos/acme/infra/", "/repositories/42/", 1)
	page(w, r, posts, 30, spell, func(next string) {
		w.Header().Set("Link", linkTo(base, r, "1")+`; rel="first", `+linkTo(base, r, next)+`; rel="next"`)
	})
}

func (s *Server) listGitHubIssues(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	s.githubPage(w, r, inOrder(s.Issues, query.Get("direction") == "asc", func(p *Post) bool {
		return (state == "all" || p.Closed == (state == "closed")) && cmp.Or(query.Get("creator"), p.Author) == p.Author
	}), s.githubIssue)
}

func (s *Server) githubIssue(p *Post) object {
	labels, assignees := []object{}, []object{}
	for _, name := range p.Labels {
		labels = append(labels, object{"name": name})
	}
	for _, name := range p.Assignees {
		assignees = append(assignees, object{"login": name})
	}
	issue := object{
		"id": 5_000_000_000 + p.Number, "number": p.Number, "html_url": fmt.Sprint(s.URL, "/acme/infra/issues/", p.Number), "title": p.Title,
		"body": orNull(p.Body), "user": object{"login": p.Author}, "labels": labels, "assignees": assignees, "state": "open", "state_reason": orNull(p.Reason),
	}
	if p.Closed {
		issue["state"] = "closed"
	}
	if p.IsPullRequest {
		issue["pull_request"] = object{"url": s.URL}
	}
	return issue
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func invalid(w http.ResponseWriter, resource, field string) {
	answer(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"resource": resource, "field": field, "code": "invalid"}}})
}

func (s *Server) writeGitHubIssue(w http.ResponseWriter, r *http.Request) {
	var fields struct {
		Title, Body, State string
		StateReason        string `json:"state_reason"`
		Labels, Assignees  []string
	}
	s.decode(r, &fields)
	issue := find(s.Issues, r)
	changed := *cmp.Or(issue, &Post{Author: s.Account})
	changed.Title, changed.Body = cmp.Or(fields.Title, changed.Title), cmp.Or(fields.Body, changed.Body)
	if fields.State != "" {
		changed.Closed, changed.Reason = fields.State == "closed", fields.StateReason
	}
	if fields.Labels != nil && !s.DropsRouting {
		changed.Labels = fields.Labels
	}
	if fields.Assignees != nil && !s.DropsRouting {
		changed.Assignees = fields.Assignees
	}
	switch {
	case issue == nil && r.Method == http.MethodPatch:
		refuse(w, http.StatusNotFound, "Not Found")
	case changed.Title == "" || utf8.RuneCountInString(changed.Title) > 256:
		invalid(w, "Issue", "title")
	case utf8.RuneCountInString(changed.Body) > 65_536:
		invalid(w, "Issue", "body")
	case !slices.Contains([]string{" ", "open reopened", "closed completed", "closed not_planned", "closed duplicate"}, fields.State+" "+fields.StateReason):
		invalid(w, "Issue", "state")
	case slices.ContainsFunc(changed.Labels, func(label string) bool { return utf8.RuneCountInString(label) > 50 }):
		invalid(w, "Label", "name")
	case slices.ContainsFunc(changed.Assignees, func(name string) bool { return !slices.Contains(s.Members, name) }):
		invalid(w, "Issue", "assignees")
	case issue == nil:
		issue = s.AddIssue(changed)
		s.wrote("open", issue)
		answer(w, http.StatusCreated, s.githubIssue(issue))
	default:
		s.editIssue(issue, changed)
		answer(w, http.StatusOK, s.githubIssue(issue))
	}
}

func (s *Server) githubComment(p *Post) object {
	return object{
		"id": p.Number, "html_url": fmt.Sprint(s.URL, "/acme/infra/pull/", PullRequest, "#issuecomment-", p.Number), "body": p.Body, "user": object{"login": p.Author},
	}
}

func (s *Server) writeGitHubComment(w http.ResponseWriter, r *http.Request) {
	var fields struct{ Body string }
	s.decode(r, &fields)
	if fields.Body == "" || utf8.RuneCountInString(fields.Body) > 65_536 {
		invalid(w, "IssueComment", "body")
	} else {
		s.writeComment(w, r, fields.Body, s.githubComment)
	}
}

// writeComment posts a comment, or edits the one that the path names.
func (s *Server) writeComment(w http.ResponseWriter, r *http.Request, body string, spell func(*Post) object) {
	switch comment := find(s.Comments, r); {
	case r.Method == http.MethodPost:
		comment = s.AddComment(Post{Author: s.Account, Body: body})
		s.wrote("comment", comment)
		answer(w, http.StatusCreated, spell(comment))
	case comment == nil:
		refuse(w, http.StatusNotFound, "Not Found")
	default:
		comment.Body = body
		s.wrote("edit comment", comment)
		answer(w, http.StatusOK, spell(comment))
	}
}
