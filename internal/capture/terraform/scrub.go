package terraform

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

const redacted = "(redacted)"

var (
	urlUser  = regexp.MustCompile(`(://)[^\s/"]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s?"]+\?)[^\s"]+`)
	// credentialWord finds a credential among the user's settings. Unlike an
	// attribute, one can be a secret though it is named like an id: VAULT_SECRET_ID.
	credentialWord = regexp.MustCompile(`(?i)secret|token|passw|credential|conn_str|(access|private|api|encryption)_?key`)
)

func isCredential(name string) bool {
	return credentialWord.MatchString(name) || redact.IsSecretName(name)
}

// scrubber takes the values that the user supplied out of Terraform's messages.
// Nothing says which of them are secret, so all are treated as such.
type scrubber struct{ values redact.Matcher }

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
		if strings.HasPrefix(name, "TF_VAR_") || isCredential(name) {
			c.addAssignment(name + "=" + value)
		}
	}
	for name, value := range readStub(s.stackData).Config {
		if text, ok := value.(string); ok && isCredential(name) {
			c.add(text)
		}
	}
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
	file, diags := parseFile(path)
	if diags.HasErrors() {
		return
	}
	attributes, _ := file.Body.JustAttributes() // a block hides none of the arguments beside it
	for _, attribute := range attributes {
		c.addStrings(attribute.Expr)
	}
}

func (c *scrubber) addAssignment(assignment string) {
	_, text, _ := strings.Cut(assignment, "=")
	c.add(text)
	if expr, diags := limit.ParseExpression([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
		c.addStrings(expr)
	}
}

// addStrings records every string in the value of a constant expression.
func (c *scrubber) addStrings(expr hcl.Expression) {
	value, diags := limit.Constant(expr)
	if diags.HasErrors() {
		return
	}
	for _, part := range cty.DeepValues(value) {
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
			c.add(part.AsString())
		}
	}
}

// add records a value as [scrubber.clean] will meet it: on one line, both plain and
// as Terraform quotes it.
func (c *scrubber) add(value string) {
	quoted := strconv.Quote(value)
	for _, form := range slices.Compact([]string{value, oneLine(value), oneLine(quoted[1 : len(quoted)-1])}) {
		c.values.Add(form)
	}
}

// clean returns text on one line, without secrets or control characters.
func (c *scrubber) clean(text string) string {
	return ScrubURLs(c.values.Replace(oneLine(text), redacted))
}

// ScrubURLs takes the user and the query out of each URL in a text.
func ScrubURLs(text string) string {
	text = urlUser.ReplaceAllString(text, "${1}"+redacted+"@")
	return urlQuery.ReplaceAllString(text, "${1}"+redacted)
}

// oneLine undoes Terraform's wrapping, which may split a value.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
