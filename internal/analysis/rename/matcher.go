package rename

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// matcher pairs addresses in the code with the objects in state that they really
// stand for. It never compares all pairs: each kind of resemblance is a key, and two
// objects pair up when they alone share it.
type matcher struct {
	*facts.Facts
	*Result
	// sources are the unpaired addresses whose object in state may belong elsewhere,
	// and targets the unpaired ones in the code. An address that stays in use is in both.
	sources, targets []*facts.Change
	// shifted holds the part of each counted list whose elements have moved.
	shifted map[*facts.Change]bool
	// admitted holds the addresses in use that take part, and handedOver the
	// resources in which one of them gets or loses an object.
	admitted   map[*facts.Change]bool
	handedOver map[addr.Resource]bool
	// supposing evaluates the code as if the pairs so far had their moved blocks.
	supposing    *config.Evaluator
	desiredCache map[*facts.Change]*desired
	dataSources  func() map[addr.Instance][]byte
}

// match fills in Pairs, in which an address that keeps its own object is still paired with itself.
func (m *matcher) match() {
	m.collect()
	// The surest strategy comes first, and is tried again after each find: the
	// arguments of a child can be worked out only once its parent is paired.
	strategies := slices.Concat(
		[]func(){m.withTheirModule, m.handoversByIdentifier, m.byAllArguments, m.byArguments(m.desiredAfterRenames), m.byArguments(desiredAsPlanned), m.byIdentifier, m.byReferences},
		m.byPlace(m.desiredAfterRenames), m.byPlace(desiredAsPlanned))
	m.settle()
	for i := 0; i < len(strategies) && len(m.sources) > 0 && len(m.targets) > 0; i++ {
		paired := len(m.Pairs)
		strategies[i]()
		if len(m.Pairs) > paired {
			m.settle()
			i = -1
		}
	}
	m.listAmbiguous(m.desiredAfterRenames)
	m.listAmbiguous(desiredAsPlanned)
	m.rejectLookAlikes()
	m.listUncompared()
}

// listUncompared owns up to the created objects that only a plan can tell from a
// destroyed one.
func (m *matcher) listUncompared() {
	if m.Planned() {
		return
	}
	taken, destroyedTypes := Taken(m.Pairs), map[string]bool{}
	for _, ch := range m.Changes().All {
		if ch.Action == planjson.Destroy && ch.Deposed == "" && !taken[ch] {
			destroyedTypes[ch.Address.Type] = true
		}
	}
	for _, ch := range m.Changes().All {
		if ch.Action == planjson.Create && destroyedTypes[ch.Address.Type] && m.Pairs[ch] == nil && m.Ambiguous[ch] == nil && m.isVague(ch) {
			m.Uncompared = append(m.Uncompared, ch.Address)
		}
	}
}

func (m *matcher) collect() {
	imports := ImportsOf(m.Changes())
	for _, ch := range m.Changes().All {
		switch twin := imports.Of(ch); {
		case ch.Deposed != "" || ch.Imported || ch.Address.Mode != addr.Managed:
		case ch.Action == planjson.Destroy && twin != nil:
			// Terraform does not notice that it destroys what it imports.
			m.Pairs[twin] = ch
		case ch.Action == planjson.Destroy, ch.Action == planjson.Forget && twin == nil:
			m.sources = append(m.sources, ch)
		case ch.Action == planjson.Create:
			m.targets = append(m.targets, ch)
		case ch.Action == planjson.Replace, ch.Action == planjson.Update && changesIdentifier(ch, ch.After):
			m.admit(ch)
		}
	}
}

// settle takes in new pairs.
func (m *matcher) settle() {
	m.admitFollowers()
	taken := Taken(m.Pairs)
	m.sources = slices.DeleteFunc(m.sources, func(old *facts.Change) bool { return taken[old] })
	m.targets = slices.DeleteFunc(m.targets, func(ch *facts.Change) bool { return m.Pairs[ch] != nil })
	m.desiredCache = map[*facts.Change]*desired{}
	if m.Evaluator() != nil {
		m.supposing = m.Evaluator().Supposing(m.objectAt)
	}
}

// Taken returns the addresses whose object has been claimed.
func Taken(pairs map[*facts.Change]*facts.Change) map[*facts.Change]bool {
	taken := make(map[*facts.Change]bool, len(pairs))
	for _, old := range pairs {
		taken[old] = true
	}
	return taken
}

// pair takes the buckets that hold one object of each kind.
func (m *matcher) pair(buckets []*bucket, accept func(old, created *facts.Change, want *desired) bool) {
	taken := map[*facts.Change]bool{}
	for _, b := range buckets {
		sources := slices.DeleteFunc(b.sources, func(old *facts.Change) bool { return taken[old] })
		if len(sources) == 1 && len(b.targets) == 1 && accept(sources[0], b.targets[0], b.desired) {
			m.Pairs[b.targets[0]], taken[sources[0]] = sources[0], true
		}
	}
}

func hasArguments(_, _ *facts.Change, want *desired) bool { return want.size() > 0 }

func (m *matcher) byArguments(desiredOf func(*facts.Change) *desired) func() {
	return func() { m.pair(m.alike(matchKey{desired: desiredOf}), hasArguments) }
}

// byIdentifier pairs objects that were edited too, but kept the name that the
// outside world knows them by.
func (m *matcher) byIdentifier() {
	m.pair(m.namesakes(), func(old, created *facts.Change, _ *desired) bool { return !IsHandover(old, created) })
}

// namesakes groups objects by their identifier. An address that keeps its own takes no part.
func (m *matcher) namesakes() []*bucket {
	index := map[[3]string]*bucket{}
	var buckets []*bucket
	keyOf := func(ch *facts.Change, attributes map[string]any) (key [3]string, named bool) {
		name := facts.Identifier(ch.Address.Type, attributes)
		named = name != "" && (!ch.InUse() || changesIdentifier(ch, m.desiredAfterRenames(ch).values))
		return [3]string{ch.Address.Type, name, signature(attributes, []string{name})}, named
	}
	for _, old := range m.sources {
		if key, named := keyOf(old, old.Before); named {
			if index[key] == nil {
				index[key] = &bucket{}
				buckets = append(buckets, index[key])
			}
			index[key].sources = append(index[key].sources, old)
		}
	}
	for _, ch := range m.targets {
		if key, named := keyOf(ch, m.desiredAfterRenames(ch).values); named && index[key] != nil {
			index[key].targets = append(index[key].targets, ch)
		}
	}
	return buckets
}

// byPlace returns the ways to tell look-alikes apart by what stayed of their address.
func (m *matcher) byPlace(desiredOf func(*facts.Change) *desired) []func() {
	strategies := []func(){func() {
		m.pair(m.alike(matchKey{desired: desiredOf, oldKey: (*facts.Change).String, newKey: moduleOrigins(m.Pairs).former}), m.plausible)
	}}
	for _, key := range []func(*facts.Change) string{
		func(ch *facts.Change) string { return ch.Address.Name + ch.Address.Keys() },
		func(ch *facts.Change) string { return ch.Address.Module.String() + ch.Address.Keys() },
		func(ch *facts.Change) string { return ch.Address.Keys() },
		nil,
	} {
		strategies = append(strategies, func() { m.pair(m.alike(matchKey{desired: desiredOf, oldKey: key, newKey: key}), m.plausible) })
	}
	return strategies
}

// plausible guards against pairing on no evidence. Where no argument is known,
// the old object must keep its name, or have had no other arguments either. And
// one key that goes while another comes is how for_each is meant to be used.
func (m *matcher) plausible(old, created *facts.Change, want *desired) bool {
	if want.size() > 0 {
		return true
	}
	if old.Address.Resource() == created.Address.Resource() {
		return old.Address.Key.Kind() != created.Address.Key.Kind() || old.Address.Module != created.Address.Module
	}
	block := m.Block(created.Address.Resource())
	return old.Address.Name == created.Address.Name || block != nil && len(block.Arguments()) == 0 && isBare(old)
}

func isBare(ch *facts.Change) bool {
	for name, member := range ch.Before {
		if name != "id" && !value.IsZero(member) {
			return false
		}
	}
	return true
}

func (m *matcher) listAmbiguous(desiredOf func(*facts.Change) *desired) {
	for _, b := range m.alike(matchKey{desired: desiredOf}) {
		for _, created := range b.targets {
			if m.Ambiguous[created] == nil && len(b.sources) > 0 && m.plausible(b.sources[0], created, b.desired) {
				m.Ambiguous[created] = b.sources
			}
		}
	}
}
