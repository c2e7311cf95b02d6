package query

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/state"
)

const snapshot = `{"version":4,"serial":1,"lineage":"l","resources":[
{"mode":"managed","type":"db","name":"a","instances":[
  {"index_key":"CANARY-marked","attributes":{"id":"1","big":123456789012345678901234567890,"copy":"x CANARY-marked","ports":[1,2]},"dependencies":["env.b"]},
  {"index_key":"two","status":"tainted","attributes":{"id":"2","pin":"CANARY-marked"},"sensitive_attributes":[[{"type":"get_attr","value":"pin"}]]}]},
{"mode":"managed","type":"env","name":"b","module":"module.m[0]","instances":[
  {"index_key":0,"deposed":"aa","attributes":{"name":"DB_PASSWORD","value":"CANARY"}},{"index_key":1}]}]}`

// run returns what an expression prints, and how often it read the state again.
func run(t *testing.T, expression string, keep bool) (printed string, rereads int) {
	t.Helper()
	q, err := Compile(expression)
	if err != nil {
		t.Fatal(err)
	}
	stack := capture.New(capture.Request{Target: "-", Stdin: strings.NewReader(snapshot)})
	in := q.NewInput()
	stack.Scan(t.Context(), func(object *state.Object) {
		if keep {
			in.Visit(t.Context(), object)
		}
	})
	var out bytes.Buffer
	in.State, in.Redactor = stack.State, facts.New(stack.Stack, stack.Secrets).Secrets()
	in.Revisit = func(_ context.Context, visit func(*state.Object, []byte) bool) error {
		rereads++
		return capture.Revisit(t.Context(), stack.Reread, stack.State, visit)
	}
	err = q.Print(t.Context(), &out, []*Input{in}, false)
	return fmt.Sprint(out.String(), err), rereads
}

func TestShortcutsChangeNoResult(t *testing.T) {
	expressions := []string{
		`.[]`, `.[].address`, `.[].attributes.ports[0]`, `.[].attributes.ports[]`, `.[].attributes.ports[]?`, `.[][.[0].name]`, `.[][]`,
		`length`, `length | . + 1`, `.[] as $x | $x.type`, `def map(f): 1; map(.)`, `.[] | .type, halt`, `.[0], .[] | .type`, `[.[]] | .[1]`,
	}
	for _, f := range []string{
		`select(.address == "db.a[\"two\"]")`, `select(.key == "CANARY-marked")`, `select(.key == "(sensitive)") | .attributes`,
		`select(.address | test("env")) | .attributes.value`, `select(.type == "db" and .attributes.id == "2") | .key`,
		`select(.type == "db" or .attributes.name) | .key`, `select(.key + 1 > 0) | .name`, `select(.tainted, true) | .id`, `select(.nothing)`,
		`{address, v: .attributes["value"], (.type): .deposed, "mode"}`, `"\(.module) \(.attributes.copy)"`, `.attributes.big + 1`,
		`.attributes[.attributes | keys[0] // "id"]`, `[.dependencies[], .provider] | length`, `.type as $t | .name + $t`, `.name = 1`,
		`select(.type == "db") | keys`, `(select(.tainted)) // 0`, `.attributes | .id`, `.attributes.id | tonumber`, `@base64 "\(.attributes.pin)"`,
		`label $out | .name, break $out`, `def select(f): .mode; select(false)`, `. | .key`, `(.).key`, `.attributes.ports[:1]`, `..`,
	} {
		expressions = append(expressions, ".[] | "+f, "map("+f+")", "[.[] | "+f+"] | reverse")
	}
	for _, expression := range expressions {
		want, _ := run(t, ". | "+expression, true) // which no shortcut recognises
		for _, keep := range []bool{true, false} {
			if got, _ := run(t, expression, keep); got != want || strings.Contains(got, "CANARY") {
				t.Errorf("%s\n got %s\nwant %s", expression, got, want)
			}
		}
	}
}

func TestStateIsReadAgainOnlyForAttributes(t *testing.T) {
	for expression, want := range map[string]int{`.[].address`: 0, `length`: 0, `map(select(.type == "none"))`: 0, `.[].attributes.id`: 1, `first`: 1} {
		if _, got := run(t, expression, false); got != want {
			t.Errorf("%s read it %d more times, want %d", expression, got, want)
		}
		if _, got := run(t, expression, true); got != 0 {
			t.Errorf("%s read a small state again", expression)
		}
	}
}

func TestAReadingThatWasGivenUpLeavesNoAttributes(t *testing.T) {
	const expression = `.[].attributes.id`
	q, err := Compile(expression)
	if err != nil {
		t.Fatal(err)
	}
	in := q.NewInput()
	in.Visit(t.Context(), &state.Object{Attributes: []byte(`{"id":"of the first reading"}`)})
	stack := capture.New(capture.Request{Target: "-", Stdin: strings.NewReader(snapshot)})
	stack.Scan(t.Context(), func(object *state.Object) { in.Visit(t.Context(), object) })
	in.State = stack.State
	in.Revisit = func(ctx context.Context, visit func(*state.Object, []byte) bool) error {
		return capture.Revisit(ctx, stack.Reread, stack.State, visit)
	}
	var out bytes.Buffer
	err = q.Print(t.Context(), &out, []*Input{in}, false)
	if want := "\"1\"\n\"2\"\nnull\nnull\n"; out.String() != want || err != nil {
		t.Errorf("got %q, %v, want %q", &out, err, want)
	}
}
