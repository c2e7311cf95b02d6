package redact

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Lines says what the lines of a file hold, by their number.
type Lines struct{ Secrets, Comments map[int]bool }

// Code finds the secrets in the files of one stack.
type Code struct {
	*Redactor
	modules []*config.Module
	// ingredients holds the names whose values a secret is made of, as by a template or a hash.
	ingredients map[ingredient]bool
}

// ingredient is a name, in whichever module. Its kind is "local", "var", or "" for a key of an object.
type ingredient struct{ kind, name string }

// InCode follows the secrets of some code back to what they are made of.
func (r *Redactor) InCode(tree *config.Tree) *Code {
	c := &Code{Redactor: r, modules: tree.Modules(), ingredients: map[ingredient]bool{}}
	for found := -1; found < len(c.ingredients); {
		found = len(c.ingredients)
		for name, source := range tree.Sources {
			if config.IsCode(path.Base(name)) {
				c.Lines(name, source, strings.HasSuffix(name, ".json"))
			}
		}
	}
	return c
}

// Lines finds those in a file of code, of variables or of data, which must parse. A reference to a secret is none.
func (c *Code) Lines(name string, source []byte, isJSON bool) Lines {
	s := lineSearch{Code: c, found: Lines{map[int]bool{}, map[int]bool{}}, isJSON: isJSON}
	source = limit.WithoutBOM(source)
	if isJSON {
		object, _ := limit.ParseJSONExpression(source, name)
		s.expression(object, nil, public)
		return s.found
	}
	tokens, _ := hclsyntax.LexConfig(source, name, hcl.InitialPos)
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment {
			continue
		}
		mark(s.found.Comments, token.Range)
		if comment := string(token.Bytes); c.Text(comment) != comment {
			mark(s.found.Secrets, token.Range)
		}
	}
	file, _ := limit.ParseConfig(source, name)
	body, _ := file.Body.(*hclsyntax.Body)
	for found := -1; body != nil && found < len(c.ingredients); { // a Terragrunt unit has locals of its own
		found = len(c.ingredients)
		s.body(body, nil, "var", "")
	}
	return s.found
}

type lineSearch struct {
	*Code
	found  Lines
	isJSON bool
}

// secrecy is what is known of an expression from where it stands.
type secrecy uint8

const (
	public secrecy = iota
	// goesIntoSecret values are secret unless they are plain, as the name of a stage is.
	goesIntoSecret
	secretItself
)

// mark leaves out the line after a token that ends with its own.
func mark(lines map[int]bool, at hcl.Range) {
	for line := at.Start.Line; line < at.End.Line || line == at.End.Line && (at.End.Column > 1 || line == at.Start.Line); line++ {
		lines[line] = true
	}
}

// body is given the kind of name that its arguments define, and the name of the variable that it declares, if it does.
func (s lineSearch) body(b *hclsyntax.Body, shape *value.Shape, kind, variable string) {
	members := map[string]hcl.Expression{}
	for name, argument := range b.Attributes {
		if name == "default" && variable != "" {
			name = variable
		}
		members[name] = argument.Expr
	}
	s.members(members, shape, kind, public)
	for _, block := range b.Blocks {
		switch labels := block.Labels; {
		case block.Type == "variable" && len(labels) == 1:
			s.body(block.Body, nil, "var", labels[0])
		case block.Type == "module":
			s.body(block.Body, nil, "var", "")
		case block.Type == "locals":
			s.body(block.Body, nil, "local", "")
		case block.Type == "resource" && len(labels) == 2:
			s.body(block.Body, s.schemas.shapeOf("", addr.Managed, labels[0]), "argument", "")
		case block.Type == "dynamic" && len(labels) == 1:
			s.body(block.Body, elementOf(shape.Child(labels[0])), "argument", "")
		case block.Type == "content":
			s.body(block.Body, shape, "argument", "")
		default:
			s.body(block.Body, elementOf(shape.Child(block.Type)), "argument", "")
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
func (s lineSearch) members(members map[string]hcl.Expression, shape *value.Shape, kind string, around secrecy) {
	written := map[string]any{}
	for name, expr := range members {
		written[name] = writtenValue(expr)
	}
	for name, expr := range members {
		own := around
		// An object's keys may be a unit's inputs, and in JSON syntax anything.
		if s.ingredients[ingredient{kind, name}] || kind == "" && (s.ingredients[ingredient{"var", name}] || s.isJSON && s.ingredients[ingredient{"local", name}]) {
			own = max(own, goesIntoSecret)
		}
		isVariable := shape == nil && slices.ContainsFunc(s.modules, func(m *config.Module) bool { return m.IsSensitive(name) })
		if isVariable || shape.Child(name).Traits().Sensitive || s.byName(written, name) > 0 {
			own = secretItself
		}
		s.expression(expr, shape.Child(name), own)
	}
}

// noteIngredient takes the last name of a reference, which may lead into a map or an element of one.
func (s lineSearch) noteIngredient(reference hcl.Traversal) {
	steps := config.Steps(reference)
	switch root := reference.RootName(); {
	case len(steps) == 2 && (root == "local" || root == "var"):
		s.ingredients[ingredient{root, steps[1].Attr}] = true
	case len(steps) == 2 && root == "each" && steps[1].Attr == "value":
		s.ingredients[ingredient{"argument", "for_each"}], s.ingredients[ingredient{"var", "for_each"}] = true, true
	case len(steps) > 1 && root != "each" || len(steps) > 2:
		s.ingredients[ingredient{"", value.LastName(steps)}] = true
	}
}

// writtenValue has [config.UnknownText] for all that is not written out.
func writtenValue(expr hcl.Expression) any {
	v, diags := limit.Constant(expr)
	if diags.HasErrors() {
		return config.UnknownText
	}
	return config.Approximate(v)
}

// expression marks the lines of its literals that are secrets.
func (s lineSearch) expression(expr hcl.Expression, shape *value.Shape, around secrecy) {
	pairs, notObject := hcl.ExprMap(expr)
	items, notList := hcl.ExprList(expr)
	native, isNative := expr.(hclsyntax.Expression)
	written := writtenValue(expr)
	switch {
	case !notObject.HasErrors():
		members := map[string]hcl.Expression{}
		for _, pair := range pairs {
			s.expression(pair.Key, nil, public)
			name := textOf(writtenValue(pair.Key))
			for members[name] != nil { // keys that are computed all read alike
				name = "_" + name
			}
			members[name] = pair.Value
		}
		s.members(members, shape, "", around)
	case !notList.HasErrors():
		list, _ := written.([]any)
		for i, item := range items {
			if list != nil && s.byFlag(list, i) > 0 {
				s.expression(item, nil, secretItself)
			} else {
				s.expression(item, shape.Child(""), around)
			}
		}
	case written != config.UnknownText || !isNative:
		if around.withholds(written) || s.holdsSecret("", written) {
			mark(s.found.Secrets, expr.Range())
		}
	default:
		s.operands(native, around)
	}
	if _, isReference := expr.(*hclsyntax.ScopeTraversalExpr); around > public && (isReference || !isNative) {
		for _, reference := range expr.Variables() {
			s.noteIngredient(reference)
		}
	}
}

func (around secrecy) withholds(literal any) bool {
	text := textOf(literal)
	isTelling := len(text) >= shortest && (!isPlain(text) || isLongWord(text))
	return canBeSecret(literal) && (around == secretItself || around == goesIntoSecret && isTelling)
}

func (s lineSearch) operands(expr hclsyntax.Expression, around secrecy) {
	if key := lookedUp(expr); key != "" && around > public {
		s.ingredients[ingredient{"", key}] = true
	}
	for _, operand := range config.Operands(expr) {
		if selects(expr, operand) {
			s.expression(operand, nil, public)
		} else {
			s.expression(operand, nil, around)
		}
	}
}

// lookedUp returns the key of a call of lookup, where that is written out.
func lookedUp(expr hclsyntax.Expression) string {
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	if !isCall || call.Name != "lookup" || len(call.Args) < 2 || len(call.Args[1].Variables()) > 0 {
		return ""
	}
	return textOf(writtenValue(call.Args[1]))
}

// selects reports whether an operand only chooses among values, as a key or a condition does.
func selects(expr, operand hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.IndexExpr:
		return operand == e.Key
	case *hclsyntax.ConditionalExpr:
		return operand == e.Condition
	case *hclsyntax.FunctionCallExpr:
		return e.Name == "lookup" && len(e.Args) > 1 && (operand == e.Args[1] || operand == e.Args[0] && lookedUp(e) != "")
	default:
		return false
	}
}
