package follow

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// template edits the one part of a string that can make all the difference. Its own text comes before what it refers to.
func (s *solver) template(n node, e *hclsyntax.TemplateExpr, g goal) (*hcledit.Edit, error) {
	source := s.file(e.Range()).Text(e.Range())
	want, isText := value.Text(g.want)
	texts := make([]string, len(e.Parts))
	isLiteral := true
	for i, part := range e.Parts {
		texts[i], _ = value.Text(n.with(part).value())
		isLiteral = isLiteral && isOwnText(part)
	}
	switch {
	case isText && len(g.path) == 0 && strings.Join(texts, "") == want && !g.exact:
		return nil, nil
	case isLiteral && isText && strings.HasPrefix(source, "<<"):
		return s.heredoc(n, source, want)
	case isLiteral:
		return s.replace(n, g)
	case !isText || len(g.path) > 0:
		return nil, computed(n)
	}
	var own, referred []way
	for i, part := range e.Parts {
		rest, hasStart := strings.CutPrefix(want, strings.Join(texts[:i], ""))
		middle, hasEnd := strings.CutSuffix(rest, strings.Join(texts[i+1:], ""))
		switch {
		case !hasStart || !hasEnd || texts[i] == config.UnknownText:
		case isOwnText(part):
			own = append(own, func() (*hcledit.Edit, error) { return s.ownText(n.with(part), middle, strings.HasPrefix(source, "<<")) })
		default:
			referred = append(referred, func() (*hcledit.Edit, error) { return s.set(n.with(part), goal{want: middle}) })
		}
	}
	return firstOf(append(append(own, referred...), func() (*hcledit.Edit, error) { return nil, computed(n) })...)
}

func isOwnText(part hclsyntax.Expression) bool {
	_, is := part.(*hclsyntax.LiteralValueExpr)
	return is
}

func (s *solver) ownText(part node, text string, inHeredoc bool) (*hcledit.Edit, error) {
	quoted := hcledit.Quote(text)
	written := quoted[1 : len(quoted)-1]
	if inHeredoc {
		if !isPrintable(text) {
			return nil, computed(part)
		}
		written = hcledit.EscapeTemplate(text)
	}
	return s.offer(s.file(part.expr.Range()).ReplaceVerbatim(part.expr.Range(), written))
}

// heredocParts splits one into its first line, the indentation of its text, and its last line.
var heredocParts = regexp.MustCompile(`(?s)^(<<(-?)[^\r\n]+)\r?\n(?:\r?\n)*([ \t]*)(?:.*\n)?([^\n]*)$`)

// heredoc stays one where it can. Providers tend to give a JSON document back on one line, and to take it in any layout.
func (s *solver) heredoc(n node, source, want string) (*hcledit.Edit, error) {
	quoted := func() (*hcledit.Edit, error) { return s.replace(n, goal{want: want}) }
	text, parts := want, heredocParts.FindStringSubmatch(source)
	if document, ok := value.Document(want); ok && !strings.HasSuffix(want, "\n") {
		text = hcledit.IndentedJSON(document, 0) + "\n"
	}
	if parts == nil || !strings.HasSuffix(text, "\n") || !isPrintable(text) {
		return quoted()
	}
	written := parts[1] + "\n"
	for line := range strings.Lines(hcledit.EscapeTemplate(text)) {
		if parts[2] == "-" && line != "\n" {
			line = parts[3] + line
		}
		written += line
	}
	return firstOf(func() (*hcledit.Edit, error) {
		return s.offer(s.file(n.expr.Range()).ReplaceVerbatim(n.expr.Range(), written+parts[4]))
	}, quoted)
}

// isPrintable reports whether a text can do without the escapes that a heredoc lacks.
func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' })
}
