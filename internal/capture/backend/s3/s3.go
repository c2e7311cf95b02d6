// Package s3 reads the states of the s3 backend, from Amazon S3 and the stores that speak its API.
package s3

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tfstrata/tfstrata/internal/capture/backend/awsauth"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

const lockSuffix = ".tflock"

// known has the settings that are followed, and then those that have no bearing on a read.
const known = `bucket key workspace_key_prefix region sts_region endpoints endpoint sts_endpoint dynamodb_endpoint
	use_path_style force_path_style use_fips_endpoint use_dualstack_endpoint encrypt sse_customer_key kms_key_id use_lockfile dynamodb_table
	access_key secret_key token profile shared_config_files shared_credentials_file shared_credentials_files
	assume_role assume_role_with_web_identity role_arn session_name external_id assume_role_duration_seconds assume_role_policy
	assume_role_policy_arns assume_role_tags assume_role_transitive_tag_keys allowed_account_ids forbidden_account_ids
	skip_metadata_api_check ec2_metadata_service_endpoint ec2_metadata_service_endpoint_mode
	custom_ca_bundle http_proxy https_proxy no_proxy insecure

	acl state_tags lock_tags iam_endpoint max_retries retry_mode
	skip_credentials_validation skip_region_validation skip_requesting_account_id skip_s3_checksum`

// Locate returns where the backend keeps its workspace's state.
func Locate(c store.Config) (store.Location, error) {
	key := c.Settings.Text("key")
	if c.Workspace != store.DefaultWorkspace {
		key = path.Join(workspacePrefix(c), c.Workspace, key)
	}
	return store.Location{Scheme: "s3", Container: c.Settings.Text("bucket"), Key: key}, c.Settings.Require("bucket", "key")
}

func workspacePrefix(c store.Config) string {
	if c.Settings["workspace_key_prefix"] == nil {
		return "env:"
	}
	return c.Settings.Text("workspace_key_prefix")
}

// bucket reads one state.
type bucket struct {
	*awsauth.Account
	config store.Config
	at     store.Location
	client *s3.Client
	// customerKey is in base64, or "".
	customerKey string
	// tableEndpoint is that of DynamoDB, or nil for Amazon's own.
	tableEndpoint *string

	mutex sync.Mutex
	// region is where the bucket has turned out to be, or "".
	region string
}

// Open gets the credentials.
func Open(ctx context.Context, c store.Config, at store.Location) (store.Store, error) {
	if err := c.Settings.Only(known); err != nil {
		return nil, err
	}
	a, err := awsauth.SignIn(ctx, c)
	if err != nil {
		return nil, err
	}
	b := &bucket{Account: a, config: c, at: at, tableEndpoint: a.Endpoint(ctx, "DynamoDB", "dynamodb_endpoint")}
	if c.Guessed || c.Bool("encrypt") {
		b.customerKey = c.Text("sse_customer_key", "AWS_SSE_CUSTOMER_KEY")
	}
	b.client = s3.NewFromConfig(a.AWS, func(o *s3.Options) {
		o.HTTPClient, o.BaseEndpoint = c.ReadingClient(), a.Endpoint(ctx, "S3", "endpoint")
		// Few stores but Amazon's give each bucket a host name.
		o.UsePathStyle = c.Bool("use_path_style") || c.Bool("force_path_style") || c.Guessed && o.BaseEndpoint != nil
		o.EndpointOptions.UseFIPSEndpoint, o.EndpointOptions.UseDualStackEndpoint = a.EndpointVariants(o.BaseEndpoint)
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	return b, nil
}

// ask makes a request, once more if the bucket is in another region.
func ask[In, Out any](ctx context.Context, b *bucket, operation func(context.Context, *In, ...func(*s3.Options)) (*Out, error), in *In) (*Out, error) {
	inRegion := func(o *s3.Options) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		o.Region = cmp.Or(b.region, o.Region)
	}
	out, err := operation(ctx, in, inRegion)
	if region := trueRegion(err); region != "" {
		b.mutex.Lock()
		b.region = region
		b.mutex.Unlock()
		out, err = operation(ctx, in, inRegion)
	}
	return out, awsauth.AnswerOf(err)
}

// trueRegion returns that of a bucket which was asked for in another, or "".
func trueRegion(err error) string {
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || response.HTTPStatusCode() < http.StatusMovedPermanently || response.HTTPStatusCode() > http.StatusBadRequest {
		return ""
	}
	return response.Response.Header.Get("X-Amz-Bucket-Region")
}

func (b *bucket) Get(ctx context.Context, version store.Version) (*store.Object, error) {
	object, err := b.open(ctx, b.at.At(version.ID))
	if err != nil {
		return nil, err
	}
	object.Writer = store.WriterOf(version, func(lock string) (io.ReadCloser, error) { return b.open(ctx, b.lockAt().At(lock)) })
	return object, nil
}

func (b *bucket) lockAt() store.Location {
	at := b.at
	at.Key += lockSuffix
	return at
}

func (b *bucket) open(ctx context.Context, at store.Location) (*store.Object, error) {
	access := b.access(at.String(), "s3:GetObject on "+arnOf(at)+", and s3:ListBucket to be told that it does not exist")
	plain := s3.GetObjectInput{Bucket: &at.Container, Key: &at.Key}
	if at.Version != "" {
		plain.VersionId, access.Permission = &at.Version, "s3:GetObjectVersion on "+arnOf(at)
	}
	out, err := ask(ctx, b, b.client.GetObject, b.withCustomerKey(plain))
	if b.customerKey != "" && store.KindOf(access.Explain(err)) == store.OtherKey { // it may be from before there was a key
		if unkeyed, failure := ask(ctx, b, b.client.GetObject, &plain); failure == nil {
			out, err = unkeyed, nil
		}
	}
	if err != nil {
		return nil, access.Explain(err)
	}
	// A store with no versions may pass over the request for one.
	if at.Version != "" && cmp.Or(aws.ToString(out.VersionId), noVersion) != at.Version {
		out.Body.Close()
		return nil, access.Refuse(store.Missing, nil)
	}
	return &store.Object{ReadCloser: access.Body(out.Body), Written: aws.ToTime(out.LastModified)}, nil
}

func (b *bucket) withCustomerKey(in s3.GetObjectInput) *s3.GetObjectInput {
	if b.customerKey != "" {
		key, _ := base64.StdEncoding.DecodeString(b.customerKey) // the store refuses one that is not a key
		sum := md5.Sum(key)
		in.SSECustomerAlgorithm, in.SSECustomerKey = new("AES256"), &b.customerKey
		in.SSECustomerKeyMD5 = new(base64.StdEncoding.EncodeToString(sum[:]))
	}
	return &in
}

func arnOf(at store.Location) string {
	return strings.TrimSuffix("arn:aws:s3:::"+at.Container+"/"+at.Key, "/")
}

func (b *bucket) listAccess(subject, action string) store.Access {
	return b.access(subject, action+" on "+arnOf(store.Location{Container: b.at.Container}))
}

func (b *bucket) Workspaces(ctx context.Context) (names []string, err error) {
	prefix, suffix := strings.TrimPrefix(workspacePrefix(b.config)+"/", "/"), "/"+b.config.Settings.Text("key")
	access := b.listAccess("the workspaces of "+b.at.String(), "s3:ListBucket")
	in := &s3.ListObjectsV2Input{Bucket: &b.at.Container, Prefix: &prefix}
	for {
		page, err := ask(ctx, b, b.client.ListObjectsV2, in)
		if err != nil {
			return nil, access.Explain(err)
		}
		for _, object := range page.Contents {
			name, isState := strings.CutSuffix(strings.TrimPrefix(aws.ToString(object.Key), prefix), suffix)
			if isState && !strings.Contains(name, "/") {
				names = append(names, name)
			}
		}
		switch aws.ToString(page.NextContinuationToken) {
		case "":
			return names, nil
		case aws.ToString(in.ContinuationToken):
			return nil, access.Explain(store.ErrSamePage)
		}
		in.ContinuationToken = page.NextContinuationToken
	}
}

func (b *bucket) UploadCommand(file string) []string {
	words := []string{"aws", "s3", "cp", file, b.at.String()}
	switch key := b.config.Settings.Text("kms_key_id"); {
	case key != "":
		words = append(words, "--sse", "aws:kms", "--sse-kms-key-id", key)
	case b.customerKey != "":
		words = append(words, "--sse-c", "AES256", "--sse-c-key", "fileb://YOUR-CUSTOMER-KEY")
	}
	return append(words, b.CommandFlags(b.client.Options().BaseEndpoint)...)
}

func (b *bucket) access(subject, permission string) store.Access {
	return store.Access{Subject: subject, Permission: permission, Login: awsauth.FixLogin, Judge: awsauth.Judge}
}

func isUnsupported(answer *store.Answer) bool {
	return answer.Status == http.StatusNotImplemented || answer.Code == "NotImplemented" || answer.Status == http.StatusMethodNotAllowed
}
