package driver

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	redacted = "(redacted)"
	// A value shorter than shortValue is hidden only in quotes, and one shorter
	// than longValue only as a whole word. Elsewhere it is a coincidence.
	shortValue = 4
	longValue  = 8
)

var (
	urlPassword = regexp.MustCompile(`(://)[^\s/"]*@`)
	urlQuery    = regexp.MustCompile(`(://[^\s?"]+\?)[^\s"]+`)
	secretName  = regexp.MustCompile(`(?i)secret|token|passw|credential|conn_str|(access|private|api|encryption)_?key`)
)

// scrubber takes the values that the user supplied out of Terraform's messages.
// Nothing says which of them are secret, so all are treated as such.
type scrubber struct{ values []string }

func (s *Session) newScrubber() *scrubber {
	c := &scrubber{}
	files := s.varFiles()
	for _, arg := range slices.Concat(s.args.initVars, s.args.vars) {
		c.addAssignment(arg.Assignment)
	}
	for _, item := range s.args.backendConfig {
		if isBackendFile(item) {
			files = append(files, item)
		}
		c.addAssignment(item)
	}
	for _, file := range files {
		c.addFile(file)
	}
	for name, value := range s.env {
		if strings.HasPrefix(name, "TF_VAR_") || secretName.MatchString(name) {
			c.addAssignment(name + "=" + value)
		}
	}
	for name, value := range readStub(s.stackData).Config {
		if text, ok := value.(string); ok && secretName.MatchString(name) {
			c.add(text)
		}
	}
	// Longest first, so that no value is split by one that it contains.
	slices.SortFunc(c.values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	c.values = slices.Compact(c.values)
	return c
}

// varFiles returns the variable files that Terraform reads, named or not.
func (s *Session) varFiles() []string {
	var files []string
	for _, pattern := range []string{"terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars", "*.auto.tfvars.json"} {
		for _, name := range glob(s.dir, pattern) {
			files = append(files, filepath.Join(s.dir, name))
		}
	}
	for _, arg := range slices.Concat(s.args.initVars, s.args.vars) {
		if arg.File != "" {
			files = append(files, arg.File)
		}
	}
	return files
}

func (c *scrubber) addFile(path string) {
	// A pipe has been drained already, and opening it again would block.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	values, _ := readAssignments(path)
	for _, value := range values {
		c.addStrings(value)
	}
}

func (c *scrubber) addAssignment(assignment string) {
	_, text, _ := strings.Cut(assignment, "=")
	c.add(text)
	if expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
		if value, diags := expr.Value(nil); !diags.HasErrors() {
			c.addStrings(value)
		}
	}
}

func (c *scrubber) addStrings(value cty.Value) {
	for _, part := range cty.DeepValues(value) {
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
			c.add(part.AsString())
		}
	}
}

// add records a value, both plain and as it looks inside quotes.
func (c *scrubber) add(value string) {
	quoted := strconv.Quote(value)
	for _, form := range []string{oneLine(value), oneLine(quoted[1 : len(quoted)-1])} {
		if form != "" {
			c.values = append(c.values, form)
		}
	}
}

// clean returns text on one line, without secrets or control characters.
func (c *scrubber) clean(text string) string {
	text = oneLine(text)
	for _, value := range c.values {
		switch {
		case len(value) < shortValue:
			text = strings.ReplaceAll(text, `"`+value+`"`, `"`+redacted+`"`)
		case len(value) < longValue:
			text = redactWord(text, value)
		default:
			text = strings.ReplaceAll(text, value, redacted)
		}
	}
	text = urlPassword.ReplaceAllString(text, "${1}"+redacted+"@")
	return urlQuery.ReplaceAllString(text, "${1}"+redacted)
}

func redactWord(text, word string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, word)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		left, _ := utf8.DecodeLastRuneInString(before)
		right, _ := utf8.DecodeRuneInString(after)
		if unicode.IsLetter(left) || unicode.IsLetter(right) {
			out.WriteString(word)
		} else {
			out.WriteString(redacted)
		}
		text = after
	}
}

// oneLine undoes Terraform's wrapping, which may split a value.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
