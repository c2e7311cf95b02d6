package azurerm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

const fixLogin = "Run `az login`, or set new ones in ARM_CLIENT_SECRET, ARM_SAS_TOKEN or ARM_ACCESS_KEY."

// signIn returns the identity in Entra ID, and a first token of it for a resource.
func signIn(ctx context.Context, c store.Config, where cloud, resource string) (azcore.TokenCredential, string, error) {
	identity, err := identityOf(c, where)
	if _, explained := errors.AsType[*store.Error](err); explained {
		return nil, "", err
	} else if err != nil {
		return nil, "", store.NoCredentials("the Azure credentials are incomplete or malformed", "Check tenant_id, client_id and any certificate.")
	}
	token, err := identity.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{resource + "/.default"}})
	refusal, refused := errors.AsType[*azidentity.AuthenticationFailedError](err)
	switch {
	case err == nil:
		return identity, token.Token, nil
	case !refused || refusal.RawResponse == nil:
		return nil, "", store.NoCredentials("no Azure credentials gave a token", fixLogin)
	}
	answer, kind := store.Refusal(refusal.RawResponse), store.Rejected
	if strings.Contains(answer.Text, "expired") {
		kind = store.Expired
	}
	return nil, "", store.Access{Subject: "a token of Entra ID", Login: fixLogin}.Refuse(kind, answer)
}

// identityOf chooses among the kinds of identity as the backend does.
func identityOf(c store.Config, where cloud) (azcore.TokenCredential, error) {
	tenant, client := c.Text("tenant_id", "ARM_TENANT_ID"), textOrFile(c, "client_id", "client_id_file_path")
	federated := textOrFile(c, "oidc_token", "oidc_token_file_path")
	inCluster := c.Bool("use_aks_workload_identity", "ARM_USE_AKS_WORKLOAD_IDENTITY")
	if inCluster {
		token, _ := c.ReadFile("", c.Getenv("AZURE_FEDERATED_TOKEN_FILE")) // with none, the next kind is tried
		tenant, client, federated = cmp.Or(tenant, c.Getenv("AZURE_TENANT_ID")), cmp.Or(client, c.Getenv("AZURE_CLIENT_ID")), cmp.Or(federated, strings.TrimSpace(string(token)))
	}
	options := clientOptions(c.LoginClient())
	options.Cloud.ActiveDirectoryAuthorityHost = where.Authentication.LoginEndpoint
	certificate, _ := base64.StdEncoding.DecodeString(setting(c, "client_certificate"))
	if len(certificate) == 0 {
		certificate, _ = c.ReadFile("", setting(c, "client_certificate_path"))
	}
	isApplication := tenant != "" && client != ""
	switch secret := textOrFile(c, "client_secret", "client_secret_file_path"); {
	case isApplication && len(certificate) > 0:
		chain, key, err := azidentity.ParseCertificates(certificate, []byte(setting(c, "client_certificate_password")))
		if err != nil {
			return nil, err
		}
		return azidentity.NewClientCertificateCredential(tenant, client, chain, key, &azidentity.ClientCertificateCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case isApplication && secret != "":
		return azidentity.NewClientSecretCredential(tenant, client, secret, &azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case isApplication && (inCluster || c.Bool("use_oidc", "ARM_USE_OIDC")):
		assertion := func(ctx context.Context) (string, error) { return federatedToken(ctx, c, federated) }
		return azidentity.NewClientAssertionCredential(tenant, client, assertion, &azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	case c.Bool("use_msi", "ARM_USE_MSI") && setting(c, "msi_endpoint") != "":
		return nil, store.NotReproducible("tfstrata does not follow msi_endpoint")
	case c.Bool("use_msi", "ARM_USE_MSI"):
		managed := &azidentity.ManagedIdentityCredentialOptions{}
		if client != "" {
			managed.ID = azidentity.ClientID(client)
		}
		return azidentity.NewManagedIdentityCredential(managed)
	case setting(c, "use_cli") == "" || c.Bool("use_cli", "ARM_USE_CLI"):
		return &azureCLI{config: c, tenant: tenant}, nil
	default:
		return nil, store.NoCredentials("no Azure credentials were found", fixLogin)
	}
}

// setting returns one whose variable is its name after ARM_.
func setting(c store.Config, name string) string { return c.Text(name, "ARM_"+strings.ToUpper(name)) }

func textOrFile(c store.Config, name, fileSetting string) string {
	content, _ := c.ReadFile("", setting(c, fileSetting)) // it need not be set
	return cmp.Or(setting(c, name), strings.TrimSpace(string(content)))
}

// federatedToken asks GitHub Actions or Azure Pipelines for one, unless it is given.
func federatedToken(ctx context.Context, c store.Config, given string) (string, error) {
	if given != "" {
		return given, nil
	}
	address := cmp.Or(setting(c, "oidc_request_url"), c.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	query := request.URL.Query()
	connection := cmp.Or(setting(c, "ado_pipeline_service_connection_id"), c.Text("ado_service_connection_id", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID"))
	if connection != "" {
		request.Method = http.MethodPost
		query.Set("api-version", "7.1")
		query.Set("serviceConnectionId", connection)
	} else if !query.Has("audience") {
		query.Set("audience", "api://AzureADTokenExchange")
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Authorization", "Bearer "+cmp.Or(setting(c, "oidc_request_token"), c.Getenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN")))
	var granted struct{ Value, OIDCToken string }
	err = c.Exchange(request, &granted)
	return cmp.Or(granted.Value, granted.OIDCToken), err
}

// azureCLI gets tokens from az. The SDK's like would give it the environment of the process.
type azureCLI struct {
	config store.Config
	tenant string
	// subscription is the selected one, once there has been a token.
	subscription string
}

func (a *azureCLI) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	program, found := childenv.LookPath(a.config.Env["PATH"], "az")
	if !found {
		return azcore.AccessToken{}, exec.ErrNotFound
	}
	args := []string{"account", "get-access-token", "--output", "json", "--scope", options.Scopes[0]}
	if subscription := setting(a.config, "subscription_id"); a.tenant != "" {
		args = append(args, "--tenant", a.tenant)
	} else if subscription != "" {
		args = append(args, "--subscription", subscription)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.WaitDelay = a.config.Inherited, time.Second
	output, err := cmd.Output()
	var granted struct{ AccessToken, Subscription string }
	if err == nil {
		err = json.Unmarshal(output, &granted)
	}
	a.subscription = granted.Subscription
	// It renews a token that has less than five minutes left.
	return azcore.AccessToken{Token: granted.AccessToken, ExpiresOn: time.Now().Add(5 * time.Minute), RefreshOn: time.Now().Add(4 * time.Minute)}, err
}
