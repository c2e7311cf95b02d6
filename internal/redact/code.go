package redact

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Lines says what the lines of a file hold, by their number.
type Lines struct{ Secrets, Comments map[int]bool }

// Lines finds the secrets in a file of code or of variables, which must parse. A reference to a secret is none.
func (r *Redactor) Lines(code *config.Tree, name string, source []byte) Lines {
	s := lineSearch{Redactor: r, Lines: Lines{map[int]bool{}, map[int]bool{}}, modules: code.Modules()}
	if strings.HasSuffix(name, ".json") {
		object, _ := hcljson.ParseExpression(source, name)
		s.expression(object, nil, false)
		return s.Lines
	}
	tokens, _ := hclsyntax.LexConfig(source, name, hcl.InitialPos)
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment {
			continue
		}
		mark(s.Comments, token.Range)
		if comment := string(token.Bytes); r.Text(comment) != comment {
			mark(s.Secrets, token.Range)
		}
	}
	file, _ := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	if body, ok := file.Body.(*hclsyntax.Body); ok {
		s.body(body, nil, "")
	}
	return s.Lines
}

type lineSearch struct {
	*Redactor
	Lines
	modules []*config.Module
}

// mark leaves out the line after a token that ends with its own.
func mark(lines map[int]bool, at hcl.Range) {
	for line := at.Start.Line; line < at.End.Line || line == at.End.Line && (at.End.Column > 1 || line == at.Start.Line); line++ {
		lines[line] = true
	}
}

// body is given the name of the variable that it declares, if it does.
func (s lineSearch) body(b *hclsyntax.Body, shape *value.Shape, variable string) {
	members := map[string]hcl.Expression{}
	for name, argument := range b.Attributes {
		if name == "default" && variable != "" {
			name = variable
		}
		members[name] = argument.Expr
	}
	s.members(members, shape, false)
	for _, block := range b.Blocks {
		switch labels := block.Labels; {
		case block.Type == "variable" && len(labels) == 1:
			s.body(block.Body, nil, labels[0])
		case block.Type == "resource" && len(labels) == 2:
			s.body(block.Body, s.schemas.shapeOf("", addr.Managed, labels[0]), "")
		case block.Type == "dynamic" && len(labels) == 1:
			s.body(block.Body, elementOf(shape.Child(labels[0])), "")
		case block.Type == "content":
			s.body(block.Body, shape, "")
		default:
			s.body(block.Body, elementOf(shape.Child(block.Type)), "")
		}
	}
}

func elementOf(blocks *value.Shape) *value.Shape {
	if blocks.Kind() == value.Object {
		return blocks
	}
	return blocks.Child("")
}

// members judges each by its name, by the label beside it, by the schema and by the variable that it may set.
func (s lineSearch) members(members map[string]hcl.Expression, shape *value.Shape, secret bool) {
	written := map[string]any{}
	for name, expr := range members {
		written[name] = writtenValue(expr)
	}
	for name, expr := range members {
		isVariable := shape == nil && slices.ContainsFunc(s.modules, func(m *config.Module) bool { return m.IsSensitive(name) })
		s.expression(expr, shape.Child(name), secret || isVariable || shape.Child(name).Traits().Sensitive || s.byName(written, name) > 0)
	}
}

// writtenValue has [config.UnknownText] for all that is not written out.
func writtenValue(expr hcl.Expression) any {
	v, diags := expr.Value(nil)
	if diags.HasErrors() {
		return config.UnknownText
	}
	return config.Approximate(v)
}

// expression marks its literals that are secrets, or with secret all of them.
func (s lineSearch) expression(expr hcl.Expression, shape *value.Shape, secret bool) {
	pairs, notObject := hcl.ExprMap(expr)
	items, notList := hcl.ExprList(expr)
	native, isNative := expr.(hclsyntax.Expression)
	written := writtenValue(expr)
	switch {
	case !notObject.HasErrors():
		members := map[string]hcl.Expression{}
		for _, pair := range pairs {
			s.expression(pair.Key, nil, false)
			name := textOf(writtenValue(pair.Key))
			for members[name] != nil { // keys that are computed all read alike
				name = "_" + name
			}
			members[name] = pair.Value
		}
		s.members(members, shape, secret)
	case !notList.HasErrors():
		list, _ := written.([]any)
		for i, item := range items {
			s.expression(item, shape.Child(""), secret || list != nil && s.byFlag(list, i) > 0)
		}
	case written != config.UnknownText || !isNative:
		if secret && canBeSecret(written) || s.holdsSecret("", written) {
			mark(s.Secrets, expr.Range())
		}
	default:
		for _, operand := range config.Operands(native) {
			s.expression(operand, nil, secret && !selects(native, operand))
		}
	}
}

// selects reports whether an operand only chooses among values, as a key or a condition does.
func selects(expr, operand hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		return operand == e.Key
	case *hclsyntax.ConditionalExpr:
		return operand == e.Condition
	case *hclsyntax.FunctionCallExpr:
		return e.Name == "lookup" && len(e.Args) > 1 && operand == e.Args[1]
	default:
		return false
	}
}
