// Package refactor holds the rules on whether a change to the code is safe to apply.
package refactor

import (
	"cmp"
	"fmt"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/sys/shell"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// checker is a pass's context, where there is a normal plan or else state and code.
type checker struct{ *pass.Context }

func register(rank int, run func(checker)) {
	pass.Register(pass.Pass{Topic: pass.Refactor, Rank: rank, ByCode: pass.Also, Run: ifAnswerable(run)})
}

func ifAnswerable(run func(checker)) func(*pass.Context) {
	return func(c *pass.Context) {
		if c.Planned() || c.Code != nil && c.WholeState() != nil {
			run(checker{c})
		}
	}
}

var verbs = map[planjson.Action]string{
	planjson.Create: "creates", planjson.Update: "updates", planjson.Replace: "replaces", planjson.ForgetAndCreate: "replaces",
	planjson.Destroy: "destroys", planjson.Forget: "forgets", planjson.Read: "reads",
}

// command spells a command line of the stack's binary that takes addresses.
func (c checker) command(words string, addresses ...string) string {
	line := "terraform " + words
	if c.Code != nil && c.Code.Tofu() {
		line = "tofu " + words
	}
	for _, address := range addresses {
		line += " " + shell.Quote(address)
	}
	return line
}

// position returns where an object's argument is set, or its block is or was.
func (c checker) position(ch *facts.Change, argument string) config.Pos {
	block := c.Block(ch.Address.Resource())
	if block == nil {
		block, _ = c.BaseBlock(ch)
	}
	if block == nil {
		return config.Pos{}
	}
	return cmp.Or(c.InputPos(ch.Address.Resource(), argument), block.ArgumentPos(argument))
}

// inWave says when an object is destroyed, where there is an order to tell of.
func (c checker) inWave(ch *facts.Change) string {
	if c.Out.Destroy == nil {
		return ""
	}
	return fmt.Sprintf(" in wave %d", c.Changes().Waves[ch.Object])
}

// editing returns a fix that edits the code at a position, unless init would overwrite the edit.
func editing(at config.Pos, fix string) string {
	if config.IsDownloaded(at.File) {
		return "Its block is in a downloaded module, where an edit would not last. Change what the call passes, or the module's version."
	}
	return fix
}
