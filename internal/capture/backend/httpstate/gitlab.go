package httpstate

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/state"
)

// gitLabPath finds what GitLab is served under, the project and the state's name.
var gitLabPath = regexp.MustCompile(`^(.*)/api/v4/projects/([^/]+)/terraform/state/([^/]+)/?$`)

// mostSerials bounds the search of a history, whose serial may have been set by hand.
const mostSerials = 10_000

// gitLab keeps a version for each serial, and refuses to have one written twice.
type gitLab struct {
	*server
	graphQL *store.Client
}

// gitLabAddress returns that of a state. It takes the scheme and the path from the backend's address, if that is on the same host.
func gitLabAddress(backend *url.URL, at store.Location) (*url.URL, error) {
	host, project, _ := strings.Cut(at.Container, "/")
	address, under := &url.URL{Scheme: "https", Host: host}, ""
	if backend != nil && backend.Host == host {
		address = backend
		if parts := gitLabPath.FindStringSubmatch(backend.EscapedPath()); parts != nil {
			under = parts[1]
		}
	}
	path, err := url.Parse(fmt.Sprintf("%s/api/v4/projects/%s/terraform/state/%s", under, project, at.Key))
	if err != nil {
		return nil, store.NotReproducible("%s is not the address of a state", at)
	}
	address.Path, address.RawPath = path.Path, path.RawPath
	return address, nil
}

func (g *gitLab) Get(ctx context.Context, version store.Version) (*store.Object, error) {
	address := g.address
	if version.ID != "" {
		address = address.JoinPath("versions", url.PathEscape(version.ID))
	}
	object, err := g.get(ctx, address, store.Access{
		Subject: g.at.At(version.ID).String(), Login: fixLogin, Judge: judge,
		Permission: "read_terraform_state, which the Developer role has, and a token with the scope read_api or api",
	})
	if err == nil {
		object.Writer = version.Writer
	}
	return object, err
}

// judge tells a project that the token cannot see from a state that is not there.
func judge(answer *store.Answer) store.Kind {
	switch {
	case answer.Status == http.StatusNotFound && strings.Contains(answer.Text, "Project Not Found"):
		return store.Denied
	case answer.Status == http.StatusUnauthorized && strings.Contains(answer.Text, "expired"):
		return store.Expired
	default:
		return answer.Kind()
	}
}

// Versions counts down from the current serial, as there is no call that lists them.
func (g *gitLab) Versions(ctx context.Context, window store.Window) (*store.Listing, error) {
	if !window.Since.IsZero() {
		return nil, &store.Error{Cause: "GitLab does not tell when a version was written", Fix: "Use --last in place of --since."}
	}
	object, err := g.Get(ctx, store.Version{})
	if store.KindOf(err) == store.Missing {
		return &store.Listing{}, nil
	} else if err != nil {
		return nil, err
	}
	defer object.Close()
	current, err := state.Read(object, state.ReadOptions{})
	if current == nil || current.Partial {
		return nil, fmt.Errorf("%s: %w", g.at, err)
	}
	count := min(current.Serial, mostSerials-1) + 1
	if window.Last > 0 {
		count = min(count, uint64(window.Last))
	}
	first := current.Serial - (count - 1)
	listing := &store.Listing{Older: int(min(max(first, 1)-1, 1<<31-1))} // Terraform's first is 1
	for i := range count {
		listing.Versions = append(listing.Versions, store.Version{ID: strconv.FormatUint(first+i, 10), Supposed: i < count-1})
	}
	if described := g.describe(ctx); described != nil && described.LatestVersion.Serial == current.Serial {
		latest := &listing.Versions[count-1]
		latest.Time, latest.Writer.Who = described.LatestVersion.CreatedAt, described.LatestVersion.CreatedByUser.Username
	}
	return listing, nil
}

func (g *gitLab) Lock(ctx context.Context) (*store.Lock, error) {
	switch described := g.describe(ctx); {
	case described == nil:
		return nil, store.ErrLockUnseen
	case described.LockedAt.IsZero():
		return nil, nil
	default:
		return &store.Lock{Who: described.LockedByUser.Username, Created: described.LockedAt}, nil
	}
}

// description is what GraphQL says of a state.
type description struct {
	LockedAt      time.Time
	LockedByUser  struct{ Username string }
	LatestVersion struct {
		Serial        uint64
		CreatedAt     time.Time
		CreatedByUser struct{ Username string }
	}
}

// describe returns nil where GraphQL does not answer, as for the token of a CI job.
func (g *gitLab) describe(ctx context.Context) *description {
	parts := gitLabPath.FindStringSubmatch(g.address.EscapedPath())
	if parts == nil {
		return nil
	}
	project, _ := url.PathUnescape(parts[2]) // they are parts of a URL
	name, _ := url.PathUnescape(parts[3])
	fields := fmt.Sprintf("{terraformState(name:%q){lockedAt lockedByUser{username} latestVersion{serial createdAt createdByUser{username}}}}", name)
	query := fmt.Sprintf("{project(fullPath:%q)%s}", project, fields)
	if _, err := strconv.Atoi(project); err == nil {
		query = fmt.Sprintf(`{projects(ids:["gid://gitlab/Project/%s"]){nodes%s}}`, project, fields)
	}
	type holder struct{ TerraformState *description }
	var answer struct {
		Data struct {
			Project  holder
			Projects struct{ Nodes []holder }
		}
	}
	address := g.address.Scheme + "://" + g.address.Host + parts[1] + "/api/graphql?query=" + url.QueryEscape(query)
	if g.graphQL.Decode(ctx, address, &answer) != nil {
		return nil
	}
	return append(answer.Data.Projects.Nodes, answer.Data.Project)[0].TerraformState
}
