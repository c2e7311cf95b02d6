// Package webhook sends one alert for a run. The URL is a secret: no error of
// this package holds any part of it.
package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	retries        = 3
	requestTimeout = 20 * time.Second
	longestWait    = time.Minute
)

// Hook is a receiver.
type Hook struct {
	url    string
	format Format
	// Backoff is the wait before the first retry, and doubles.
	Backoff time.Duration
}

// New checks a receiver's URL.
func New(address string, format Format) (*Hook, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" {
		return nil, errors.New("the webhook is not an http or https URL: check --webhook and TFSTRATA_WEBHOOK")
	}
	if format == Discord {
		address = withConfirmation(*u)
	}
	return &Hook{url: address, format: format, Backoff: 500 * time.Millisecond}, nil
}

// Send delivers events as one message. It tries again after 429, a 5xx other
// than 501, and a failure of the network.
func (h *Hook) Send(ctx context.Context, events []Event) error {
	body, err := message(h.format, events)
	if err != nil {
		return err
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, h.url, body)
	if err != nil {
		return errors.New("its URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "tfstrata")
	response, err := h.client().Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code/100 == 2:
		return nil
	case code == http.StatusBadRequest:
		return fmt.Errorf("the receiver answered 400 Bad Request to a message of --webhook-format %s", h.format)
	default:
		return fmt.Errorf("the receiver answered %d %s", code, http.StatusText(code))
	}
}

// client has no logger and passes errors through, because the library's own
// messages hold the URL.
func (h *Hook) client() *retryablehttp.Client {
	transport := http.DefaultTransport
	if h.format == Teams {
		transport = teamsTransport{transport}
	}
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: transport,
			Timeout:   requestTimeout,
			// A redirect would turn the POST into a GET that looks delivered.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     retries,
		RetryWaitMin: h.Backoff,
		RetryWaitMax: longestWait,
		CheckRetry:   retryablehttp.DefaultRetryPolicy,
		Backoff:      cappedBackoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

// cappedBackoff applies the limit to Retry-After too, and reads fractions of a second in it. The library does neither.
func cappedBackoff(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
	if response != nil {
		wait, err := time.ParseDuration(response.Header.Get("Retry-After") + "s")
		if err == nil && wait >= 0 {
			return min(wait, longest)
		}
	}
	return min(retryablehttp.DefaultBackoff(shortest, longest, attempt, response), longest)
}

// withoutURL replaces a network error, because Go's errors name the URL or its host.
func withoutURL(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the receiver's host name could not be resolved")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the receiver's certificate is not trusted")
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return errors.New("the receiver did not answer in time")
	}
	return errors.New("the receiver could not be reached")
}
