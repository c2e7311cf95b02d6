package awsauth

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

const knownOfRole = `role_arn duration external_id policy policy_arns session_name source_identity tags transitive_tag_keys
	web_identity_token web_identity_token_file`

// roleOf returns assume_role, or its like from the settings that it replaced.
func roleOf(settings store.Settings) store.Settings {
	if role := settings.Object("assume_role"); role != nil {
		return role
	}
	role := store.Settings{}
	for name := range strings.FieldsSeq("role_arn session_name external_id assume_role_policy assume_role_policy_arns assume_role_tags assume_role_transitive_tag_keys") {
		role[strings.TrimPrefix(name, "assume_role_")] = settings[name]
	}
	if seconds := settings.Text("assume_role_duration_seconds"); seconds != "" {
		role["duration"] = seconds + "s"
	}
	return role
}

// assume returns source itself where there is no role.
func (a *Account) assume(ctx context.Context, source aws.CredentialsProvider, role store.Settings) aws.CredentialsProvider {
	if role.Text("role_arn") == "" {
		return source
	}
	provider := stscreds.NewAssumeRoleProvider(a.sts(ctx, source), role.Text("role_arn"), func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration, o.Policy, o.PolicyARNs = sessionOf(role)
		o.ExternalID, o.SourceIdentity, o.TransitiveTagKeys = optional(role, "external_id"), optional(role, "source_identity"), role.Texts("transitive_tag_keys")
		tags := role.Object("tags")
		for _, name := range slices.Sorted(maps.Keys(tags)) {
			o.Tags = append(o.Tags, types.Tag{Key: &name, Value: new(tags.Text(name))})
		}
	})
	return explainRole(provider, role.Text("role_arn"), "sts:AssumeRole")
}

// assumeWithWebIdentity takes from the environment what the role leaves out.
func (a *Account) assumeWithWebIdentity(ctx context.Context, role store.Settings) aws.CredentialsProvider {
	c := a.config
	c.Settings = role
	arn := c.Text("role_arn", "AWS_ROLE_ARN")
	provider := stscreds.NewWebIdentityRoleProvider(a.sts(ctx, nil), arn, identityToken(c), func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName, o.Duration, o.Policy, o.PolicyARNs = sessionOf(role)
	})
	return explainRole(provider, arn, "sts:AssumeRoleWithWebIdentity")
}

// identityToken has the settings of a role.
type identityToken store.Config

func (t identityToken) GetIdentityToken() ([]byte, error) {
	c := store.Config(t)
	if token := c.Text("web_identity_token", "AWS_WEB_IDENTITY_TOKEN"); token != "" {
		return []byte(token), nil
	}
	return c.ReadFile("web_identity_token_file", c.Text("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE"))
}

func sessionOf(role store.Settings) (name string, duration time.Duration, policy *string, policies []types.PolicyDescriptorType) {
	duration, _ = time.ParseDuration(role.Text("duration")) // 0 is the default
	for _, arn := range role.Texts("policy_arns") {
		policies = append(policies, types.PolicyDescriptorType{Arn: &arn})
	}
	return cmp.Or(role.Text("session_name"), "tfstrata"), duration, optional(role, "policy"), policies
}

func optional(role store.Settings, name string) *string {
	if text := strings.TrimSpace(role.Text(name)); text != "" {
		return &text
	}
	return nil
}

func explainRole(provider aws.CredentialsProvider, arn, action string) aws.CredentialsProvider {
	access := store.Access{Subject: "the credentials of " + arn, Permission: action + " on that role, and its trust policy must name them", Login: FixLogin, Judge: Judge}
	return explained(provider, func(err error) error { return access.Explain(AnswerOf(err)) })
}
