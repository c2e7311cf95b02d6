package storetest

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"time"
)

// S3 serves the bucket "acme" by path. It takes writes too, so that Terraform can use it.
func (o *Objects) S3() http.Handler {
	return o.handler(func(w http.ResponseWriter, r *http.Request, fault Fault) {
		bucket, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		_, exists := o.find(key, "", nil)
		switch {
		case fault == Denied:
			refuseXML(w, http.StatusForbidden, "AccessDenied", "Access Denied")
		case fault == Expired:
			refuseXML(w, http.StatusBadRequest, "ExpiredToken", "The provided token has expired.")
		case fault == Throttled:
			refuseXML(w, http.StatusServiceUnavailable, "SlowDown", "Please reduce your request rate.")
		case bucket != "acme":
			refuseXML(w, http.StatusNotFound, "NoSuchBucket", "The specified bucket does not exist")
		case r.Method == http.MethodPut && exists && r.Header.Get("If-None-Match") == "*":
			refuseXML(w, http.StatusPreconditionFailed, "PreconditionFailed", "")
		case r.Method == http.MethodPut:
			body := io.Reader(r.Body)
			if r.Header.Get("X-Amz-Decoded-Content-Length") != "" {
				body = httputil.NewChunkedReader(body)
			}
			content, _ := io.ReadAll(body) // what is cut short differs from what the test expects
			o.put(Version{Key: key, Content: string(content)})
		case r.Method == http.MethodDelete:
			o.put(Version{Key: key, Deleted: true})
			w.WriteHeader(http.StatusNoContent)
		case r.URL.Query().Has("versions"):
			o.listS3Versions(w, r)
		case key == "":
			o.listS3(w, r)
		default:
			o.getS3(w, r, key, fault)
		}
	})
}

func (o *Objects) s3ID(v Version) string {
	if o.Unversioned {
		return "null"
	}
	return fmt.Sprintf("v+%d", v.number)
}

func (o *Objects) getS3(w http.ResponseWriter, r *http.Request, key string, fault Fault) {
	v, found := o.find(key, r.URL.Query().Get("versionId"), o.s3ID)
	switch given := r.Header.Get("X-Amz-Server-Side-Encryption-Customer-Key"); {
	case !found:
		refuseXML(w, http.StatusNotFound, "NoSuchKey", "The specified key does not exist.")
	case v.Archived:
		refuseXML(w, http.StatusForbidden, "InvalidObjectState", "The operation is not valid for the object's storage class")
	case given != v.CustomerKey && given != "" && v.CustomerKey != "":
		refuseXML(w, http.StatusForbidden, "AccessDenied", "Requests specifying Server Side Encryption with Customer provided keys must provide the correct secret key.")
	case given != v.CustomerKey:
		refuseXML(w, http.StatusBadRequest, "InvalidRequest", "The encryption parameters are not applicable to this object.")
	default:
		w.Header().Set("X-Amz-Version-Id", o.s3ID(v))
		sendObject(w, v, fault)
	}
}

func (o *Objects) listS3(w http.ResponseWriter, r *http.Request) {
	current := slices.DeleteFunc(o.under(r.URL.Query().Get("prefix")), func(v Version) bool { return v.Deleted || !o.isLatest(v) })
	page, next := o.page(current, r.URL.Query().Get("continuation-token"))
	fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", next != "", next)
	for _, v := range page {
		fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", html.EscapeString(v.Key))
	}
	fmt.Fprint(w, "</ListBucketResult>")
}

func (o *Objects) listS3Versions(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	all := o.under(query.Get("prefix"))
	slices.SortStableFunc(all, func(a, b Version) int { return cmp.Or(strings.Compare(a.Key, b.Key), b.number-a.number) })
	marker := slices.IndexFunc(all, func(v Version) bool {
		return v.Key == query.Get("key-marker") && o.s3ID(v) == query.Get("version-id-marker")
	})
	page, next := o.page(all[marker+1:], "")
	fmt.Fprintf(w, "<ListVersionsResult><IsTruncated>%t</IsTruncated>", next != "")
	if last := len(page) - 1; next != "" {
		fmt.Fprintf(w, "<NextKeyMarker>%s</NextKeyMarker><NextVersionIdMarker>%s</NextVersionIdMarker>", html.EscapeString(page[last].Key), o.s3ID(page[last]))
	}
	for _, v := range page {
		element := "Version"
		if v.Deleted {
			element = "DeleteMarker"
		}
		fmt.Fprintf(w, `<%s><Key>%s</Key><VersionId>%s</VersionId><IsLatest>%t</IsLatest><LastModified>%s</LastModified><ETag>"%x"</ETag></%[1]s>`,
			element, html.EscapeString(v.Key), o.s3ID(v), o.isLatest(v), v.time.Format(time.RFC3339), v.md5())
	}
	fmt.Fprint(w, "</ListVersionsResult>")
}
