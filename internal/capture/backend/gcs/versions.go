package gcs

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// object is one generation, as the API describes it.
type object struct {
	Name                     string
	Generation               json.Number
	MD5Hash                  string
	TimeCreated, TimeDeleted time.Time
}

func (b *bucket) list(ctx context.Context, subject string, query url.Values) (objects []object, err error) {
	access := b.access(subject, "storage.objects.list")
	for {
		var page struct {
			Items         []object
			NextPageToken string
		}
		err := access.Explain(b.plain.Decode(ctx, b.address+"/o?"+query.Encode(), &page))
		if store.KindOf(err) == store.Missing {
			return nil, access.Refuse(store.NoContainer, nil)
		} else if err != nil {
			return nil, err
		}
		objects = append(objects, page.Items...)
		switch page.NextPageToken {
		case "":
			return objects, nil
		case query.Get("pageToken"):
			return nil, access.Explain(store.ErrSamePage)
		}
		query.Set("pageToken", page.NextPageToken)
	}
}

// generations returns those of exactly one name, in the order of writing.
func (b *bucket) generations(ctx context.Context, at store.Location) ([]object, error) {
	objects, err := b.list(ctx, "the versions of "+at.String(), url.Values{"prefix": {at.Key}, "versions": {"true"}})
	objects = slices.DeleteFunc(objects, func(o object) bool { return o.Name != at.Key })
	slices.SortFunc(objects, func(x, y object) int {
		return cmp.Or(x.TimeCreated.Compare(y.TimeCreated), cmp.Compare(x.Generation, y.Generation))
	})
	return objects, err
}

func (b *bucket) Versions(ctx context.Context, _ store.Window) (*store.Listing, error) {
	objects, err := b.generations(ctx, b.at)
	if err != nil {
		return nil, err
	}
	listing := &store.Listing{Unversioned: b.unversioned(ctx, len(objects))}
	for i, o := range objects {
		listing.Versions = append(listing.Versions, store.Version{ID: o.Generation.String(), Time: o.TimeCreated, Checksum: o.MD5Hash})
		// There are no delete markers. A generation that is overwritten ends as the next one starts.
		if !o.TimeDeleted.IsZero() && (i == len(objects)-1 || objects[i+1].TimeCreated.Sub(o.TimeDeleted) > time.Second) {
			listing.Versions = append(listing.Versions, store.Version{Time: o.TimeDeleted, Deleted: true})
		}
	}
	locks, _ := b.generations(ctx, b.lockAt()) // they only name the writers
	var spans []store.LockSpan
	for _, lock := range locks {
		spans = append(spans, store.LockSpan{ID: lock.Generation.String(), From: lock.TimeCreated, Until: lock.TimeDeleted})
	}
	store.NoteLocks(listing.Versions, spans)
	return listing, nil
}

// unversioned asks the bucket, which a reader of its objects may not be allowed to.
func (b *bucket) unversioned(ctx context.Context, generations int) string {
	var described struct{ Versioning struct{ Enabled bool } }
	switch err := b.plain.Decode(ctx, b.address+"?fields=versioning", &described); {
	case err == nil && !described.Versioning.Enabled:
		return "versioning is off in the bucket " + b.at.Container + ", so each write replaces the one before: turn it on, and look among its soft-deleted objects"
	case err != nil && generations < 2:
		return "the bucket " + b.at.Container + " holds no earlier version, so its versioning may be off: storage.buckets.get would tell"
	default:
		return ""
	}
}
