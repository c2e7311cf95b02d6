package store

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// The bounds on the retries of one request.
const (
	Attempts     = 5
	ShortestWait = 100 * time.Millisecond
	LongestWait  = 5 * time.Second
)

// Parallel is how many requests a store gets at once.
const Parallel = 8

// Client gets from a REST API, with bounded retries.
type Client struct{ http *retryablehttp.Client }

// NewClient returns one that has authorize add the credentials to each request for the host of home.
func NewClient(transport *http.Transport, home *url.URL, authorize func(*http.Request)) *Client {
	client := retryablehttp.NewClient()
	client.HTTPClient = &http.Client{Transport: reader{transport, home, authorize}}
	client.Logger, client.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	client.RetryMax, client.RetryWaitMin, client.RetryWaitMax = Attempts-1, ShortestWait, LongestWait
	client.Backoff = func(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
		return min(retryablehttp.DefaultBackoff(shortest, longest, attempt, response), longest) // Retry-After has no bound
	}
	return &Client{client}
}

// Get returns the body of an answer that is OK. Any other is an [*Answer].
func (c *Client) Get(ctx context.Context, address string) (*Object, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, Refusal(response)
	}
	written, _ := http.ParseTime(response.Header.Get("Last-Modified")) // not every server sends it
	return &Object{ReadCloser: response.Body, Written: written}, nil
}

// Decode gets JSON.
func (c *Client) Decode(ctx context.Context, address string, into any) error {
	body, err := c.Get(ctx, address)
	if err != nil {
		return err
	}
	defer body.Close()
	return DecodeJSON(body, into)
}

// largestAnswer bounds the JSON of an API, such as a page of a listing. A state is not read that way.
const largestAnswer = 32 << 20

// DecodeJSON reads an answer, and refuses one that does not end.
func DecodeJSON(body io.ReadCloser, into any) error {
	return json.NewDecoder(http.MaxBytesReader(nil, body, largestAnswer)).Decode(into)
}

// Exchange sends a request for credentials, and decodes its JSON.
func (c Config) Exchange(request *http.Request, into any) error {
	response, err := c.LoginClient().Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Refusal(response)
	}
	return DecodeJSON(response.Body, into)
}

// Refusal reads and closes an answer that is not OK.
func Refusal(response *http.Response) *Answer {
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // the status says enough
	return &Answer{Status: response.StatusCode, Text: string(text)}
}
