package follow

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// inDocument returns the goal for the JSON document that a string is to hold, if it is to hold one.
func (g goal) inDocument() (goal, bool) {
	want, isDocument := value.Document(g.want)
	was, _ := value.Document(g.was)
	return goal{want: want, was: was, exact: true}, isDocument && len(g.path) == 0
}

func (s *solver) jsonencode(argument node, g goal) (*hcledit.Edit, error) {
	inner, isDocument := g.inDocument()
	if !isDocument {
		return nil, refusal{"the code makes it a JSON document, which it no longer is", argument.expr.Range()}
	}
	return s.set(argument, inner)
}

func (s *solver) yamlencode(argument node, g goal) (*hcledit.Edit, error) {
	want, isDocument := fromYAML(g.want)
	if !isDocument || len(g.path) > 0 {
		return nil, refusal{"the code makes it a YAML document, which it no longer is", argument.expr.Range()}
	}
	was, _ := fromYAML(g.was)
	return s.set(argument, goal{want: want, was: was, exact: true})
}

func fromYAML(v any) (any, bool) {
	var document any
	text, _ := v.(string)
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, false
	}
	encoded, _ := json.Marshal(document) // what JSON cannot hold is no document below
	return value.Document(string(encoded))
}

// inHeredoc edits the JSON document that a heredoc spells, whose strings are templates as in JSON syntax.
func (s *solver) inHeredoc(n node, source string, g goal) (*hcledit.Edit, error) {
	inner, isDocument := g.inDocument()
	first, last, at := strings.Index(source, "\n")+1, strings.LastIndex(source, "\n")+1, n.expr.Range()
	document, diags := hcljson.ParseExpressionWithStartPos([]byte(source[first:last]), at.Filename, hcl.Pos{Line: at.Start.Line + 1, Column: 1, Byte: at.Start.Byte + first})
	if !isDocument || diags.HasErrors() {
		return nil, ErrAvoided
	}
	return s.set(n.with(document), inner)
}

// dataFile edits the JSON document that file or templatefile reads.
func (s *solver) dataFile(n node, e *hclsyntax.FunctionCallExpr, g goal) (*hcledit.Edit, error) {
	name, _ := n.with(e.Args[0]).value().(string)
	name = path.Clean(name)
	inner, isDocument := g.inDocument()
	if !isDocument || s.Open == nil || name == config.UnknownText || path.IsAbs(name) || !s.Open(name) {
		return nil, uninvertible(e)
	}
	document, diags := hcljson.ParseExpression(s.Source(name), name)
	if diags.HasErrors() {
		return nil, uninvertible(e)
	}
	if len(e.Args) == 1 {
		return s.set(node{document, scope{site: constants{}}}, inner)
	}
	given, inside := n.with(e.Args[1]), scope{site: n.site}
	names, values, _ := given.elements() // without them, nothing in the template is known
	for i, key := range names {
		if key.Type() == cty.String {
			inside = inside.bind(key.AsString(), values[i], &origin{given, key, false})
		}
	}
	return s.set(node{document, inside}, inner)
}
