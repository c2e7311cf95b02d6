package refactor

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

// keyedMove is the block that takes one element of a counted list to a key of for_each.
func keyedMove(list string, index int, key string) string {
	return report.Move{From: list + addr.IntKey(index).String(), To: list + addr.StringKey(cmp.Or(key, fmt.Sprint(keyPlaceholder, index))).String()}.Block()
}

// keyPlaceholder and its index stand for a key that is not known, or is not to be shown.
const keyPlaceholder = "KEY"

// keyedMoves matches what keyedMove writes: all before the key, with the index in it, and all after.
// It is made from a sample, so that it follows any change to the layout of a block.
var keyedMoves = func() *regexp.Regexp {
	before, after, _ := strings.Cut(regexp.QuoteMeta(keyedMove("LIST", 0, "NAME")), "NAME")
	before = strings.NewReplacer("LIST", `.*`, "0", `(\d+)`).Replace(before)
	return regexp.MustCompile(`(` + before + `)(?:[^"\\]|\\.)*(` + after + `)`)
}()

// FixWithoutValues returns a finding's fix with placeholders for the for_each keys that were
// taken from attributes. It works on the text, as that is all that a saved report has of them.
func FixWithoutValues(f report.Finding) string {
	if f.Rule != indexShift.ID {
		return f.Fix
	}
	return keyedMoves.ReplaceAllString(f.Fix, "${1}"+keyPlaceholder+"${2}${3}")
}
