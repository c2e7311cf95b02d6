package awsauth

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/logincreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/signin"
	"github.com/aws/aws-sdk-go-v2/service/sso"
	"github.com/aws/aws-sdk-go-v2/service/ssooidc"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// credentials chooses among their sources as the backend does.
func (a *Account) credentials(ctx context.Context) (source aws.CredentialsProvider, err error) {
	c, settings := a.config, a.config.Settings
	role, webIdentity := roleOf(settings), settings.Object("assume_role_with_web_identity")
	if err := cmp.Or(role.Only(knownOfRole), webIdentity.Only(knownOfRole)); err != nil {
		return nil, err
	}
	switch {
	case webIdentity != nil || settings.Text("access_key")+settings.Text("profile")+a.keysInEnvironment().AccessKeyID == "" && c.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		source = a.assumeWithWebIdentity(ctx, webIdentity)
	case settings.Text("access_key") != "":
		source = credentials.NewStaticCredentialsProvider(settings.Text("access_key"), settings.Text("secret_key"), settings.Text("token"))
	case settings.Text("profile") == "" && a.keysInEnvironment().AccessKeyID != "":
		source = credentials.StaticCredentialsProvider{Value: a.keysInEnvironment()}
	default:
		source = a.ofProfile(ctx, &a.profile)
	}
	return a.assume(ctx, source, role), nil
}

func (a *Account) keysInEnvironment() aws.Credentials {
	c := a.config
	return aws.Credentials{
		AccessKeyID: c.Getenv("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"), SecretAccessKey: c.Getenv("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"),
		SessionToken: c.Getenv("AWS_SESSION_TOKEN"),
	}
}

func (a *Account) ofProfile(ctx context.Context, p *config.SharedConfig) (source aws.CredentialsProvider) {
	role := store.Settings{"role_arn": p.RoleARN, "session_name": p.RoleSessionName, "external_id": p.ExternalID}
	switch {
	case p.MFASerial != "" && p.RoleARN != "":
		return failing(store.NoCredentials("the AWS profile "+p.Profile+" asks for an MFA code", "Export its keys first, as with `aws configure export-credentials`."))
	case p.Source != nil:
		source = a.ofProfile(ctx, p.Source)
	case p.Credentials.HasKeys():
		source = credentials.StaticCredentialsProvider{Value: p.Credentials}
	case p.CredentialSource == "Environment":
		source = credentials.StaticCredentialsProvider{Value: a.keysInEnvironment()}
	case p.WebIdentityTokenFile != "":
		role["web_identity_token_file"] = p.WebIdentityTokenFile
		return a.assumeWithWebIdentity(ctx, role)
	case p.SSOAccountID != "" || p.LoginSession != "":
		access := store.Access{Subject: "the session of the AWS profile " + p.Profile, Permission: "its role in IAM Identity Center", Login: FixLogin}
		source = explained(a.ofSession(ctx, p), func(err error) error { return sessionError(access, err) })
	case p.CredentialProcess != "":
		source = orElse(a.ofProcess(p.CredentialProcess), "the credential_process of the AWS profile "+p.Profile+" failed", "Run it by hand to see why.")
	default:
		source = orElse(a.ofMachine(), "no AWS credentials were found", "Set AWS_PROFILE, or keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
	}
	return a.assume(ctx, source, role)
}

// ofSession uses what `aws sso login` or `aws login` has left.
func (a *Account) ofSession(ctx context.Context, p *config.SharedConfig) aws.CredentialsProvider {
	if p.SSOAccountID == "" {
		file, _ := logincreds.StandardCachedTokenFilepath(p.LoginSession, a.config.Getenv("AWS_LOGIN_CACHE_DIRECTORY")) // with none, there is no session
		return logincreds.New(signin.NewFromConfig(a.AWS), file)
	}
	regional := a.AWS
	regional.Region = p.SSORegion
	if p.SSOSession != nil {
		regional.Region = p.SSOSession.SSORegion
	}
	client := sso.NewFromConfig(regional, func(o *sso.Options) { o.BaseEndpoint = a.Endpoint(ctx, "SSO", "") })
	return ssocreds.New(client, p.SSOAccountID, p.SSORoleName, p.SSOStartURL, func(o *ssocreds.Options) {
		if p.SSOSession != nil {
			file, _ := ssocreds.StandardCachedTokenFilepath(p.SSOSession.Name)
			renewer := ssooidc.NewFromConfig(regional, func(o *ssooidc.Options) { o.BaseEndpoint = a.Endpoint(ctx, "SSO OIDC", "") })
			o.SSOTokenProvider = ssocreds.NewSSOTokenProvider(renewer, file)
		}
	})
}

// sessionError takes a session that is absent, refused or past renewing for one that has expired.
func sessionError(access store.Access, err error) error {
	answer, answered := errors.AsType[*store.Answer](AnswerOf(err))
	if answered && (answer.Kind() == store.Denied || answer.Kind() == store.Throttled) || errors.Is(err, context.Canceled) {
		return access.Explain(AnswerOf(err))
	}
	return access.Refuse(store.Expired, answer)
}

func (a *Account) ofProcess(command string) aws.CredentialsProvider {
	return processcreds.NewProviderCommand(processcreds.NewCommandBuilderFunc(func(ctx context.Context) (*exec.Cmd, error) {
		cmd, err := processcreds.DefaultNewCommandBuilder{Args: []string{command}}.NewCommand(ctx)
		if err == nil {
			cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = a.config.Dir, a.config.Inherited, nil, nil, time.Second
		}
		return cmd, err
	}))
}

// ofMachine uses the role of the container or of the instance.
func (a *Account) ofMachine() aws.CredentialsProvider {
	c := a.config
	address := c.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")
	if path := c.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"); path != "" {
		address = "http://169.254.170.2" + path
	}
	if address != "" {
		return endpointcreds.New(address, func(o *endpointcreds.Options) {
			o.AuthorizationToken = c.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN")
			if token, err := c.ReadFile("the token", c.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")); err == nil {
				o.AuthorizationToken = strings.TrimSpace(string(token))
			}
		})
	}
	options := imds.Options{Endpoint: cmp.Or(c.Text("ec2_metadata_service_endpoint", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "AWS_METADATA_URL"), a.profile.EC2IMDSEndpoint)}
	_ = options.EndpointMode.SetFromString(c.Text("ec2_metadata_service_endpoint_mode", "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE")) // IPv4 otherwise
	if c.Bool("skip_metadata_api_check", "AWS_EC2_METADATA_DISABLED") {
		options.ClientEnableState = imds.ClientDisabled
	}
	return ec2rolecreds.New(func(o *ec2rolecreds.Options) { o.Client = imds.New(options) })
}

// explained replaces a provider's errors, which can quote the credentials.
func explained(provider aws.CredentialsProvider, explain func(error) error) aws.CredentialsProvider {
	return aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		keys, err := provider.Retrieve(ctx)
		if err != nil {
			return keys, explain(err)
		}
		return keys, nil
	})
}

func orElse(provider aws.CredentialsProvider, cause, fix string) aws.CredentialsProvider {
	return explained(provider, func(error) error { return store.NoCredentials(cause, fix) })
}

func failing(err error) aws.CredentialsProvider {
	return aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return aws.Credentials{}, err })
}
