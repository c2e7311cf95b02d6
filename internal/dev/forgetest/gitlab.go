package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const gitlabAPI = "/api/v4"

// GitLab starts a server whose token is a project's.
func GitLab(t testing.TB) *Server {
	s := start(t, "GitLab", "project_42_bot_4f2a", (*Server).admitToGitLab)
	s.env = []string{"CI_API_V4_URL=" + s.URL + gitlabAPI, "CI_PROJECT_ID=42", "GITLAB_TOKEN=" + Token, "CI_PROJECT_URL=" + s.URL + "/acme/infra"}
	s.onPullRequest = fmt.Sprint("CI_MERGE_REQUEST_IID=", PullRequest)
	issues, notes := gitlabAPI+"/projects/42/issues", fmt.Sprint(gitlabAPI, "/projects/42/merge_requests/", PullRequest, "/notes")
	s.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusNotFound, "404 Project Not Found") })
	s.routes.HandleFunc("GET "+gitlabAPI+"/user", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, s.gitlabUser(s.Account)) })
	s.routes.HandleFunc("GET "+gitlabAPI+"/users", func(w http.ResponseWriter, r *http.Request) {
		users := []object{}
		if name := r.URL.Query().Get("username"); slices.Contains(s.Members, name) {
			users = append(users, s.gitlabUser(name))
		}
		answer(w, http.StatusOK, users)
	})
	s.routes.HandleFunc("GET "+issues, func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		s.gitlabPage(w, r, s.Issues, s.gitlabIssue, func(p *Post) bool {
			return !p.IsPullRequest && (query.Get("scope") != "created_by_me" || p.Author == s.Account) &&
				(cmp.Or(query.Get("state"), "all") == "all" || p.Closed == (query.Get("state") == "closed"))
		})
	})
	s.routes.HandleFunc("POST "+issues, s.writeGitLabIssue)
	s.routes.HandleFunc("PUT "+issues+"/{number}", s.writeGitLabIssue)
	s.routes.HandleFunc("GET "+notes, func(w http.ResponseWriter, r *http.Request) {
		s.gitlabPage(w, r, s.Comments, s.gitlabNote, func(*Post) bool { return true })
	})
	s.routes.HandleFunc("POST "+notes, s.writeGitLabNote)
	s.routes.HandleFunc("PUT "+notes+"/{number}", s.writeGitLabNote)
	return s
}

func (s *Server) admitToGitLab(w http.ResponseWriter, r *http.Request) bool {
	switch {
	case r.Header.Get("PRIVATE-TOKEN") != Token:
		refuse(w, http.StatusUnauthorized, "401 Unauthorized")
	case r.Method != http.MethodGet && s.ReadOnly:
		answer(w, http.StatusForbidden, object{"error": "insufficient_scope", "scope": "api"})
	default:
		return true
	}
	return false
}

func (s *Server) gitlabPage(w http.ResponseWriter, r *http.Request, posts []*Post, spell func(*Post) object, keep func(*Post) bool) {
	w.Header().Set("X-Next-Page", "")
	page(w, r, inOrder(posts, r.URL.Query().Get("sort") == "asc", keep), 20, spell, func(next string) {
		w.Header().Set("X-Next-Page", next)
		w.Header().Set("Link", linkTo(s.URL+r.URL.Path, r, next)+`; rel="next"`)
	})
}

// firstMember is the id of the first of the members.
const firstMember = 100

func (s *Server) gitlabUser(name string) object {
	return object{"id": firstMember + slices.Index(s.Members, name), "username": name}
}

func (s *Server) gitlabIssue(p *Post) object {
	assignees := []object{}
	for _, name := range p.Assignees {
		assignees = append(assignees, s.gitlabUser(name))
	}
	issue := object{
		"id": 5_000_000 + p.Number, "iid": p.Number, "web_url": fmt.Sprint(s.URL, "/acme/infra/-/issues/", p.Number), "title": p.Title,
		"description": orNull(p.Body), "author": s.gitlabUser(p.Author), "labels": append([]string{}, p.Labels...), "assignees": assignees, "state": "opened",
	}
	if p.Closed {
		issue["state"] = "closed"
	}
	return issue
}

var quickAction = regexp.MustCompile(`(?m)^/\w.*`)

// stored returns a text as GitLab keeps it. A quick action fails the test, even in a code block, as releases differ on what is one.
func (s *Server) stored(text string) string {
	for _, lines := range []string{strings.ReplaceAll(text, "\r", ""), strings.ReplaceAll(text, "\r", "\n")} {
		if action := quickAction.FindString(lines); action != "" {
			s.t.Errorf("GitLab would run %q", action)
		}
	}
	return strings.TrimRight(strings.ReplaceAll(text, "\r", ""), " \n")
}

func (s *Server) writeGitLabIssue(w http.ResponseWriter, r *http.Request) {
	var fields struct {
		Title, Description, Labels string
		AddLabels                  string `json:"add_labels"`
		StateEvent                 string `json:"state_event"`
		AssigneeIDs                []int  `json:"assignee_ids"`
	}
	s.decode(r, &fields)
	issue := find(s.Issues, r)
	changed := *cmp.Or(issue, &Post{Author: s.Account})
	changed.Title, changed.Body = cmp.Or(fields.Title, changed.Title), cmp.Or(s.stored(fields.Description), changed.Body)
	changed.Closed = fields.StateEvent == "close" || changed.Closed && fields.StateEvent != "reopen"
	if fields.Labels != "" && !s.DropsRouting {
		changed.Labels = strings.Split(fields.Labels, ",")
	}
	if fields.AddLabels != "" && issue != nil && !s.DropsRouting {
		changed.Labels = append(changed.Labels, strings.Split(fields.AddLabels, ",")...)
	}
	if fields.AssigneeIDs != nil && !s.DropsRouting {
		changed.Assignees = nil
		for _, id := range fields.AssigneeIDs {
			changed.Assignees = append(changed.Assignees, s.Members[id-firstMember])
		}
	}
	switch {
	case issue == nil && r.Method == http.MethodPut:
		refuse(w, http.StatusNotFound, "404 Not found")
	case changed.Title == "" || utf8.RuneCountInString(changed.Title) > 255:
		answer(w, http.StatusBadRequest, object{"message": object{"title": []string{"is missing or too long"}}})
	case len(changed.Body) > 1<<20:
		answer(w, http.StatusBadRequest, object{"message": object{"description": []string{"is too long"}}})
	case !slices.Contains([]string{"", "close", "reopen"}, fields.StateEvent):
		answer(w, http.StatusBadRequest, object{"error": "state_event does not have a valid value"})
	case issue == nil:
		issue = s.AddIssue(changed)
		s.wrote("open", issue)
		answer(w, http.StatusCreated, s.gitlabIssue(issue))
	default:
		s.editIssue(issue, changed)
		answer(w, http.StatusOK, s.gitlabIssue(issue))
	}
}

func (s *Server) gitlabNote(p *Post) object {
	return object{"id": p.Number, "body": p.Body, "author": s.gitlabUser(p.Author), "system": false}
}

func (s *Server) writeGitLabNote(w http.ResponseWriter, r *http.Request) {
	var fields struct{ Body string }
	s.decode(r, &fields)
	if fields.Body == "" || utf8.RuneCountInString(fields.Body) > 1_000_000 {
		answer(w, http.StatusBadRequest, object{"message": object{"note": []string{"is missing or too long"}}})
	} else {
		s.writeComment(w, r, s.stored(fields.Body), s.gitlabNote)
	}
}
