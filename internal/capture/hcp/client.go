// Package hcp reads from HCP Terraform and Terraform Enterprise. It sends only
// GET requests.
package hcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// DefaultHost is that of HCP Terraform.
const DefaultHost = "app.terraform.io"

// ErrNotFound also stands for what the token may not read: the service does
// not tell the two apart.
var ErrNotFound = &store.Answer{Status: http.StatusNotFound}

// FixToken says how to get a token for a host.
func FixToken(hostname string) string {
	variable := "TF_TOKEN_" + strings.NewReplacer("-", "__", ".", "_").Replace(hostname)
	return fmt.Sprintf("Run `terraform login %s`, or set %s to a user or team token.", hostname, variable)
}

// Client reads from one host.
type Client struct {
	api  *url.URL
	http *store.Client
}

// Connect asks a host where its API is, unless the CLI configuration gives that
// as service.
func Connect(ctx context.Context, transport *http.Transport, hostname, service, token string) (*Client, error) {
	c := &Client{}
	use := func(api *url.URL) {
		c.api, c.http = api, store.NewClient(transport, api, func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+token) })
	}
	use(&url.URL{Scheme: "https", Host: hostname, Path: "/"})
	if service == "" {
		var services struct {
			API string `json:"tfe.v2"`
		}
		if err := c.decode(ctx, &services, c.address(".well-known", "terraform.json")); err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		service = services.API
	}
	api, err := c.api.Parse(service)
	if service == "" || err != nil {
		return nil, &store.Error{Cause: hostname + " does not offer the API of HCP Terraform", Fix: "Check the hostname in the cloud or backend block."}
	}
	use(api)
	return c, nil
}

func (c *Client) address(path ...string) *url.URL {
	for i, segment := range path {
		path[i] = url.PathEscape(segment)
	}
	return c.api.JoinPath(path...)
}

// get follows redirects. The address of a download is a secret, so its errors are
// to be printed through a [store.Access].
func (c *Client) get(ctx context.Context, address *url.URL) (io.ReadCloser, error) {
	body, err := c.http.Get(ctx, address.String())
	if answer, ok := errors.AsType[*store.Answer](err); ok && (answer.Kind() == store.Missing || answer.Kind() == store.Denied) {
		return nil, ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return body, nil
}

func (c *Client) decode(ctx context.Context, into any, address *url.URL) error {
	body, err := c.get(ctx, address)
	if err != nil {
		return err
	}
	defer body.Close()
	return store.DecodeJSON(body, into)
}

// resource is an object of the API.
type resource[Attributes any] struct {
	ID            string     `json:"id"`
	Attributes    Attributes `json:"attributes"`
	Relationships struct {
		Plan      relationship `json:"plan"`
		Workspace relationship `json:"workspace"`
		Run       relationship `json:"run"`
		CreatedBy relationship `json:"created-by"`
		LockedBy  relationship `json:"locked-by"`
	} `json:"relationships"`
}

// relationship leads to another object, or has no ID.
type relationship struct {
	Data reference `json:"data"`
}

type reference struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

func read[Attributes any](ctx context.Context, c *Client, path ...string) (resource[Attributes], error) {
	var document struct {
		Data resource[Attributes] `json:"data"`
	}
	err := c.decode(ctx, &document, c.address(path...))
	if err == nil && document.Data.ID == "" {
		err = ErrNotFound
	}
	return document.Data, err
}
