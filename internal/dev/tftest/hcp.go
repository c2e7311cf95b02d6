package tftest

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// HCPToken is the only token that [HCP] accepts.
const HCPToken = "CANARY-hcp-token"

// HCPWorkspace describes the one workspace of an [HCP], "app-prod" in the
// organization "acme", tagged "app".
type HCPWorkspace struct {
	// State was written at StateTime. Plan is the plan JSON of every run and assessment.
	State, Plan string
	StateTime   time.Time
	// AssessedAt is zero where there is no health assessment.
	AssessedAt       time.Time
	AssessmentFailed bool
	Local, VCS       bool
	// PlanError, if set, is the log of every run, which then fails.
	PlanError string
	// NoPlanPermission and NoAdminPermission limit the token.
	NoPlanPermission, NoAdminPermission bool
}

// HCPRun is a speculative run that was made.
type HCPRun struct {
	RefreshOnly bool
	// Files is the uploaded code, by name.
	Files map[string]string
}

// HCP is a loopback mock of HCP Terraform. It fails the test on every write but
// those that make a speculative run.
type HCP struct {
	Host string
	// Trust is the environment entry that makes a program trust it, on Linux.
	Trust string

	t         testing.TB
	workspace HCPWorkspace
	mu        sync.Mutex
	uploaded  map[string]string
	runs      []HCPRun
}

// NewHCP serves until the test ends.
func NewHCP(t testing.TB, workspace HCPWorkspace) *HCP {
	t.Helper()
	h := &HCP{t: t, workspace: workspace}
	server := httptest.NewUnstartedServer(http.HandlerFunc(h.serve))
	h.Host = server.Listener.Addr().String()
	server.StartTLS()
	t.Cleanup(server.Close)
	certificate := filepath.Join(t.TempDir(), "ca.pem")
	writeFile(t, certificate, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	h.Trust = "SSL_CERT_FILE=" + certificate
	return h
}

// Runs returns the runs made so far.
func (h *HCP) Runs() []HCPRun {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.runs
}

func (h *HCP) serve(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("TFP-API-Version", "2.6")
	path, inAPI := strings.CutPrefix(r.URL.Path, "/api/v2/")
	answer, known := h.answers()[path]
	switch {
	case inAPI && path != "ping" && r.Header.Get("Authorization") != "Bearer "+HCPToken:
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method != http.MethodGet:
		h.write(w, r, r.Method+" "+path)
	case !known:
		w.WriteHeader(http.StatusNotFound)
	case strings.HasSuffix(path, "/json-output"):
		http.Redirect(w, r, answer, http.StatusTemporaryRedirect)
	case path == "/log" && r.URL.Query().Get("offset") != "0": // it has been read
	default:
		fmt.Fprint(w, answer)
	}
}

func (h *HCP) write(w http.ResponseWriter, r *http.Request, request string) {
	var body struct {
		Data struct {
			Attributes map[string]any `json:"attributes"`
		} `json:"data"`
	}
	if request == "PUT /upload" {
		h.uploaded = h.unpack(r.Body)
		return
	}
	_ = json.NewDecoder(r.Body).Decode(&body) // what has no body is refused below
	is := func(name string) bool { return body.Data.Attributes[name] == true }
	switch {
	case request == "POST workspaces/ws-1/configuration-versions" && is("speculative") && !is("provisional") && !is("auto-queue-runs"):
		fmt.Fprint(w, h.answers()["configuration-versions/cv-1"])
	case request == "POST runs" && h.uploaded != nil && !is("save-plan") && !is("auto-apply"):
		h.runs = append(h.runs, HCPRun{RefreshOnly: is("refresh-only"), Files: h.uploaded})
		fmt.Fprint(w, h.answers()["runs/run-1"])
	default:
		h.t.Errorf("HCP Terraform was asked to %s with %v", request, body.Data.Attributes)
		w.WriteHeader(http.StatusForbidden)
	}
}

func (h *HCP) unpack(upload io.Reader) map[string]string {
	files := map[string]string{}
	unzipped, err := gzip.NewReader(upload)
	if err != nil {
		h.t.Error(err)
		return files
	}
	archive := tar.NewReader(unzipped)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		content, _ := io.ReadAll(archive) // what is cut short differs from what the test expects
		files[header.Name] = string(content)
	}
	return files
}

func (h *HCP) answers() map[string]string {
	w, origin := h.workspace, "https://"+h.Host
	object := func(kind, id, attributes string) string {
		return fmt.Sprintf(`{"type":%q,"id":%q,"attributes":{%s}}`, kind, id, attributes)
	}
	data := func(object string) string { return `{"data":` + object + `}` }
	list := func(objects string) string {
		return `{"data":[` + objects + `],"meta":{"pagination":{"current-page":1,"total-pages":1}}}`
	}
	mode, repository, planStatus, runStatus := "remote", "null", "finished", "planned_and_finished"
	if w.Local {
		mode = "local"
	}
	if w.VCS {
		repository = `{"identifier":"acme/infra"}`
	}
	if w.PlanError != "" {
		planStatus, runStatus = "errored", "errored"
	}
	workspace := object("workspaces", "ws-1", fmt.Sprintf(
		`"name":"app-prod","execution-mode":%q,"operations":%t,"vcs-repo":%s,"terraform-version":"latest","tag-names":["app"],"permissions":{"can-queue-run":%t}`,
		mode, !w.Local, repository, !w.NoPlanPermission))
	plan := object("plans", "plan-1", fmt.Sprintf(`"status":%q,"log-read-url":"%s/log"`, planStatus, origin))
	answers := map[string]string{
		"/.well-known/terraform.json": `{"state.v2":"/api/v2/","tfe.v2":"/api/v2/","tfe.v2.1":"/api/v2/"}`,
		"/state":                      w.State,
		"/CANARY-download":            w.Plan,
		"/log":                        "\x02" + w.PlanError + "\n\x03",
		"ping":                        "",

		"organizations/acme/entitlement-set":     data(object("entitlement-sets", "acme", `"operations":true`)),
		"organizations/acme/workspaces":          list(workspace),
		"organizations/acme/workspaces/app-prod": data(workspace),
		"workspaces/ws-1":                        data(workspace),
		"workspaces/ws-1/vars":                   list(""),
		"workspaces/ws-1/all-vars":               list(""),
		"workspaces/ws-1/current-state-version": data(object("state-versions", "sv-1",
			fmt.Sprintf(`"created-at":%q,"hosted-state-download-url":"%s/state"`, w.StateTime.UTC().Format(time.RFC3339), origin))),
		"configuration-versions/cv-1": data(object("configuration-versions", "cv-1", `"status":"uploaded","speculative":true,"upload-url":"`+origin+`/upload"`)),
		"plans/plan-1":                data(plan),
		"runs/run-1/run-events":       list(""),
		"runs/run-1": fmt.Sprintf(`{"data":{"type":"runs","id":"run-1","attributes":{"status":%q,"actions":{}},"relationships":{`+
			`"plan":{"data":{"type":"plans","id":"plan-1"}},"workspace":{"data":{"type":"workspaces","id":"ws-1"}}}},"included":[%s,%s]}`, runStatus, plan, workspace),
	}
	if !w.AssessedAt.IsZero() {
		answers["workspaces/ws-1/current-assessment-result"] = data(object("assessment-results", "asmtres-1",
			fmt.Sprintf(`"succeeded":%t,"created-at":%q`, !w.AssessmentFailed, w.AssessedAt.UTC().Format(time.RFC3339))))
	}
	if !w.NoAdminPermission {
		answers["plans/plan-1/json-output"] = origin + "/CANARY-download"
		answers["assessment-results/asmtres-1/json-output"] = origin + "/CANARY-download"
	}
	return answers
}
