package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
)

// Kind says why a store was not read.
type Kind int

// The kinds of failure.
const (
	Failed Kind = iota
	// Unsure means that the settings or the credentials cannot be reproduced. Terraform may manage.
	Unsure
	Denied
	Expired
	Rejected
	Throttled
	// Missing is for the state or the version, and NoContainer for its bucket.
	Missing
	NoContainer
	Archived
	// OtherKey is for what is encrypted under a key that the run does not have.
	OtherKey
)

// Error is a failure with its cause and its fix. It quotes nothing that a server or a
// credentials helper said but a status and a code, as the rest can hold tokens.
type Error struct {
	Kind       Kind
	Cause, Fix string
	// Reason is the cause without its subject, for a message that covers many versions.
	Reason string

	err error
}

func (e *Error) Error() string { return e.Cause + ".\n" + e.Fix }

func (e *Error) Unwrap() error { return e.err }

// ErrSamePage ends a listing whose next page is the one that was asked for, as behind a proxy that drops the query.
var ErrSamePage = errors.New("the listing does not advance")

// KindOf returns [Failed] for an error of another type.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Failed
}

// NotReproducible returns an error of the kind [Unsure] about the settings.
func NotReproducible(format string, args ...any) *Error {
	return &Error{Kind: Unsure, Cause: fmt.Sprintf(format, args...), Fix: "Give the settings with --backend-config, run `terraform init`, or name the state by its URL."}
}

// NoCredentials returns an error of the kind [Unsure] about the credentials.
func NoCredentials(cause, fix string) *Error { return &Error{Kind: Unsure, Cause: cause, Fix: fix} }

// Answer is a server's refusal.
type Answer struct {
	Status int
	Code   string
	// Text is for telling refusals apart, and never for printing.
	Text string
}

// Error returns the status, and the code if it looks like one.
func (a *Answer) Error() string {
	if errorCode.MatchString(a.Code) {
		return fmt.Sprintf("HTTP %d %s", a.Status, a.Code)
	}
	return fmt.Sprintf("HTTP %d", a.Status)
}

var errorCode = regexp.MustCompile(`^[A-Za-z][A-Za-z_.]{0,60}$`)

// Kind returns what the status alone says.
func (a *Answer) Kind() Kind {
	switch a.Status {
	case http.StatusUnauthorized:
		return Rejected
	case http.StatusForbidden:
		return Denied
	case http.StatusNotFound, http.StatusNoContent:
		return Missing
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return Throttled
	default:
		return Failed
	}
}

// Access describes a request, in order to explain its failure.
type Access struct {
	// Subject is what was asked for.
	Subject string
	// Permission is what that takes, and Login how to get new credentials.
	Permission, Login string
	// Judge, if set, knows the store's own codes.
	Judge func(*Answer) Kind
}

// Explain turns the error of a request into an [*Error].
func (a Access) Explain(err error) error {
	if explained, ok := errors.AsType[*Error](err); ok {
		return explained
	}
	answer, ok := errors.AsType[*Answer](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return a.fail(Failed, "the run was interrupted", "Run it again.", err)
	case errors.Is(err, context.DeadlineExceeded):
		return a.fail(Failed, "it timed out", "Check that the store can be reached, or raise --timeout.", err)
	case !ok:
		return a.fail(Failed, networkFault(err), "Check the endpoint, the proxy settings and the network.", nil)
	case a.Judge != nil:
		return a.Refuse(a.Judge(answer), answer)
	default:
		return a.Refuse(answer.Kind(), answer)
	}
}

// Refuse returns the error of a kind. The answer may be nil.
func (a Access) Refuse(kind Kind, answer *Answer) error {
	reason, fix := "the store answered with an error", "Try again later, and check the endpoint."
	switch kind {
	case Denied:
		reason, fix = "access was denied", "The credentials need "+a.Permission+"."
	case Expired:
		reason, fix = "the credentials have expired", a.Login
	case Rejected:
		reason, fix = "the credentials were refused", a.Login
	case Throttled:
		reason, fix = fmt.Sprintf("the store throttled the request %d times", Attempts), "Try again later, or ask for less with --jobs or --last."
	case Missing:
		reason, fix = "it does not exist", "Check its name and the workspace. `tfstrata timeline --backend` shows the versions that there are, and any deletion."
	case NoContainer:
		reason, fix = "its bucket or container does not exist", "Check the name, the account and the endpoint."
	case Archived:
		reason, fix = "it is archived", "Have the store bring it back from the archive first."
	case OtherKey:
		reason, fix = "it is encrypted under a key that this run does not have", "Give the customer key that it was written with, or the right to decrypt with its KMS key, such as kms:Decrypt."
	default:
	}
	if answer == nil {
		return a.fail(kind, reason, fix, nil)
	}
	return a.fail(kind, fmt.Sprintf("%s (%s)", reason, answer), fix, answer)
}

func (a Access) fail(kind Kind, reason, fix string, err error) error {
	return &Error{Kind: kind, Cause: a.Subject + " cannot be read: " + reason, Reason: reason, Fix: fix, err: err}
}

// networkFault quotes only the errors that hold no URL.
func networkFault(err error) string {
	if fault, ok := errors.AsType[*net.OpError](err); ok {
		return fault.Error()
	}
	if fault, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.Error()
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Sprintf("the answer is larger than the limit of %d MiB", tooLarge.Limit>>20)
	}
	if errors.Is(err, ErrSamePage) {
		return ErrSamePage.Error()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection was closed early: EOF"
	}
	return "the answer is not one of the store's API"
}

// Body explains the errors of a download, so that a broken connection does not pass for a damaged state.
func (a Access) Body(body io.ReadCloser) io.ReadCloser { return explainedBody{body, a} }

type explainedBody struct {
	io.ReadCloser
	access Access
}

func (b explainedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.access.Explain(err)
	}
	return n, err
}
