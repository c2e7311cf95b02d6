//go:build unix

package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/storetest"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// signIn is a way to get credentials. HOME stands for a folder that holds the files.
type signIn struct {
	settings, env string
	files         map[string]string
	// want is a part of what the store is sent, or else fails is of the message.
	want, fails string
}

func (c signIn) try(t *testing.T, s *stored) {
	home := folderOf(t, c.files)
	for name := range c.files {
		succeed(t, os.Chmod(filepath.Join(home, name), 0o755))
	}
	s.configure(strings.ReplaceAll(c.settings, "HOME", home))
	s.env = append(s.env, "HOME="+home, "PATH="+home+":/bin")
	s.env = append(s.env, strings.Fields(strings.ReplaceAll(c.env, "HOME", home))...)
	s.write(vpcs(1, "l"))
	if c.fails != "" {
		s.timeline().failsOnce(c.fails)
		return
	}
	s.timeline().exits(0)
	if sent := s.seen[0].Header.Get("Authorization") + s.seen[0].URL.RawQuery; !strings.Contains(sent, c.want) {
		t.Errorf("the store was sent %q, which lacks %q", sent, c.want)
	}
}

// sts gives each role keys whose id tells who asked, for what, and how.
func sts(w http.ResponseWriter, r *http.Request) {
	_, caller, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	caller, _, _ = strings.Cut(caller, "/")
	action, role := r.FormValue("Action"), strings.TrimPrefix(r.FormValue("RoleArn"), "arn:aws:iam::1:role/")
	if role == "forbidden" {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>CANARY</Message></Error></ErrorResponse>")
		return
	}
	id := caller + r.FormValue("WebIdentityToken") + "-as-" + role + r.FormValue("ExternalId") + r.FormValue("Tags.member.1.Value")
	fmt.Fprintf(w, `<%sResponse><%[1]sResult><Account>111</Account><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>CANARY</SecretAccessKey>
<SessionToken>CANARY</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, id)
}

func TestAWSCredentials(t *testing.T) {
	t.Parallel()
	machine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/"):
			fmt.Fprint(w, "instance")
		case r.Method == http.MethodGet:
			fmt.Fprintf(w, `{"Code":"Success","AccessKeyId":"%s%s","SecretAccessKey":"CANARY"}`, filepath.Base(r.URL.Path), r.Header.Get("Authorization"))
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(machine.Close)
	const noKeys, role = "AWS_ACCESS_KEY_ID= ", "arn:aws:iam::1:role/"
	files := map[string]string{
		".aws/credentials": "[default]\naws_access_key_id=DEFAULT\naws_secret_access_key=CANARY\n[team]\naws_access_key_id=TEAM\naws_secret_access_key=CANARY",
		"other":            "[team]\naws_access_key_id=OTHER\naws_secret_access_key=CANARY",
		".aws/config": "[profile chained]\nsource_profile=helped\nrole_arn=" + role + "first\n[profile helped]\ncredential_process=helper\n" +
			"[profile garbled]\ncredential_process=echo CANARY\n[profile mfa]\nsource_profile=team\nrole_arn=" + role + "r\nmfa_serial=1\n" +
			"[profile sso]\nsso_start_url=https://start.test/absent\nsso_region=eu-west-1\nsso_account_id=1\nsso_role_name=r",
		"helper": "#!/bin/sh\necho '{\"Version\":1,\"AccessKeyId\":\"HELPED'$GIT_DIR'\",\"SecretAccessKey\":\"CANARY\"}'", "token": "federated",
	}
	for name, c := range map[string]signIn{
		"keys in the block":          {settings: "access_key = \"BLOCK\"\nsecret_key = \"CANARY\"", want: "=BLOCK/"},
		"keys before AWS_PROFILE":    {env: "AWS_PROFILE=team", files: files, want: "=KEY/"},
		"the block's profile first":  {settings: `profile = "team"`, files: files, want: "=TEAM/"},
		"the default profile":        {env: noKeys, files: files, want: "=DEFAULT/"},
		"other files":                {settings: `shared_credentials_files = ["~/other"]`, env: noKeys + "AWS_PROFILE=team", files: files, want: "=OTHER/"},
		"a role":                     {settings: `assume_role = { role_arn = "` + role + `r", external_id = "-x", tags = { a = "-y" } }`, want: "=KEY-as-r-x-y/"},
		"a role in the old settings": {settings: `role_arn = "` + role + `old"`, want: "=KEY-as-old/"},
		"a chain from a process":     {settings: "profile = \"chained\"\nassume_role = { role_arn = \"" + role + "second\" }", env: "GIT_DIR=x", files: files, want: "=HELPED-as-first-as-second/"},
		"a web identity":             {settings: `assume_role_with_web_identity = { role_arn = "` + role + `r", web_identity_token = "given" }`, want: "=given-as-r/"},
		"that of the environment":    {env: noKeys + "AWS_WEB_IDENTITY_TOKEN_FILE=HOME/token AWS_ROLE_ARN=" + role + "pod", files: files, want: "=federated-as-pod/"},
		"a container":                {env: noKeys + "AWS_CONTAINER_CREDENTIALS_FULL_URI=" + machine.URL + "/task AWS_CONTAINER_AUTHORIZATION_TOKEN=-t", want: "=task-t/"},
		"an instance":                {env: noKeys + "AWS_EC2_METADATA_DISABLED= AWS_EC2_METADATA_SERVICE_ENDPOINT=" + machine.URL, want: "=instance/"},
		"an allowed account":         {settings: `allowed_account_ids = ["111"]`, want: "=KEY/"},
		"another account":            {settings: `allowed_account_ids = ["222"]`, fails: "does not allow the AWS account 111"},
		"a role that is denied":      {settings: `assume_role = { role_arn = "` + role + `forbidden" }`, fails: "sts:AssumeRole"},
		"a process that prints junk": {settings: `profile = "garbled"`, files: files, fails: "credential_process"},
		"MFA":                        {settings: `profile = "mfa"`, files: files, fails: "MFA code"},
		"an SSO session that ended":  {settings: `profile = "sso"`, files: files, fails: "aws sso login"},
		"a missing profile":          {settings: `profile = "gone"`, fails: `"gone" does not exist`},
		"none":                       {env: noKeys, fails: "no AWS credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.try(t, newStored(t, "s3", map[string]http.Handler{"sts.test": http.HandlerFunc(sts)}))
		})
	}
}

func TestABucketSaysWhereItIs(t *testing.T) {
	t.Parallel()
	objects := storetest.New()
	objects.Put(storetest.Version{Key: "app", Content: vpcs(1, "l")})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/"):
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
		case r.URL.Query().Has("versions"):
			w.WriteHeader(http.StatusNotImplemented)
		default:
			objects.S3().ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	env := append([]string{"AWS_ENDPOINT_URL=" + server.URL, "HOME=" + t.TempDir()}, services["s3"].env...)
	execute(t, env, "", "timeline", "s3://acme/app").exits(0).shows("PARTIAL", "this store keeps no versions", "serial 1")
}

// tokens gives a token that tells what it was asked with.
func tokens(w http.ResponseWriter, r *http.Request) {
	kind := r.FormValue("refresh_token") + r.FormValue("client_assertion")
	if r.FormValue("assertion") != "" {
		kind = "signed"
	}
	if secret := r.FormValue("client_secret"); kind == "" && secret != "" {
		kind = "secret-for-" + r.FormValue("scope")
	}
	w.Header().Set("Content-Type", "application/json")
	if kind == "CANARY-old" || r.FormValue("client_secret") == "CANARY-old" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_grant", "error_description": "CANARY has expired"}`)
		return
	}
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, strings.Fields(kind)[0])
}

func TestGoogleCredentials(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	succeed(t, err)
	const tokenURI, noToken = "https://oauth2.google.test/token", "GOOGLE_OAUTH_ACCESS_TOKEN= "
	account := value.Encode(map[string]string{
		"type": "service_account", "token_uri": tokenURI, "private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	user := func(token string) map[string]string {
		return map[string]string{".config/gcloud/application_default_credentials.json": fmt.Sprintf(`{"type": "authorized_user", "token_uri": %q, "refresh_token": %q}`, tokenURI, token)}
	}
	impersonate := func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), "read_only") || !strings.Contains(string(body), "serviceAccounts/go-between") {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprintf(w, `{"accessToken": "%s-as-reader"}`, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	}
	for name, c := range map[string]signIn{
		"a token":               {settings: `access_token = "given"`, want: "Bearer given"},
		"a key in the block":    {settings: fmt.Sprintf("credentials = %q", account), env: noToken, want: "Bearer signed"},
		"a key in a file":       {env: noToken + "GOOGLE_BACKEND_CREDENTIALS=HOME/key.json", files: map[string]string{"key.json": account}, want: "Bearer signed"},
		"gcloud's login":        {env: noToken, files: user("mine"), want: "Bearer mine"},
		"a login that ended":    {env: noToken, files: user("CANARY-old"), fails: "have expired"},
		"impersonation":         {settings: "impersonate_service_account = \"reader\"\nimpersonate_service_account_delegates = [\"go-between\"]", env: noToken, files: user("mine"), want: "mine-as-reader"},
		"impersonation, denied": {settings: `impersonate_service_account = "reader"`, fails: "serviceAccountTokenCreator"},
		"what is no key":        {env: noToken + "GOOGLE_CREDENTIALS=CANARY", fails: "neither JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.try(t, newStored(t, "gcs", map[string]http.Handler{"oauth2.google.test": http.HandlerFunc(tokens), "iamcredentials.google.test": http.HandlerFunc(impersonate)}))
		})
	}
}

func TestAzureCredentials(t *testing.T) {
	t.Parallel()
	const tenant = "https://" + storetest.AzureLogin + "/tenant"
	login, manager := http.NewServeMux(), http.NewServeMux()
	login.HandleFunc("POST /tenant/oauth2/v2.0/token", tokens)
	login.Handle("GET /tenant/v2.0/.well-known/openid-configuration",
		storetest.JSON(fmt.Sprintf(`{"token_endpoint": "%s/oauth2/v2.0/token", "authorization_endpoint": "%[1]s/oauth2/v2.0/authorize", "issuer": "%[1]s/v2.0"}`, tenant)))
	const account = "/subscriptions/sub/resourceGroups/group/providers/Microsoft.Storage/storageAccounts/acme"
	manager.Handle("GET /metadata/endpoints", storetest.JSON(storetest.AzureMetadata))
	manager.Handle("GET "+account, storetest.JSON(`{"properties": {"primaryEndpoints": {"blob": "https://`+storetest.AzureBlobs+`/"}}}`))
	manager.Handle("POST "+account+"/listKeys", storetest.JSON(fmt.Sprintf(`{"keys": [{"value": %q}]}`, azureKey)))
	const noSAS, application = "ARM_SAS_TOKEN= ", "ARM_SAS_TOKEN= ARM_USE_AZUREAD=true ARM_TENANT_ID=tenant ARM_CLIENT_ID=client "
	az := map[string]string{"az": "#!/bin/sh\necho '{\"accessToken\": \"cli'$GIT_DIR'-alone\", \"subscription\": \"sub\"}'"}
	for name, c := range map[string]signIn{
		"a SAS token":          {want: "sig=CANARY-signature"},
		"a key before it":      {env: "ARM_ACCESS_KEY=" + azureKey, want: "SharedKey acme:"},
		"a client secret":      {env: application + "ARM_CLIENT_SECRET=CANARY", want: "Bearer secret-for-https://storage.azure.com/.default"},
		"one that has expired": {env: application + "ARM_CLIENT_SECRET=CANARY-old", fails: "have expired"},
		"a federated token":    {settings: "use_oidc = true\noidc_token_file_path = \"HOME/token\"", env: application, files: map[string]string{"token": "federated\n"}, want: "Bearer federated"},
		"GitHub Actions":       {env: application + "ARM_USE_OIDC=true ACTIONS_ID_TOKEN_REQUEST_URL=https://actions.test/", want: "Bearer of-the-job"},
		"the CLI":              {settings: "use_azuread_auth = true", env: noSAS + "GIT_DIR=x", files: az, want: "Bearer cli-alone"},
		"the account's key":    {settings: `resource_group_name = "group"`, env: noSAS, files: az, want: "SharedKey acme:"},
		"another group":        {settings: `resource_group_name = "other"`, env: noSAS, files: az, fails: "the storage account acme cannot be read"},
		"none":                 {settings: "use_azuread_auth = true", env: noSAS, fails: "az login"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.try(t, newStored(t, "azurerm", map[string]http.Handler{
				storetest.AzureLogin: login, storetest.AzureManager: manager, "actions.test": storetest.JSON(`{"value": "of-the-job"}`),
			}))
		})
	}
}

func TestARedirectTakesNoCredentialsAlong(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent := fmt.Sprint(r.Header.Values("Authorization"), r.Header.Values("Referer"), r.Header.Values("X-Goog-Encryption-Key")); sent != "[] [] []" {
			t.Errorf("another port was sent %s", sent)
		}
		fmt.Fprint(w, vpcs(1, "l"))
	}))
	t.Cleanup(elsewhere.Close)
	home := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/CANARY-signed", http.StatusTemporaryRedirect))
	t.Cleanup(home.Close)
	blocks := []string{
		fmt.Sprintf("backend \"http\" { address = %q }", strings.Replace(home.URL, "//", "//me:CANARY@", 1)+"/CANARY?token=CANARY"),
		fmt.Sprintf("backend \"gcs\" {\nbucket = \"b\"\naccess_token = \"CANARY\"\nencryption_key = %q\nstorage_custom_endpoint = %q\n}", customerKey, home.URL),
	}
	for _, block := range blocks {
		offline(t, "query", "length", folderOf(t, map[string]string{"main.tf": "terraform {\n" + block + "\n}"})).exits(0)
	}
	elsewhere.Close()
	offline(t, "state", folderOf(t, map[string]string{"main.tf": "terraform {\n" + blocks[0] + "\n}"})).exits(1).complains("connection refused")
}
