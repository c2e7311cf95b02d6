package refactor

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

var destroyUndoesCreate = report.Define(report.Rule{
	ID: "destroy-undoes-create", Severity: report.Error,
	Summary: "One real object is destroyed under one address or type and created under another, in no set order.",
	Why: "If the create runs first, it fails or takes the old object over, and the destroy then removes what was just made. " +
		"The apply may succeed, and state then has an object that does not exist.",
	Fix: "Apply the deletion as a change of its own. Or keep the object: remove it from state with a removed block that has destroy = false, and import it at the new address.",
})

func init() { register(92, checker.recreations) }

// recreations looks among what is not a rename, which has a better fix.
func (c checker) recreations() {
	destroyed, holdersByType := sync.OnceValue(c.destroyedByNoun), map[string]map[string][]*facts.Change{}
	recordedBy, twins := facts.RecordedBy(c.Code), map[string]*facts.Change{}
	for _, created := range c.Changes().All {
		if created.Action != planjson.Create && created.Action != planjson.Replace || c.Renames().Pairs[created] != nil || c.Renames().Explained[created] {
			continue
		}
		texts := c.identity(created)
		if len(texts) == 0 {
			continue
		}
		typeName := created.Address.Type
		if holdersByType[typeName] == nil {
			holdersByType[typeName] = twinsByValue(destroyed()[nounOf(typeName)], typeName)
		}
		holders := holdersByType[typeName]
		rarest := slices.MinFunc(texts, func(a, b string) int { return len(holders[a]) - len(holders[b]) })
		for _, old := range holders[rarest] {
			if c.isSameObject(old, created, texts) && !c.isOrdered(old, created, recordedBy) {
				c.Report(destroyUndoesCreate, created.String(), c.position(created, ""),
					"It stands for the same real object as %s, which the apply destroys. Nothing orders the two, so the destroy may undo the create.", old).
					Related = []string{old.String()}
				twins[old.String()] = created
				break
			}
		}
	}
	// A removed block alone would leave the create to fail, or to make a second one.
	for i, finding := range c.Out.Findings {
		if twin := twins[finding.Address]; twin != nil && finding.Rule == destroy.Destroy.ID {
			c.Out.Findings[i].Fix = fmt.Sprintf("Settle the finding on %s, which stands for the same object.", twin)
		}
	}
}

// destroyedByNoun groups the destroyed objects by the noun of their type.
func (c checker) destroyedByNoun() map[string][]*facts.Change {
	destroyed := map[string][]*facts.Change{}
	for _, ch := range c.Changes().All {
		if ch.Action.Destroys() && !c.Renames().Explained[ch] && skipsDestroy(ch) == "" {
			noun := nounOf(ch.Address.Type)
			destroyed[noun] = append(destroyed[noun], ch)
		}
	}
	return destroyed
}

// twinsByValue indexes, by each value that they hold, the objects that a new one of a type may stand
// for. Of one type there can be any number alike, unless they have a name or are a link.
func twinsByValue(destroyed []*facts.Change, typeName string) map[string][]*facts.Change {
	holders := map[string][]*facts.Change{}
	for _, ch := range destroyed {
		if ch.Address.Type != typeName || attachment.MatchString(typeName) || facts.Identifier(typeName, ch.Before) != "" {
			for _, text := range leavesOf(ch.Before) {
				holders[text] = append(holders[text], ch)
			}
		}
	}
	return holders
}

func leavesOf(v any) (texts []string) {
	value.Leaves(v, func(path addr.Path, leaf any) {
		if _, isFlag := leaf.(bool); !isFlag && !value.IsZero(leaf) && !isTag(path) {
			texts = append(texts, value.LeafKey(leaf))
		}
	})
	slices.Sort(texts)
	return slices.Compact(texts)
}

var (
	// attachment matches the types that are nothing but a link between other objects.
	attachment = regexp.MustCompile(`_(?:attachment|association|assignment|binding|grant|member|membership|route|rule)$`)
	// scope matches the arguments that say within what a name is unique.
	scope       = regexp.MustCompile(`_(?:id|arn|name)$|^(?:region|location|namespace|project|zone|role|cluster|bucket|type)$`)
	typeVersion = regexp.MustCompile(`_v\d\w*$`)
	synonyms    = strings.NewReplacer("_alb", "_lb", "_binding", "_member")
)

func wordsOf(typeName string) []string {
	return strings.Split(synonyms.Replace(typeVersion.ReplaceAllString(typeName, "")), "_")
}

// nounOf is the same for the types that may stand for one object: their provider and last word.
func nounOf(typeName string) string {
	words := wordsOf(typeName)
	return words[0] + " " + words[len(words)-1]
}

// written returns the arguments that the code sets, or with no code all that the plan knows to be set.
func (c checker) written(ch *facts.Change) []string {
	block := c.Block(ch.Address.Resource())
	if block != nil {
		return block.Arguments()
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ch.After)), func(name string) bool { return value.IsZero(ch.After[name]) })
}

// identity returns the values that make a created object the one that it is: its name and what
// that lies in, or else all its arguments. It returns nil where one of them is not yet known.
func (c checker) identity(ch *facts.Change) []string {
	name, isLink := facts.Identifier(ch.Address.Type, ch.After), attachment.MatchString(ch.Address.Type)
	identifying := map[string]any{}
	for _, argument := range c.written(ch) {
		switch {
		case argument == "description" || facts.Tagging.MatchString(argument):
		case argument == name && strings.HasSuffix(ch.Address.Type, "_attachment"): // it names nothing in the cloud
		case name != "" && !isLink && argument != name && !scope.MatchString(argument):
		case !ch.Known(argument):
			return nil
		default:
			identifying[argument] = ch.After[argument]
		}
	}
	return leavesOf(identifying)
}

func (c checker) isSameObject(old, created *facts.Change, texts []string) bool {
	held := leavesOf(old.Before)
	if old == created || slices.ContainsFunc(texts, func(text string) bool { return !slices.Contains(held, text) }) {
		return false
	}
	if s := c.SwitchOfProvider(old, created.Address); s != nil && !s.From.Is(s.To) || !areKin(old, created) {
		return false
	}
	// Links in the other direction hold the same values.
	for _, argument := range c.written(created) {
		before, isText := old.Before[argument].(string)
		if after, _ := created.After[argument].(string); isText && before != "" && after != before && slices.Contains(texts, value.LeafKey(after)) {
			return false
		}
	}
	if attachment.MatchString(old.Address.Type) {
		return len(texts) > 1
	}
	name := facts.Identifier(old.Address.Type, old.Before)
	return name != "" && old.Before[name] == created.After[name] || name == "" && old.Address.Type != created.Address.Type
}

// areKin reports whether one type is the other with further words that make no other kind of
// object. A word does where it says how far the object reaches, or names a parent that only one has.
func areKin(a, b *facts.Change) bool {
	short, long := wordsOf(a.Address.Type), wordsOf(b.Address.Type)
	if len(short) > len(long) {
		short, long = long, short
	}
	further := slices.DeleteFunc(slices.Clone(long), func(word string) bool { return slices.Contains(short, word) })
	return !slices.ContainsFunc(short, func(word string) bool { return !slices.Contains(long, word) }) && !slices.ContainsFunc(further, func(word string) bool {
		direction, _ := a.Before["type"].(string)
		return slices.Contains([]string{"global", "region", "regional", "cluster"}, word) ||
			strings.HasSuffix(word, "gress") && direction != "" && direction != word ||
			!attachment.MatchString(a.Address.Type) && (a.Before[word] == nil) != (b.After[word] == nil && b.Known(word))
	})
}

// isOrdered reports whether the destroy is sure to come first, as it does where either depends on the other.
func (c checker) isOrdered(old, created *facts.Change, recordedBy func(addr.Resource) []*addr.Resource) bool {
	if old.Object == nil || old.Object.CreateBeforeDestroy {
		return false
	}
	return records(old, created) || c.Code != nil &&
		slices.ContainsFunc(recordedBy(created.Address.Resource()), func(on *addr.Resource) bool { return *on == old.Address.Resource() })
}
