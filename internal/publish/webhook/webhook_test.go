package webhook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		answers   []int
		delivered bool
	}{
		{[]int{429, 503, 200}, true},
		{[]int{500, 500, 500, 500}, false},
		{[]int{403}, false},
		{[]int{302}, false},
	} {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.answers[min(int(calls.Add(1)), len(c.answers))-1])
		}))
		hook, _ := New(server.URL+"/secret", Slack)
		hook.Backoff = time.Millisecond
		if err := hook.Send(t.Context(), []Event{{Kind: Failing}}); (err == nil) != c.delivered || int(calls.Load()) != len(c.answers) {
			t.Errorf("%v: %d calls, error %v", c.answers, calls.Load(), err)
		}
		server.Close()
		if err := hook.Send(t.Context(), nil); err == nil || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("with the receiver gone: %v", err)
		}
	}
}

func TestRetryAfterIsCapped(t *testing.T) {
	client := new(Hook).client()
	for header, want := range map[string]time.Duration{"2": 2 * time.Second, "1.25": 1250 * time.Millisecond, "-1": 0, "soon": 0, "86400": longestWait, "Fri, 31 Dec 2100 23:59:59 GMT": longestWait} {
		response := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {header}}}
		if got := client.Backoff(client.RetryWaitMin, client.RetryWaitMax, 0, response); got != want {
			t.Errorf("Retry-After: %s gives %s, want %s", header, got, want)
		}
	}
}

func TestNamesStayTextAndListsAreCut(t *testing.T) {
	events := make([]Event, 2000)
	for i := range events {
		events[i] = Event{Kind: NewEvent, Stack: "<!channel>", Rule: "drift-unmasked", Severity: "warning", Address: fmt.Sprintf("t.n[\"`@here\n<https://x|%d>\"]", i)}
	}
	body, _ := message(Slack, events)
	var slack struct{ Text string }
	if err := json.Unmarshal(body, &slack); err != nil {
		t.Fatal(err)
	}
	shown := strings.Count(slack.Text, "\n• ")
	if len(slack.Text) > slackLimit || strings.ContainsAny(slack.Text, "<>") || strings.Contains(slack.Text, "@here") ||
		!strings.HasSuffix(slack.Text, fmt.Sprintf("and %d more", len(events)-shown)) || strings.Count(slack.Text, "`") != 4*shown {
		t.Errorf("got:\n%s", slack.Text)
	}

	body, _ = message(JSON, events)
	var plain struct {
		Events  []Event
		Omitted int
	}
	if err := json.Unmarshal(body, &plain); err != nil || len(plain.Events)+plain.Omitted != len(events) || plain.Events[0] != events[0] {
		t.Errorf("got %d events and %d omitted: %v", len(plain.Events), plain.Omitted, err)
	}
}
