package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Moved returns a format that writes just the missing moved blocks. A rename that
// is too uncertain to get a block is reported on remarks.
func Moved(remarks io.Writer) Format {
	return func(w io.Writer, r *report.Report, _ Options) error {
		var blocks []string
		for _, stack := range r.Stacks {
			sure := map[string]bool{}
			for _, move := range stack.Moves {
				blocks, sure[move.Block()] = append(blocks, move.Block()+"\n"), true
			}
			if stack.WithMoves != nil {
				fmt.Fprintf(remarks, "tfstrata: %s\n", text.Visible(stack.WithMoves.Verdict))
			}
			for _, finding := range stack.Findings {
				_, block, _ := strings.Cut(finding.Fix, "\n")
				if finding.Rule == "rename-without-moved" && !sure[block] {
					fmt.Fprintf(remarks, "tfstrata: no block for %s. %s\n", text.Visible(finding.Address), text.Visible(finding.Message))
				}
			}
		}
		_, err := io.WriteString(w, strings.Join(blocks, "\n"))
		return err
	}
}
