package azurerm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

func (b *blobs) list(ctx context.Context, subject string, options container.ListBlobsFlatOptions) (items []*container.BlobItem, err error) {
	marker := ""
	for pages := b.client.NewListBlobsFlatPager(&options); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, b.access(subject, "list").Explain(answerOf(err))
		}
		if pages.More() && textOf(page.NextMarker) == marker {
			return nil, b.access(subject, "list").Explain(store.ErrSamePage)
		}
		marker = textOf(page.NextMarker)
		if page.Segment != nil {
			items = append(items, page.Segment.BlobItems...)
		}
	}
	return items, nil
}

func (b *blobs) Workspaces(ctx context.Context) (names []string, err error) {
	prefix := b.config.Settings.Text("key") + workspaceMark
	items, err := b.list(ctx, "the workspaces of "+b.at.String(), container.ListBlobsFlatOptions{Prefix: &prefix})
	for _, item := range items {
		if name := strings.TrimPrefix(textOf(item.Name), prefix); !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return names, err
}

func (b *blobs) Versions(ctx context.Context, _ store.Window) (*store.Listing, error) {
	include := container.ListBlobsInclude{Versions: true, Snapshots: true, Metadata: true}
	items, err := b.list(ctx, "the versions of "+b.at.String(), container.ListBlobsFlatOptions{Prefix: &b.at.Key, Include: include})
	if err != nil {
		return nil, err
	}
	items = slices.DeleteFunc(items, func(item *container.BlobItem) bool { return textOf(item.Name) != b.at.Key || item.Properties == nil })
	slices.SortStableFunc(items, func(x, y *container.BlobItem) int { return cmp.Compare(placeOf(x), placeOf(y)) })
	listing := &store.Listing{}
	for _, item := range items {
		listing.Versions = append(listing.Versions, versionOf(item))
	}
	switch {
	case len(items) == 0:
	case placeOf(items[len(items)-1]) != current: // a deletion leaves no marker, and no time
		listing.Versions = append(listing.Versions, store.Version{Deleted: true})
	case textOf(items[len(items)-1].VersionID) == "":
		listing.Unversioned = "blob versioning is off in the account of " + b.at.String() +
			", so a write replaces the one before unless Terraform took a snapshot: turn it on, and look among its soft-deleted snapshots"
	}
	return listing, nil
}

// current sorts after any time.
const current = "~"

// placeOf returns when a version or a snapshot was made, in a form that sorts as text.
func placeOf(item *container.BlobItem) string {
	if textOf(item.Snapshot) == "" && item.IsCurrentVersion != nil && *item.IsCurrentVersion {
		return current
	}
	return cmp.Or(textOf(item.Snapshot), textOf(item.VersionID), current)
}

func versionOf(item *container.BlobItem) store.Version {
	version := store.Version{ID: textOf(item.VersionID), Checksum: string(item.Properties.ContentMD5)}
	if item.Properties.LastModified != nil {
		version.Time = *item.Properties.LastModified
	}
	// A snapshot is taken under the lock of the next write, which is not its own writer's.
	if snapshot := textOf(item.Snapshot); snapshot != "" {
		version.ID = snapshotMark + snapshot
		return version
	}
	if made, err := time.Parse(time.RFC3339Nano, version.ID); err == nil {
		version.Time = made
	}
	version.Writer = lockIn(item.Metadata).Writer()
	return version
}
