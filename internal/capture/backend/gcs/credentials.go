package gcs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"cloud.google.com/go/compute/metadata"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

const (
	emulatorVariable = "STORAGE_EMULATOR_HOST"
	readOnlyScope    = "https://www.googleapis.com/auth/devstorage.read_only"
	platformScope    = "https://www.googleapis.com/auth/cloud-platform"

	fixLogin = "Run `gcloud auth application-default login`, or set new ones in GOOGLE_BACKEND_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN."
)

// signIn returns nil for an emulator, which takes no token.
func signIn(ctx context.Context, c store.Config) (oauth2.TokenSource, error) {
	account := c.Text("impersonate_service_account", "GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT")
	scope := readOnlyScope
	if account != "" {
		scope = platformScope
	}
	tokens, err := ownTokens(context.WithValue(ctx, oauth2.HTTPClient, c.LoginClient()), c, scope)
	if tokens == nil {
		return nil, err
	}
	if _, err := tokens.Token(); err != nil {
		return nil, tokenError(err)
	}
	if account == "" {
		return tokens, nil
	}
	return impersonate(ctx, c, tokens, account)
}

// ownTokens chooses among the sources of credentials as the backend does.
func ownTokens(ctx context.Context, c store.Config, scope string) (oauth2.TokenSource, error) {
	if token := c.Text("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"); token != "" {
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), nil
	}
	given := c.Text("credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS")
	if given == "" && c.Getenv(emulatorVariable) != "" {
		return nil, nil
	}
	given = cmp.Or(given, c.Getenv("GOOGLE_APPLICATION_CREDENTIALS"))
	content, absent := c.ReadFile("", gcloudFile(c))
	switch {
	case given != "":
		content = fileOrText(c, given)
	case absent == nil:
	case metadata.OnGCEWithContext(ctx):
		return google.ComputeTokenSource(""), nil
	default:
		return nil, store.NoCredentials("no Google credentials were found", fixLogin)
	}
	var file struct{ Type google.CredentialsType }
	_ = json.Unmarshal(content, &file) // it then has no type, and is refused
	credentials, err := google.CredentialsFromJSONWithType(ctx, content, file.Type, scope)
	if err != nil {
		return nil, store.NoCredentials("the Google credentials are neither JSON of a known type nor a file that holds it", fixLogin)
	}
	return credentials.TokenSource, nil
}

// gcloudFile is where gcloud keeps the application default credentials.
func gcloudFile(c store.Config) string {
	folder := "~/.config"
	if runtime.GOOS == "windows" {
		folder = c.Getenv("APPDATA")
	}
	return filepath.Join(folder, "gcloud", "application_default_credentials.json")
}

func tokenError(err error) error {
	access := store.Access{Subject: "a token of Google's", Login: fixLogin}
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	if !refused {
		return store.NoCredentials("the Google credentials gave no token", fixLogin)
	}
	answer := &store.Answer{Status: refusal.Response.StatusCode, Code: refusal.ErrorCode}
	if strings.Contains(string(refusal.Body), "invalid_grant") {
		return access.Refuse(store.Expired, answer)
	}
	return access.Refuse(store.Rejected, answer)
}

// impersonate gets a token of a service account that can only read.
func impersonate(ctx context.Context, c store.Config, own oauth2.TokenSource, account string) (oauth2.TokenSource, error) {
	const accounts = "projects/-/serviceAccounts/"
	delegates := []string{}
	for _, delegate := range c.Settings.Texts("impersonate_service_account_delegates") {
		delegates = append(delegates, accounts+delegate)
	}
	body := value.Encode(map[string]any{"scope": []string{readOnlyScope}, "delegates": delegates})
	address := "https://iamcredentials." + universe(c) + "/v1/" + accounts + url.PathEscape(account) + ":generateAccessToken"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	var granted struct {
		AccessToken string
	}
	if err == nil {
		request.Header.Set("Content-Type", "application/json")
		authorizer(own, nil)(request)
		err = c.Exchange(request, &granted)
	}
	access := store.Access{Subject: "a token of " + account, Permission: "roles/iam.serviceAccountTokenCreator on it", Login: fixLogin, Judge: judge}
	return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: granted.AccessToken}), access.Explain(err)
}
