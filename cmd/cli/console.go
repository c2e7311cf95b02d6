package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
	"github.com/tfstrata/tfstrata/internal/sys/progress"
)

// console is the process's streams and environment.
type console struct {
	in       io.Reader
	out, err *outlet
	env      []string
	// noColour and verbose are the flags that every command has.
	noColour, verbose bool
}

func (c *console) getenv(name string) string { return childenv.Get(c.env, name) }

func (c *console) isTerminal(o *outlet) bool {
	file, ok := o.stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && c.getenv("TERM") != "dumb"
}

func (c *console) allowsColour() bool { return !c.noColour && c.getenv("NO_COLOR") == "" }

// progress returns a line that shows on a terminal and stays out of a log.
func (c *console) progress() *progress.Line {
	if !c.isTerminal(c.err) || c.verbose {
		return nil
	}
	return progress.Start(c.err)
}

// complainOf prints each of the errors that err joins.
func (c *console) complainOf(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			c.complainOf(part)
		}
	} else {
		c.complain(err.Error())
	}
}

// complain prints an error. It may have several lines, and no other control characters.
func (c *console) complain(message string) {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for i, line := range lines {
		lines[i] = text.Visible(strings.ReplaceAll(line, "\t", "  "))
	}
	_, _ = fmt.Fprintln(c.err, "tfstrata:", strings.Join(lines, "\n  ")) // there is nowhere else to say so
}
