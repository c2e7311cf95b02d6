package funcs

import (
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func evaluate(t *testing.T, text string) cty.Value {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(text), "test", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(text, diags)
	}
	value, diags := expr.Value(&hcl.EvalContext{Functions: table, Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
	if diags.HasErrors() {
		t.Fatal(text, diags)
	}
	return value
}

// Each call is wrapped in try, so that failures must agree as well.
func TestFunctionsAgreeWithConsole(t *testing.T) {
	source, err := os.ReadFile("testdata/calls.txt")
	if err != nil {
		t.Fatal(err)
	}
	for name := range maps.Keys(table) {
		if !strings.Contains(string(source), name+"(") {
			t.Errorf("no case calls %s", name)
		}
	}
	var cases []string
	for line := range strings.Lines(string(source)) {
		cases = append(cases, `jsonencode(try(`+strings.TrimSpace(line)+`, "fails"))`)
	}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := tftest.NewStack(t, bin, map[string]string{"main.tf": "locals {\nall = [\n" + strings.Join(cases, ",\n") + "\n]\n}"})
		console := exec.CommandContext(t.Context(), bin.Path, "console")
		console.Dir, console.Env, console.Stdin = stack.Dir, stack.Env, strings.NewReader("local.all")
		out, err := console.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		for i, want := range evaluate(t, string(out)).AsValueSlice() {
			if got := evaluate(t, cases[i]); !got.RawEquals(want) {
				t.Errorf("%s = %#v, want %#v", cases[i], got, want)
			}
		}
	})
}

func TestUnknownArgumentsGiveNoAnswer(t *testing.T) {
	for _, call := range []string{
		`coalesce(unknown, "a")`, `coalesce("", unknown, "a")`, `lookup(unknown, "a", 1)`, `lookup({ a = 1 }, unknown, 1)`,
		`lookup(tomap({ a = 1 }), "b", unknown)`, `length(toset([unknown, "a"]))`, `one(toset([unknown, "a"]))`, `index([unknown, 1], 1)`,
		`sum([unknown])`, `alltrue([true, unknown])`, `anytrue([unknown])`, `contains([unknown], 1)`, `compact([unknown])`,
		`length(distinct([unknown, 1]))`, `length(flatten([unknown]))`, `length(merge(unknown, {}))`, `tostring(unknown)`, `toset(unknown)`,
		`length(concat(unknown, []))`, `keys(unknown)`, `contains(["a"], tostring(null))`,
		`cidrsubnet("010.0.0.0/8", 8, 1)`, `cidrhost("10.0.0.0/8", -1)`,
	} {
		if got := evaluate(t, `try(`+call+`, "fails")`); got.IsKnown() {
			t.Errorf("%s = %#v", call, got)
		}
	}
}

func TestSecretsStayMarked(t *testing.T) {
	for _, call := range []string{
		`lookup({ a = S }, "a")`, `lookup(sensitive({}), "a", 1)`, `lookup({}, "a", S)`, `lookup({ s = 1 }, S)`, `coalesce("", S)`,
		`one([S])`, `base64encode(S)`, `replace(S, "a", "b")`, `length(S)`, `tostring(S)`, `jsonencode([S])`, `try(S, 1)`,
	} {
		if !evaluate(t, strings.ReplaceAll(call, "S", `sensitive("s")`)).HasMark(Secret{}) {
			t.Errorf("%s is not marked", call)
		}
	}
}
