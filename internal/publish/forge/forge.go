// Package forge reads and writes the issues and comments of one repository on GitHub or
// GitLab. It sees only the posts of the token's own account, and no error or post of its holds the token.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The most characters of a body and of a title. Each is the lower of the two forges' limits.
const (
	LongestBody  = 65_536
	LongestTitle = 255
)

// Post is an issue or a comment.
type Post struct {
	// Number is what the API knows it by.
	Number    int64
	URL, Body string
	author    string

	// The rest is for issues.

	Open bool
	// Dismissed is set for one that was closed as not planned or as a duplicate, which only GitHub records.
	Dismissed bool
	Routing
	// assigneeIDs are GitLab's numbers for the assignees.
	assigneeIDs []int64
}

// Routing brings an issue to a team's attention.
type Routing struct {
	Labels    []string `json:"labels,omitempty"`
	Assignees []string `json:"assignees,omitempty"`
}

// Without returns the labels and assignees that another lacks. The forges ignore case.
func (r Routing) Without(other Routing) Routing {
	without := func(names, others []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(name, other) })
		})
	}
	return Routing{without(r.Labels, other.Labels), without(r.Assignees, other.Assignees)}
}

// With adds those of another.
func (r Routing) With(other Routing) Routing {
	other = other.Without(r)
	return Routing{slices.Concat(r.Labels, other.Labels), slices.Concat(r.Assignees, other.Assignees)}
}

// Empty reports whether there is no label and no assignee.
func (r Routing) Empty() bool { return len(r.Labels)+len(r.Assignees) == 0 }

// Transition is a change of an issue's state, in the words of GitHub's state_reason.
type Transition string

// The transitions. The zero value leaves the state as it is.
const (
	Reopen Transition = "reopened"
	Close  Transition = "completed"
	// Dismiss is for duplicates too, as older releases of GitHub Enterprise Server have no word for those.
	Dismiss Transition = "not_planned"
)

// Edit is one write to an issue.
type Edit struct {
	// Title is for a new issue.
	Title, Body string
	Transition  Transition
	// Add joins the labels and assignees that the issue has.
	Add Routing
}

// service is what differs between the forges. A write to a post with no number creates it.
type service interface {
	account(ctx context.Context) (string, error)
	issues(ctx context.Context, author string) ([]Post, error)
	writeIssue(ctx context.Context, issue Post, edit Edit) (Post, error)
	comments(ctx context.Context) ([]Post, error)
	writeComment(ctx context.Context, comment Post, body string) (Post, error)
	// advice says how to mend a refusal of a request about issues or about comments.
	advice(status int, aboutComment bool) string
}

// Forge is a repository, and the CI job that runs in it. It is not safe for concurrent use.
type Forge struct {
	CI
	client  *client
	service service
	// author is the token's account, once that is known.
	author string
}

// Issues returns the account's issues, open and closed, the oldest first.
func (f *Forge) Issues(ctx context.Context) ([]Post, error) {
	posts, err := f.own(ctx, func() ([]Post, error) { return f.service.issues(ctx, f.author) })
	return posts, f.advise(err, false)
}

// Comments returns the account's comments on the job's pull request, the oldest first.
func (f *Forge) Comments(ctx context.Context) ([]Post, error) {
	posts, err := f.own(ctx, func() ([]Post, error) { return f.service.comments(ctx) })
	return posts, f.advise(err, true)
}

func (f *Forge) own(ctx context.Context, list func() ([]Post, error)) (posts []Post, err error) {
	if f.author == "" {
		if f.author, err = f.service.account(ctx); err != nil {
			return nil, err
		}
	}
	posts, err = list()
	posts = slices.DeleteFunc(posts, func(p Post) bool { return !strings.EqualFold(p.author, f.author) })
	slices.SortFunc(posts, func(a, b Post) int { return cmp.Compare(a.Number, b.Number) })
	// An entry comes twice where the pages shift while they are read.
	return slices.CompactFunc(posts, func(a, b Post) bool { return a.Number == b.Number }), err
}

// WriteIssue edits one of [Forge.Issues], or opens one for the zero Post. Where the forge refuses
// labels or assignees, the rest is written without them. The result shows which it took.
func (f *Forge) WriteIssue(ctx context.Context, issue Post, edit Edit) (written Post, err error) {
	edit.Title, edit.Body = f.client.withhold(edit.Title), f.client.withhold(edit.Body)
	write := func() (Post, error) { return f.service.writeIssue(ctx, issue, edit) }
	for {
		if issue.Number == 0 {
			written, err = f.create(ctx, edit.Body, write, f.Issues)
		} else {
			written, err = write()
		}
		isInvalid := hasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity)
		switch {
		case !isInvalid || edit.Add.Empty():
			return written, f.advise(err, false)
		case len(edit.Add.Assignees) == 0, len(edit.Add.Labels) > 0 && strings.Contains(strings.ToLower(err.Error()), "label"):
			edit.Add.Labels = nil
		default:
			edit.Add.Assignees = nil
		}
	}
}

// WriteComment edits one of [Forge.Comments], or posts one for the zero Post.
func (f *Forge) WriteComment(ctx context.Context, comment Post, body string) (written Post, err error) {
	body = f.client.withhold(body)
	write := func() (Post, error) { return f.service.writeComment(ctx, comment, body) }
	if comment.Number == 0 {
		written, err = f.create(ctx, body, write, f.Comments)
	} else {
		written, err = write()
	}
	return written, f.advise(err, true)
}

// create makes a post once. A request with no clear answer may have been carried out, so it
// is repeated only if the list shows no post with the body's first line, which must be unique.
func (f *Forge) create(ctx context.Context, body string, post func() (Post, error), list func(context.Context) ([]Post, error)) (Post, error) {
	firstLine, _, _ := strings.Cut(body, "\n")
	for attempt := 1; ; attempt++ {
		created, err := post()
		if err == nil && !strings.EqualFold(created.author, f.author) {
			f.client.halted = fmt.Errorf("the token posts as %s and not as %s, so no later run would find %s: use a token that can name its account", created.author, f.author, created.URL)
			return created, f.client.halted
		}
		if _, isUnclear := errors.AsType[unanswered](err); !isUnclear {
			return created, err
		}
		if stopped := f.client.wait(ctx, settlingTime*timesTwo(attempt)); stopped != nil {
			return Post{}, stopped
		}
		posts, listErr := list(ctx)
		at := slices.IndexFunc(posts, func(p Post) bool { return strings.HasPrefix(p.Body, firstLine) })
		switch {
		case at >= 0:
			return posts[at], nil
		case listErr != nil || attempt == mostAttempts:
			return Post{}, err
		}
	}
}

// advise adds the fix to a refusal.
func (f *Forge) advise(err error, aboutComment bool) error {
	refused, ok := errors.AsType[refusal](err)
	if !ok {
		return err
	}
	if fix := f.service.advice(refused.status, aboutComment); fix != "" {
		return fmt.Errorf("%w: %s", err, fix)
	}
	return err
}
