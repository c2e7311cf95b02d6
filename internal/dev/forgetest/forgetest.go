// Package forgetest serves the issues and comments of GitHub and GitLab on loopback, as
// their documentation has them. A server fails its test for what a real one would hold against a client.
package forgetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Token is the one that a server takes, and PullRequest the one that it has.
const (
	Token       = "CANARY-forge-token"
	PullRequest = 9000
)

// Post is an issue or a comment.
type Post struct {
	Number              int
	Author, Title, Body string
	Closed              bool
	// Reason is GitHub's state_reason.
	Reason            string
	Labels, Assignees []string
	// IsPullRequest marks an entry that GitHub lists among the issues.
	IsPullRequest bool
}

// Server is one repository. A test may change its fields between runs.
type Server struct {
	// Name is GitHub or GitLab, and Account is whose the token is.
	Name, Account string
	URL           string
	Issues        []*Post
	Comments      []*Post
	// Members can be assigned.
	Members []string
	// ReadOnly refuses every write. DropsRouting takes an issue without its labels and assignees, as for an account with too low a role.
	ReadOnly, DropsRouting bool
	// NoGraphQL makes GitHub refuse to name the account there too.
	NoGraphQL bool
	Clock     *Clock

	t      testing.TB
	mutex  sync.Mutex
	routes *http.ServeMux
	env    []string
	// onPullRequest is the variable that puts a job there.
	onPullRequest string
	faults        []*fault
	writes        []string
	// lastWrite is when one came, and limitedUntil the end of a rate limit that the client was told of.
	lastWrite, limitedUntil time.Time
}

// Each runs a test against a server of each forge.
func Each(t *testing.T, test func(*testing.T, *Server)) {
	for name, start := range map[string]func(testing.TB) *Server{"GitHub": GitHub, "GitLab": GitLab} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

func start(t testing.TB, name, account string, admit func(*Server, http.ResponseWriter, *http.Request) bool) *Server {
	s := &Server{Name: name, Account: account, Members: []string{"ana", "bo"}, Clock: &Clock{}, t: t, routes: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		w.Header().Set("Date", s.Clock.Now().Format(http.TimeFormat))
		if s.Clock.Now().Before(s.limitedUntil) {
			t.Errorf("%s %s came %s before the rate limit ended", r.Method, r.URL, s.limitedUntil.Sub(s.Clock.Now()))
		}
		if admit(s, w, r) {
			s.faultFor(r)(s, w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Env returns the variables of a job in the repository.
func (s *Server) Env() []string { return slices.Clone(s.env) }

// PullRequestEnv returns those of a job on its pull request.
func (s *Server) PullRequestEnv() []string { return append(s.Env(), s.onPullRequest) }

// Writes returns what was written since the last call, such as "open 3", "edit 3", "close 3", "reopen 3", "comment 1" and "edit comment 1".
func (s *Server) Writes() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

// AddIssue gives an issue the next number.
func (s *Server) AddIssue(issue Post) *Post {
	issue.Number = len(s.Issues) + 1
	s.Issues = append(s.Issues, &issue)
	return &issue
}

// AddComment gives a comment the next number.
func (s *Server) AddComment(comment Post) *Post {
	comment.Number = len(s.Comments) + 1
	s.Comments = append(s.Comments, &comment)
	return &comment
}

func (s *Server) wrote(what string, p *Post) {
	s.writes = append(s.writes, fmt.Sprint(what, " ", p.Number))
	if strings.Contains(p.Title+p.Body, "CANARY") {
		s.t.Errorf("a secret was published:\n%s\n%s", p.Title, p.Body)
	}
}

// editIssue keeps the changed copy of an issue.
func (s *Server) editIssue(issue *Post, changed Post) {
	what := "edit"
	if changed.Closed && !issue.Closed {
		what = "close"
	} else if issue.Closed && !changed.Closed {
		what = "reopen"
	}
	*issue = changed
	s.wrote(what, issue)
}

// object is a JSON object.
type object = map[string]any

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have gone
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"message": message})
}

// decode fails the test for a field that the forge would silently ignore.
func (s *Server) decode(r *http.Request, fields any) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(fields); err != nil || r.Header.Get("Content-Type") != "application/json" {
		s.t.Errorf("%s %s with Content-Type %q: %v", r.Method, r.URL, r.Header.Get("Content-Type"), err)
	}
	_, _ = io.Copy(io.Discard, r.Body)
}

// find returns the post that the path's {number} names, or nil.
func find(posts []*Post, r *http.Request) *Post {
	if n, _ := strconv.Atoi(r.PathValue("number")); n >= 1 && n <= len(posts) {
		return posts[n-1]
	}
	return nil
}

// page answers with one page of a list. It tells link of the next page's number, if there is one.
func page(w http.ResponseWriter, r *http.Request, posts []*Post, size int, spell func(*Post) object, link func(next string)) {
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	if asked, _ := strconv.Atoi(r.URL.Query().Get("per_page")); asked > 0 {
		size = min(asked, 100)
	}
	number = max(number, 1)
	entries := []object{}
	for _, p := range posts[min((number-1)*size, len(posts)):min(number*size, len(posts))] {
		entries = append(entries, spell(p))
	}
	if number*size < len(posts) {
		link(strconv.Itoa(number + 1))
	}
	answer(w, http.StatusOK, entries)
}

// inOrder returns the posts that pass a filter, the newest first unless they are to ascend.
func inOrder(posts []*Post, ascend bool, keep func(*Post) bool) []*Post {
	posts = slices.DeleteFunc(slices.Clone(posts), func(p *Post) bool { return !keep(p) })
	if !ascend {
		slices.Reverse(posts)
	}
	return posts
}

func linkTo(base string, r *http.Request, number string) string {
	query := r.URL.Query()
	query.Set("page", number)
	return "<" + base + "?" + query.Encode() + ">"
}
