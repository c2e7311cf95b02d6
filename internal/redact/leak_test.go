package redact

import (
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

func TestNoPartOfAReportLeaks(t *testing.T) {
	of := func(v any) *report.Value { return &report.Value{JSON: v} }
	inDocument := func(document, where string, removed any) []report.Drift {
		return []report.Drift{{Path: "policy", Actual: of(document), Details: []report.Detail{{Where: where, Removed: of(removed)}}}}
	}
	const deep = `manifest["data"].CANARY-key`
	for name, stack := range map[string]*report.Stack{
		"a key that looks secret":       {Findings: []report.Finding{{Address: `t.n["db://app:CANARY@host"]`}}},
		"a key spelled as an attribute": {Drift: []report.Drift{{Path: deep}}, Findings: []report.Finding{{Path: deep, Message: deep + " changed"}}},
		"such a key in the noise":       {Noise: &report.Noise{Items: []report.Place{{Path: deep}}}},
		"a key in a document":           {Drift: inDocument(`{"CANARY-key":{"role":"a"}}`, "CANARY-key.role", "b")},
		"deep under a name in a text":   {Drift: inDocument(`{"credentials":{"db":"a"}}`, "credentials.db", "CANARY")},
		"deep under a name":             {Drift: []report.Drift{{Path: `settings["credentials"].db`, Code: of("CANARY")}}},
		"the short value of a pair":     {Drift: []report.Drift{{Address: "t.n", Path: "env[0].value", Actual: of("CANARY")}}},
		"a reason for not evaluating":   {Ignores: []report.Ignore{{NotEvaluated: []report.Gap{{Why: "no file CANARY-key"}}}}},
		"code that an error quotes":     {Errors: []string{`on main.tf line 3:   secret_key = "CANARY other"`}},
		"a query that an error quotes":  {Errors: []string{`Get "https://host/state?ref=1&access_token=CANARY": refused`}},
	} {
		r := New()
		r.Learn("x", "CANARY-key")
		learner{r, "t.n"}.from(map[string]any{"env": []any{map[string]any{"name": "DB_PASSWORD", "value": "CANARY"}}}, nil, nil)
		if r.Stack(stack); strings.Contains(value.Encode(stack), "CANARY") {
			t.Errorf("%s: %s", name, value.Encode(stack))
		}
	}
}

func TestWhatOnlyResemblesASecretStays(t *testing.T) {
	for _, message := range []string{"failed to refresh token: InvalidGrant", "add --var db_password=VALUE", `secret_id = "prod/db"`} {
		if got := New().Text(message); got != message {
			t.Errorf("got %q", got)
		}
	}
	if entry := redacted(New(), report.Drift{Path: "secret[0].mode", Actual: &report.Value{JSON: "0644"}}); entry.Sensitive {
		t.Error("a member of a block that describes a secret is withheld")
	}
}

func TestMovesWithAWithheldKeyAreNotOffered(t *testing.T) {
	r := New()
	r.Learn("x", "CANARY-key")
	stack := &report.Stack{Moves: []report.Move{{From: "t.a[0]", To: `t.a["CANARY-key"]`}, {From: "t.b", To: "t.c"}}}
	if r.Stack(stack); len(stack.Moves) != 1 || stack.Moves[0].From != "t.b" {
		t.Errorf("got %v", stack.Moves)
	}
}
