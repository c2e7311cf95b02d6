package store

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/net/http/httpproxy"
)

// The bounds on the retries of one request.
const (
	Attempts     = 5
	ShortestWait = 100 * time.Millisecond
	LongestWait  = 5 * time.Second
)

// Parallel is how many requests a store gets at once.
const Parallel = 8

// NewTransport follows the proxies and the certificates that an environment names.
func NewTransport(env map[string]string) *http.Transport {
	c, transport := Config{Env: env}, cleanhttp.DefaultPooledTransport()
	transport.MaxIdleConnsPerHost, transport.ResponseHeaderTimeout = Parallel, time.Minute
	transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	c.Transport = transport
	c.UseProxy(c.Getenv("HTTP_PROXY", "http_proxy"), c.Getenv("HTTPS_PROXY", "https_proxy"), c.Getenv("NO_PROXY", "no_proxy"))
	if certificates, err := os.ReadFile(env["SSL_CERT_FILE"]); err == nil {
		c.Trust(certificates)
	}
	return transport
}

// UseProxy replaces the transport's proxies.
func (c Config) UseProxy(forHTTP, forHTTPS, except string) {
	proxy := (&httpproxy.Config{HTTPProxy: forHTTP, HTTPSProxy: forHTTPS, NoProxy: except}).ProxyFunc()
	c.Transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }
}

// Trust adds certificates in PEM to those that the transport trusts.
func (c Config) Trust(certificates []byte) {
	settings := c.Transport.TLSClientConfig
	if settings.RootCAs == nil {
		settings.RootCAs, _ = x509.SystemCertPool()
	}
	if settings.RootCAs == nil {
		settings.RootCAs = x509.NewCertPool()
	}
	settings.RootCAs.AppendCertsFromPEM(certificates)
}

// LoginClient is for exchanging credentials, which takes a POST. It follows no redirect.
func (c Config) LoginClient() *http.Client {
	return &http.Client{Transport: c.Transport, CheckRedirect: stay, Timeout: time.Minute}
}

// ReadingClient is for an SDK that signs its own requests. It can only get, and follows no redirect.
func (c Config) ReadingClient() *http.Client {
	return &http.Client{Transport: reader{next: c.Transport}, CheckRedirect: stay}
}

func stay(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// reader lets no request pass that could write. It adds the credentials last, and only
// for their own host, so that no redirect or link can lead them elsewhere.
type reader struct {
	next      http.RoundTripper
	home      *url.URL
	authorize func(*http.Request)
}

var errWrite = errors.New("only GET and HEAD are allowed")

func (t reader) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return nil, errWrite
	}
	r = r.Clone(r.Context())
	r.Header.Del("Referer") // it may be a signed URL
	if t.home != nil && r.URL.Scheme == t.home.Scheme && r.URL.Host == t.home.Host {
		t.authorize(r)
	}
	return t.next.RoundTrip(r)
}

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
	return json.NewDecoder(body).Decode(into)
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
	return json.NewDecoder(response.Body).Decode(into)
}

// Refusal reads and closes an answer that is not OK.
func Refusal(response *http.Response) *Answer {
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // the status says enough
	return &Answer{Status: response.StatusCode, Text: string(text)}
}
