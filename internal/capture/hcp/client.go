// Package hcp reads from HCP Terraform and Terraform Enterprise. It sends only
// GET requests.
package hcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

var (
	// ErrNotFound also stands for what the token may not read: the service does
	// not tell the two apart.
	ErrNotFound = errors.New("not found")
	// ErrToken means that the token is not valid.
	ErrToken = errors.New("the token was refused")
)

// Client reads from one host.
type Client struct {
	api   *url.URL
	token string
	http  *retryablehttp.Client
}

// Connect asks a host where its API is, unless the CLI configuration gives that
// as service.
func Connect(ctx context.Context, hostname, service, token string) (*Client, error) {
	c := &Client{api: &url.URL{Scheme: "https", Host: hostname, Path: "/"}, token: token, http: retryablehttp.NewClient()}
	c.http.Logger, c.http.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	c.http.RetryWaitMin = 200 * time.Millisecond
	if service == "" {
		var services struct {
			API string `json:"tfe.v2"`
		}
		if err := c.decode(ctx, &services, ".well-known", "terraform.json"); err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		service = services.API
	}
	api, err := c.api.Parse(service)
	if service == "" || err != nil {
		return nil, errors.New("the host does not offer the API of HCP Terraform")
	}
	c.api = api
	return c, nil
}

// get follows redirects. The address of a download is a secret, so no error
// quotes an address.
func (c *Client) get(ctx context.Context, path ...string) (io.ReadCloser, error) {
	for i, segment := range path {
		path[i] = url.PathEscape(segment)
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, c.api.JoinPath(path...).String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	switch response.StatusCode {
	case http.StatusUnauthorized:
		return nil, ErrToken
	case http.StatusNotFound, http.StatusForbidden, http.StatusNoContent:
		return nil, ErrNotFound
	default:
		return nil, fmt.Errorf("it answered %s", response.Status)
	}
}

func (c *Client) decode(ctx context.Context, into any, path ...string) error {
	body, err := c.get(ctx, path...)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(into); err != nil {
		return fmt.Errorf("its answer cannot be read: %w", err)
	}
	return nil
}

// resource is an object of the API.
type resource[Attributes any] struct {
	ID            string     `json:"id"`
	Attributes    Attributes `json:"attributes"`
	Relationships struct {
		Plan struct {
			Data struct {
				ID string `json:"id"`
			} `json:"data"`
		} `json:"plan"`
	} `json:"relationships"`
}

func read[Attributes any](ctx context.Context, c *Client, path ...string) (resource[Attributes], error) {
	var document struct {
		Data resource[Attributes] `json:"data"`
	}
	err := c.decode(ctx, &document, path...)
	if err == nil && document.Data.ID == "" {
		err = ErrNotFound
	}
	return document.Data, err
}
