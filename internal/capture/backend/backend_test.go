package backend_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/backend"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// listWorkspaces asks a backend whose server answers every request in one way.
func listWorkspaces(t *testing.T, backendType string, answer http.HandlerFunc) error {
	t.Helper()
	server := httptest.NewServer(answer)
	defer server.Close()
	c := store.Config{Type: backendType, Workspace: store.DefaultWorkspace, Guessed: true, Dir: t.TempDir(), Env: map[string]string{
		"HOME":                t.TempDir(),
		"AWS_ENDPOINT_URL_S3": server.URL, "AWS_ACCESS_KEY_ID": "CANARY-id", "AWS_SECRET_ACCESS_KEY": "CANARY-key", "AWS_EC2_METADATA_DISABLED": "true",
		"STORAGE_EMULATOR_HOST":           server.URL,
		"AZURE_STORAGE_CONNECTION_STRING": "AccountName=acme;AccountKey=CANARYAA;BlobEndpoint=" + server.URL + "/acme",
	}}
	at := store.Location{Container: "acme", Key: "key"}
	if backendType == "azurerm" {
		at.Container = "acme/states"
	}
	state, err := backend.Open(t.Context(), c, at, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	_, err = state.Store.(store.Bucket).Workspaces(t.Context())
	return err
}

func TestAListingThatRepeatsItsPageIsRefused(t *testing.T) {
	t.Parallel()
	for backendType, page := range map[string]string{
		"s3":      "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken></ListBucketResult>",
		"gcs":     `{"nextPageToken":"2"}`,
		"azurerm": "<EnumerationResults><Blobs></Blobs><NextMarker>2</NextMarker></EnumerationResults>",
	} {
		err := listWorkspaces(t, backendType, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
		if err == nil || !strings.Contains(err.Error(), "the listing does not advance") {
			t.Errorf("%s: the error is %v", backendType, err)
		}
	}
}

func TestAnAnswerThatDoesNotEndIsRefused(t *testing.T) {
	t.Parallel()
	err := listWorkspaces(t, "gcs", func(w http.ResponseWriter, _ *http.Request) {
		_, err := fmt.Fprint(w, `{"nextPageToken":"`)
		for err == nil {
			_, err = fmt.Fprint(w, strings.Repeat("a", 1<<16))
		}
	})
	if err == nil || !strings.Contains(err.Error(), "larger than the limit of 32 MiB") {
		t.Errorf("the error is %v", err)
	}
}
