package refactor

import (
	"slices"
	"sync"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// matcher pairs addresses in the code with the objects in state that they really
// stand for. It never compares all pairs: each kind of likeness is a key, and two
// objects pair up when they alone share it.
type matcher struct {
	*checker
	// olds may lose their object and news may get one. They hold those that are
	// still unpaired, and an address that stays in use is in both.
	olds, news []*change
	// was leads from an address to the one that has its object now, which may be itself.
	was map[*change]*change
	// doubts holds the candidates of a created object that has several.
	doubts map[*change][]*change

	// admitted holds the addresses in use that take part, and handedOver the
	// resources in which one of them gets or loses an object.
	admitted   map[*change]bool
	handedOver map[addr.Resource]bool

	// supposing and looks hold for the pairs found so far.
	supposing   *config.Evaluator
	looks       map[*change]*look
	dataSources func() map[addr.Instance][]byte
}

func (c *checker) renames() {
	m := &matcher{
		checker: c, was: map[*change]*change{}, doubts: map[*change][]*change{},
		admitted: map[*change]bool{}, handedOver: map[addr.Resource]bool{}, dataSources: sync.OnceValue(c.storedDataSources),
	}
	m.collect()
	// The surest way comes first, and is tried again after each find: the
	// arguments of a child can be worked out only once its parent is paired.
	ways := slices.Concat(
		[]func(){m.withTheirModule, m.handoversByIdentifier, m.byAllArguments, m.byArguments(m.fullLook), m.byArguments(plainLook), m.byIdentifier, m.byReferences},
		m.byPlace(m.fullLook), m.byPlace(plainLook))
	m.settle()
	for i := 0; i < len(ways) && len(m.olds) > 0 && len(m.news) > 0; i++ {
		paired := len(m.was)
		if ways[i](); len(m.was) > paired {
			m.settle()
			i = -1
		}
	}
	m.listDoubts(m.fullLook)
	m.listDoubts(plainLook)
	m.dropStrangers()
	for created, old := range m.was {
		created.inferred = m.isInferred(old, created)
	}
	m.listUncompared()
	c.reportRenames(m.was, m.doubts)
}

// listUncompared owns up to the created objects that only a plan can tell from a
// destroyed one.
func (m *matcher) listUncompared() {
	if m.planned {
		return
	}
	taken, ending := takenOf(m.was), map[string]bool{}
	for _, ch := range m.changes {
		if ch.action == destroy && ch.deposed == "" && !taken[ch] {
			ending[ch.address.Type] = true
		}
	}
	for _, ch := range m.changes {
		if ch.action == create && ending[ch.address.Type] && m.was[ch] == nil && m.doubts[ch] == nil && m.isVague(ch) {
			m.Uncompared = append(m.Uncompared, ch.address)
		}
	}
}

func (m *matcher) collect() {
	imports := m.imports()
	for _, ch := range m.changes {
		switch twin := imports.of(ch); {
		case ch.deposed != "" || ch.imported || ch.address.Mode != addr.Managed:
		case ch.action == destroy && twin != nil:
			// Terraform does not notice that it destroys what it imports.
			m.was[twin] = ch
		case ch.action == destroy, ch.action == forget && twin == nil:
			m.olds = append(m.olds, ch)
		case ch.action == create:
			m.news = append(m.news, ch)
		case ch.action == replace, ch.action == update && changesIdentifier(ch, ch.after):
			m.admit(ch)
		}
	}
}

// settle takes in new pairs.
func (m *matcher) settle() {
	m.admitFollowers()
	taken := takenOf(m.was)
	m.olds = slices.DeleteFunc(m.olds, func(old *change) bool { return taken[old] })
	m.news = slices.DeleteFunc(m.news, func(ch *change) bool { return m.was[ch] != nil })
	m.looks = map[*change]*look{}
	if m.evaluator != nil {
		m.supposing = m.evaluator.Supposing(m.objectAt)
	}
}

// takenOf returns the addresses whose object has been claimed.
func takenOf(was map[*change]*change) map[*change]bool {
	taken := make(map[*change]bool, len(was))
	for _, old := range was {
		taken[old] = true
	}
	return taken
}

// pair takes the buckets that hold one object of each kind.
func (m *matcher) pair(buckets []*bucket, accept func(old, created *change, l *look) bool) {
	taken := map[*change]bool{}
	for _, b := range buckets {
		olds := slices.DeleteFunc(b.olds, func(old *change) bool { return taken[old] })
		if len(olds) == 1 && len(b.news) == 1 && accept(olds[0], b.news[0], b.look) {
			m.was[b.news[0]], taken[olds[0]] = olds[0], true
		}
	}
}

func hasArguments(_, _ *change, l *look) bool { return l.size() > 0 }

func (m *matcher) byArguments(lookOf func(*change) *look) func() {
	return func() { m.pair(m.alike(likeness{look: lookOf}), hasArguments) }
}

// byIdentifier pairs objects that were edited too, but kept the name that the
// outside world knows them by.
func (m *matcher) byIdentifier() {
	m.pair(m.namesakes(), func(old, created *change, _ *look) bool { return !isHandover(old, created) })
}

// namesakes groups objects by their identifier. An address that keeps its own takes no part.
func (m *matcher) namesakes() []*bucket {
	index := map[[3]string]*bucket{}
	var buckets []*bucket
	keyOf := func(ch *change, attributes map[string]any) (key [3]string, named bool) {
		name := identifier(ch.address.Type, attributes)
		named = name != "" && (!ch.inUse() || changesIdentifier(ch, m.fullLook(ch).values))
		return [3]string{ch.address.Type, name, signature(attributes, []string{name})}, named
	}
	for _, old := range m.olds {
		if key, named := keyOf(old, old.before); named {
			if index[key] == nil {
				index[key] = &bucket{}
				buckets = append(buckets, index[key])
			}
			index[key].olds = append(index[key].olds, old)
		}
	}
	for _, ch := range m.news {
		if key, named := keyOf(ch, m.fullLook(ch).values); named && index[key] != nil {
			index[key].news = append(index[key].news, ch)
		}
	}
	return buckets
}

// byPlace returns the ways to tell look-alikes apart by what stayed of their address.
func (m *matcher) byPlace(lookOf func(*change) *look) []func() {
	ways := []func(){func() {
		m.pair(m.alike(likeness{look: lookOf, oldKey: (*change).String, newKey: moduleOrigins(m.was).former}), m.plausible)
	}}
	for _, key := range []func(*change) string{
		func(ch *change) string { return ch.address.Name + ch.address.Keys() },
		func(ch *change) string { return ch.address.Module.String() + ch.address.Keys() },
		func(ch *change) string { return ch.address.Keys() },
		nil,
	} {
		ways = append(ways, func() { m.pair(m.alike(likeness{look: lookOf, oldKey: key, newKey: key}), m.plausible) })
	}
	return ways
}

// plausible guards against pairing on no evidence. Where no argument is known,
// the old object must keep its name, or have had no other arguments either. And
// one key that goes while another comes is how for_each is meant to be used.
func (m *matcher) plausible(old, created *change, l *look) bool {
	if l.size() > 0 {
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

func (m *matcher) listDoubts(lookOf func(*change) *look) {
	for _, b := range m.alike(likeness{look: lookOf}) {
		for _, created := range b.news {
			if m.doubts[created] == nil && len(b.olds) > 0 && m.plausible(b.olds[0], created, b.look) {
				m.doubts[created] = b.olds
			}
		}
	}
}
