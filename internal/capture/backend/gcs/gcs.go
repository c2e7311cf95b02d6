// Package gcs reads the states of the gcs backend, through the JSON API of Cloud Storage.
package gcs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"golang.org/x/oauth2"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

const (
	stateSuffix = ".tfstate"
	lockSuffix  = ".tflock"

	known = `bucket prefix storage_custom_endpoint encryption_key kms_encryption_key
		access_token credentials impersonate_service_account impersonate_service_account_delegates`
)

// Locate returns where the backend keeps its workspace's state.
func Locate(c store.Config) (store.Location, error) {
	return store.Location{Scheme: "gs", Container: c.Settings.Text("bucket"), Key: folderOf(c) + c.Workspace + stateSuffix}, c.Settings.Require("bucket")
}

// folderOf returns "", or the prefix with one slash after it.
func folderOf(c store.Config) string {
	return strings.TrimLeft(path.Clean("/"+c.Settings.Text("prefix"))+"/", "/")
}

// bucket reads one state.
type bucket struct {
	config store.Config
	at     store.Location
	// address is that of the bucket in the API.
	address string
	// keyed is nil unless there is a customer key, which it sends too.
	plain, keyed *store.Client
}

// Open gets the credentials.
func Open(ctx context.Context, c store.Config, at store.Location) (store.Store, error) {
	if err := c.Settings.Only(known); err != nil {
		return nil, err
	}
	api, err := endpoint(c)
	if err != nil {
		return nil, err
	}
	key, err := customerKey(c)
	if err != nil {
		return nil, err
	}
	tokens, err := signIn(ctx, c)
	if err != nil {
		return nil, err
	}
	b := &bucket{config: c, at: at, address: strings.TrimSuffix(api.String(), "/") + "/b/" + url.PathEscape(at.Container)}
	b.plain = store.NewClient(c.Transport, api, authorizer(tokens, nil))
	if key != nil {
		b.keyed = store.NewClient(c.Transport, api, authorizer(tokens, key))
	}
	return b, nil
}

func endpoint(c store.Config) (*url.URL, error) {
	address := c.Text("storage_custom_endpoint", "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT")
	if host := c.Getenv(emulatorVariable); address == "" && host != "" {
		if !strings.Contains(host, "://") {
			host = "http://" + host
		}
		address = strings.TrimSuffix(host, "/") + "/storage/v1/"
	}
	api, err := url.Parse(cmp.Or(address, "https://storage."+universe(c)+"/storage/v1/"))
	if err != nil || api.Host == "" {
		return nil, store.NotReproducible("storage_custom_endpoint is not a whole URL")
	}
	return api, nil
}

func universe(c store.Config) string {
	return cmp.Or(c.Getenv("GOOGLE_CLOUD_UNIVERSE_DOMAIN"), "googleapis.com")
}

func customerKey(c store.Config) ([]byte, error) {
	text := c.Text("encryption_key", "GOOGLE_ENCRYPTION_KEY")
	if text == "" {
		return nil, nil
	}
	key, err := base64.StdEncoding.DecodeString(string(fileOrText(c, text)))
	if err != nil {
		return nil, store.NotReproducible("encryption_key is neither a key in base64 nor a file that holds one")
	}
	return key, nil
}

// fileOrText reads a setting that may be either.
func fileOrText(c store.Config, setting string) []byte {
	if content, err := c.ReadFile("", setting); err == nil {
		return content
	}
	return []byte(setting)
}

// authorizer may have no tokens and no key.
func authorizer(tokens oauth2.TokenSource, key []byte) func(*http.Request) {
	return func(r *http.Request) {
		if tokens != nil {
			if token, err := tokens.Token(); err == nil { // the store refuses a request that has none
				token.SetAuthHeader(r)
			}
		}
		if sum := sha256.Sum256(key); key != nil {
			r.Header.Set("X-Goog-Encryption-Algorithm", "AES256")
			r.Header.Set("X-Goog-Encryption-Key", base64.StdEncoding.EncodeToString(key))
			r.Header.Set("X-Goog-Encryption-Key-Sha256", base64.StdEncoding.EncodeToString(sum[:]))
		}
	}
}

func (b *bucket) Get(ctx context.Context, version store.Version) (*store.Object, error) {
	object, err := b.open(ctx, cmp.Or(b.keyed, b.plain), b.at.At(version.ID))
	if b.keyed != nil && store.KindOf(err) == store.OtherKey { // it may be from before there was a key
		object, err = b.open(ctx, b.plain, b.at.At(version.ID))
	}
	if store.KindOf(err) == store.Missing && version.ID == "" {
		err = cmp.Or(b.checkBucket(ctx), err)
	}
	if err != nil {
		return nil, err
	}
	object.Writer = store.WriterOf(version, func(lock string) (io.ReadCloser, error) { return b.open(ctx, b.plain, b.lockAt().At(lock)) })
	return object, nil
}

// checkBucket tells a bucket that is missing from an object that is, as both are a 404.
func (b *bucket) checkBucket(ctx context.Context) error {
	if _, err := b.list(ctx, b.at.String(), url.Values{"prefix": {b.at.Key}}); store.KindOf(err) == store.NoContainer {
		return err
	}
	return nil
}

func (b *bucket) open(ctx context.Context, client *store.Client, at store.Location) (*store.Object, error) {
	query := url.Values{"alt": {"media"}}
	if at.Version != "" {
		query.Set("generation", at.Version)
	}
	access := b.access(at.String(), "storage.objects.get")
	body, err := client.Get(ctx, b.objectAddress(at)+"?"+query.Encode())
	if err != nil {
		return nil, access.Explain(err)
	}
	return &store.Object{ReadCloser: access.Body(body), Written: body.Written}, nil
}

func (b *bucket) objectAddress(at store.Location) string {
	return b.address + "/o/" + url.PathEscape(at.Key)
}

func (b *bucket) lockAt() store.Location {
	at := b.at
	at.Key = strings.TrimSuffix(at.Key, stateSuffix) + lockSuffix
	return at
}

func (b *bucket) Lock(ctx context.Context) (*store.Lock, error) {
	var described object
	err := b.access(b.lockAt().String(), "storage.objects.get").Explain(b.plain.Decode(ctx, b.objectAddress(b.lockAt()), &described))
	var info io.ReadCloser
	if err == nil {
		info, err = b.open(ctx, b.plain, b.lockAt())
	}
	if store.KindOf(err) == store.Missing {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer info.Close()
	lock := store.ReadLock(info)
	lock.ID = described.Generation.String() // which is what force-unlock takes
	return lock, nil
}

func (b *bucket) Workspaces(ctx context.Context) (names []string, err error) {
	folder := folderOf(b.config)
	objects, err := b.list(ctx, "the workspaces of "+b.at.String(), url.Values{"prefix": {folder}, "delimiter": {"/"}})
	for _, o := range objects {
		if name, isState := strings.CutSuffix(strings.TrimPrefix(o.Name, folder), stateSuffix); isState {
			names = append(names, name)
		}
	}
	return names, err
}

func (b *bucket) UploadCommand(file string) []string {
	words := []string{"gcloud", "storage", "cp", file, b.at.String()}
	if key := b.config.Text("kms_encryption_key", "GOOGLE_KMS_ENCRYPTION_KEY"); key != "" {
		return append(words, "--encryption-key", key)
	} else if b.keyed != nil {
		return append(words, "--encryption-key", "YOUR-CUSTOMER-KEY")
	}
	return words
}

func (b *bucket) access(subject, permission string) store.Access {
	return store.Access{
		Subject: subject, Permission: permission + " on the bucket " + b.at.Container + ", as roles/storage.objectViewer has it", Login: fixLogin, Judge: judge,
	}
}

// judge also gives the answer its code, where its text is JSON.
func judge(answer *store.Answer) store.Kind {
	var body struct {
		Error struct{ Errors []struct{ Reason string } }
	}
	if json.Unmarshal([]byte(answer.Text), &body) == nil && len(body.Error.Errors) > 0 {
		answer.Code = body.Error.Errors[0].Reason
	}
	switch text := strings.ToLower(answer.Text); {
	case answer.Status == http.StatusUnauthorized: // an expired token is told from a wrong one by nothing
		return store.Expired
	case strings.Contains(text, "ratelimitexceeded"):
		return store.Throttled
	case answer.Status != http.StatusNotFound && (strings.Contains(text, "encryption key") || strings.Contains(text, "encryptionkey") || strings.Contains(text, "kms key")):
		return store.OtherKey
	default:
		return answer.Kind()
	}
}
