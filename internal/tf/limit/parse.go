package limit

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// These are HCL's own parsers, but refuse source that is past a limit. See [Refusal].

// ParseFile reads JSON syntax where the name ends in .json. With a refusal, the file is empty.
func ParseFile(source []byte, name string) (*hcl.File, hcl.Diagnostics) {
	if !strings.HasSuffix(name, ".json") {
		return ParseConfig(source, name)
	}
	source = WithoutBOM(source)
	if diags := checkJSON(source, name); diags != nil {
		return &hcl.File{Body: hcl.EmptyBody()}, diags
	}
	return hcljson.Parse(source, name)
}

// ParseConfig reads a file in native syntax. Its body is always an [hclsyntax.Body].
func ParseConfig(source []byte, name string) (*hcl.File, hcl.Diagnostics) {
	source = WithoutBOM(source)
	if diags := checkNative(hclsyntax.LexConfig, source, name, hcl.InitialPos, true); diags != nil {
		return &hcl.File{Body: &hclsyntax.Body{}}, diags
	}
	return hclsyntax.ParseConfig(source, name, hcl.InitialPos)
}

// ParseJSONExpression reads a file in JSON syntax as one value.
func ParseJSONExpression(source []byte, name string) (hcl.Expression, hcl.Diagnostics) {
	source = WithoutBOM(source)
	if diags := checkJSON(source, name); diags != nil {
		return refused(diags)
	}
	return hcljson.ParseExpression(source, name)
}

// ParseExpression reads an expression in native syntax.
func ParseExpression(source []byte, name string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := checkNative(hclsyntax.LexExpression, source, name, start, false); diags != nil {
		return refused(diags)
	}
	return hclsyntax.ParseExpression(source, name, start)
}

func refused(diags hcl.Diagnostics) (hclsyntax.Expression, hcl.Diagnostics) {
	return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: *diags[0].Subject}, diags
}

func refuse(limit Error, name string, line int) hcl.Diagnostics {
	at := hcl.Pos{Line: line, Column: 1}
	return hcl.Diagnostics{{
		Severity: hcl.DiagError, Summary: "the text " + string(limit),
		Subject: &hcl.Range{Filename: name, Start: at, End: at}, Extra: limit,
	}}
}

// Fix is what to do about a [Refusal].
const Fix = "check that it is the right file, and split it or the expression"

// Refusal returns the limit for which a parser refused its source, if it did, and where that was passed.
func Refusal(diags hcl.Diagnostics) (at hcl.Range, passed error) {
	for _, diag := range diags {
		if limit, isLimit := diag.Extra.(Error); isLimit {
			return *diag.Subject, limit
		}
	}
	return hcl.Range{}, nil
}

// passedBy returns the limit that made a call of a function fail, if one did.
func passedBy(diags hcl.Diagnostics) (limit Error, passed bool) {
	for _, diag := range diags {
		if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diag); ok {
			if limit, passed = errors.AsType[Error](call.FunctionCallError()); passed {
				break
			}
		}
	}
	return limit, passed
}
