package refactor

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// dropStrangers takes back the pairs that only look alike. Their destroys are
// still reported, as destroys.
func (m *matcher) dropStrangers() {
	was, doubts := m.was, m.doubts
	m.dropSwaps(was)
	maps.DeleteFunc(doubts, func(created *change, olds []*change) bool {
		_, swapped := swapOf(olds[0], created)
		return swapped
	})
	isNew := func(ch *change) bool { return ch.action == create && was[ch] == nil && doubts[ch] == nil }
	elsewhere := func(old, created *change) bool { return old != created && m.belongsElsewhere(old, created, isNew) }
	m.dropWhile(elsewhere, 1)
	if len(was)+len(doubts) == 0 {
		return
	}
	around := m.surroundings()
	m.dropWhile(func(old, created *change) bool {
		why := around.against(old, created)
		if why != "" {
			old.lookAlike = fmt.Sprintf("%s looks like it, but is taken to be new: %s.", created, why)
		}
		return why != "" || elsewhere(old, created)
	}, 32)
}

// dropWhile drops strangers until none is left: what belongs to a new object is
// new too, and so on down a chain. Of many candidates, the first few stand for all.
func (m *matcher) dropWhile(strangers func(old, created *change) bool, few int) {
	for left := -1; left != len(m.was)+len(m.doubts); {
		left = len(m.was) + len(m.doubts)
		for _, created := range m.changes {
			if old := m.was[created]; old != nil && strangers(old, created) {
				delete(m.was, created)
			}
			olds := m.doubts[created]
			if !slices.ContainsFunc(olds[:min(len(olds), few)], func(old *change) bool { return !strangers(old, created) }) {
				delete(m.doubts, created)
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

func (c *checker) isScope(ch *change, argument string) bool {
	return region.MatchString(argument) || parent.MatchString(argument) &&
		slices.ContainsFunc(c.dependencies(ch.address.Resource()), func(d config.Dependency) bool {
			return d.Argument == argument && d.On.Mode == addr.Managed
		})
}

// belongsElsewhere reports whether a created object is tied to something other
// than the old one was.
func (m *matcher) belongsElsewhere(old, created *change, isNew func(*change) bool) bool {
	wanted := m.fullLook(created).values
	name := sharedIdentifier(old, wanted)
	awaited := m.awaited(created)
	onlyNew := func(argument string) bool {
		return len(awaited[argument]) > 0 && !slices.ContainsFunc(awaited[argument], func(source *change) bool { return !isNew(source) })
	}
	switch {
	case created.imported:
		return false
	case name != "" && onlyNew(name):
		// The names agreed only while its source was taken for a renamed object.
		return true
	case name != "" && name != "name":
		return false
	}
	for argument, member := range wanted {
		now, _ := member.(string)
		if then, _ := old.before[argument].(string); now != "" && then != "" && now != then && m.isScope(created, argument) {
			return true
		}
	}
	for argument := range awaited {
		if onlyNew(argument) && !value.IsEmpty(old.before[argument]) && (name == "" || m.isScope(created, argument)) {
			return true
		}
	}
	return false
}

func sharedIdentifier(old *change, wanted map[string]any) string {
	if name := identifier(old.address.Type, old.before); name != "" && old.before[name] == wanted[name] {
		return name
	}
	return ""
}

// awaited returns the created objects that each unknown argument refers to.
func (c *checker) awaited(ch *change) map[string][]*change {
	sources := map[string][]*change{}
	for _, dependency := range c.dependencies(ch.address.Resource()) {
		source := c.counterpart(ch, dependency.On)
		if source != nil && source.action == create && dependency.Via == config.Reference && !ch.known(dependency.Argument) {
			sources[dependency.Argument] = append(sources[dependency.Argument], source)
		}
	}
	return sources
}

// swap is a for_each key that goes while another comes.
type swap struct{ from, to addr.Key }

func keyList(ch *change) (list []addr.Key) {
	for _, call := range ch.address.Module.Calls() {
		list = append(list, call.Key)
	}
	return append(list, ch.address.Key)
}

// swapOf returns the outermost key in which two instances of a resource differ,
// if it is one of for_each on both.
func swapOf(old, created *change) (swap, bool) {
	if old.address.Resource() != created.address.Resource() || created.action != create {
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
func (c *checker) dropSwaps(was map[*change]*change) {
	differ := c.unpairedUnder(was)
	staying := map[addr.Resource]*change{}
	for _, ch := range c.changes {
		if ch.action != create && ch.action != destroy && ch.action != forget {
			staying[ch.address.Resource()] = ch
		}
	}
	proven, unproven := map[swap]bool{}, map[*change]swap{}
	for created, old := range was {
		s, swapped := swapOf(old, created)
		if !swapped || isHandover(old, created) || c.followsRename(created, was) {
			continue
		}
		unproven[created] = s
		if !isCommon(created, staying[created.address.Resource()]) && (sharedIdentifier(old, created.after) != "" || !differ(s)) {
			proven[s] = true
		}
	}
	for created, s := range unproven {
		if !proven[s] {
			delete(was, created)
		}
	}
}

func (c *checker) followsRename(created *change, was map[*change]*change) bool {
	for _, sources := range c.awaited(created) {
		if was[sources[0]] != nil {
			return true
		}
	}
	return false
}

// isCommon reports whether an instance that stays has a created one's arguments.
func isCommon(created, staying *change) bool {
	if staying == nil {
		return false
	}
	staying.load()
	names := telling(created)
	return signature(staying.after, names) == signature(created.after, names)
}

// unpairedUnder returns a test of whether some resource has different objects
// under the two keys of a swap.
func (c *checker) unpairedUnder(was map[*change]*change) func(swap) bool {
	paired := map[*change]bool{}
	for created, old := range was {
		paired[created], paired[old] = true, true
	}
	under := map[action]map[addr.Key]map[addr.Resource]bool{create: {}, destroy: {}}
	for _, ch := range c.changes {
		if byKey := under[ch.action]; byKey != nil && !paired[ch] {
			for _, key := range keyList(ch) {
				if byKey[key] == nil {
					byKey[key] = map[addr.Resource]bool{}
				}
				byKey[key][ch.address.Resource()] = true
			}
		}
	}
	return func(s swap) bool {
		for resource := range under[destroy][s.from] {
			if under[create][s.to][resource] {
				return true
			}
		}
		return false
	}
}
