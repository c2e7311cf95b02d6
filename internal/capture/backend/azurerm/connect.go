package azurerm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// cloud has the hosts of one of Azure's clouds, as its metadata service spells them.
type cloud struct {
	ResourceManager string
	Authentication  struct{ LoginEndpoint string }
	Suffixes        struct{ Storage string }
}

func cloudOf(ctx context.Context, c store.Config) (found cloud, err error) {
	if host := c.Text("metadata_host", "ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST"); host != "" {
		err = store.NewClient(c.Transport, nil, nil).Decode(ctx, "https://"+host+"/metadata/endpoints?api-version=2022-09-01", &found)
		return found, store.Access{Subject: "the metadata_host " + host}.Explain(err)
	}
	switch name := strings.ToLower(c.Text("environment", "ARM_ENVIRONMENT")); name {
	case "", "public", "global":
		found.ResourceManager, found.Authentication.LoginEndpoint, found.Suffixes.Storage = "https://management.azure.com", "https://login.microsoftonline.com", "core.windows.net"
	case "usgovernment":
		found.ResourceManager, found.Authentication.LoginEndpoint, found.Suffixes.Storage = "https://management.usgovcloudapi.net", "https://login.microsoftonline.us", "core.usgovcloudapi.net"
	case "china":
		found.ResourceManager, found.Authentication.LoginEndpoint, found.Suffixes.Storage = "https://management.chinacloudapi.cn", "https://login.chinacloudapi.cn", "core.chinacloudapi.cn"
	default:
		err = store.NotReproducible("tfstrata does not know the Azure environment %q", name)
	}
	return found, err
}

// connect chooses among the ways into an account as the backend does.
func connect(ctx context.Context, c store.Config, at store.Location) (*container.Client, error) {
	account, name, _ := strings.Cut(at.Container, "/")
	options := &container.ClientOptions{ClientOptions: clientOptions(c.ReadingClient())}
	options.PerCallPolicies = []policy.Policy{olderAPI{}}
	key, sas := c.Text("access_key", "ARM_ACCESS_KEY"), c.Text("sas_token", "ARM_SAS_TOKEN")
	if text := c.Getenv("AZURE_STORAGE_CONNECTION_STRING"); c.Guessed && text != "" {
		if client, err := container.NewClientFromConnectionString(text, name, options); err == nil && isOfAccount(client.URL(), account) {
			return client, nil
		}
	}
	where, err := cloudOf(ctx, c)
	if err != nil {
		return nil, err
	}
	endpoint := fmt.Sprintf("https://%s.blob.%s", account, where.Suffixes.Storage)
	byIdentity := c.Bool("use_azuread_auth", "ARM_USE_AZUREAD") || c.Guessed && c.Text("resource_group_name") == ""
	if wantsKey := key == "" && sas == "" && !byIdentity; wantsKey || c.Bool("lookup_blob_endpoint", "ARM_USE_DNS_ZONE_ENDPOINT") {
		described, err := describe(ctx, c, where, account, wantsKey)
		if err != nil {
			return nil, err
		}
		endpoint, key = cmp.Or(described.endpoint, endpoint), cmp.Or(key, described.key)
	}
	address := strings.TrimSuffix(endpoint, "/") + "/" + url.PathEscape(name)
	switch {
	case key != "":
		credential, err := container.NewSharedKeyCredential(account, key)
		if err != nil {
			return nil, store.NoCredentials("the access key is not in base64", fixLogin)
		}
		return container.NewClientWithSharedKeyCredential(address, credential, options)
	case sas != "":
		return container.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(sas, "?"), options)
	default:
		identity, _, err := signIn(ctx, c, where, "https://storage.azure.com")
		if err != nil {
			return nil, err
		}
		return container.NewClient(address, identity, options)
	}
}

// isOfAccount finds the account in the host, or in the path as an emulator has it.
func isOfAccount(address, account string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (strings.HasPrefix(parsed.Host, account+".") || strings.HasPrefix(parsed.Path, "/"+account+"/"))
}

func clientOptions(client *http.Client) azcore.ClientOptions {
	return azcore.ClientOptions{
		Transport: client, Retry: policy.RetryOptions{MaxRetries: store.Attempts - 1, RetryDelay: store.ShortestWait, MaxRetryDelay: store.LongestWait},
	}
}

// olderAPI asks for a version of the API that every cloud and emulator has, in place of the SDK's newest.
type olderAPI struct{}

func (olderAPI) Do(request *policy.Request) (*http.Response, error) {
	request.Raw().Header["x-ms-version"] = []string{"2021-08-06"} // the SDK keeps it in lower case
	return request.Next()
}

// storageAccount is what Resource Manager says of one.
type storageAccount struct{ endpoint, key string }

// describe asks for an account's key too if that is wanted, which is a POST that changes nothing.
func describe(ctx context.Context, c store.Config, where cloud, account string, wantsKey bool) (found storageAccount, err error) {
	if err := c.Settings.Require("resource_group_name"); err != nil {
		return found, store.NotReproducible("the backend has no access_key, sas_token, use_azuread_auth or resource_group_name")
	}
	manager := strings.TrimSuffix(where.ResourceManager, "/")
	identity, token, err := signIn(ctx, c, where, manager)
	if err != nil {
		return found, err
	}
	subscription := c.Text("subscription_id", "ARM_SUBSCRIPTION_ID")
	if cli, isCLI := identity.(*azureCLI); isCLI {
		subscription = cmp.Or(subscription, cli.subscription)
	}
	if subscription == "" {
		return found, store.NotReproducible("the backend has no subscription_id")
	}
	ask := func(method, action, permission string, into any) error {
		address := fmt.Sprintf("%s/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Storage/storageAccounts/%s%s?api-version=2023-01-01",
			manager, url.PathEscape(subscription), url.PathEscape(c.Settings.Text("resource_group_name")), url.PathEscape(account), action)
		request, err := http.NewRequestWithContext(ctx, method, address, nil)
		if err == nil {
			request.Header.Set("Authorization", "Bearer "+token)
			err = c.Exchange(request, into)
		}
		return store.Access{Subject: "the storage account " + account, Permission: permission, Login: fixLogin, Judge: judgeManager}.Explain(err)
	}
	var described struct {
		Properties struct{ PrimaryEndpoints struct{ Blob string } }
		Keys       []struct{ Value string }
	}
	err = ask(http.MethodGet, "", "Microsoft.Storage/storageAccounts/read on it", &described)
	if err == nil && wantsKey {
		err = ask(http.MethodPost, "/listKeys", "Microsoft.Storage/storageAccounts/listkeys/action on it, or ARM_USE_AZUREAD=true and the role Storage Blob Data Reader", &described)
	}
	found.endpoint = described.Properties.PrimaryEndpoints.Blob
	if len(described.Keys) > 0 {
		found.key = described.Keys[0].Value
	}
	return found, err
}

// judgeManager keeps an account that is missing from passing for a state that is.
func judgeManager(answer *store.Answer) store.Kind {
	if answer.Kind() == store.Missing {
		return store.NoContainer
	}
	return answer.Kind()
}
