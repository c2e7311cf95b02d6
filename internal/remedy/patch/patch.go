// Package patch writes unified diffs that git applies, and that quote as little of a file as they must.
package patch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// Privacy says whether a line may be quoted.
type Privacy uint8

// The kinds of line.
const (
	Open Privacy = iota
	// Private lines are quoted only where git needs them.
	Private
	Secret
)

// Version is a file's content, and the privacy of its lines by their number.
type Version struct {
	Text    string
	Privacy func(line int) Privacy
}

// SecretError means that no patch can make a change without quoting a secret.
type SecretError struct {
	// Line is the one of the earlier version that holds the secret, or at which it would be added.
	Line  int
	Added bool
}

func (e *SecretError) Error() string { return fmt.Sprintf("line %d holds a secret", e.Line) }

// line is one of a diff that has the whole file as its context.
type line struct {
	udiff.Line
	// before and after are the numbers that it has, or that the next line has, in each version.
	before, after int
	privacy       Privacy
	shown         bool
}

// Of returns the patch of one file, or "" if the versions are equal. The path is from the repository's root.
func Of(path string, before, after Version) (string, error) {
	if before.Text == after.Text {
		return "", nil
	}
	lines := compare(before, after)
	for i := range lines {
		if lines[i].Kind != udiff.Equal {
			showAround(lines, i)
		}
	}
	var out strings.Builder
	from, to := quoted("a/"+path), quoted("b/"+path)
	end := "\n"
	if strings.Contains(path, " ") {
		end = "\t\n"
	}
	out.WriteString("diff --git " + from + " " + to + "\n--- " + from + end + "+++ " + to + end)
	for start := 0; start < len(lines); start++ {
		if !lines[start].shown {
			continue
		}
		hunk := lines[start:]
		if length := slices.IndexFunc(hunk, func(l line) bool { return !l.shown }); length >= 0 {
			hunk = hunk[:length]
		}
		if at := slices.IndexFunc(hunk, func(l line) bool { return l.privacy == Secret }); at >= 0 {
			return "", &SecretError{Line: hunk[at].before, Added: hunk[at].Kind == udiff.Insert}
		}
		writeHunk(&out, hunk)
		start += len(hunk)
	}
	return out.String(), nil
}

func compare(before, after Version) (lines []line) {
	next := line{before: 1, after: 1}
	for _, next.Line = range slid(appendDiff(nil, slices.Collect(strings.Lines(before.Text)), slices.Collect(strings.Lines(after.Text)))) {
		if next.Kind == udiff.Insert {
			next.privacy = after.Privacy(next.after)
		} else {
			next.privacy = before.Privacy(next.before)
		}
		lines = append(lines, next)
		if next.Kind != udiff.Insert {
			next.before++
		}
		if next.Kind != udiff.Delete {
			next.after++
		}
	}
	return lines
}

// appendDiff adds all the lines of two versions. The library gives up after about a hundred differences and calls
// the rest one change, which would quote every secret in it. So each change that it finds is compared again.
func appendDiff(lines []udiff.Line, before, after []string) []udiff.Line {
	add := func(kind udiff.OpKind, contents []string) {
		for _, content := range contents {
			lines = append(lines, udiff.Line{Kind: kind, Content: content})
		}
	}
	done := 0
	for _, change := range lcs.DiffLines(before, after) {
		add(udiff.Equal, before[done:change.Start])
		removed, added := before[change.Start:change.End], after[change.ReplStart:change.ReplEnd]
		if len(removed) > 0 && len(added) > 0 && len(removed) < len(before) {
			lines = appendDiff(lines, removed, added)
		} else {
			add(udiff.Delete, removed)
			add(udiff.Insert, added)
		}
		done = change.End
	}
	add(udiff.Equal, before[done:])
	return lines
}

// slid moves each run of added or of removed lines as far down as it can go, so that a whole block ends in its own brace.
func slid(lines []udiff.Line) []udiff.Line {
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && lines[end].Kind == lines[start].Kind {
			end++
		}
		isPure := lines[start].Kind != udiff.Equal && (start == 0 || lines[start-1].Kind == udiff.Equal)
		for isPure && end < len(lines) && lines[end].Kind == udiff.Equal && lines[end].Content == lines[start].Content {
			lines[start].Kind, lines[end].Kind = udiff.Equal, lines[start].Kind
			start, end = start+1, end+1
		}
		start = end - 1
	}
	return lines
}

// showAround picks the context of a changed line. Git takes a hunk that ends in a
// change for the end of the file, so the next line is shown whatever it holds.
func showAround(lines []line, changed int) {
	lines[changed].shown, lines[min(changed+1, len(lines)-1)].shown = true, true
	for _, direction := range []int{-1, 1} {
		for n := 1; n <= udiff.DefaultContextLines; n++ {
			i := changed + n*direction
			if i < 0 || i >= len(lines) || lines[i].privacy != Open && !lines[i].shown {
				break
			}
			lines[i].shown = true
		}
	}
}

var signs = map[udiff.OpKind]string{udiff.Equal: " ", udiff.Delete: "-", udiff.Insert: "+"}

// writeHunk is needed as udiff cannot write a hunk that has no line on one side.
func writeHunk(out *strings.Builder, hunk []line) {
	span := func(start int, other udiff.OpKind) string {
		count := len(slices.DeleteFunc(slices.Clone(hunk), func(l line) bool { return l.Kind == other }))
		if count == 0 {
			start--
		}
		return fmt.Sprintf("%d,%d", start, count)
	}
	fmt.Fprintf(out, "@@ -%s +%s @@\n", span(hunk[0].before, udiff.Insert), span(hunk[0].after, udiff.Delete))
	for _, l := range hunk {
		out.WriteString(signs[l.Kind] + l.Content)
		if !strings.HasSuffix(l.Content, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// quoted writes a path as git reads it, in which each byte that is escaped is an octal number.
func quoted(path string) string {
	if strconv.Quote(path) == `"`+path+`"` {
		return path
	}
	var out strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&out, `\%03o`, c)
		} else {
			out.WriteByte(c)
		}
	}
	return `"` + out.String() + `"`
}
