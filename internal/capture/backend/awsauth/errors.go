package awsauth

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// FixLogin says how to get new credentials.
const FixLogin = "Sign in again, as with `aws sso login`, or set new keys in AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN."

// AnswerOf returns a service's refusal as a [store.Answer], and any other error as it is.
func AnswerOf(err error) error {
	refusal, refused := errors.AsType[smithy.APIError](err)
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if _, explained := errors.AsType[*store.Error](err); explained || !refused || !answered {
		return err
	}
	return &store.Answer{Status: response.HTTPStatusCode(), Code: refusal.ErrorCode(), Text: refusal.ErrorMessage()}
}

// aboutKeys matches the messages of SSE-C and KMS, and not the name of a key that one quotes.
var aboutKeys = regexp.MustCompile(`server side encryption|encryption parameters|kms:decrypt|master key`)

// Judge tells the kind of a refusal by the codes of AWS.
func Judge(answer *store.Answer) store.Kind {
	text := strings.ToLower(answer.Text)
	switch code := answer.Code; {
	case strings.HasPrefix(code, "ExpiredToken"), code == "TokenRefreshRequired", code == "RequestExpired":
		return store.Expired
	case code == "InvalidAccessKeyId", code == "InvalidClientTokenId", code == "InvalidToken", code == "InvalidIdentityToken",
		code == "SignatureDoesNotMatch", code == "UnrecognizedClientException":
		return store.Rejected
	case strings.Contains(code, "Throttl"), code == "ProvisionedThroughputExceededException", code == "RequestLimitExceeded":
		return store.Throttled
	case code == "NoSuchBucket":
		return store.NoContainer
	case code == "InvalidObjectState":
		return store.Archived
	case strings.HasPrefix(code, "KMS."), aboutKeys.MatchString(text):
		return store.OtherKey
	case code == "AccessDeniedException":
		return store.Denied
	case code == "MethodNotAllowed", code == "InvalidArgument" && strings.Contains(text, "version"): // a delete marker, or no id at all
		return store.Missing
	default:
		return answer.Kind()
	}
}

// backOff waits at random, so that the requests that were throttled together spread out.
func backOff(attempt int, _ error) (time.Duration, error) {
	return store.ShortestWait + rand.N(min(store.ShortestWait<<attempt, store.LongestWait)), nil
}
