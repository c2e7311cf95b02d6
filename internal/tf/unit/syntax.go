package unit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// block is a file or a block in it, in either syntax.
type block struct {
	kind, label string
	at          hcl.Range
	args        map[string]hcl.Expression
	blocks      []*block
}

func (b *block) children(kind string) []*block {
	return slices.DeleteFunc(slices.Clone(b.blocks), func(child *block) bool { return child.kind != kind })
}

type parsedFile struct {
	*block
	source []byte
	err    error
}

// SyntaxError is a file that does not parse. It quotes none of it, as that may be a secret.
type SyntaxError struct {
	Pos     config.Pos
	Summary string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s: %s; correct the syntax there (`terragrunt hcl validate` shows the details)", e.Pos, e.Summary)
}

// LimitError is a file or an expression that is past a limit.
type LimitError struct {
	Pos   config.Pos
	Cause string
}

func (e *LimitError) Error() string { return fmt.Sprintf("%s: %s; %s", e.Pos, e.Cause, limit.Fix) }

func limitError(what string, at hcl.Range, passed error) *LimitError {
	return &LimitError{config.Pos{File: at.Filename, Line: at.Start.Line}, what + " " + passed.Error()}
}

func (r *Reader) parse(name string) parsedFile {
	name = r.Locate(name)
	file, ok := r.parsed[name]
	if !ok {
		file.source, file.err = r.files.ReadFile(name)
		if errors.Is(file.err, limit.ErrFileSize) {
			file.err = limitError("the file", hcl.Range{Filename: name, Start: hcl.InitialPos}, limit.ErrFileSize)
		} else if file.err == nil {
			file.source = limit.WithoutBOM(file.source)
			file.block, file.err = parseSource(name, file.source)
		}
		r.parsed[name] = file
	}
	return file
}

func parseSource(name string, source []byte) (*block, error) {
	top := &block{at: hcl.Range{Filename: name, Start: hcl.InitialPos}}
	if strings.HasSuffix(name, ".json") {
		object, diags := limit.ParseJSONExpression(source, name)
		if diags.HasErrors() {
			return nil, syntaxError(name, diags[0])
		}
		return top.readJSON(object), nil
	}
	file, diags := limit.ParseConfig(source, name)
	if body, ok := file.Body.(*hclsyntax.Body); ok && !diags.HasErrors() {
		return top.readNative(body), nil
	}
	return nil, syntaxError(name, diags[0])
}

func syntaxError(name string, diag *hcl.Diagnostic) error {
	if at, passed := limit.Refusal(hcl.Diagnostics{diag}); passed != nil {
		return limitError("the text", at, passed)
	}
	return &SyntaxError{config.Pos{File: name, Line: cmp.Or(diag.Subject, &hcl.Range{Start: hcl.InitialPos}).Start.Line}, diag.Summary}
}

func (b *block) readNative(body *hclsyntax.Body) *block {
	b.args = map[string]hcl.Expression{}
	for name, arg := range body.Attributes {
		b.args[name] = arg.Expr
	}
	for _, child := range body.Blocks {
		inner := &block{kind: child.Type, label: strings.Join(child.Labels, "."), at: child.DefRange()}
		b.blocks = append(b.blocks, inner.readNative(child.Body))
	}
	return b
}

// labelled has the kinds of block that are read, and says which of them take a label.
var labelled = map[string]bool{
	"locals": false, "terraform": false, "remote_state": false, "dependencies": false,
	"include": true, "dependency": true, "generate": true, "feature": true, "extra_arguments": true,
}

func (b *block) readJSON(object hcl.Expression) *block {
	b.args = membersOf(object)
	for _, kind := range slices.Sorted(maps.Keys(b.args)) {
		hasLabel, isBlock := labelled[kind]
		if !isBlock || b.kind != "" && b.kind != "terraform" {
			continue
		}
		bodies := membersOf(b.args[kind])
		if !hasLabel || kind == "include" && bodies["path"] != nil {
			bodies = map[string]hcl.Expression{"": b.args[kind]}
		}
		for _, label := range slices.Sorted(maps.Keys(bodies)) {
			b.blocks = append(b.blocks, (&block{kind: kind, label: label, at: bodies[label].Range()}).readJSON(bodies[label]))
		}
		delete(b.args, kind)
	}
	return b
}

// membersOf returns those of an object that is written out, by their constant names.
func membersOf(object hcl.Expression) map[string]hcl.Expression {
	members := map[string]hcl.Expression{}
	pairs, _ := hcl.ExprMap(object) // anything else has none
	for _, pair := range pairs {
		if key, diags := limit.Constant(pair.Key); !diags.HasErrors() {
			members[textOf(key)] = pair.Value
		}
	}
	return members
}

// textOf returns "" for null, and [config.UnknownText] for what is not known to be a text.
func textOf(v cty.Value) string {
	text, err := convert.Convert(v, cty.String)
	switch {
	case err != nil || !text.IsKnown():
		return config.UnknownText
	case text.IsNull():
		return ""
	}
	return text.AsString()
}

// isKnown reports whether a text from [textOf] says something.
func isKnown(text string) bool { return text != "" && !strings.Contains(text, config.UnknownText) }

// textsOf reads a list. One that is not known has a single unknown text.
func textsOf(list cty.Value) (texts []string) {
	if list.IsNull() {
		return nil
	}
	if !list.IsKnown() || !list.CanIterateElements() {
		return []string{config.UnknownText}
	}
	for _, element := range list.AsValueSlice() {
		texts = append(texts, textOf(element))
	}
	return texts
}

// entriesOf reads an object or a map, and reports false for anything else.
func entriesOf(v cty.Value) (map[string]cty.Value, bool) {
	if !v.IsKnown() || v.IsNull() || !v.Type().IsObjectType() && !v.Type().IsMapType() {
		return nil, false
	}
	return v.AsValueMap(), true
}
