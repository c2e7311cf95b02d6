package input

import (
	"bytes"
	"regexp"
)

// documentStart matches the start of a state, a plan or a schema, after anything that a logger put before it on its line.
var documentStart = regexp.MustCompile(`\{[^{"]{0,200}"(?:format_version|version"\s*:\s*\d+\s*,[^{"]{0,200}"terraform_version)"`)

// loggers are the programs that are known to write into Terraform's output, by a mark of their lines.
var loggers = []struct {
	mark  *regexp.Regexp
	cause fault
}{
	{regexp.MustCompile(`(?m)^(?:\[command\]|::(?:debug|set-output|group|error)\b)`), wrapperLog},
	{regexp.MustCompile(`(?m)^(?:\x1b\[[\d;]*m)*\d\d:\d\d:\d\d\.\d{3}\b|^time=\S+ level=\w+|^(?:INFO|WARN|ERRO|DEBU)\[\d+\]|^\[terragrunt\]|^\{"time":"[^"]*", ?"level":`), terragruntLog},
	{regexp.MustCompile(`(?m)^\S+ \[(?:TRACE|DEBUG|INFO|WARN|ERROR)\] `), terraformLog},
}

// loggerOf says who wrote some lines, or returns a fallback.
func loggerOf(lines []byte, fallback fault) fault {
	for _, logger := range loggers {
		if logger.mark.Match(lines) {
			return logger.cause
		}
	}
	return fallback
}

// behindLog returns the damage of a document that starts after other text, or nil where none starts in head.
// The document is not read all the same: a log can cut it, mask parts of it, or hold those of several stacks.
func behindLog(head []byte) *Damage {
	found := documentStart.FindIndex(head)
	if found == nil || len(bytes.TrimLeft(head[:found[0]], whiteSpace)) == 0 {
		return nil
	}
	before := head[:found[0]]
	blank := before[:len(before)-len(bytes.TrimLeft(before, whiteSpace))]
	return &Damage{cause: loggerOf(before, leadingText), Line: 1 + bytes.Count(blank, newline), document: 1 + bytes.Count(before, newline)}
}
