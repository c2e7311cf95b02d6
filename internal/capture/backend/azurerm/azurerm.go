// Package azurerm reads the states of the azurerm backend, from Azure Blob Storage.
package azurerm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

const (
	workspaceMark = "env:"
	// snapshotMark starts the id of a snapshot, which is a time just as that of a version is.
	snapshotMark = "snapshot-"

	known = `storage_account_name container_name key environment metadata_host resource_group_name subscription_id lookup_blob_endpoint
		access_key sas_token use_azuread_auth customer_provided_key tenant_id client_id client_id_file_path
		client_certificate client_certificate_path client_certificate_password client_secret client_secret_file_path
		use_oidc oidc_token oidc_token_file_path oidc_request_url oidc_request_token ado_pipeline_service_connection_id ado_service_connection_id
		use_aks_workload_identity use_msi msi_endpoint use_cli

		snapshot timeout_seconds encryption_scope`
)

// Locate returns where the backend keeps its workspace's state.
func Locate(c store.Config) (store.Location, error) {
	s := c.Settings
	at := store.Location{Scheme: "az", Container: s.Text("storage_account_name") + "/" + s.Text("container_name"), Key: s.Text("key")}
	if c.Workspace != store.DefaultWorkspace {
		at.Key += workspaceMark + c.Workspace
	}
	return at, s.Require("storage_account_name", "container_name", "key")
}

// blobs reads one state.
type blobs struct {
	config store.Config
	at     store.Location
	client *container.Client
	// customerKey may be nil.
	customerKey *blob.CPKInfo
}

// Open gets the credentials.
func Open(ctx context.Context, c store.Config, at store.Location) (store.Store, error) {
	if err := c.Settings.Only(known); err != nil {
		return nil, err
	}
	client, err := connect(ctx, c, at)
	if err != nil {
		return nil, err
	}
	b := &blobs{config: c, at: at, client: client}
	if text := c.Text("customer_provided_key", "ARM_CUSTOMER_PROVIDED_KEY"); text != "" {
		key, _ := base64.StdEncoding.DecodeString(text) // the store refuses one that is not a key
		sum := sha256.Sum256(key)
		b.customerKey = &blob.CPKInfo{
			EncryptionAlgorithm: new(blob.EncryptionAlgorithmTypeAES256), EncryptionKey: &text, EncryptionKeySHA256: new(base64.StdEncoding.EncodeToString(sum[:])),
		}
	}
	return b, nil
}

func (b *blobs) Get(ctx context.Context, version store.Version) (*store.Object, error) {
	access := b.access(b.at.At(version.ID).String(), "read")
	client := b.client.NewBlobClient(b.at.Key)
	var err error
	snapshot, isSnapshot := strings.CutPrefix(version.ID, snapshotMark)
	if isSnapshot {
		client, err = client.WithSnapshot(snapshot)
	} else if version.ID != "" {
		client, err = client.WithVersionID(version.ID)
	}
	if err != nil {
		return nil, access.Explain(err)
	}
	response, err := client.DownloadStream(ctx, &blob.DownloadStreamOptions{CPKInfo: b.customerKey})
	if b.customerKey != nil && store.KindOf(access.Explain(answerOf(err))) == store.OtherKey { // it may be from before there was a key
		response, err = client.DownloadStream(ctx, nil)
	}
	if err != nil {
		return nil, access.Explain(answerOf(err))
	}
	// An account with no versions may pass over the request for one.
	if version.ID != "" && !isSnapshot && textOf(response.VersionID) != version.ID {
		response.Body.Close()
		return nil, access.Refuse(store.Missing, nil)
	}
	written := cmp.Or(response.LastModified, &time.Time{})
	return &store.Object{ReadCloser: access.Body(response.Body), Writer: version.Writer, Written: *written}, nil
}

func (b *blobs) Lock(ctx context.Context) (*store.Lock, error) {
	properties, err := b.client.NewBlobClient(b.at.Key).GetProperties(ctx, &blob.GetPropertiesOptions{CPKInfo: b.customerKey})
	err = b.access("the lease of "+b.at.String(), "read").Explain(answerOf(err))
	switch {
	case err != nil && store.KindOf(err) != store.Missing:
		return nil, err
	case err != nil || properties.LeaseStatus == nil || *properties.LeaseStatus != lease.StatusTypeLocked:
		return nil, nil
	default:
		return lockIn(properties.Metadata), nil
	}
}

// lockIn returns an empty lock where the metadata has none.
func lockIn(metadata map[string]*string) *store.Lock {
	for name, text := range metadata {
		if strings.EqualFold(name, "terraformlockid") {
			return store.ReadLock(base64.NewDecoder(base64.StdEncoding, strings.NewReader(textOf(text))))
		}
	}
	return &store.Lock{}
}

func (b *blobs) UploadCommand(file string) []string {
	account, name, _ := strings.Cut(b.at.Container, "/")
	return []string{"az", "storage", "blob", "upload", "--overwrite", "--file", file, "--account-name", account, "--container-name", name, "--name", b.at.Key}
}

// access takes the permission as a SAS token names it.
func (b *blobs) access(subject, permission string) store.Access {
	return store.Access{
		Subject: subject, Login: fixLogin, Judge: judge,
		Permission: "the role Storage Blob Data Reader on " + b.at.Container + ", or a SAS token with the " + permission + " permission",
	}
}

// answerOf returns a service's refusal as a [store.Answer], and any other error as it is.
func answerOf(err error) error {
	refusal, refused := errors.AsType[*azcore.ResponseError](err)
	if !refused {
		return err
	}
	answer := store.Refusal(refusal.RawResponse)
	answer.Code = refusal.ErrorCode
	return answer
}

func judge(answer *store.Answer) store.Kind {
	switch code, text := answer.Code, strings.ToLower(answer.Text); {
	case strings.Contains(text, "is expired") || strings.Contains(text, "specified time frame") || strings.Contains(text, "expiry time"):
		return store.Expired
	case code == "AuthenticationFailed":
		return store.Rejected
	case code == "ContainerNotFound" || strings.HasPrefix(code, "Resource") && strings.HasSuffix(code, "NotFound"):
		return store.NoContainer
	case code == "BlobArchived" || code == "BlobBeingRehydrated":
		return store.Archived
	case strings.Contains(code, "CustomerSpecifiedEncryption") || strings.HasPrefix(code, "KeyVault"):
		return store.OtherKey
	default:
		return answer.Kind()
	}
}

func textOf(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
