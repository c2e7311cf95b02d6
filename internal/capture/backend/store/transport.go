package store

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"golang.org/x/net/http/httpproxy"
)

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
