package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// matcher pairs created objects with the destroyed ones that they really are.
// It never compares all pairs: each kind of likeness is a key, and two objects
// pair up when they alone share it.
type matcher struct {
	*checker
	// olds and news are those of one resource type that are still unpaired.
	olds, news []*change
	// was leads from a created object to the destroyed one, across all types.
	was map[*change]*change
	// doubts holds the candidates of a created object that has several.
	doubts map[*change][]*change
}

func (c *checker) renames() {
	var types []string
	byType := map[string]*matcher{}
	was, doubts := map[*change]*change{}, map[*change][]*change{}
	imported, adopted := c.importedResources(), c.importedObjects()
	for _, ch := range c.changes {
		typeName := ch.address.Type
		if byType[typeName] == nil {
			types, byType[typeName] = append(types, typeName), &matcher{checker: c, was: was, doubts: doubts}
		}
		id, _ := ch.before["id"].(string)
		switch m, twin := byType[typeName], adopted[[2]string{typeName, id}]; {
		case ch.action == destroy && ch.deposed == "" && twin != nil:
			was[twin] = ch
		case ch.action == destroy && ch.deposed == "":
			m.olds = append(m.olds, ch)
		case ch.action == create && !imported[ch.address.Resource()]:
			m.news = append(m.news, ch)
		}
	}
	for _, typeName := range types {
		byType[typeName].byArguments()
	}
	c.matchByReferences(byType, was)
	origins := moduleOrigins(was)
	for _, typeName := range types {
		byType[typeName].byPlace(origins)
	}
	c.matchByReferences(byType, was)
	for _, typeName := range types {
		byType[typeName].listDoubts()
	}
	c.dropStrangers(was, doubts)
	c.reportRenames(was, doubts)
}

// telling returns the attributes of a created object that are known and set.
// A prediction has only the written part of a block, so there scalars alone count.
func telling(ch *change) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ch.after)), func(name string) bool {
		_, isScalar := value.Text(ch.after[name])
		return !ch.known(name) || value.IsZero(ch.after[name]) || ch.planned == nil && !isScalar
	})
}

// bucket holds objects that are alike.
type bucket struct{ olds, news []*change }

// alike groups objects that agree on all telling attributes, and on a further key.
func (m *matcher) alike(further func(*change) string) []*bucket {
	if len(m.olds) == 0 {
		return nil
	}
	var buckets []*bucket
	sets := map[string][]string{}
	index := map[[3]string]*bucket{}
	for _, ch := range m.news {
		names := telling(ch)
		set := strings.Join(names, " ")
		sets[set] = names
		key := [3]string{set, signature(ch.after, names), further(ch)}
		if index[key] == nil {
			index[key] = &bucket{}
			buckets = append(buckets, index[key])
		}
		index[key].news = append(index[key].news, ch)
	}
	for _, old := range m.olds {
		for set, names := range sets {
			if b := index[[3]string{set, signature(old.before, names), further(old)}]; b != nil {
				b.olds = append(b.olds, old)
			}
		}
	}
	// The more attributes agree, the better the claim.
	slices.SortStableFunc(buckets, func(a, b *bucket) int { return len(telling(b.news[0])) - len(telling(a.news[0])) })
	return buckets
}

// pair takes the buckets that hold one object of each kind.
func (m *matcher) pair(buckets []*bucket, accept func(old, created *change) bool) {
	taken := map[*change]bool{}
	for _, b := range buckets {
		olds := slices.DeleteFunc(b.olds, func(old *change) bool { return taken[old] })
		if len(olds) == 1 && len(b.news) == 1 && accept(olds[0], b.news[0]) {
			m.was[b.news[0]], taken[olds[0]] = olds[0], true
		}
	}
	m.olds = slices.DeleteFunc(m.olds, func(old *change) bool { return taken[old] })
	m.news = slices.DeleteFunc(m.news, func(ch *change) bool { return m.was[ch] != nil })
}

// byArguments pairs objects with the same arguments, and then those that were
// edited too but kept the name that the outside world knows them by.
func (m *matcher) byArguments() {
	m.pair(m.alike(func(*change) string { return "" }), func(_, created *change) bool { return len(telling(created)) > 0 })
	index := map[string]*bucket{}
	var buckets []*bucket
	for _, ch := range slices.Concat(m.news, m.olds) {
		attributes := ch.before
		if ch.action == create {
			attributes = ch.after
		}
		name := identifier(ch.address.Type, attributes)
		if name == "" {
			continue
		}
		key := name + "=" + signature(attributes, []string{name})
		if index[key] == nil {
			index[key] = &bucket{}
			buckets = append(buckets, index[key])
		}
		if ch.action == create {
			index[key].news = append(index[key].news, ch)
		} else {
			index[key].olds = append(index[key].olds, ch)
		}
	}
	m.pair(buckets, func(_, _ *change) bool { return true })
}

// identifier returns the attribute that names an object in the outside world, or "".
func identifier(typeName string, attributes map[string]any) string {
	names := []string{"name", "identifier", "filename"}
	words := strings.Split(typeName, "_")
	for i := 1; i < len(words); i++ {
		stem := strings.Join(words[i:], "_")
		names = append(names, stem+"_name", stem+"_identifier", stem)
	}
	for _, name := range names {
		text, _ := attributes[name].(string)
		if _, isDocument := value.Document(text); text != "" && !isDocument {
			return name
		}
	}
	return ""
}

// byPlace tells look-alikes apart by what stayed of their address.
func (m *matcher) byPlace(origins map[addr.ModuleInstance]addr.ModuleInstance) {
	for _, further := range []func(*change) string{
		func(ch *change) string {
			address := ch.address
			if origin, moved := origins[address.Module]; moved && ch.action == create {
				address.Module = origin
			}
			return address.String()
		},
		func(ch *change) string { return ch.address.Name + ch.address.Keys() },
		func(ch *change) string { return ch.address.Module.String() + ch.address.Keys() },
		func(ch *change) string { return ch.address.Keys() },
		func(*change) string { return "" },
	} {
		m.pair(m.alike(further), m.plausible)
	}
}

// plausible guards against pairing on no evidence. Where no argument is known,
// the old object must keep its name, or have had no other arguments either. And
// one key that goes while another comes is how for_each is meant to be used.
func (m *matcher) plausible(old, created *change) bool {
	if len(telling(created)) > 0 {
		return true
	}
	if old.address.Resource() == created.address.Resource() {
		return old.address.Key.Kind() != created.address.Key.Kind() || old.address.Module != created.address.Module
	}
	block := m.block(created.address.Resource())
	return old.address.Name == created.address.Name || block != nil && len(block.Arguments()) == 0 && isBare(old)
}

func isBare(ch *change) bool {
	for name, member := range ch.before {
		if name != "id" && !value.IsZero(member) {
			return false
		}
	}
	return true
}

func (m *matcher) listDoubts() {
	for _, b := range m.alike(func(*change) string { return "" }) {
		for _, created := range b.news {
			if len(b.olds) > 0 && m.plausible(b.olds[0], created) {
				m.doubts[created] = b.olds
			}
		}
	}
}
