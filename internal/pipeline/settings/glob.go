package settings

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// glob matches an address or a path, and all that lies inside it. Only * is
// special, as brackets and dots are part of addresses. A withheld key with no
// number stands for those that have one too.
type glob struct {
	text   string
	regexp *regexp.Regexp
}

// withheldKey finds such a key in a pattern that was quoted for a regular expression.
var withheldKey = regexp.MustCompile(`(` + regexp.QuoteMeta(regexp.QuoteMeta(report.Redacted)) + `[^"]*)"`)

func newGlob(text string) glob {
	expression := withheldKey.ReplaceAllString(regexp.QuoteMeta(cmp.Or(text, "*")), `$1(?:#\d+)?"`)
	return glob{text, regexp.MustCompile(`(?s)^` + strings.ReplaceAll(expression, `\*`, ".*") + `(?:$|[.\[])`)}
}

// matches takes a place as it is, or as it is printed.
func (g glob) matches(place string, printed func(string) string) bool {
	return g.text == "" || g.regexp.MatchString(place) || strings.Contains(g.text, report.Redacted) && g.regexp.MatchString(printed(place))
}

func (g glob) MarshalText() ([]byte, error) { return []byte(g.text), nil }

func (g *glob) UnmarshalText(text []byte) error {
	*g = newGlob(string(text))
	return nil
}
