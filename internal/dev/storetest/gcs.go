package storetest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// GCS serves the bucket "acme" under /storage/v1/.
func (o *Objects) GCS() http.Handler {
	return o.handler(func(w http.ResponseWriter, r *http.Request, fault Fault) {
		rest, inBucket := strings.CutPrefix(r.URL.Path, "/storage/v1/b/acme")
		switch {
		case fault == Denied:
			refuseGCS(w, http.StatusForbidden, "forbidden", "The caller does not have access.")
		case fault == Expired:
			refuseGCS(w, http.StatusUnauthorized, "authError", "Invalid Credentials")
		case fault == Throttled:
			refuseGCS(w, http.StatusTooManyRequests, "rateLimitExceeded", "The object exceeded the rate limit.")
		case !inBucket || rest != "" && rest[0] != '/':
			refuseGCS(w, http.StatusNotFound, "notFound", "The specified bucket does not exist.")
		case rest == "":
			sendJSON(w, http.StatusOK, object{"versioning": object{"enabled": !o.Unversioned}})
		case rest == "/o":
			o.listGCS(w, r)
		default:
			o.getGCS(w, r, strings.TrimPrefix(rest, "/o/"), fault)
		}
	})
}

func refuseGCS(w http.ResponseWriter, status int, reason, message string) {
	sendJSON(w, status, object{"error": object{"code": status, "message": message + " " + echo, "errors": []object{{"reason": reason}}}})
}

func generation(v Version) string { return strconv.Itoa(1000 + v.number) }

func (o *Objects) describeGCS(v Version) object {
	described := object{"name": v.Key, "generation": generation(v), "md5Hash": v.md5(), "timeCreated": v.time}
	if next, followed := o.next(v); followed {
		described["timeDeleted"] = next.time
	}
	return described
}

func (o *Objects) getGCS(w http.ResponseWriter, r *http.Request, name string, fault Fault) {
	v, found := o.find(name, r.URL.Query().Get("generation"), generation)
	switch {
	case !found:
		refuseGCS(w, http.StatusNotFound, "notFound", "No such object")
	case r.URL.Query().Get("alt") != "media":
		sendJSON(w, http.StatusOK, o.describeGCS(v))
	case r.Header.Get("X-Goog-Encryption-Key") != v.CustomerKey:
		refuseGCS(w, http.StatusBadRequest, "customerEncryptionKeyIsIncorrect", "The provided encryption key is incorrect.")
	default:
		sendObject(w, v, fault)
	}
}

func (o *Objects) listGCS(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	all := slices.DeleteFunc(o.under(query.Get("prefix")), func(v Version) bool {
		isNested := query.Has("delimiter") && strings.Contains(strings.TrimPrefix(v.Key, query.Get("prefix")), "/")
		return v.Deleted || isNested || query.Get("versions") != "true" && !o.isLatest(v)
	})
	page, next := o.page(all, query.Get("pageToken"))
	items := []object{}
	for _, v := range page {
		items = append(items, o.describeGCS(v))
	}
	sendJSON(w, http.StatusOK, object{"items": items, "nextPageToken": next})
}
