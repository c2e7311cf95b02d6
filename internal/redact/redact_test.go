package redact

import (
	"encoding/base64"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

const known = `hunter2 "&/ swordfish`

func redacted(r *Redactor, entry report.Drift) report.Drift {
	stack := &report.Stack{Drift: []report.Drift{entry}}
	r.Stack(stack)
	return stack.Drift[0]
}

func TestWhatIsWithheld(t *testing.T) {
	r := New()
	for _, secret := range []any{known, "abcd", true, "1", "98765"} {
		r.Learn("x", secret)
	}
	inBase64 := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, c := range []struct {
		path   string
		actual any
		secret bool
	}{
		{"description", "x" + known + "y", true},
		{"url", "https://host/?k=" + url.QueryEscape(known), true},
		{"policy", value.Encode(map[string]any{"k": known}), true},
		{"user_data", inBase64("#!/bin/sh\necho " + known), true},
		{"user_data", "#!/bin/sh\nexport DB_PASSWORD=other\n", true},
		{"config", "db:\n  apiKey: other\n", true},
		{"note", "pin abcd", true},
		{"dsn", "postgres://app:other@db/x", true},
		{"pem", "-----BEGIN EC PRIVATE KEY-----\nMHcCAQEE", true},
		{"master_password", "x", true},
		{`tags["GitHubToken"]`, "x", true},
		{`secrets["any"]`, "x", true},
		{"env", []any{map[string]any{"name": "API_KEY", "value": "x"}}, true},
		{"note", "abcde", false},
		{"enabled", true, false},
		{"count", "1", false},
		{"secret_id", "prod/db", false},
		{"kms_key_id", "alias/x", false},
		{"http_tokens", "optional", false},
		{"manage_master_user_password", true, false},
		{"policy", `{"Action":"secretsmanager:GetSecretValue","Resource":"arn:aws:secretsmanager:eu:1:secret:db"}`, false},
	} {
		entry := redacted(r, report.Drift{Path: c.path, Recorded: &report.Value{JSON: false}, Actual: &report.Value{JSON: c.actual}})
		if entry.Sensitive != c.secret || c.secret && (entry.Actual.JSON != report.Redacted || entry.Recorded.JSON != report.Redacted) {
			t.Errorf("%s = %q: got %s", c.path, c.actual, value.Encode(entry))
		}
	}
}

func TestDetailsOfASecretAreWithheld(t *testing.T) {
	document := func(password string) *report.Value {
		return &report.Value{JSON: `{"env":[{"name":"PASSWORD","value":"` + password + `"}]}`}
	}
	key := func(body string) *report.Value { return &report.Value{JSON: "-----BEGIN PRIVATE KEY-----\n" + body} }
	for _, entry := range []report.Drift{
		{Path: "task", Recorded: document("a"), Actual: document("b"), Details: []report.Detail{{Where: "env[0].value", Added: &report.Value{JSON: "b"}}}},
		{Path: "pem", Recorded: key("a"), Actual: key("b"), Details: []report.Detail{{Where: "line 2", Added: &report.Value{JSON: "b"}}}},
	} {
		if got := redacted(New(), entry); got.Details != nil {
			t.Errorf("got %s", value.Encode(got))
		}
	}
}

func TestSecretKeysLeaveAddresses(t *testing.T) {
	r := New()
	r.Learn("x", "s3cr3t-key")
	stack := &report.Stack{Findings: []report.Finding{{Address: `t.n["s3cr3t-key"]`}}, Destroy: &report.Destroy{Objects: []report.Doomed{{After: []string{`t.n["x-s3cr3t-key"]`}}}}}
	if r.Stack(stack); strings.Contains(value.Encode(stack), "s3cr3t") {
		t.Errorf("got %s", value.Encode(stack))
	}
}

// Two letters make secrets overlap and share prefixes.
func TestNoSecretSurvivesInText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "ab"[rng.IntN(2)]
		}
		return string(letters)
	}
	for range 500 {
		r := New()
		secrets := []string{word(8 + rng.IntN(4)), word(8 + rng.IntN(4)), word(8)}
		for _, secret := range secrets {
			r.Learn("x", secret)
		}
		text := r.Text(strings.Join(secrets, word(rng.IntN(4))))
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				t.Fatalf("%q is left in %q", secret, text)
			}
		}
	}
}
