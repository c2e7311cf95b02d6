package rename

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// rejectLookAlikes takes back the pairs that only look alike. Their destroys are
// still reported, as destroys.
func (m *matcher) rejectLookAlikes() {
	pairs, ambiguous := m.Pairs, m.Ambiguous
	m.dropSwaps(pairs)
	maps.DeleteFunc(ambiguous, func(created *facts.Change, sources []*facts.Change) bool {
		_, swapped := swapOf(sources[0], created)
		return swapped
	})
	isNew := func(ch *facts.Change) bool {
		return ch.Action == planjson.Create && pairs[ch] == nil && ambiguous[ch] == nil
	}
	elsewhere := func(old, created *facts.Change) bool {
		return old != created && m.belongsElsewhere(old, created, isNew)
	}
	m.dropWhile(elsewhere, 1)
	if len(pairs)+len(ambiguous) == 0 {
		return
	}
	around := m.surroundings()
	m.dropWhile(func(old, created *facts.Change) bool {
		why := around.against(old, created)
		if why != "" {
			m.Rejected[old] = fmt.Sprintf("%s looks like it, but is taken to be new: %s.", created, why)
		}
		return why != "" || elsewhere(old, created)
	}, 32)
}

// dropWhile drops the pairs that it rejects until none is left: what belongs to a new object is
// new too, and so on down a chain. Of many candidates, the first few stand for all.
func (m *matcher) dropWhile(rejects func(old, created *facts.Change) bool, few int) {
	for left := -1; left != len(m.Pairs)+len(m.Ambiguous); {
		left = len(m.Pairs) + len(m.Ambiguous)
		for _, created := range m.Changes().All {
			if old := m.Pairs[created]; old != nil && rejects(old, created) {
				delete(m.Pairs, created)
			}
			sources := m.Ambiguous[created]
			if !slices.ContainsFunc(sources[:min(len(sources), few)], func(old *facts.Change) bool { return !rejects(old, created) }) {
				delete(m.Ambiguous, created)
			}
		}
	}
}

// A plain name is unique only within what an object lies in. A region says what
// that is, and so does a parent where it refers to a managed resource.
var (
	region = regexp.MustCompile(`^(?:region|location|namespace|project)$`)
	parent = regexp.MustCompile(`_(?:id|arn|name)$|^(?:zone|role|cluster)$`)
)

func (m *matcher) isScope(ch *facts.Change, argument string) bool {
	return region.MatchString(argument) || parent.MatchString(argument) &&
		slices.ContainsFunc(m.Dependencies(ch.Address.Resource()), func(d config.Dependency) bool {
			return d.Argument == argument && d.On.Mode == addr.Managed
		})
}

// belongsElsewhere reports whether a created object is tied to something other
// than the old one was.
func (m *matcher) belongsElsewhere(old, created *facts.Change, isNew func(*facts.Change) bool) bool {
	wanted := m.desiredAfterRenames(created).values
	name := sharedIdentifier(old, wanted)
	awaited := m.awaited(created)
	onlyNew := func(argument string) bool {
		return len(awaited[argument]) > 0 && !slices.ContainsFunc(awaited[argument], func(source *facts.Change) bool { return !isNew(source) })
	}
	switch {
	case created.Imported:
		return false
	case name != "" && onlyNew(name):
		// The names agreed only while its source was taken for a renamed object.
		return true
	case name != "" && name != "name":
		return false
	}
	for argument, member := range wanted {
		now, _ := member.(string)
		if then, _ := old.Before[argument].(string); now != "" && then != "" && now != then && m.isScope(created, argument) {
			return true
		}
	}
	for argument := range awaited {
		if onlyNew(argument) && !value.IsEmpty(old.Before[argument]) && (name == "" || m.isScope(created, argument)) {
			return true
		}
	}
	return false
}

func sharedIdentifier(old *facts.Change, wanted map[string]any) string {
	if name := facts.Identifier(old.Address.Type, old.Before); name != "" && old.Before[name] == wanted[name] {
		return name
	}
	return ""
}

// awaited returns the created objects that each unknown argument refers to.
func (m *matcher) awaited(ch *facts.Change) map[string][]*facts.Change {
	sources := map[string][]*facts.Change{}
	for _, dependency := range m.Dependencies(ch.Address.Resource()) {
		source := m.Changes().Counterpart(ch, dependency.On)
		if source != nil && source.Action == planjson.Create && dependency.Via == config.Reference && !ch.Known(dependency.Argument) {
			sources[dependency.Argument] = append(sources[dependency.Argument], source)
		}
	}
	return sources
}

// swap is a for_each key that goes while another comes.
type swap struct{ from, to addr.Key }

func keyList(ch *facts.Change) (list []addr.Key) {
	for _, call := range ch.Address.Module.Calls() {
		list = append(list, call.Key)
	}
	return append(list, ch.Address.Key)
}

// swapOf returns the outermost key in which two instances of a resource differ,
// if it is one of for_each on both.
func swapOf(old, created *facts.Change) (swap, bool) {
	if old.Address.Resource() != created.Address.Resource() || created.Action != planjson.Create {
		return swap{}, false
	}
	newKeys := keyList(created)
	for i, from := range keyList(old) {
		if to := newKeys[i]; from != to {
			return swap{from, to}, from.Kind() == addr.ForEachKey && to.Kind() == addr.ForEachKey
		}
	}
	return swap{}, false
}

// dropSwaps keeps a change of key as a rename only where some object under that
// key proves it. Arguments that every instance has, such as the length of a
// password, prove nothing.
func (m *matcher) dropSwaps(pairs map[*facts.Change]*facts.Change) {
	differ := m.unpairedUnder(pairs)
	staying := map[addr.Resource]*facts.Change{}
	for _, ch := range m.Changes().All {
		if ch.Action != planjson.Create && !ch.Action.Vacates() {
			staying[ch.Address.Resource()] = ch
		}
	}
	proven, unproven := map[swap]bool{}, map[*facts.Change]swap{}
	for created, old := range pairs {
		s, swapped := swapOf(old, created)
		if !swapped || IsHandover(old, created) || m.followsRename(created, pairs) {
			continue
		}
		unproven[created] = s
		if !isCommon(created, staying[created.Address.Resource()]) && (sharedIdentifier(old, created.After) != "" || !differ(s)) {
			proven[s] = true
		}
	}
	for created, s := range unproven {
		if !proven[s] {
			delete(pairs, created)
		}
	}
}

func (m *matcher) followsRename(created *facts.Change, pairs map[*facts.Change]*facts.Change) bool {
	for _, sources := range m.awaited(created) {
		if pairs[sources[0]] != nil {
			return true
		}
	}
	return false
}

// isCommon reports whether an instance that stays has a created one's arguments.
func isCommon(created, staying *facts.Change) bool {
	if staying == nil {
		return false
	}
	staying.LoadAttributes()
	names := knownArguments(created)
	return signature(staying.After, names) == signature(created.After, names)
}

// unpairedUnder returns a test of whether some resource has different objects
// under the two keys of a swap.
func (m *matcher) unpairedUnder(pairs map[*facts.Change]*facts.Change) func(swap) bool {
	paired := map[*facts.Change]bool{}
	for created, old := range pairs {
		paired[created], paired[old] = true, true
	}
	under := map[planjson.Action]map[addr.Key]map[addr.Resource]bool{planjson.Create: {}, planjson.Destroy: {}}
	for _, ch := range m.Changes().All {
		if byKey := under[ch.Action]; byKey != nil && !paired[ch] {
			for _, key := range keyList(ch) {
				if byKey[key] == nil {
					byKey[key] = map[addr.Resource]bool{}
				}
				byKey[key][ch.Address.Resource()] = true
			}
		}
	}
	return func(s swap) bool {
		for resource := range under[planjson.Destroy][s.from] {
			if under[planjson.Create][s.to][resource] {
				return true
			}
		}
		return false
	}
}
