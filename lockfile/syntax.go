package lockfile

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

const (
	fixFile   = "restore the file from version control, or delete it and run init, which selects versions afresh"
	fixBlock  = "correct it, or delete the block and run init, which selects that version afresh"
	fixHashes = "delete the hashes argument and run `providers lock` to record them again"
)

var conflictMarker = regexp.MustCompile(`(?m)^<{7} `)

func parseBlocks(name string, src []byte) (hcl.Blocks, error) {
	start := hcl.Range{Filename: name, Start: hcl.InitialPos}
	if bytes.HasPrefix(src, []byte("\xff\xfe")) || bytes.HasPrefix(src, []byte("\xfe\xff")) {
		return nil, errorAt(start, "the file is UTF-16", "save it as UTF-8")
	}
	// HCL would read all of such a file as its opening comment, with no providers.
	if bytes.Contains(src, []byte("\rprovider")) {
		return nil, errorAt(start, "its lines end in CR alone", "save it with LF or CRLF line ends")
	}
	file, diags := limit.ParseConfig(src, name)
	if at, passed := limit.Refusal(diags); passed != nil {
		return nil, errorAt(at, "not a valid lock file: too many brackets, operators or words: it "+passed.Error(), fixFile)
	}
	if diags.HasErrors() {
		return nil, cmp.Or(mergeConflict(src, start), firstError(diags, start))
	}
	content, diags := file.Body.Content(fileSchema)
	if diags.HasErrors() {
		return nil, firstError(diags, start)
	}
	return content.Blocks, nil
}

// mergeConflict names a cause that HCL reports only as a stray character.
func mergeConflict(src []byte, where hcl.Range) error {
	if at := conflictMarker.FindIndex(src); at != nil {
		where.Start.Line += bytes.Count(src[:at[0]], []byte("\n"))
		return errorAt(where, "the file has an unresolved merge conflict", "keep one side and run init")
	}
	return nil
}

// firstError reports the earliest diagnostic; HCL lists some in map order.
func firstError(diags hcl.Diagnostics, fallback hcl.Range) error {
	where := func(d *hcl.Diagnostic) *hcl.Range { return cmp.Or(d.Subject, &fallback) }
	first := slices.MinFunc(diags, func(a, b *hcl.Diagnostic) int {
		return cmp.Compare(where(a).Start.Byte, where(b).Start.Byte)
	})
	detail := strings.TrimSuffix(strings.Join(strings.Fields(first.Detail), " "), ".")
	return errorAt(*where(first), fmt.Sprintf("not a valid lock file: %s (%s)", first.Summary, detail), fixFile)
}

func errorAt(where hcl.Range, cause, fix string) error {
	return fmt.Errorf("%s:%d: %s; %s", where.Filename, where.Start.Line, cause, fix)
}
