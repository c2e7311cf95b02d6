package follow

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// template edits a string. Providers tend to give a JSON document back on one line, and to take it in any layout.
func (s *solver) template(n node, e *hclsyntax.TemplateExpr, g goal) (*hcledit.Edit, error) {
	source := s.fileOf(n).Text(e.Range())
	want, isText := value.Text(g.want)
	isHeredoc := strings.HasPrefix(source, "<<")
	texts, isLiteral := make([]string, len(e.Parts)), true
	for i, part := range e.Parts {
		texts[i], _ = value.Text(n.with(part).value())
		isLiteral = isLiteral && isOwnText(part)
	}
	switch {
	case isText && len(g.path) == 0 && strings.Join(texts, "") == want && !g.exact:
		return nil, nil
	case isLiteral && (!isHeredoc || !isText):
		return s.replace(n, g)
	case !isText || len(g.path) > 0:
		return nil, computed(n)
	}
	var ways []way
	if isHeredoc && !strings.HasSuffix(want, "\n") {
		ways = append(ways, func() (*hcledit.Edit, error) { return s.inHeredoc(n, source, g) })
	}
	ways = append(ways, s.inOnePart(n, e, texts, want, isHeredoc)...)
	if isLiteral {
		return firstOf(append(ways, func() (*hcledit.Edit, error) { return s.replace(n, goal{want: want}) })...)
	}
	return firstOf(append(ways, func() (*hcledit.Edit, error) { return nil, computed(n) })...)
}

// inOnePart returns a way for each part of a string that can make all the difference. Its own text comes before what it refers to.
func (s *solver) inOnePart(n node, e *hclsyntax.TemplateExpr, texts []string, want string, isHeredoc bool) []way {
	var own, referred []way
	for i, part := range e.Parts {
		rest, hasStart := strings.CutPrefix(want, strings.Join(texts[:i], ""))
		middle, hasEnd := strings.CutSuffix(rest, strings.Join(texts[i+1:], ""))
		switch {
		case !hasStart || !hasEnd || texts[i] == config.UnknownText:
		case !isOwnText(part):
			referred = append(referred, func() (*hcledit.Edit, error) { return s.set(n.with(part), goal{want: middle}) })
		case !isHeredoc:
			own = append(own, func() (*hcledit.Edit, error) {
				quoted := hcledit.Quote(middle)
				return s.offer(s.file(part.Range()).ReplaceVerbatim(part.Range(), quoted[1:len(quoted)-1]))
			})
		case isPrintable(middle) && strings.HasSuffix(want, "\n"):
			own = append(own, func() (*hcledit.Edit, error) { return s.heredocText(n, part.Range(), middle) })
		}
	}
	return append(own, referred...)
}

func isOwnText(part hclsyntax.Expression) bool {
	_, is := part.(*hclsyntax.LiteralValueExpr)
	return is
}

// heredocText rewrites a part of a heredoc, with the indentation that <<- takes off its lines.
func (s *solver) heredocText(heredoc node, part hcl.Range, text string) (*hcledit.Edit, error) {
	file, indent := s.fileOf(heredoc), ""
	if source := file.Text(heredoc.expr.Range()); strings.HasPrefix(source, "<<-") {
		indent = commonIndent(source[strings.Index(source, "\n")+1 : strings.LastIndex(source, "\n")+1])
	}
	lines := strings.SplitAfter(hcledit.EscapeTemplate(text), "\n")
	endsHeredoc := !strings.Contains(string(file.Source[part.End.Byte:heredoc.expr.Range().End.Byte]), "\n")
	for i := 1; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) != "" || i == len(lines)-1 && !endsHeredoc {
			lines[i] = indent + lines[i]
		}
	}
	return s.offer(file.ReplaceVerbatim(part, strings.Join(lines, "")))
}

func commonIndent(text string) string {
	var indents []string
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			indents = append(indents, line[:len(line)-len(strings.TrimLeft(line, " \t"))])
		}
	}
	if len(indents) == 0 {
		return ""
	}
	return slices.MinFunc(indents, func(a, b string) int { return len(a) - len(b) })
}

// isPrintable reports whether a text can do without the escapes that a heredoc lacks.
func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' && r != '\r' })
}
