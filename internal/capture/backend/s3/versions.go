package s3

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// noVersion is the id of what was written while versioning was off.
const noVersion = "null"

// keyHistory is what a listing holds of one key. S3 gives its versions and its delete
// markers as two lists, each with the newest first.
type keyHistory struct {
	versions, markers []store.Version
	// latest is the id of the one that is current.
	latest string
}

func (b *bucket) Versions(ctx context.Context, _ store.Window) (*store.Listing, error) {
	state, lock, err := b.list(ctx)
	if answer, refused := errors.AsType[*store.Answer](err); refused && isUnsupported(answer) {
		return &store.Listing{Versions: []store.Version{{}}, Unversioned: "this store keeps no versions"}, nil
	}
	if err != nil {
		return nil, b.listAccess("the versions of "+b.at.String(), "s3:ListBucketVersions").Explain(err)
	}
	listing := &store.Listing{Versions: b.interleave(ctx, state)}
	if state.latest == noVersion {
		listing.Unversioned = "versioning is off or suspended in the bucket " + b.at.Container + ", so each write replaces the one before: turn it on"
	} else if at := slices.IndexFunc(listing.Versions, func(v store.Version) bool { return v.ID == noVersion }); at > 0 {
		listing.Unversioned = "versioning was suspended for a time, and version null replaced whatever else was written then"
	}
	store.NoteLocks(listing.Versions, lock.spans())
	return listing, nil
}

// list asks by prefix, which other keys share too.
func (b *bucket) list(ctx context.Context) (state, lock *keyHistory, err error) {
	state, lock = &keyHistory{}, &keyHistory{}
	wanted := map[string]*keyHistory{b.at.Key: state, b.at.Key + lockSuffix: lock}
	in := &s3.ListObjectVersionsInput{Bucket: &b.at.Container, Prefix: &b.at.Key}
	for {
		page, err := ask(ctx, b, b.client.ListObjectVersions, in)
		if err != nil {
			return nil, nil, err
		}
		for _, v := range page.Versions {
			wanted[aws.ToString(v.Key)].add(v.VersionId, v.LastModified, v.IsLatest, store.Version{Checksum: aws.ToString(v.ETag)})
		}
		for _, m := range page.DeleteMarkers {
			wanted[aws.ToString(m.Key)].add(m.VersionId, m.LastModified, m.IsLatest, store.Version{Deleted: true})
		}
		next := aws.ToString(page.NextKeyMarker)
		switch {
		case !aws.ToBool(page.IsTruncated) || next > b.at.Key+lockSuffix: // keys come in order
			return state, lock, nil
		case next == aws.ToString(in.KeyMarker) && aws.ToString(page.NextVersionIdMarker) == aws.ToString(in.VersionIdMarker):
			return nil, nil, store.ErrSamePage
		}
		in.KeyMarker, in.VersionIdMarker = page.NextKeyMarker, page.NextVersionIdMarker
	}
}

// add does nothing for a key that is not wanted.
func (h *keyHistory) add(id *string, written *time.Time, isLatest *bool, v store.Version) {
	if h == nil {
		return
	}
	v.ID, v.Time = aws.ToString(id), aws.ToTime(written)
	if aws.ToBool(isLatest) {
		h.latest = v.ID
	}
	if v.Deleted {
		h.markers = append(h.markers, v)
	} else {
		h.versions = append(h.versions, v)
	}
}

// interleave returns the versions and the markers in the order of writing.
func (b *bucket) interleave(ctx context.Context, h *keyHistory) (all []store.Version) {
	versions := h.versions
	for _, marker := range h.markers {
		newer := slices.IndexFunc(versions, func(v store.Version) bool { return !v.Time.After(marker.Time) && v.ID != h.latest })
		if newer < 0 {
			newer = len(versions)
		}
		// Times are whole seconds. Within one, only the store can tell what came before the marker.
		if newer < len(versions) && versions[newer].Time.Equal(marker.Time) && marker.ID != h.latest {
			before := b.versionBefore(ctx, marker)
			newer = max(newer, slices.IndexFunc(versions, func(v store.Version) bool { return v.ID == before }))
		}
		all, versions = append(append(all, versions[:newer]...), marker), versions[newer:]
	}
	all = append(all, versions...)
	slices.Reverse(all)
	return all
}

// versionBefore returns the id of the last version before a marker, or "".
func (b *bucket) versionBefore(ctx context.Context, marker store.Version) string {
	page, err := ask(ctx, b, b.client.ListObjectVersions, &s3.ListObjectVersionsInput{
		Bucket: &b.at.Container, Prefix: &b.at.Key, KeyMarker: &b.at.Key, VersionIdMarker: &marker.ID, MaxKeys: new(int32(10)),
	})
	if err != nil || len(page.Versions) == 0 {
		return ""
	}
	return aws.ToString(page.Versions[0].VersionId)
}

// spans pairs each version of a lock object with the marker that released it.
func (h *keyHistory) spans() (spans []store.LockSpan) {
	markers := h.markers
	for i, lock := range h.versions {
		span := store.LockSpan{ID: lock.ID, From: lock.Time}
		for i > 0 && len(markers) > 0 && markers[0].Time.After(h.versions[i-1].Time) {
			markers = markers[1:] // a later lock was released twice
		}
		switch {
		case lock.ID == h.latest:
		case len(markers) == 0 || markers[0].Time.Before(lock.Time):
			continue
		default:
			span.Until, markers = markers[0].Time, markers[1:]
		}
		spans = append(spans, span)
	}
	slices.Reverse(spans)
	return spans
}
