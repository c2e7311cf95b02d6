// Package awsauth finds AWS credentials and endpoints as the s3 backend does, for every client of an AWS service.
package awsauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// Account is how AWS is reached, and as whom. The SDK's own loader cannot make it: that reads the
// environment of the process, while a run has its own, and so has each Terragrunt unit.
type Account struct {
	config  store.Config
	profile config.SharedConfig
	// AWS is what a service's client is made from.
	AWS aws.Config
}

// SignIn gets the credentials. With no settings, it goes by the environment and the profile alone.
func SignIn(ctx context.Context, c store.Config) (*Account, error) {
	a := &Account{config: c}
	if err := cmp.Or(a.loadProfile(ctx), a.setUpTransport()); err != nil {
		return nil, err
	}
	a.AWS = aws.Config{
		// A bucket says where it really is.
		Region:     cmp.Or(c.Text("region", "AWS_REGION", "AWS_DEFAULT_REGION"), a.profile.Region, "us-east-1"),
		HTTPClient: c.LoginClient(),
		Retryer: func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				o.MaxAttempts, o.Backoff, o.RateLimiter = store.Attempts, retry.BackoffDelayerFunc(backOff), ratelimit.None
			})
		},
	}
	provider, err := a.credentials(ctx)
	if err != nil {
		return nil, err
	}
	a.AWS.Credentials = aws.NewCredentialsCache(provider)
	if _, err := a.AWS.Credentials.Retrieve(ctx); err != nil {
		return nil, store.Access{Subject: "the AWS credentials"}.Explain(err)
	}
	return a, a.checkAccountID(ctx)
}

func (a *Account) loadProfile(ctx context.Context) (err error) {
	c := a.config
	files := func(given []string, fallback string) (paths []string) {
		if given == nil {
			given = []string{fallback}
		}
		for _, name := range given {
			paths = append(paths, c.Path(name))
		}
		return paths
	}
	name := c.Text("profile", "AWS_PROFILE", "AWS_DEFAULT_PROFILE")
	a.profile, err = config.LoadSharedConfigProfile(ctx, cmp.Or(name, "default"), func(o *config.LoadSharedConfigOptions) {
		o.ConfigFiles = files(c.Settings.Texts("shared_config_files"), cmp.Or(c.Getenv("AWS_SHARED_CONFIG_FILE", "AWS_CONFIG_FILE"), "~/.aws/config"))
		o.CredentialsFiles = files(c.Settings.Texts("shared_credentials_files"), cmp.Or(c.Text("shared_credentials_file", "AWS_SHARED_CREDENTIALS_FILE"), "~/.aws/credentials"))
	})
	if _, absent := errors.AsType[config.SharedConfigProfileNotExistError](err); err == nil || absent && name == "" {
		return nil
	}
	return store.NoCredentials(fmt.Sprintf("the AWS profile %q does not exist or is malformed", cmp.Or(name, "default")), "Check it in ~/.aws/config and ~/.aws/credentials.")
}

func (a *Account) setUpTransport() error {
	c := a.config
	c.Transport.TLSClientConfig.InsecureSkipVerify = c.Bool("insecure")
	// The backend uses http_proxy for both schemes, unless https_proxy is set.
	forHTTPS := cmp.Or(c.Text("https_proxy", "HTTPS_PROXY", "https_proxy"), c.Settings.Text("http_proxy"))
	c.UseProxy(c.Text("http_proxy", "HTTP_PROXY", "http_proxy"), forHTTPS, c.Text("no_proxy", "NO_PROXY", "no_proxy"))
	bundle := cmp.Or(c.Text("custom_ca_bundle", "AWS_CA_BUNDLE"), a.profile.CustomCABundle)
	if bundle == "" {
		return nil
	}
	certificates, err := c.ReadFile("custom_ca_bundle", bundle)
	c.Trust(certificates)
	return err
}

// Endpoint returns that of a service, or nil for Amazon's own. oldSetting names it outside of endpoints.
func (a *Account) Endpoint(ctx context.Context, service, oldSetting string) *string {
	c, upper := a.config, strings.ReplaceAll(strings.ToUpper(service), " ", "_")
	address := cmp.Or(c.Settings.Object("endpoints").Text(strings.ToLower(service)), c.Text(oldSetting, "AWS_ENDPOINT_URL_"+upper, "AWS_"+upper+"_ENDPOINT"))
	if !c.Bool("", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS") && !aws.ToBool(a.profile.IgnoreConfiguredEndpoints) {
		ofProfile, _, _ := a.profile.GetServiceBaseEndpoint(ctx, service)
		address = cmp.Or(address, c.Getenv("AWS_ENDPOINT_URL"), ofProfile, a.profile.BaseEndpoint)
	}
	switch {
	case address == "":
		return nil
	case !strings.Contains(address, "://"):
		return new("https://" + address)
	default:
		return &address
	}
}

// EndpointVariants apply only to Amazon's own endpoints.
func (a *Account) EndpointVariants(custom *string) (fips aws.FIPSEndpointState, dualStack aws.DualStackEndpointState) {
	if custom != nil {
		return fips, dualStack
	}
	fips, dualStack = a.profile.UseFIPSEndpoint, a.profile.UseDualStackEndpoint
	if a.config.Bool("use_fips_endpoint", "AWS_USE_FIPS_ENDPOINT") {
		fips = aws.FIPSEndpointStateEnabled
	}
	if a.config.Bool("use_dualstack_endpoint", "AWS_USE_DUALSTACK_ENDPOINT") {
		dualStack = aws.DualStackEndpointStateEnabled
	}
	return fips, dualStack
}

func (a *Account) sts(ctx context.Context, as aws.CredentialsProvider) *sts.Client {
	return sts.NewFromConfig(a.AWS, func(o *sts.Options) {
		o.Credentials, o.BaseEndpoint = as, a.Endpoint(ctx, "STS", "sts_endpoint")
		o.Region = cmp.Or(a.config.Settings.Text("sts_region"), o.Region)
		o.EndpointOptions.UseFIPSEndpoint, o.EndpointOptions.UseDualStackEndpoint = a.EndpointVariants(o.BaseEndpoint)
	})
}

// checkAccountID heeds the backend's guard against the wrong account.
func (a *Account) checkAccountID(ctx context.Context) error {
	allowed, forbidden := a.config.Settings.Texts("allowed_account_ids"), a.config.Settings.Texts("forbidden_account_ids")
	if len(allowed)+len(forbidden) == 0 {
		return nil
	}
	caller, err := a.sts(ctx, a.AWS.Credentials).GetCallerIdentity(ctx, nil)
	if err != nil {
		return store.Access{Subject: "the AWS account's id", Permission: "sts:GetCallerIdentity", Login: FixLogin, Judge: Judge}.Explain(AnswerOf(err))
	}
	if id := aws.ToString(caller.Account); slices.Contains(forbidden, id) || len(allowed) > 0 && !slices.Contains(allowed, id) {
		return &store.Error{Cause: "the backend does not allow the AWS account " + id, Fix: "Use credentials that fit its allowed_account_ids and forbidden_account_ids."}
	}
	return nil
}

// CommandFlags returns what the AWS CLI needs of the settings.
func (a *Account) CommandFlags(endpoint *string) (words []string) {
	if profile := a.config.Settings.Text("profile"); profile != "" {
		words = append(words, "--profile", profile)
	}
	if address, err := url.Parse(aws.ToString(endpoint)); endpoint != nil && err == nil {
		address.User = nil
		words = append(words, "--endpoint-url", address.String())
	}
	return words
}
