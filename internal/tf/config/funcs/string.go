package funcs

import (
	"encoding/base64"
	"errors"
	"hash"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func transform(f func(string) string) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) { return cty.StringVal(f(args[0].AsString())), nil }, text)
}

func predicate(f func(s, part string) bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(f(args[0].AsString(), args[1].AsString())), nil
	}, text, text)
}

func digest(newHash func() hash.Hash, encode func([]byte) string) function.Function {
	return transform(func(s string) string {
		h := newHash()
		h.Write([]byte(s))
		return encode(h.Sum(nil))
	})
}

var base64DecodeFunc = define(func(args []cty.Value) (cty.Value, error) {
	decoded, err := base64.StdEncoding.DecodeString(args[0].AsString())
	if err != nil || !utf8.Valid(decoded) {
		return cty.NilVal, errors.New("not UTF-8 text in base64")
	}
	return cty.StringVal(string(decoded)), nil
}, text)

// replaceFunc takes a pattern between slashes as a regular expression.
var replaceFunc = define(func(args []cty.Value) (cty.Value, error) {
	if pattern, isPattern := patternIn(args[1].AsString()); isPattern {
		return stdlib.RegexReplace(args[0], cty.StringVal(pattern), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
}, text, text, text)

func patternIn(text string) (pattern string, isPattern bool) {
	if len(text) > 1 && strings.HasPrefix(text, "/") && strings.HasSuffix(text, "/") {
		return text[1 : len(text)-1], true
	}
	return "", false
}
