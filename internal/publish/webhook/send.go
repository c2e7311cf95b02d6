// Package webhook sends one alert for a run. The URL is a secret: no error of
// this package holds any part of it.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	attempts       = 4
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
	if u, err := url.Parse(address); err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" {
		return nil, errors.New("the webhook is not an http or https URL: check --webhook and TFSTRATA_WEBHOOK")
	}
	return &Hook{url: address, format: format, Backoff: 500 * time.Millisecond}, nil
}

// Send delivers events as one message. It tries again after 429, 5xx and a
// failure of the network.
func (h *Hook) Send(ctx context.Context, events []Event) error {
	body, err := message(h.format, events)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		retry, wait, err := h.post(ctx, body)
		if err == nil || !retry || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(min(max(wait, h.Backoff<<(attempt-1)), longestWait)):
		}
	}
}

// client follows no redirect, which would turn the POST into a GET that looks delivered.
var client = &http.Client{
	Timeout:       requestTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (h *Hook) post(ctx context.Context, body []byte) (retry bool, wait time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(body))
	if err != nil {
		return false, 0, errors.New("its URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "tfstrata")
	response, err := client.Do(request)
	if err != nil {
		return true, 0, withoutURL(err)
	}
	defer response.Body.Close()
	code := response.StatusCode
	if code/100 == 2 {
		return false, 0, nil
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // a date gets the usual backoff
	return code == http.StatusTooManyRequests || code >= 500, time.Duration(seconds) * time.Second,
		fmt.Errorf("the receiver answered %d %s", code, http.StatusText(code))
}

// withoutURL words a network error anew, as Go's own name the URL or its host.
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
