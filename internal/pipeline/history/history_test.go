package history

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
)

// schedule returns a function that records one run, and wants its alert's summary.
func schedule(t *testing.T, threshold report.Severity) func(want string, stacks ...*report.Stack) {
	summaries := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var message struct{ Summary string }
		_ = json.NewDecoder(request.Body).Decode(&message) // a wrong summary fails the test
		summaries <- message.Summary
	}))
	t.Cleanup(server.Close)
	hook, err := webhook.New(server.URL, webhook.JSON)
	if err != nil {
		t.Fatal(err)
	}
	store := &Store{dir: t.TempDir()}
	return func(want string, stacks ...*report.Stack) {
		t.Helper()
		var observations []*Observation
		for _, stack := range stacks {
			o := Unseen(stack)
			if stack.State != nil {
				o.current = &baseline{Lineage: *stack.State.Lineage, Digest: *stack.State.Lineage}
			}
			observations = append(observations, o)
		}
		run := store.Compare(observations)
		run.Record(time.Unix(1, 0), threshold, hook)
		if err := errors.Join(run.Alert(t.Context(), hook), run.Commit()); err != nil {
			t.Fatal(err)
		}
		got := ""
		if len(summaries) > 0 {
			got = <-summaries
		}
		if got != want {
			t.Errorf("the alert is %q, want %q", got, want)
		}
	}
}

func TestEachOutageBeforeTheWorkspacesAreKnownIsNews(t *testing.T) {
	run := schedule(t, report.Warning)
	for range 2 {
		run("1 stack started failing", &report.Stack{Name: "app", Errors: []string{"no backend"}})
		run("1 stack stopped failing", &report.Stack{Name: "app", Path: "infra/app", Workspace: "eu"}, &report.Stack{Name: "app", Path: "infra/app", Workspace: "us"})
	}
}

func TestRepositoriesWithOneLayoutKeepTheirOwnHistories(t *testing.T) {
	run := schedule(t, report.Warning)
	for range 2 {
		run("",
			&report.Stack{Name: "a", Path: ".", State: &report.State{Lineage: new("a")}},
			&report.Stack{Name: "b", Path: ".", State: &report.State{Lineage: new("b")}})
	}
}

func TestARunThatNeverFailsStillAlerts(t *testing.T) {
	findings := []report.Finding{{Rule: "drift-unmasked", Severity: report.Warning}, {Rule: "drift-masked", Severity: report.Info}}
	schedule(t, report.Never)("1 new finding", &report.Stack{Name: "app", Findings: findings})
}
