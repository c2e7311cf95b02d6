package storetest

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
)

// GitLabStates is the path under which [Objects.GitLab] serves each key.
const GitLabStates = "/api/v4/projects/42/terraform/state/"

// GitLab takes writes too, so that Terraform can use it, but not a second one of a serial.
func (o *Objects) GitLab() http.Handler {
	return o.handler(func(w http.ResponseWriter, r *http.Request, fault Fault) {
		name, serial, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, GitLabStates), "/versions/")
		v, found := o.find(name, serial, serialOf)
		switch {
		case fault == Denied:
			sendJSON(w, http.StatusForbidden, object{"message": "403 Forbidden " + echo})
		case fault == Expired:
			sendJSON(w, http.StatusUnauthorized, object{"error_description": "Token is expired. " + echo})
		case fault == Throttled:
			sendJSON(w, http.StatusTooManyRequests, object{"message": echo})
		case r.URL.Path == "/api/graphql":
			o.describeGitLab(w, r)
		case !strings.HasPrefix(r.URL.Path, GitLabStates):
			sendJSON(w, http.StatusNotFound, object{"message": "404 Project Not Found"})
		case r.Method == http.MethodPost:
			content, _ := io.ReadAll(r.Body) // what is cut short differs from what the test expects
			written := Version{Key: name, Content: string(content)}
			if _, taken := o.find(name, serialOf(written), serialOf); taken {
				w.WriteHeader(http.StatusConflict)
			} else {
				o.put(written)
			}
		case !found:
			sendJSON(w, http.StatusNotFound, object{"message": "404 Not found"})
		default:
			send(w, v.Content, fault)
		}
	})
}

func serialOf(v Version) string {
	var state struct{ Serial json.Number }
	_ = json.Unmarshal([]byte(v.Content), &state) // it then has none
	return state.Serial.String()
}

var stateName = regexp.MustCompile(`projects\(ids:\["gid://gitlab/Project/42"\]\)\{nodes\{terraformState\(name:"(\w+)"\)`)

func (o *Objects) describeGitLab(w http.ResponseWriter, r *http.Request) {
	name := stateName.FindStringSubmatch(r.URL.Query().Get("query"))
	if name == nil || !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ") {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	var state object
	if v, found := o.find(name[1], "", nil); found {
		state = object{"latestVersion": object{"serial": json.Number(serialOf(v)), "createdAt": v.time, "createdByUser": object{"username": v.Writer}}}
	}
	if state != nil && o.LockedBy != "" {
		state["lockedAt"], state["lockedByUser"] = "2026-03-10T08:00:00Z", object{"username": o.LockedBy}
	}
	sendJSON(w, http.StatusOK, object{"data": object{"projects": object{"nodes": []object{{"terraformState": state}}}}})
}
