package refactor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// With the code alone, the rules run on the state that the base revision would have left.
// This file has what differs: nothing is known of values, and a deletion is one finding.
func init() {
	pass.Register(pass.Pass{Topic: pass.Refactor, ByCode: pass.Only, Run: summarizeCode})
	pass.Register(pass.Pass{Topic: pass.Refactor, ByCode: pass.Only, Rank: 130, Run: ifAnswerable(checker.droppedMasks)})
	pass.Register(pass.Pass{Topic: pass.Refactor, ByCode: pass.Only, Rank: 300, Run: ifAnswerable(checker.finishCode)})
}

const blocksNeedKeys = "Add a moved block for each instance. Their keys take state: with that, `tfstrata check --emit-moved` prints the blocks."

func summarizeCode(c *pass.Context) {
	switch {
	case c.Code == nil:
		c.Unanswered("the refactor", cmp.Or(c.Missing.Code, "the code could not be read"))
		return
	case c.BaseName == "":
		c.Unanswered("the refactor", "--code-only compares two versions of the code: add --base REF")
		return
	}
	c.Out.Moves = []report.Move{}
	c.NotChecked("what exists, what an edit replaces, keys from files, and drift: those take state and a plan")
	if c.Base != nil {
		evaluationGaps(c)
	}
}

// reportDeletions gives one finding for each module or resource that goes whole, and else for each instance.
func (c checker) reportDeletions(deleted []*facts.Change) {
	if len(deleted) == 0 {
		return
	}
	n, groups := c.census(nil), map[string][]*facts.Change{}
	var heads []string
	going := map[place]int{}
	for _, ch := range deleted {
		countUnder(going, ch.Address)
	}
	for _, ch := range deleted {
		splits := splitsOf(ch.Address)
		head := splits[max(0, slices.IndexFunc(splits, func(s split) bool {
			at := place{head: s.Head}
			return s.Tail == "" || going[at] == n.before[at] && (n.after[at] == 0 || c.isRekeyed(ch))
		}))].Head
		if groups[head] == nil {
			heads = append(heads, head)
		}
		groups[head] = append(groups[head], ch)
	}
	for _, head := range heads {
		c.reportDeletion(head, groups[head])
	}
}

func standsForMany(ch *facts.Change) bool {
	return config.IsCall(ch.Address.Resource()) || config.HasUnknownKey(ch.Address)
}

// isRekeyed reports whether an object's block gets keys of another kind, which cannot be evaluated.
func (c checker) isRekeyed(ch *facts.Change) bool {
	return ch.Reason == report.KeyGone && slices.ContainsFunc(c.Changes().Instances(ch.Address.Resource()), func(other *facts.Change) bool {
		return other.Action == planjson.Create && (config.HasUnknownKey(other.Address) || config.HasUnknownKey(ch.Address))
	})
}

func (c checker) reportDeletion(head string, group []*facts.Change) {
	first, what := group[0], "it"
	switch {
	case slices.ContainsFunc(group, standsForMany):
		what = "every object of " + head
	case len(group) > 1:
		what = fmt.Sprintf("the %s of %s", report.Count(len(group), "object"), head)
	}
	if c.isRekeyed(first) {
		finding := c.Report(renameWithoutMoved, first.String(), c.position(first, ""),
			"The keys of %s change with its count or for_each. With no moved blocks, the apply destroys and creates %s.", head, what)
		finding.Related, finding.Fix = report.Texts(group[1:]), blocksNeedKeys
		return
	}
	block := first.Address.Resource().String()
	if module, err := addr.ParseModuleInstance(head); err == nil && c.Code.Module(module.Module()) == nil {
		block = module.Module().String()
	}
	subject := group[max(0, slices.IndexFunc(group, func(ch *facts.Change) bool { return c.Renames().LookAlikes[ch] != "" }))]
	finding := c.Report(destroy.Destroy, first.String(), c.position(first, ""), "The apply destroys %s (%s).%s", what, first.Reason.Words(), c.remarks(subject))
	finding.Related, finding.Fix = report.Texts(group[1:]), c.keeping(subject, block)
	if len(group) > 1 && strings.Contains(finding.Fix, " state rm ") {
		finding.Fix = "If that is not meant, undo the edit."
	}
}

// droppedMasks reports every entry of ignore_changes that goes, as only state could show that it masks nothing.
func (c checker) droppedMasks() {
	for _, e := range c.editedBlocks() {
		kept := indexIgnores(e.block)
		for _, rule := range e.base.Ignores {
			if len(kept.Around(rule.Path)) > 0 {
				continue
			}
			finding := c.Report(maskRemoved, e.block.Address.String(), e.block.ArgumentPos("lifecycle"),
				"At %s, ignore_changes had %s (%s). If that is masking a difference, the apply undoes it.", c.BaseName, rule.Text, rule.Pos)
			finding.Path, finding.Fix = rule.Text, editing(e.block.Pos, "Make sure that the code has the actual value, or restore the entry.")
		}
	}
}

// finishCode says what the comparison could not reach, and spells the keys that stand for many.
func (c checker) finishCode() {
	var edited, unmade []string
	for _, call := range c.Code.Unloaded {
		if c.IsCallEdited(call) {
			edited = append(edited, call.Address.String())
		}
	}
	if edited != nil {
		c.NotChecked("what the edit of %s does inside it: its code is not on disk", report.List(edited, 3))
	}
	for _, block := range c.Base.Resources() {
		if instances, _ := c.BaseEvaluator().SomeInstances(block.Address); len(instances) == 0 && block.Address.Mode == addr.Managed && c.isDropped(block) {
			unmade = append(unmade, block.Address.String())
		}
	}
	if unmade != nil {
		c.NotChecked("%s, which left the code and had no instance with these variables", report.List(unmade, 3))
	}
	spell := config.SpellUnknownKeys
	for i := range c.Out.Findings {
		f := &c.Out.Findings[i]
		f.Address, f.Message, f.Fix = spell(f.Address), spell(f.Message), spell(f.Fix)
		for j := range f.Related {
			f.Related[j] = spell(f.Related[j])
		}
	}
}

// isDropped reports whether a block of the base has no successor, by a moved block that is there or is proposed.
func (c checker) isDropped(block *config.Resource) bool {
	to, _ := c.Code.Relocate(config.Unkeyed(block.Address))
	_, hasRemoved := c.Code.Removed(to.Resource())
	return c.Block(to.Resource()) == nil && c.Code.Known(to.Resource().Module) && !hasRemoved &&
		!slices.ContainsFunc(c.Out.Moves, func(m report.Move) bool { return strings.HasPrefix(to.String(), m.From+".") })
}
