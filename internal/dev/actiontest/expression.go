package actiontest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// scope is what the expressions of a workflow or an action can see, such as "inputs.command".
type scope struct {
	*job
	values map[string]string
	// steps holds the ids of the steps so far, and failed is set once one of them has.
	steps  map[string]bool
	failed bool
}

var embedded = regexp.MustCompile(`\$\{\{(.*?)}}`)

// expand replaces each ${{ }} in a text.
func (s *scope) expand(text string) string {
	return embedded.ReplaceAllStringFunc(text, func(match string) string {
		return fmt.Sprint(s.evaluate(embedded.FindStringSubmatch(match)[1]))
	})
}

func (s *scope) expandAll(texts map[string]string) map[string]string {
	expanded := map[string]string{}
	for name, text := range texts {
		expanded[name] = s.expand(text)
	}
	return expanded
}

// allows evaluates an if, which without always() also wants every step before to have passed.
func (s *scope) allows(condition string) bool {
	if s.failed && !strings.Contains(condition, "always()") {
		return false
	}
	return condition == "" || isTruthy(s.evaluate(condition))
}

// evaluate returns a string or a bool. But for its quotes, the part of GitHub's
// syntax that is needed here is a part of HCL's, so HCL parses it.
func (s *scope) evaluate(source string) any {
	parsed, problems := hclsyntax.ParseExpression([]byte(strings.ReplaceAll(source, "'", `"`)), "", hcl.InitialPos)
	if problems.HasErrors() {
		s.t.Fatalf("%s: %v", source, problems)
	}
	return s.valueOf(parsed)
}

func (s *scope) valueOf(node hclsyntax.Expression) any {
	switch node := node.(type) {
	case *hclsyntax.TemplateExpr:
		text, _ := node.Value(nil) // a quoted string
		return text.AsString()
	case *hclsyntax.ScopeTraversalExpr:
		return s.lookUp(node.Traversal)
	case *hclsyntax.FunctionCallExpr:
		if node.Name == "always" {
			return true
		}
	case *hclsyntax.BinaryOpExpr:
		left, right := s.valueOf(node.LHS), s.valueOf(node.RHS)
		switch node.Op {
		case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
			return strings.EqualFold(fmt.Sprint(left), fmt.Sprint(right)) == (node.Op == hclsyntax.OpEqual)
		case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
			if isTruthy(left) == (node.Op == hclsyntax.OpLogicalOr) {
				return left
			}
			return right
		}
	}
	s.t.Fatalf("an expression has a %T, which these tests cannot evaluate", node)
	return nil
}

func isTruthy(value any) bool { return value != "" && value != false }

// lookUp fails for an input or a step that does not exist, which GitHub would take for "".
func (s *scope) lookUp(traversal hcl.Traversal) string {
	parts := []string{traversal.RootName()}
	for _, step := range traversal[1:] {
		parts = append(parts, step.(hcl.TraverseAttr).Name)
	}
	name := strings.Join(parts, ".")
	value, known := s.values[name]
	if parts[0] == "inputs" && !known || parts[0] == "steps" && !s.steps[parts[1]] {
		s.t.Fatalf("there is no %s", name)
	}
	return value
}
