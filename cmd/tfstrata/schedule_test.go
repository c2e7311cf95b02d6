package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// receiver is a webhook on loopback. Its URL holds a canary.
type receiver struct {
	url      string
	mutex    sync.Mutex
	down     bool
	messages []string
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.down {
			http.Error(w, "CANARY-in-the-answer", http.StatusNotFound)
			return
		}
		body, _ := io.ReadAll(request.Body)
		var message struct{ Text string }
		if err := json.Unmarshal(body, &message); err != nil || strings.Contains(message.Text, "CANARY") {
			t.Errorf("got %s: %v", body, err)
		}
		r.messages = append(r.messages, message.Text)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/services/CANARY-token"
	return r
}

func (r *receiver) setDown(down bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.down = down
}

// take returns the first line of each message since the last call.
func (r *receiver) take() (summaries []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, message := range r.messages {
		summary, _, _ := strings.Cut(strings.TrimPrefix(message, "*tfstrata:* "), "\n")
		summaries = append(summaries, summary)
	}
	r.messages = nil
	return summaries
}

// cron is a stack whose drift is checked again and again.
type cron struct {
	*tftest.Stack
	*receiver
	t       *testing.T
	bin     tftest.Binary
	history string
	flags   []string
	runs    int
}

func newCron(t *testing.T) *cron {
	return newCronOf(t, block("web", `description = "code"`, `password = "CANARY-first"`))
}

func newCronOf(t *testing.T, code string) *cron {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + code})
	s.Apply()
	return &cron{Stack: s, receiver: newReceiver(t), t: t, bin: bin, history: t.TempDir()}
}

// tick runs an hour later than the last time, and wants the exit code and messages.
func (c *cron) tick(code int, messages ...string) *report.Stack {
	c.t.Helper()
	c.runs++
	c.Env = append(c.Env, fmt.Sprint("SOURCE_DATE_EPOCH=", 3600*c.runs), "TFSTRATA_WEBHOOK="+c.url)
	stack := live(c.t, c.bin, c.Stack, "drift", append(c.flags, "--history", c.history, "--new-only")...).exits(code).stack()
	wantEqual(c.t, fmt.Sprint("messages of run ", c.runs), c.take(), messages)
	return stack
}

func (c *cron) describe(text string) {
	c.Edit("web", func(o map[string]any) { o["description"] = text })
}

func (c *cron) historyFile() (path, content string) {
	paths, _ := filepath.Glob(filepath.Join(c.history, "drift", "*.json"))
	if len(paths) != 1 {
		c.t.Fatalf("history files: %q", paths)
	}
	text, _ := os.ReadFile(paths[0])
	return paths[0], string(text)
}

func TestAlertsOnlyOnNews(t *testing.T) {
	c := newCron(t)
	c.tick(0)
	c.describe("hotfix-value")
	wantEqual(t, "age", c.tick(2, "1 new finding").Drift[0].History.Status, report.New)
	age := c.tick(0).Findings[0].History
	wantEqual(t, "age", fmt.Sprint(age.Status, " ", age.Since.Unix()), "ongoing 7200")
	if _, content := c.historyFile(); strings.Contains(content, "hotfix-value") {
		t.Errorf("the history holds a value:\n%s", content)
	}
	c.describe("code")
	wantEqual(t, "resolved", c.tick(0, "1 resolved").Resolved[0].Path, "description")
	c.tick(0)

	c.describe("hotfix-value")
	c.tick(2, "1 new finding")
	c.describe("another")
	c.tick(2, "1 new finding")
}

func TestUndeliveredAlertIsSentLater(t *testing.T) {
	c := newCron(t)
	c.setDown(true)
	c.describe("outside")
	c.tick(1)
	c.setDown(false)
	c.tick(0, "1 new finding")
	c.tick(0)
}

func TestFailingStackResolvesNothing(t *testing.T) {
	c := newCron(t)
	c.describe("outside")
	c.tick(2, "1 new finding")
	c.Write("broken.tf", "resource {")
	if stack := c.tick(1, "1 stack started failing"); len(stack.Resolved) > 0 || stack.Run.LastSuccess.Unix() != 3600 {
		t.Errorf("got %+v", stack)
	}
	c.tick(1)
	c.Remove("broken.tf")
	wantEqual(t, "since", c.tick(0, "1 stack stopped failing").Findings[0].History.Since.Unix(), 3600)
}

func TestStateBetweenRuns(t *testing.T) {
	c := newCron(t)
	c.Apply()
	original := c.Run("state", "pull")
	c.tick(0)
	edited := strings.Replace(original, `"outputs": {}`, `"outputs": {"x": {"value": 1, "type": "number"}}`, 1)
	for _, step := range []struct{ state, rule string }{
		{edited, "serial-conflict"},
		{strings.Replace(edited, `"serial": `, `"serial": 0, "was": `, 1), "serial-rollback"},
		{strings.Replace(edited, `"lineage": "`, `"lineage": "other`, 1), "lineage-changed"},
	} {
		c.Write("terraform.tfstate", step.state)
		wantEqual(t, "rule", c.tick(2, "1 new finding").Findings[0].Rule, step.rule)
	}
	c.tick(0)
	c.Remove("terraform.tfstate")
	wantEqual(t, "rule", c.tick(1, "1 stack started failing, 1 new finding").Findings[0].Rule, "state-vanished")
}

func TestUnusableHistoryIsKept(t *testing.T) {
	c := newCron(t)
	c.tick(0)
	path, content := c.historyFile()
	for damaged, want := range map[string]string{content[:len(content)/2]: "corrupt", "": "corrupt", "{}": "corrupt", `{"format_version": 2, "findings": 7}`: "upgrade tfstrata"} {
		if err := os.WriteFile(path, []byte(damaged), 0o600); err != nil {
			t.Fatal(err)
		}
		live(t, c.bin, c.Stack, "drift", "--history", c.history, "--webhook", c.url).exits(1).complains(path, want)
		_, after := c.historyFile()
		wantEqual(t, "the file", after, damaged)
	}
}

func TestOnlyTransientFailuresAreRetried(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	// The data source fails with its own name for as long as the object is missing.
	for name, attempts := range map[string]int{"ThrottlingException": 2, "AccessDenied": 1} {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + block("a")})
		s.Apply()
		s.Write("data.tf", `data "fixture_object" "x" { name = "`+name+`" }`)
		wantEqual(t, name, live(t, bin, s, "drift", "--retries", "1", "--history", t.TempDir()).exits(1).stack().Run.Attempts, attempts)
	}
}

func TestVanishedDefaultWorkspaceIsNotSkipped(t *testing.T) {
	c := newCron(t)
	c.Run("workspace", "new", "eu")
	c.Write("main.tf", tftest.Providers+`resource "terraform_data" "a" {}`)
	c.Apply()
	run := func() outcome { return live(t, c.bin, c.Stack, "drift", "--all-workspaces", "--history", c.history) }
	run().exits(0)
	c.Remove("terraform.tfstate")
	if after := run(); after.code == 0 || len(findingsOf(after.stack(), "state-vanished")) != 1 {
		t.Errorf("exit %d:\n%s", after.code, after.stdout)
	}
}

func TestVanishedWorkspaceIsToldOnce(t *testing.T) {
	c := newCronOf(t, `resource "terraform_data" "a" {}`)
	for _, name := range []string{"lost", "emptied"} {
		c.Run("workspace", "new", name)
		c.Apply()
	}
	c.Run("destroy", "-auto-approve")
	c.Run("workspace", "select", "default")
	c.flags = []string{"--all-workspaces"}
	c.tick(0)
	c.Remove("terraform.tfstate.d")
	run := func() outcome {
		return live(t, c.bin, c.Stack, "drift", "--all-workspaces", "--history", c.history)
	}
	c.setDown(true)
	stacks := run().exits(1).report().Stacks
	if len(stacks) != 2 || stacks[1].Workspace != "lost" || len(findingsOf(stacks[1], "state-vanished")) != 1 {
		t.Errorf("got %+v", stacks[len(stacks)-1])
	}
	c.setDown(false)
	c.tick(0, "1 new finding")
	wantEqual(t, "stacks", len(run().exits(0).report().Stacks), 1)
	wantEqual(t, "messages", c.take(), nil)
}

func TestWhatWasNotRefreshedIsNotResolved(t *testing.T) {
	c := newCron(t)
	c.describe("outside")
	audit := func(args ...string) *report.Stack {
		return live(t, c.bin, c.Stack, "audit", append(args, "--history", c.history)...).exits(0).stack()
	}
	audit()
	wantEqual(t, "resolved with no plan", audit("--offline").Resolved, nil)
	wantEqual(t, "age", audit().Drift[0].History.Status, report.Ongoing)
}

func TestAnAlertThatIsOwedGoesInTheFormatOfTheNextRun(t *testing.T) {
	t.Parallel()
	for format, field := range map[string]string{"slack": "text", "teams": "attachments", "discord": "content", "json": "events"} {
		posted := make(chan string, 4)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			var message map[string]json.RawMessage
			if err := json.NewDecoder(request.Body).Decode(&message); err != nil || message[field] == nil {
				http.Error(w, request.URL.String(), http.StatusBadRequest)
				return
			}
			posted <- string(message[field])
		}))
		t.Cleanup(server.Close)
		run := []string{"drift", storedV1 + "bundle.zip", "--history", t.TempDir(), "--new-only", "--webhook", server.URL + "/CANARY-token?sig=CANARY"}
		wrong := "slack"
		if format == wrong {
			wrong = "discord"
		}
		offline(t, append(run, "--webhook-format", wrong)...).exits(1).complains("--webhook-format "+wrong, "the next run sends it")
		offline(t, append(run, "--webhook-format", format)...).exits(0)
		if len(posted) != 1 {
			t.Fatalf("%d messages for %s", len(posted), format)
		}
		wantHolds(t, <-posted, "fixture_object.firewall")
	}
}
