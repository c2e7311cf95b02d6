package limit

import (
	"math/rand/v2"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomType(r *rand.Rand, depth int) cty.Type {
	if depth == 0 {
		return pick(r, cty.String, cty.Number, cty.Bool, cty.DynamicPseudoType)
	}
	inner := randomType(r, depth-1)
	return pick(r, cty.List(inner), cty.Set(inner), cty.Map(inner), cty.DynamicPseudoType,
		cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": inner, "b": inner}, []string{"b"}))
}

// randomValue is a literal that mostly suits the type.
func randomValue(r *rand.Rand, kind cty.Type, depth int) cty.Value {
	switch r.IntN(24) {
	case 0:
		return pick(r, cty.DynamicVal, cty.UnknownVal(cty.String), cty.NullVal(cty.DynamicPseudoType), cty.NullVal(cty.String), cty.True)
	case 1:
		if value := randomValue(r, kind, depth); !value.IsNull() { // cty drops the mark of a null
			return value.Mark("secret")
		}
	}
	if depth == 0 {
		return pick(r, cty.StringVal("1"), cty.StringVal("2"), cty.StringVal("true"), cty.NumberIntVal(1))
	}
	inner := cty.DynamicPseudoType
	if kind.IsCollectionType() {
		inner = kind.ElementType()
	} else if kind.IsObjectType() {
		inner = kind.AttributeType("a")
	}
	var elements []cty.Value
	byName := map[string]cty.Value{}
	for _, name := range []string{"a", "b", "c"}[:r.IntN(4)] {
		byName[name] = randomValue(r, inner, depth-1)
		elements = append(elements, byName[name])
	}
	if kind.IsListType() || kind.IsSetType() {
		return cty.TupleVal(elements)
	}
	return cty.ObjectVal(byName)
}

func TestConvertAgreesWithCty(t *testing.T) {
	converted := 0
	for seed := range uint64(20_000) {
		r := rand.New(rand.NewPCG(seed, 0))
		depth := 1 + r.IntN(3)
		kind := randomType(r, depth)
		value := randomValue(r, kind, depth)
		want, wantErr := convert.Convert(value, kind)
		got, err := Convert(value, kind)
		if (err == nil) != (wantErr == nil) || err == nil && !got.RawEquals(want) {
			t.Fatalf("seed %d: %#v as %#v\n got %#v, %v\nwant %#v, %v", seed, value, kind, got, err, want, wantErr)
		}
		if err == nil {
			converted++
		}
	}
	if converted < 10_000 {
		t.Errorf("only %d values suit their type", converted)
	}
}

func TestAConditionalWithAnEmptyResultAgreesWithHCL(t *testing.T) {
	for seed := range uint64(20_000) {
		r := rand.New(rand.NewPCG(seed, 1))
		text := pick(r, `on ? value : []`, `on ? [] : value`, `on ? value : {}`, `on ? {} : value`)
		expr, _ := hclsyntax.ParseExpression([]byte(text), "test", hcl.InitialPos)
		depth := 1 + r.IntN(3)
		ctx := &hcl.EvalContext{Variables: map[string]cty.Value{
			"on": pick(r, cty.True, cty.False, cty.UnknownVal(cty.Bool)), "value": randomValue(r, randomType(r, depth), depth),
		}}
		want, wantDiags := expr.Value(ctx)
		got, diags, err := new(Meter).Value(expr, ctx)
		if err != nil || diags.HasErrors() != wantDiags.HasErrors() || !diags.HasErrors() && !got.RawEquals(want) {
			t.Fatalf("seed %d: %s with %#v\n got %#v, %v\nwant %#v, %v", seed, text, ctx.Variables, got, diags, want, wantDiags)
		}
	}
}
