// Package funcs holds the functions of the Terraform language that depend on
// nothing but their arguments.
//
// A function fails only where Terraform's does, because try and can turn a
// failure into a value. Where in doubt it gives an unknown value.
package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Secret is the cty mark of what is sensitive or ephemeral.
type Secret struct{}

// Lookup returns a function by name. For one that is impure or not
// implemented, it returns false and a function that gives an unknown value.
func Lookup(name string) (function.Function, bool) {
	if f, ok := table[name]; ok {
		return f, true
	}
	return unknownFunc, false
}

var table = map[string]function.Function{
	"abs":             stdlib.AbsoluteFunc,
	"alltrue":         quantifier(false),
	"anytrue":         quantifier(true),
	"base64decode":    base64DecodeFunc,
	"base64encode":    transform(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
	"base64sha256":    digest(sha256.New, base64.StdEncoding.EncodeToString),
	"base64sha512":    digest(sha512.New, base64.StdEncoding.EncodeToString),
	"can":             tryfunc.CanFunc,
	"ceil":            stdlib.CeilFunc,
	"chomp":           stdlib.ChompFunc,
	"chunklist":       stdlib.ChunklistFunc,
	"cidrhost":        cidrHostFunc,
	"cidrsubnet":      cidrSubnetFunc,
	"coalesce":        coalesceFunc,
	"coalescelist":    stdlib.CoalesceListFunc,
	"compact":         stdlib.CompactFunc,
	"concat":          stdlib.ConcatFunc,
	"contains":        containsFunc,
	"csvdecode":       stdlib.CSVDecodeFunc,
	"distinct":        distinctFunc,
	"element":         withShortcut(stdlib.ElementFunc, elementShortcut),
	"endswith":        predicate(strings.HasSuffix),
	"flatten":         stdlib.FlattenFunc,
	"floor":           stdlib.FloorFunc,
	"format":          stdlib.FormatFunc,
	"formatdate":      stdlib.FormatDateFunc,
	"formatlist":      stdlib.FormatListFunc,
	"indent":          stdlib.IndentFunc,
	"index":           indexFunc,
	"join":            stdlib.JoinFunc,
	"jsondecode":      stdlib.JSONDecodeFunc,
	"jsonencode":      stdlib.JSONEncodeFunc,
	"keys":            stdlib.KeysFunc,
	"length":          withShortcut(lengthFunc, lengthShortcut),
	"log":             stdlib.LogFunc,
	"lookup":          withShortcut(lookupFunc, lookupShortcut),
	"lower":           stdlib.LowerFunc,
	"max":             stdlib.MaxFunc,
	"md5":             digest(md5.New, hex.EncodeToString),
	"merge":           stdlib.MergeFunc,
	"min":             stdlib.MinFunc,
	"nonsensitive":    nonsensitiveFunc,
	"one":             oneFunc,
	"parseint":        stdlib.ParseIntFunc,
	"pow":             stdlib.PowFunc,
	"range":           stdlib.RangeFunc,
	"regex":           stdlib.RegexFunc,
	"regexall":        stdlib.RegexAllFunc,
	"replace":         replaceFunc,
	"reverse":         stdlib.ReverseListFunc,
	"sensitive":       sensitiveFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setproduct":      stdlib.SetProductFunc,
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"sha1":            digest(sha1.New, hex.EncodeToString),
	"sha256":          digest(sha256.New, hex.EncodeToString),
	"sha512":          digest(sha512.New, hex.EncodeToString),
	"signum":          stdlib.SignumFunc,
	"slice":           stdlib.SliceFunc,
	"sort":            stdlib.SortFunc,
	"split":           stdlib.SplitFunc,
	"startswith":      predicate(strings.HasPrefix),
	"strcontains":     predicate(strings.Contains),
	"strrev":          stdlib.ReverseFunc,
	"substr":          stdlib.SubstrFunc,
	"sum":             sumFunc,
	"timeadd":         stdlib.TimeAddFunc,
	"title":           stdlib.TitleFunc,
	"tobool":          stdlib.MakeToFunc(cty.Bool),
	"tolist":          toCollection(cty.List(cty.DynamicPseudoType)),
	"tomap":           toCollection(cty.Map(cty.DynamicPseudoType)),
	"tonumber":        stdlib.MakeToFunc(cty.Number),
	"toset":           toCollection(cty.Set(cty.DynamicPseudoType)),
	"tostring":        stdlib.MakeToFunc(cty.String),
	"trim":            stdlib.TrimFunc,
	"trimprefix":      stdlib.TrimPrefixFunc,
	"trimspace":       stdlib.TrimSpaceFunc,
	"trimsuffix":      stdlib.TrimSuffixFunc,
	"try":             tryfunc.TryFunc,
	"upper":           stdlib.UpperFunc,
	"urlencode":       transform(url.QueryEscape),
	"values":          stdlib.ValuesFunc,
	"zipmap":          stdlib.ZipmapFunc,
}

func init() {
	for name, f := range table {
		if forecast := forecasts[name]; forecast != nil {
			f = bounded(f, forecast)
		}
		table[name] = converting(f)
	}
}

// Parameters that several functions share. Unless one allows it, cty handles
// an unknown or marked argument and refuses a null one.
var (
	text     = function.Parameter{Type: cty.String}
	number   = function.Parameter{Type: cty.Number}
	value    = function.Parameter{Type: cty.DynamicPseudoType}
	anything = function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true}
)

type implementation func(args []cty.Value) (cty.Value, error)

func define(impl implementation, params ...function.Parameter) function.Function {
	return variadic(impl, nil, params...)
}

func variadic(impl implementation, rest *function.Parameter, params ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params:   params,
		VarParam: rest,
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

var unknownFunc = variadic(func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil }, &anything)

var sensitiveFunc = define(func(args []cty.Value) (cty.Value, error) { return args[0].Mark(Secret{}), nil }, anything)

// nonsensitiveFunc removes the mark, as in Terraform. Modules use it
// to derive for_each and count from sensitive values.
var nonsensitiveFunc = define(func(args []cty.Value) (cty.Value, error) {
	unmarked, _ := args[0].Unmark()
	return unmarked, nil
}, anything)
