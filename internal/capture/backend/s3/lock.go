package s3

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/tfstrata/tfstrata/internal/capture/backend/awsauth"
	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

const digestSuffix = "-md5"

func (b *bucket) table() string { return b.config.Settings.Text("dynamodb_table") }

func (b *bucket) lockID() string { return b.at.Container + "/" + b.at.Key }

// Lock looks wherever the settings have Terraform lock. With no settings it can only try the lock file.
func (b *bucket) Lock(ctx context.Context) (*store.Lock, error) {
	if b.config.Bool("use_lockfile") || b.config.Guessed {
		info, err := b.open(ctx, b.lockAt())
		switch {
		case err == nil:
			defer info.Close()
			return store.ReadLock(info), nil
		case b.config.Guessed && b.table() == "":
			return nil, store.ErrLockUnseen
		case store.KindOf(err) != store.Missing:
			return nil, err
		}
	}
	info, err := b.item(ctx, b.lockID(), "Info")
	if info == "" {
		return nil, err
	}
	return store.ReadLock(strings.NewReader(info)), nil
}

func (b *bucket) Digest(ctx context.Context) (string, error) {
	return b.item(ctx, b.lockID()+digestSuffix, "Digest")
}

func (b *bucket) DropDigestCommand() []string {
	key := fmt.Sprintf(`{"LockID":{"S":%q}}`, b.lockID()+digestSuffix)
	words := []string{"aws", "dynamodb", "delete-item", "--table-name", b.table(), "--key", key, "--region", b.AWS.Region}
	return append(words, b.CommandFlags(b.tableEndpoint)...)
}

// item returns an attribute of an item in the lock table, or "" where there is no such item or no table.
func (b *bucket) item(ctx context.Context, id, attribute string) (string, error) {
	if b.table() == "" {
		return "", nil
	}
	client := dynamodb.NewFromConfig(b.AWS, func(o *dynamodb.Options) {
		o.BaseEndpoint = b.tableEndpoint
		o.EndpointOptions.UseFIPSEndpoint, o.EndpointOptions.UseDualStackEndpoint = b.EndpointVariants(o.BaseEndpoint)
	})
	out, err := client.GetItem(ctx, &dynamodb.GetItemInput{
		TableName: new(b.table()), ConsistentRead: new(true), Key: map[string]types.AttributeValue{"LockID": &types.AttributeValueMemberS{Value: id}},
	})
	if err != nil {
		return "", b.access("the DynamoDB table "+b.table(), "dynamodb:GetItem on it").Explain(awsauth.AnswerOf(err))
	}
	if text, isText := out.Item[attribute].(*types.AttributeValueMemberS); isText {
		return text.Value, nil
	}
	return "", nil
}
