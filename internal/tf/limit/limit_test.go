package limit_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfstrata/tfstrata/internal/tf/config/funcs"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

func TestNestingOfEveryKindIsRefused(t *testing.T) {
	for _, shape := range [][3]string{
		{"[", "", "]"}, {"(", "1", ")"}, {"{a=", "1", "}"}, {`"${`, "1", `}"`}, {"<<E\n${", "1", "}\nE\n"}, {"f(", "", ")"},
		{"!", "a", ""}, {"-", "a", ""}, {"", "a", "+a"}, {"", "a", "||a"}, {"a?b:", "c", ""}, {"", "a", "[b]"}, {"", "a", "[*]"}, {"", "a", "[b].c"},
	} {
		for n, want := range map[int]error{300: nil, limit.Depth + 2: limit.ErrDepth} {
			source := "x = " + strings.Repeat(shape[0], n) + shape[1] + strings.Repeat(shape[2], n) + "\n"
			_, diags := limit.ParseFile([]byte(source), "a.tf")
			if _, passed := limit.Refusal(diags); !errors.Is(passed, want) || want == nil && diags.HasErrors() {
				t.Errorf("%q, %d times: %v", shape, n, diags)
			}
		}
	}
	many := func(text string) string { return strings.Repeat(text, limit.Depth+1) }
	for name, source := range map[string]string{
		"blocks.tf":      many("a {\n") + many("}\n"),
		"directives.tf":  `x = "` + many("%{if a}") + many("%{endif}") + `"`,
		"lines.tf":       "x = {for a in b: a => 1" + many("\n+1") + "}",
		"chains.tf":      "x = " + strings.Repeat("(", 50) + "1" + strings.Repeat(strings.Repeat("+1", 50)+")", 50),
		"unclosed.tf":    "x = " + many("[)"),
		"values.tf.json": many("["),
		"string.tf.json": `{"a": "${` + many(`\u005b`) + `}"}`,
	} {
		_, diags := limit.ParseFile([]byte(source), name)
		if _, passed := limit.Refusal(diags); !errors.Is(passed, limit.ErrDepth) {
			t.Errorf("%s: %v", name, diags)
		}
	}
}

func TestWhatIsLongAndFlatIsNotRefused(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 2*limit.Depth) }
	for _, source := range []string{
		"x = [" + many("-a[b] + 1,\n") + "]",
		"x = {\n" + many("a : -1 # why\n") + "}",
		many("a {\n b = !c\n}\n"),
		`x = "` + many("%{if a}${b + 1}%{else}[%{endif}") + `"`,
		"x = <<E\n" + many("([{ ${a}\n") + "E\n",
		many("# ((\n"),
	} {
		if _, diags := limit.ParseFile([]byte(source), "a.tf"); diags.HasErrors() {
			t.Errorf("%.30q: %v", source, diags)
		}
	}
}

func evaluate(t *testing.T, text string) (hclsyntax.Expression, *hcl.EvalContext) {
	t.Helper()
	expr, diags := limit.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	ctx := &hcl.EvalContext{Functions: map[string]function.Function{}, Variables: map[string]cty.Value{
		"secret": cty.StringVal("a").Mark(funcs.Secret{}), "unknown": cty.UnknownVal(cty.String), "mega": cty.StringVal(strings.Repeat(" ", 1<<20)),
	}}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			ctx.Functions[call.Name], _ = funcs.Lookup(call.Name)
		}
		return nil
	})
	return expr, ctx
}

func TestTheMeterChangesNoValue(t *testing.T) {
	for _, text := range []string{
		`{a = 1, "b" = -2, (secret) = null, null = 3}`, `{for i, a in ["x", "x"] : a => i... if i >= 0}`, `[{a = [{b = 1}]}][*].a[*].b`,
		`"%{for a in [1, 2]}${a}%{if a > 1}!%{endif}%{endfor}"`, `"${[secret]}"`, `"a${unknown}"`, `try({}.a, [1][0 + 0])`, `can(1 + "a")`,
		`false && unknown`, `true ? 1 : "a"`, `max([1, 2]...)`, `{a.b = 1}`, `format("%5s", secret)`, `join("-", [unknown])`, `concat(null)`,
	} {
		expr, ctx := evaluate(t, text)
		want, wantDiags := expr.Value(ctx)
		got, diags, err := new(limit.Meter).Value(expr, ctx)
		if err != nil || !got.RawEquals(want) || diags.HasErrors() != wantDiags.HasErrors() {
			t.Errorf("%s is %#v (%v, %v), want %#v", text, got, diags, err, want)
		}
	}
}

func TestTryDoesNotSwallowALimit(t *testing.T) {
	for _, text := range []string{
		`setproduct(range(1000), range(1000), range(1000))`, `format("%999999999d", 1)`, `format("%.999999999f", 1)`, `format("%d", "1e600000000")`,
		`formatlist("%9999999d", range(1000))`, `indent(999999999, "a\nb")`, `join(mega, range(1000))`, `replace(mega, " ", mega)`, `replace(mega, "/ /", mega)`,
		`split("", "${mega}${mega}")`, `jsondecode(replace(mega, " ", "["))`, `[for i in range(100) : mega]`, `"%{for i in range(1000)}${mega}%{endfor}"`,
		`"a${1e600000000}"`, `1e999999999`, `{a = 1}[1e600000000]`, `1e1000 * 1e1000`, `distinct(split("", substr(mega, 0, 30000)))`,
		`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : a.nothing]]]`,
	} {
		expr, ctx := evaluate(t, "try("+text+", 1)")
		value, _, err := new(limit.Meter).Value(expr, ctx)
		if _, isLimit := errors.AsType[limit.Error](err); !isLimit || value.IsKnown() {
			t.Errorf("%s: %v", text, err)
		}
	}
}
