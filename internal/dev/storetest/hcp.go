package storetest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// HCPArchive is the host that downloads are redirected to.
const HCPArchive = "archivist.hcp.test"

// HCP serves each key as a workspace of the organization "acme", and its downloads as [HCPArchive].
func (o *Objects) HCP() http.Handler {
	return o.handler(func(w http.ResponseWriter, r *http.Request, fault Fault) {
		path := strings.Split(strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api/v2"), "/"), "/")
		switch last := path[len(path)-1]; {
		case last == "terraform.json":
			sendJSON(w, http.StatusOK, object{"tfe.v2": "/api/v2/"})
		case fault == Expired:
			sendJSON(w, http.StatusUnauthorized, object{"errors": []string{echo}})
		case fault == Throttled:
			sendJSON(w, http.StatusTooManyRequests, object{"errors": []string{echo}})
		case path[0] == "organizations" && path[1] == "acme" && !strings.HasPrefix(last, "unknown"):
			o.describeWorkspace(w, last, fault)
		case fault == Denied:
			w.WriteHeader(http.StatusNotFound)
		case path[0] == "users":
			sendJSON(w, http.StatusOK, object{"data": user(strings.TrimPrefix(last, "user-"))})
		case last == "state-versions":
			o.listHCP(w, r)
		default:
			o.getHCP(w, r, path, fault)
		}
	})
}

func user(name string) object {
	return object{"id": "user-" + name, "type": "users", "attributes": object{"username": name}}
}

func (o *Objects) describeWorkspace(w http.ResponseWriter, name string, fault Fault) {
	sendJSON(w, http.StatusOK, object{"data": object{
		"id": "ws-" + name, "attributes": object{"locked": o.LockedBy != "", "permissions": object{"can-read-state-versions": fault != Denied}},
		"relationships": object{"locked-by": object{"data": user(o.LockedBy)}},
	}})
}

func stateVersion(v Version) object {
	id := "sv-" + strconv.Itoa(v.number)
	attributes := object{"created-at": v.time, "status": "finalized", "hosted-state-download-url": "/api/v2/hosted/" + id}
	if v.Archived {
		attributes["status"], attributes["hosted-state-download-url"] = "backing_data_soft_deleted", nil
	}
	relationships := object{"workspace": object{"data": object{"id": "ws-" + v.Key}}}
	if v.Writer != "" {
		relationships["created-by"] = object{"data": user(v.Writer)}
	}
	return object{"id": id, "attributes": attributes, "relationships": relationships}
}

func (o *Objects) getHCP(w http.ResponseWriter, r *http.Request, path []string, fault Fault) {
	at := slices.IndexFunc(o.versions, func(v Version) bool {
		return path[1] == "sv-"+strconv.Itoa(v.number) || path[1] == "ws-"+v.Key && o.isLatest(v)
	})
	switch {
	case at < 0:
		w.WriteHeader(http.StatusNotFound)
	case path[0] == "hosted":
		http.Redirect(w, r, "https://"+HCPArchive+"/object/"+path[1]+"/CANARY-signed", http.StatusFound)
	case path[0] == "object":
		send(w, o.versions[at].Content, fault)
	default:
		sendJSON(w, http.StatusOK, object{"data": stateVersion(o.versions[at]), "included": []object{user(o.versions[at].Writer)}})
	}
}

func (o *Objects) listHCP(w http.ResponseWriter, r *http.Request) {
	all := o.of(r.URL.Query().Get("filter[workspace][name]"))
	slices.Reverse(all)
	number, _ := strconv.Atoi(r.URL.Query().Get("page[number]"))
	page, next := o.page(all, strconv.Itoa((number-1)*o.PageSize))
	data, paging := []object{}, object{"page-size": o.PageSize, "total-count": len(all), "next-page": nil}
	for _, v := range page {
		data = append(data, stateVersion(v))
	}
	if next != "" {
		paging["next-page"] = number + 1
	}
	sendJSON(w, http.StatusOK, object{"data": data, "meta": object{"pagination": paging}})
}
