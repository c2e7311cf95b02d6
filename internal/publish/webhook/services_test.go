package webhook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

// service is a chat on loopback, which refuses what the real one refuses.
type service struct {
	format Format
	// path holds the secret of the URL.
	path    string
	success int
	// read returns the lines that a person sees, with names in «», or why the message is refused.
	read func(r *http.Request, body []byte) ([]string, error)
}

var services = []service{
	{Discord, "/api/webhooks/1/CANARY-token?thread_id=7&wait=false", http.StatusOK, readDiscord},
	{Teams, "/workflows/1/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sig=CANARY-sig", http.StatusAccepted, readTeams},
}

func decodeStrictly(body []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

var (
	discordToken  = regexp.MustCompile("\\\\([^0-9A-Za-z\\s])|`([^`]+)`")
	discordActive = regexp.MustCompile("[*_~|`<\\[@]|://|:\\w+:|^[#>-]")
)

func readDiscord(r *http.Request, body []byte) (lines []string, err error) {
	var message struct {
		Content         string
		Flags           int
		AllowedMentions struct{ Parse []string } `json:"allowed_mentions"`
	}
	if err := decodeStrictly(body, &message); err != nil {
		return nil, err
	}
	switch size := len(utf16.Encode([]rune(message.Content))); {
	case size == 0 || size > 2000:
		return nil, fmt.Errorf("the content has %d characters", size)
	case message.AllowedMentions.Parse == nil || len(message.AllowedMentions.Parse) > 0 || message.Flags != 4:
		return nil, errors.New("mentions would notify, or links be previewed")
	case r.URL.RawQuery != "thread_id=7&wait=true":
		return nil, errors.New("the thread is lost, or no confirmation is asked for")
	}
	for _, line := range strings.Split(strings.Replace(message.Content, "**tfstrata:**", "tfstrata:", 1), "\n") {
		if markup := discordActive.FindString(discordToken.ReplaceAllString(line, " ")); markup != "" {
			return nil, fmt.Errorf("%s is markup in %s", markup, line)
		}
		lines = append(lines, strings.ReplaceAll(discordToken.ReplaceAllString(line, "$1«$2»"), "«»", ""))
	}
	return lines, nil
}

func readTeams(r *http.Request, body []byte) (lines []string, err error) {
	var message struct {
		Type        string
		Attachments []struct {
			ContentType string
			ContentURL  *string
			Content     struct {
				Schema        string `json:"$schema"`
				Type, Version string
				MSTeams       struct{ Width string }
				Body          []struct {
					Type, Spacing string
					Inlines       []struct{ Type, Text, FontType, Weight string }
				}
			}
		}
	}
	if err := decodeStrictly(body, &message); err != nil {
		return nil, err
	}
	switch {
	case 2*len(body) > 28_000:
		return nil, fmt.Errorf("the message has %d bytes", len(body))
	case !strings.HasSuffix(r.URL.RawQuery, "sp=%2Ftriggers%2Fmanual%2Frun&sig=CANARY-sig"):
		return nil, errors.New("the signed query was changed")
	case message.Type != "message" || len(message.Attachments) != 1 ||
		message.Attachments[0].ContentType != "application/vnd.microsoft.card.adaptive" || message.Attachments[0].Content.Type != "AdaptiveCard":
		return nil, errors.New("there is no Adaptive Card")
	}
	for _, block := range message.Attachments[0].Content.Body {
		line := ""
		for _, run := range block.Inlines {
			if run.FontType == "Monospace" {
				run.Text = "«" + run.Text + "»"
			}
			line += run.Text
		}
		if block.Type != "RichTextBlock" || strings.Contains(line, "{{") || strings.Contains(line, "<at>") {
			return nil, fmt.Errorf("this %s would be interpreted: %s", block.Type, line)
		}
		lines = append(lines, strings.ReplaceAll(line, "\u200b", ""))
	}
	return lines, nil
}

// delivery is what came of sending to a service.
type delivery struct {
	err, refusal error
	requests     int
	posted       [][]string
}

// send has the first requests answered by faults.
func (s service) send(t *testing.T, format Format, events []Event, faults ...http.HandlerFunc) (d delivery) {
	t.Helper()
	var mutex sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		d.requests++
		if d.requests <= len(faults) {
			faults[d.requests-1](w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		lines, refusal := s.read(r, body)
		if refusal != nil || r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
			d.refusal = refusal
			http.Error(w, "refused "+r.URL.String(), http.StatusBadRequest)
			return
		}
		d.posted = append(d.posted, lines)
		w.WriteHeader(s.success)
	}))
	hook, err := New(server.URL+s.path, format)
	if err != nil {
		t.Fatal(err)
	}
	hook.Backoff = time.Millisecond
	err = hook.Send(t.Context(), events)
	server.Close()
	if d.err = err; err != nil && regexp.MustCompile(`CANARY|127\.0|webhooks/|workflows/`).MatchString(err.Error()) {
		t.Errorf("the error holds a part of the URL: %v", err)
	}
	return d
}

// shows returns the lines of the one message that some events give.
func (s service) shows(t *testing.T, events ...Event) []string {
	t.Helper()
	d := s.send(t, s.format, events)
	if d.err != nil || len(d.posted) != 1 {
		t.Fatalf("%s: %+v", s.format, d)
	}
	return d.posted[0]
}

func TestWhatAChatShows(t *testing.T) {
	for _, s := range services {
		got := s.shows(t,
			Event{Kind: Recovered, Stack: "envs/dev"},
			Event{Kind: Resolved, Stack: "envs/prod", Workspace: "eu", Rule: "drift-unmasked", Severity: "warning", Address: "aws_vpc.main", Path: `tags["Owner"]`},
			Event{Kind: Failing, Stack: "envs/test"},
			Event{Kind: NewEvent, Stack: "envs/prod", Rule: "drift-exposes", Severity: "error", Address: "aws_security_group.web", Exposes: "port 22 is open to the internet"})
		want := []string{
			"tfstrata: 1 stack started failing, 1 new finding, 1 resolved, 1 stack stopped failing",
			"• new error in «envs/prod»: drift-exposes «aws_security_group.web»: port 22 is open to the internet",
			"• «envs/test» could not be checked: see the run's log",
			`• resolved warning in «envs/prod (eu)»: drift-unmasked «aws_vpc.main tags["Owner"]»`,
			"• «envs/dev» is being checked again",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", s.format, diff)
		}
	}
}

func TestTextStaysTextInAChat(t *testing.T) {
	const hostile = `@everyone <@1> <at>all</at> [a](https://example.com) **b** ||c|| :smile: :*d* {{{DATE(2025-01-01T00:00:00Z)}}} "}] \`
	for _, s := range services {
		lines := s.shows(t, Event{Kind: NewEvent, Stack: hostile, Rule: "r", Severity: "error", Address: "a\n# b", Exposes: hostile})
		if want := "• new error in «" + hostile + `»: r «a\n# b»: ` + hostile; len(lines) != 2 || lines[1] != want {
			t.Errorf("%s shows %q, want %q", s.format, lines, want)
		}
		s.shows(t, Event{Kind: NewEvent, Stack: "`", Address: "`` @here `", Exposes: "` @here"})
	}
}

func TestALongAlertIsCutAndSaysSo(t *testing.T) {
	for _, s := range services {
		for _, filler := range []string{"a", strings.Repeat("<", 5000), strings.Repeat("*", 5000), strings.Repeat("😀", 5000), strings.Repeat("\x00", 5000)} {
			events := slices.Repeat([]Event{{Kind: NewEvent, Stack: filler, Rule: "drift-unmasked", Severity: "warning", Address: filler}}, 300)
			events = append(events, Event{Kind: NewEvent, Stack: filler, Rule: "drift-exposes", Severity: "error", Address: filler, Exposes: filler})
			lines := s.shows(t, events...)
			if shown := len(lines) - 2; shown < 1 || !strings.Contains(lines[1], "drift-exposes") || lines[shown+1] != fmt.Sprintf("… and %d more", 301-shown) {
				t.Errorf("%s shows:\n%s", s.format, strings.Join(lines, "\n"))
			}
		}
	}
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "0.002")
		}
		http.Error(w, body, status)
	}
}

func TestWhatAChatAnswers(t *testing.T) {
	discord, teams := services[0], services[1]
	limited := answer(http.StatusTooManyRequests, `{"message": "You are being rate limited.", "retry_after": 0.002, "global": false}`)
	connector := func(code string) http.HandlerFunc {
		return answer(http.StatusOK, "Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error "+code+" with ContextId CANARY")
	}
	for _, c := range []struct {
		service
		sent   Format
		faults []http.HandlerFunc
		want   string
	}{
		{discord, Discord, []http.HandlerFunc{limited, limited}, "3 requests, 1 posted: <nil>"},
		{discord, Discord, slices.Repeat([]http.HandlerFunc{limited}, 4), "4 requests, 0 posted: the receiver answered 429 Too Many Requests"},
		{discord, Discord, []http.HandlerFunc{answer(404, `{"message": "Unknown Webhook", "code": 10015}`)}, "1 requests, 0 posted: the receiver answered 404 Not Found"},
		{discord, Slack, nil, "1 requests, 0 posted: the receiver answered 400 Bad Request to a message of --webhook-format slack"},
		{teams, Teams, []http.HandlerFunc{limited, connector("429")}, "3 requests, 1 posted: <nil>"},
		{teams, Teams, []http.HandlerFunc{connector("413")}, "1 requests, 0 posted: the receiver answered 413 Request Entity Too Large"},
		{teams, Teams, []http.HandlerFunc{answer(200, "1")}, "1 requests, 0 posted: <nil>"},
	} {
		d := c.send(t, c.sent, []Event{{Kind: Failing, Stack: "a"}}, c.faults...)
		if got := fmt.Sprintf("%d requests, %d posted: %v", d.requests, len(d.posted), d.err); got != c.want {
			t.Errorf("%s: got %s, want %s", c.format, got, c.want)
		}
	}
}
