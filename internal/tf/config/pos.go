package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// Pos is a line of a file. Bundles store it as JSON.
type Pos struct {
	// File is a slash path relative to the root module, such as
	// ../modules/x/main.tf or .terraform/modules/y/main.tf.
	File string `json:"file"`
	Line int    `json:"line"`
}

// String returns file:line.
func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Compare orders positions by file and line.
func (p Pos) Compare(other Pos) int {
	return cmp.Or(strings.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

func posOf(r hcl.Range) Pos { return Pos{r.Filename, r.Start.Line} }

// codeError reports a mistake in the code.
func codeError(pos Pos, cause, fix string) error { return fmt.Errorf("%s: %s; %s", pos, cause, fix) }

// syntaxError reports the first of HCL's errors in a file. There must be one.
func syntaxError(file string, diags hcl.Diagnostics) error {
	diag := diags[slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError })]
	pos, cause := Pos{file, 1}, diag.Summary
	if diag.Subject != nil {
		pos.Line = diag.Subject.Start.Line
	}
	if _, passed := limit.Refusal(diags); passed != nil {
		return codeError(pos, cause, limit.Fix)
	}
	// HCL puts source text in quotes. It may be a secret, so such a detail is left out.
	if diag.Detail != "" && !strings.ContainsAny(diag.Detail, "\"'\n") {
		cause += " (" + strings.TrimSuffix(diag.Detail, ".") + ")"
	}
	return codeError(pos, cause, "correct the syntax there (`terraform validate` shows the details)")
}
