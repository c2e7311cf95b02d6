package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

var errStopped = errors.New("the run was stopped")

// unanswered is the error of a request that the forge may or may not have carried out.
type unanswered struct{ forge, why string }

func (u unanswered) Error() string {
	return fmt.Sprintf("%s gave no clear answer (%s): check that it can be reached, and run again", u.forge, u.why)
}

// refusal is the error of a request that the forge did not carry out.
type refusal struct {
	forge  string
	status int
	reason string
}

func (r refusal) Error() string {
	if r.status < http.StatusBadRequest {
		return fmt.Sprintf("%s answered with a redirect (%d) that cannot be followed safely: check the URL of its API and the name of the repository", r.forge, r.status)
	}
	return fmt.Sprintf("%s answered %d (%.300s)", r.forge, r.status, cmp.Or(r.reason, http.StatusText(r.status)))
}

// isRateLimit tells GitHub's two kinds of 403 apart.
func (r refusal) isRateLimit(header http.Header) bool {
	return r.status == http.StatusTooManyRequests || r.status == http.StatusForbidden &&
		(header.Get("Retry-After") != "" || isUsedUp(header) || strings.Contains(r.reason, "rate limit"))
}

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[refusal](err)
	return ok && slices.Contains(statuses, refused.status)
}

// reasonIn returns the forge's own words for a refusal, or "" for any other answer, such as a proxy's page.
func reasonIn(answer []byte) string {
	var failure struct {
		// Message is a text, or on GitLab a map from each field to its faults.
		Message any
		Error   string
		Errors  []struct{ Resource, Field, Code, Message string }
	}
	_ = json.Unmarshal(answer, &failure) // what has another shape stays empty
	message, isText := failure.Message.(string)
	if !isText && failure.Message != nil {
		message = value.Encode(failure.Message)
	}
	parts := []string{message, failure.Error}
	for _, fault := range failure.Errors {
		parts = append(parts, cmp.Or(fault.Message, text.Join(" ", fault.Resource, fault.Field, fault.Code)))
	}
	return text.OneLine(text.Join(": ", parts...))
}
