package input

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
)

// Sniff opens r as [Open] does and says what it holds, from as little of it as
// will tell. The returned reader gives the decoded text from its start.
//
// A known Kind does not mean that the file is sound. Sniff returns a [*Damage]
// only for JSON that breaks off before it shows what it is, or that stands behind a log.
func Sniff(r io.Reader) (Kind, io.Reader, error) {
	text, err := open(r, MaxSize)
	if err != nil {
		return Unknown, nil, err
	}
	kind, isJSON, err := sniffHead(text)
	if err != nil {
		return Unknown, nil, err
	}
	if !isJSON {
		return kind, text, nil
	}
	var seen bytes.Buffer
	window := &io.LimitedReader{R: text, N: maxValueSize}
	kind, err = sniffJSON(NewDecoder(io.TeeReader(window, &seen)))
	if window.N == 0 {
		err = nil // it is the window that ended, not the file
	}
	return kind, io.MultiReader(&seen, text), err
}

// sniffHead tells the kinds that are not JSON apart, and consumes nothing.
func sniffHead(text *bufio.Reader) (kind Kind, isJSON bool, err error) {
	head, err := peek(text, bufferSize)
	start := bytes.TrimLeft(head, whiteSpace)
	switch {
	case err != nil && len(start) == 0:
		// If some text came before the error, a later read returns the error again.
		return Unknown, false, err
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return BinaryPlan, false, nil
	case len(start) == 0 && len(head) < bufferSize:
		return Empty, false, nil
	case len(start) == 0 || start[0] == '{' && loggerOf(start[:min(len(start), 64)], badSyntax) == badSyntax:
		return Unknown, true, nil
	}
	kind = sniffHCL(start)
	if kind == Unknown && isConflictMarker(start) {
		return Unknown, true, nil // the JSON decoder reports conflict markers
	}
	if damage := behindLog(head); kind == Unknown && damage != nil {
		return Unknown, false, damage
	}
	return kind, false, nil
}

var (
	hclFiller = regexp.MustCompile(`^(?:\s+|(?:#|//|<{7}|={7}|>{7}).*|(?s:/\*.*?\*/))*`)
	// A lock file names providers by address, and code by a bare name.
	lockBlock  = regexp.MustCompile(`(?m)^\s*provider\s+"[^"\n]*/`)
	lockHeader = regexp.MustCompile(`^# This file is maintained automatically by "\w+ init"`)
	codeBlock  = regexp.MustCompile(`^(?:terraform|provider|resource|data|ephemeral|module|variable|output|locals|moved|removed|import|check)\s*["{]`)
)

func sniffHCL(text []byte) Kind {
	code := text[len(hclFiller.Find(text)):]
	onlyComments := len(code) == 0 && !isConflictMarker(text)
	switch {
	case onlyComments, lockHeader.Match(text), lockBlock.Match(code):
		return LockFile
	case codeBlock.Match(code):
		return Code
	}
	return Unknown
}

// signatures lists the sets of top-level names that settle a document's kind.
// Each kind has one that is complete before its bulk, both in the order that
// Terraform writes and in sorted order.
var signatures = []struct {
	kind  Kind
	first string
	anyOf []string
}{
	{State, "", []string{"lineage", "encrypted_data"}},
	{State, "version", []string{"serial", "terraform_version", "outputs", "resources", "modules", "backend"}},
	{Plan, "", []string{"planned_values", "resource_changes", "resource_drift", "prior_state", "applyable"}},
	{Plan, "format_version", []string{"configuration", "variables", "errored", "output_changes"}},
	{ShownState, "format_version", []string{"values"}},
	{Report, "format_version", []string{"stacks"}},
	{Schema, "", []string{"provider_schemas"}},
	{EventStream, "", []string{"@level", "@message"}},
}

func sniffJSON(d *Decoder) (Kind, error) {
	// The empty name stands for the first name of a signature that needs none.
	seen := map[string]bool{"": true}
	members := 0
	for text := range d.Members() {
		// A state has a number for its version, and most other files a string.
		if name := string(text); isTelling(name) && (name != "version" || d.Peek() == '0') {
			seen[name] = true
			if kind := match(seen); kind != Unknown {
				return kind, nil
			}
		}
		members++
		d.Skip()
	}
	switch {
	case seen["version"] && (d.Err() != nil || members == 1):
		return State, nil
	case d.Err() == nil && seen["format_version"] && (members == 1 || members == 2 && seen["terraform_version"]):
		return ShownState, nil
	}
	return Unknown, d.Err()
}

// isTelling reports whether any signature has the name.
func isTelling(name string) bool {
	for _, s := range signatures {
		if s.first == name || slices.Contains(s.anyOf, name) {
			return true
		}
	}
	return false
}

func match(seen map[string]bool) Kind {
	for _, s := range signatures {
		if seen[s.first] && slices.ContainsFunc(s.anyOf, func(name string) bool { return seen[name] }) {
			return s.kind
		}
	}
	return Unknown
}
