package between

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

var outputInUse = report.Define(report.Rule{
	ID: "output-in-use", Severity: report.Error,
	Summary: "An output is removed, renamed or changed while another stack reads it.",
	Why: "Terraform does not know which stacks read an output, so this plan succeeds and the reading stack's next plan fails. It is a warning where the reader " +
		"has a default or reads another workspace, where the value loses a key, and where it changes because its object is replaced or destroyed. Any other new value is info.",
	Fix: "Keep the output until no stack reads it, or update the readers in the same change.",
})

var applyOrder = report.Define(report.Rule{
	ID: "apply-order", Severity: report.Info,
	Summary: "A change spans two stacks, and one has to be applied first.",
	Why:     "A stack reads the other's outputs from its state, so it cannot use a new output until the other is applied.",
	Fix:     "Apply them in that order.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.Refactor, Rank: 150, ByCode: pass.Also, Needs: evidence.Needs{ReadersOfChanges: true}, Run: checkOutputs})
}

func checkOutputs(c *pass.Context) {
	dropped := c.DroppedOutputs()
	if c.Links == nil || c.Links.Searched == "" {
		if len(dropped) > 0 && len(c.Errors) == 0 {
			c.NotChecked("whether another stack reads %s: run in the stack's folder", outputsNamed(dropped))
		}
		return
	}
	for _, name := range dropped {
		reportDropped(c, name, "It is gone after the apply")
	}
	changed := reportChanged(c, dropped)
	reportOrder(c, dropped)
	reportGaps(c, slices.Concat(dropped, changed))
}

func outputsNamed(names []string) string {
	if len(names) == 1 {
		return "the output " + names[0]
	}
	return "the outputs " + report.List(names, 5)
}

func readsOf(reads []evidence.Read, output string) []evidence.Read {
	return slices.DeleteFunc(slices.Clone(reads), func(r evidence.Read) bool { return r.Output != output })
}

func stacksOf(reads []evidence.Read) (names []string) {
	for _, r := range reads {
		names = append(names, r.Reader)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// places names each reader, with the first place where it reads.
func places(reads []evidence.Read) string {
	var names []string
	for _, r := range slices.CompactFunc(slices.Clone(reads), func(a, b evidence.Read) bool { return a.Reader == b.Reader }) {
		place := strings.TrimSpace(fmt.Sprintf("%s:%d %s", path.Join(r.Reader, r.Pos.File), r.Pos.Line, r.When))
		names = append(names, fmt.Sprintf("%s (%s)", r.Reader, place))
	}
	return report.List(names, 5)
}

// usedBy returns a sentence on the blocks that get the value, or "".
func usedBy(reads []evidence.Read) string {
	var parts []string
	for _, stack := range stacksOf(reads) {
		var users []string
		for _, r := range reads {
			if r.Reader == stack {
				users = append(users, r.Users...)
			}
		}
		if users != nil {
			parts = append(parts, report.List(slices.Compact(slices.Sorted(slices.Values(users))), 5)+" in "+stack)
		}
	}
	if parts == nil {
		return ""
	}
	if more := len(parts) - 5; more > 0 {
		parts = append(parts[:5], "others in "+report.Count(more, "more stack"))
	}
	return " It goes into " + strings.Join(parts, "; ") + "."
}

// ofOtherWorkspace reports whether a read is sure to be of another state than the one at hand.
func ofOtherWorkspace(c *pass.Context, r evidence.Read) bool {
	return !c.CodeOnly && c.Workspace != "" && r.Workspace != "" && r.Workspace != c.Workspace
}

func outputPos(c *pass.Context, name string) config.Pos {
	for _, code := range []*config.Tree{c.Code, c.Base} {
		if code != nil && code.Root.Outputs[name] != nil {
			return code.Root.Outputs[name].Pos
		}
	}
	return config.Pos{}
}

// reportDropped gives an output one finding, on the readers that it hurts most.
func reportDropped(c *pass.Context, name, cause string) {
	var failing, defaulting, later []evidence.Read
	reads := readsOf(c.Links.Readers, name)
	for _, r := range reads {
		switch {
		case ofOtherWorkspace(c, r):
			later = append(later, r)
		case r.Optional:
			defaulting = append(defaulting, r)
		default:
			failing = append(failing, r)
		}
	}
	find := func(severity report.Severity, format string, args ...any) {
		finding := c.Report(outputInUse, "output."+name, outputPos(c, name), cause+", and "+format, args...)
		finding.Severity, finding.Related = severity, stacksOf(reads)
	}
	switch {
	case failing != nil:
		find(report.Error, "it is read by %s, whose next plan fails.", places(failing))
	case defaulting != nil:
		find(report.Warning, "it is read by %s, which then takes its default.%s", places(defaulting), usedBy(defaulting))
	case later != nil:
		find(report.Warning, "it is read in the workspace %s by %s, whose plan fails once this is applied there.", later[0].Workspace, places(later))
	}
}

// reportChanged returns the outputs that stay, and lose a part or the object behind them.
func reportChanged(c *pass.Context, dropped []string) (changed []string) {
	if c.Code == nil || !c.Planned() && c.WholeState() == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(c.Code.Root.Outputs)) {
		if slices.Contains(dropped, name) || isNew(c, name) || c.Planned() && plannedAction(c, name) == planjson.NoOp {
			continue
		}
		reads := slices.DeleteFunc(readsOf(c.Links.Readers, name), func(r evidence.Read) bool { return ofOtherWorkspace(c, r) })
		severity, cause := report.Info, "The apply changes its value"
		switch lost := lostSource(c, name); {
		case lost != "" && c.Planned():
			severity, cause, changed = report.Warning, "Its value changes, as "+lost, append(changed, name)
		case lost != "":
			severity, cause, changed = report.Warning, "Its value may change, as "+lost, append(changed, name)
		case !c.Planned():
			continue
		default:
			if change := c.Normal.JSON.OutputChanges[name]; losesParts(change.Before, change.After, change.AfterUnknown) {
				severity, cause, changed = report.Warning, "The apply takes keys or elements out of its value, and a plan that selects one of them fails", append(changed, name)
			}
		}
		if len(reads) > 0 {
			finding := c.Report(outputInUse, "output."+name, outputPos(c, name), "%s. It is read by %s.%s", cause, places(reads), usedBy(reads))
			finding.Severity, finding.Related, finding.Fix = severity, stacksOf(reads), "Plan and apply the readers straight after this stack. Until then they keep the old value."
		}
	}
	return changed
}

// lostSource says which object behind an output is replaced or destroyed, or returns "".
func lostSource(c *pass.Context, name string) string {
	sources := c.Code.OutputSources(name)
	if c.Base != nil {
		sources = append(sources, c.Base.OutputSources(name)...)
	}
	for _, resource := range sources {
		for _, ch := range c.Changes().Instances(resource) {
			if ch.Action == planjson.Create { // a rename with no moved block
				ch = cmp.Or(c.Renames().Pairs[ch], ch)
			}
			if ch.Action == planjson.Replace {
				return ch.String() + " is replaced"
			}
			if ch.Action == planjson.Destroy {
				return config.SpellUnknownKeys(ch.String()) + " is destroyed"
			}
		}
	}
	return ""
}

// losesParts reports whether a key or an element goes or turns null, at any depth. What is not known yet stays.
func losesParts(before, after, unknown any) bool {
	if before == nil || unknown == true {
		return false
	}
	switch before := before.(type) {
	case map[string]any:
		kept, _ := after.(map[string]any)
		for name, member := range before {
			flags := value.Get(unknown, addr.Path{{Key: addr.StringKey(name)}})
			if _, has := kept[name]; !has && flags != true || losesParts(member, kept[name], flags) {
				return true
			}
		}
	case []any:
		kept, _ := after.([]any)
		for i, element := range before {
			if i >= len(kept) || losesParts(element, kept[i], value.Get(unknown, addr.Path{{Key: addr.IntKey(i)}})) {
				return true
			}
		}
	}
	return after == nil
}

func plannedAction(c *pass.Context, output string) planjson.Action {
	if change := c.Normal.JSON.OutputChanges[output]; change != nil {
		return planjson.ActionOf(change)
	}
	return planjson.NoOp
}

// isNew reports whether an output is sure not to be in state yet.
func isNew(c *pass.Context, name string) bool {
	switch {
	case c.Planned():
		return plannedAction(c, name) == planjson.Create
	case c.Stack.WholeState() != nil:
		_, applied := c.State.Outputs[name]
		return !applied
	}
	return c.Base != nil && c.Base.Root.Outputs[name] == nil
}

// reportOrder says which side of a change to apply first.
func reportOrder(c *pass.Context, dropped []string) {
	own := c.Name
	if own == "." {
		own = "this stack"
	}
	var waiting, declared []string
	if c.Code != nil {
		declared = slices.Sorted(maps.Keys(c.Code.Root.Outputs))
	}
	for _, name := range declared {
		reads := slices.DeleteFunc(readsOf(c.Links.Readers, name), func(r evidence.Read) bool {
			return r.Optional || ofOtherWorkspace(c, r) || slices.Contains(waiting, r.Reader)
		})
		if len(reads) > 0 && isNew(c, name) {
			waiting = append(waiting, stacksOf(reads)...)
			c.Report(applyOrder, "output."+name, outputPos(c, name),
				"Apply %s first, and then %s, which cannot plan until this new output is in state.", own, places(reads)).Related = stacksOf(reads)
		}
	}
	for _, name := range dropped {
		still := stacksOf(readsOf(slices.Concat(c.Links.Readers, c.Links.Doubtful), name))
		former := slices.DeleteFunc(stacksOf(readsOf(c.Links.Former, name)), func(stack string) bool { return slices.Contains(waiting, stack) || slices.Contains(still, stack) })
		if len(former) > 0 {
			c.Report(applyOrder, "output."+name, outputPos(c, name),
				"Apply %s first, and then %s. The output was read there at %s, so objects may use its value until then.", report.List(former, 5), own, c.BaseName).Related = former
		}
	}
}

// reportGaps owns up to the readers of some outputs that may have been missed.
func reportGaps(c *pass.Context, outputs []string) {
	if len(outputs) == 0 {
		return
	}
	takesAny := func(r evidence.Read) bool { return slices.ContainsFunc(outputs, r.MayTake) }
	if all := slices.DeleteFunc(slices.Clone(c.Links.Readers), func(r evidence.Read) bool { return !r.All }); len(all) > 0 {
		c.NotChecked("whether %s is needed by %s: all outputs are taken there at once", outputsNamed(outputs), places(all))
	}
	if doubtful := slices.DeleteFunc(slices.Clone(c.Links.Doubtful), func(r evidence.Read) bool { return !takesAny(r) }); len(doubtful) > 0 {
		c.NotChecked("whether this is the stack that is read by %s: %s", places(doubtful), doubtful[0].Unresolved)
	}
	if len(c.Links.Unread) > 0 {
		c.NotChecked("whether %s is read by %s: the code cannot be read", outputsNamed(outputs), report.List(c.Links.Unread, 3))
	}
	if len(c.Links.Incomplete) > 0 {
		c.NotChecked("whether a module of %s reads %s through a data source: its code is not on disk", report.List(c.Links.Incomplete, 3), outputsNamed(outputs))
	}
	searched := c.Links.Searched + "/"
	if c.Links.Searched == "." {
		searched = "the current folder"
	}
	c.Note("Readers of %s were looked for in the stacks under %s, and nowhere else.", outputsNamed(outputs), searched)
}
