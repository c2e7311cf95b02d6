package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

const (
	requestTimeout = 30 * time.Second
	mostAttempts   = 4
	// mostUnanswered is how many requests in a row may go unanswered before the forge counts as down.
	mostUnanswered = 10
	// mostPages and largestAnswer bound a list that never ends.
	mostPages     = 1000
	largestAnswer = 128 << 20
	shortestToken = 8
)

// client sends requests to one API, one at a time, and to no other host.
type client struct {
	// name is GitHub or GitLab.
	name   string
	api    *url.URL
	token  string
	header http.Header
	pace
	// silence counts the requests in a row that went unanswered.
	silence int
	// halted is the error of every further request, once there is no use in any.
	halted error
}

// request is a call of the API. Its body, if any, is sent as JSON.
type request struct {
	method string
	url    *url.URL
	body   any
	// isQuery is set for a POST that only reads.
	isQuery bool
}

func (r request) writes() bool  { return r.method != http.MethodGet && !r.isQuery }
func (r request) creates() bool { return r.method == http.MethodPost && !r.isQuery }

// at returns the URL of a path below the API.
func (c *client) at(query url.Values, path ...string) *url.URL {
	u := c.api.JoinPath(path...)
	u.RawQuery = query.Encode()
	return u
}

// call decodes the answer into result. It waits out rate limits, and repeats
// a request that went unanswered unless that could create something twice. go-retryablehttp
// cannot do this: the waits, and the patience with a silent forge, count across requests.
func (c *client) call(ctx context.Context, r request, result any) (http.Header, error) {
	for attempt := 1; ; attempt++ {
		if err := cmp.Or(c.halted, c.awaitTurn(ctx, r.writes())); err != nil {
			return nil, err
		}
		header, err := c.send(ctx, r, result)
		c.noteAnswer(ctx, r.writes(), header)
		_, isUnanswered := errors.AsType[unanswered](err)
		refused, _ := errors.AsType[refusal](err)
		if isUnanswered {
			c.silence++
		} else {
			c.silence = 0
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, errStopped
		case refused.isRateLimit(header):
			c.backOff(ctx, header, attempt)
		case refused.status == http.StatusUnauthorized, c.silence == mostUnanswered:
			c.halted = err
			return nil, err
		case !isUnanswered || r.creates() || attempt >= mostAttempts:
			return header, err
		default:
			c.halted = c.wait(ctx, time.Second*timesTwo(attempt))
		}
	}
}

func (c *client) send(ctx context.Context, r request, result any) (http.Header, error) {
	var body []byte
	var err error
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.method, r.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	outgoing.Header = c.header.Clone()
	outgoing.Header.Set("User-Agent", "tfstrata")
	outgoing.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: requestTimeout, CheckRedirect: c.checkRedirect}).Do(outgoing)
	if err != nil {
		return nil, unanswered{c.name, c.withhold(errors.Unwrap(err).Error())} // without the method and the URL
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	switch status := response.StatusCode; {
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return response.Header, unanswered{c.name, fmt.Sprint(status, " ", http.StatusText(status))}
	case status >= http.StatusMultipleChoices:
		return response.Header, refusal{c.name, status, c.withhold(reasonIn(answer))}
	case err != nil || json.Unmarshal(answer, result) != nil:
		return response.Header, unanswered{c.name, "what came back is not the JSON of its API"}
	default:
		return response.Header, nil
	}
}

// checkRedirect follows a repository that was renamed. It follows nothing that takes the
// token elsewhere, or that turns a write into a GET which would look like a success.
func (c *client) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if !c.isOwn(next.URL) || next.Method != earlier[0].Method || len(earlier) > mostAttempts {
		return http.ErrUseLastResponse
	}
	return nil
}

func (c *client) isOwn(u *url.URL) bool {
	return u.Scheme == c.api.Scheme && strings.EqualFold(u.Host, c.api.Host)
}

// withhold leaves a token alone that is too short to be a real one, as it would match parts of words and of markers.
func (c *client) withhold(text string) string {
	if len(c.token) < shortestToken {
		return text
	}
	return strings.ReplaceAll(text, c.token, report.Redacted)
}

// entry is a post as one of the APIs spells it.
type entry interface{ post() Post }

// list reads every page. A part of a list is never returned, as what it lacks would be posted again.
func list[E entry](ctx context.Context, c *client, page *url.URL) (posts []Post, err error) {
	for range mostPages {
		var entries []E
		header, err := c.call(ctx, request{method: http.MethodGet, url: page}, &entries)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			posts = append(posts, e.post())
		}
		page, err = nextPage(page, header)
		if err != nil || page != nil && !c.isOwn(page) {
			return nil, fmt.Errorf("%s names a next page outside %s, where the token is not sent: check the URL of its API", c.name, c.api.Host)
		}
		if page == nil {
			return posts, nil
		}
	}
	return nil, fmt.Errorf("%s gave %d pages and no last one: check the URL of its API", c.name, mostPages)
}

var nextLink = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="?next\b`)

// nextPage returns nil after the last. GitLab's page number goes before its link, which names
// the server's public host even where jobs reach it by another.
func nextPage(page *url.URL, header http.Header) (*url.URL, error) {
	if number := header.Get("X-Next-Page"); number != "" {
		query := page.Query()
		query.Set("page", number)
		return page.Parse("?" + query.Encode())
	}
	if link := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ",")); link != nil {
		return page.Parse(link[1])
	}
	return nil, nil
}

// write sends a request that is answered with a post.
func write[E entry](ctx context.Context, c *client, r request) (Post, error) {
	var written E
	if _, err := c.call(ctx, r, &written); err != nil {
		return Post{}, err
	}
	if written.post().Number == 0 {
		return Post{}, unanswered{c.name, "what came back is no issue or comment"}
	}
	return written.post(), nil
}
