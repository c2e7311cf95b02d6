package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Provisioning is what the provisioners of an instance do. It is not redacted.
type Provisioning struct {
	// written holds their types and literal parts, which do not change when a reference is renamed.
	written string
	// evaluated is "" where a value is unknown, or uses path.*, which changes when a module moves.
	evaluated string
}

// Differs reports whether two instances are provisioned in different ways.
func (p Provisioning) Differs(other Provisioning) bool {
	if p.evaluated != "" && other.evaluated != "" {
		return p.evaluated != other.evaluated
	}
	return p.written != other.written
}

// HasProvisioners reports whether the block has a provisioner.
func (r *Resource) HasProvisioners() bool { return len(r.block.children("provisioner")) > 0 }

// Provisioning returns what the provisioners of an instance do.
func (e *Evaluator) Provisioning(instance addr.Instance) Provisioning {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(instance.Resource())
	if r == nil {
		return Provisioning{}
	}
	s, _ := e.scopeOf(r, instance)
	known := s != nil
	var written, evaluated strings.Builder
	for _, b := range r.block.children("provisioner") {
		fmt.Fprintf(&written, "%q", b.labels)
		fmt.Fprintf(&evaluated, "%q", b.labels)
		for _, name := range b.names() {
			expr := b.expr(name)
			if expr == nil {
				continue
			}
			fmt.Fprintf(&written, "%s%q", name, literalParts(expr))
			known = known && !slices.ContainsFunc(e.usage(expr).references, func(ref reference) bool { return ref.path[0].Attr == "path" })
			if known {
				value, _ := recovering(func() result { return s.eval(expr, s.expand(r.block).bindings(instance.Key)) }).value.UnmarkDeep()
				var decoded any
				decoded, known = toJSON(value)
				fmt.Fprintf(&evaluated, "%s%#v", name, decoded)
			}
		}
	}
	if !known {
		evaluated.Reset()
	}
	return Provisioning{written.String(), evaluated.String()}
}

// literalParts returns the texts that stand in an expression itself.
func literalParts(expr hcl.Expression) (parts []string) {
	native, ok := expr.(hclsyntax.Expression)
	if text, isText := literalString(expr); isJSON(expr) && isText {
		template, diags := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos)
		native, ok = template, !diags.HasErrors()
	} else if list, isList := elements(expr); isJSON(expr) && isList {
		for _, element := range list {
			parts = append(parts, literalParts(element)...)
		}
	}
	if ok {
		_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
			if literal, isLiteral := node.(*hclsyntax.LiteralValueExpr); isLiteral {
				parts = append(parts, literal.Val.GoString())
			}
			return nil
		})
	}
	return parts
}
