package terraform

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Diagnostic is one of Terraform's errors, without the code excerpt and the
// values that Terraform prints with it.
type Diagnostic struct {
	Summary, Detail, Address, File string
	Line                           int
	// block is the type of the top-level block that the line is in, if Terraform says.
	block string
}

// where returns the object and the position that the diagnostic is about.
func (d Diagnostic) where() string {
	position := d.File
	if d.Line > 0 {
		position += ":" + strconv.Itoa(d.Line)
	}
	if d.Address != "" && position != "" {
		return d.Address + ", " + position
	}
	return d.Address + position
}

// mayBeAboutAccess reports whether the diagnostic can come from reaching a backend or a service.
// One that points into any other block than theirs is about what is written there.
func (d Diagnostic) mayBeAboutAccess() bool {
	return slices.Contains([]string{"", "terraform", "provider"}, d.block)
}

var (
	decoration   = regexp.MustCompile(`(?m)\x1b\[[0-9;]*m|\r`)
	frame        = regexp.MustCompile(`(?m)^[╷│╵] ?`)
	heading      = regexp.MustCompile(`(?m)^(Error|Warning): `)
	exitStatus   = regexp.MustCompile(`^exit status \d+\n\s*(\S)`)
	preamble     = regexp.MustCompile(`^\w+ encountered problems during initiali[sz]ation`)
	addressLine  = regexp.MustCompile(`^  with (.+),$`)
	positionLine = regexp.MustCompile(`^  on (.+?) line (\d+)(?:, in (\w+))?`)
	excerptLine  = regexp.MustCompile(`^\s*(\d+:|[├│]|\(source code not available\))`)
)

// parseText reads the errors of a command that prints them only for people.
func parseText(text string) []Diagnostic {
	text = frame.ReplaceAllString(decoration.ReplaceAllString(text, ""), "")
	text = exitStatus.ReplaceAllString(text, "$1") // kept if there is nothing else
	var found []Diagnostic
	headings := heading.FindAllStringSubmatchIndex(text, -1)
	for i, at := range headings {
		end := len(text)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		if text[at[2]:at[3]] == "Error" && !preamble.MatchString(text[at[1]:]) {
			found = append(found, parseDiagnostic(text[at[1]:end]))
		}
	}
	if len(found) == 0 && strings.TrimSpace(text) != "" {
		found = append(found, parseDiagnostic(strings.TrimSpace(text)))
	}
	return found
}

func parseDiagnostic(text string) Diagnostic {
	summary, body, _ := strings.Cut(text, "\n")
	d := Diagnostic{Summary: summary}
	var detail []string
	for line := range strings.SplitSeq(body, "\n") {
		if match := addressLine.FindStringSubmatch(line); match != nil {
			d.Address = match[1]
		} else if match := positionLine.FindStringSubmatch(line); match != nil {
			d.File, d.block = match[1], match[3]
			d.Line, _ = strconv.Atoi(match[2])
		} else if !excerptLine.MatchString(line) {
			detail = append(detail, line)
		}
	}
	d.Detail = strings.Join(detail, "\n")
	return d
}
