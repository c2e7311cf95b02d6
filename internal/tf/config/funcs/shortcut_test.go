package funcs

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestShortcutsKeepMarksAndUnknowns(t *testing.T) {
	secret := func(v cty.Value) cty.Value { return v.Mark(Secret{}) }
	for text, want := range map[string]cty.Value{
		`lookup(sensitive({a = "x"}), "a")`:           secret(cty.StringVal("x")),
		`lookup(sensitive(tomap({a = "x"})), "b", 1)`: secret(cty.StringVal("1")),
		`lookup({a = sensitive("x"), b = "y"}, "a")`:  secret(cty.StringVal("x")),
		`lookup({a = sensitive("x"), b = "y"}, "b")`:  cty.StringVal("y"),
		`lookup({a = "x"}, sensitive("a"))`:           secret(cty.StringVal("x")),
		`lookup({a = "x", b = unknown}, "a")`:         cty.StringVal("x"),
		`lookup({a = "x"}, unknown, "d")`:             cty.DynamicVal,
		`lookup(unknown, "a", "d")`:                   cty.DynamicVal,
		`lookup([{a = "x"}, "a"]...)`:                 cty.StringVal("x"),
		`try(lookup({}.missing, "a", "d"), "fails")`:  cty.StringVal("fails"),
		`element(sensitive(["x", "y"]), "3")`:         secret(cty.StringVal("y")),
		`element(["x", "y"], sensitive(0))`:           secret(cty.StringVal("x")),
		`element(["x", "y"], unknown)`:                cty.DynamicVal,
		`length(sensitive([unknown]))`:                secret(cty.NumberIntVal(1)),
		`length({a = sensitive("x")})`:                cty.NumberIntVal(1),
	} {
		if got := evaluate(t, text); !got.RawEquals(want) {
			t.Errorf("%s = %#v, want %#v", text, got, want)
		}
	}
}
