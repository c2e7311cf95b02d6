package rename

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// matcher holds what both sweeps share.
type matcher struct {
	*facts.Facts
	*Result
	// shifted holds the part of each counted list whose elements have moved.
	shifted map[*facts.Change]bool
	// sources are the objects in state that may belong at another address, and targets
	// the addresses in the code that may get one. An address that stays in use is in both.
	sources *index
	targets map[*facts.Change]bool
	// before and after hold the objects on either side of the apply.
	before, after side
	// likeNames caches [matcher.isLikeAName].
	likeNames   map[[2]string]bool
	dataSources map[addr.Instance]map[string]any
}

// collect reports false where there is nothing to match.
func (m *matcher) collect() bool {
	m.sources, m.targets = newIndex(m.Facts), map[*facts.Change]bool{}
	imports := ImportsOf(m.Changes())
	for _, ch := range m.Changes().All {
		switch twin := imports.Of(ch); {
		case ch.Deposed != "" || ch.Imported || ch.Address.Mode != addr.Managed:
		case ch.Action == planjson.Destroy && twin != nil:
			// Terraform does not notice that it destroys what it imports.
			m.Pairs[twin], m.Proofs[twin], m.Explained[ch] = ch, []string{"the import block has its id"}, true
		case ch.Action.Vacates() && twin == nil:
			m.sources.add(ch)
		case ch.Action == planjson.Create:
			m.targets[ch] = true
		case ch.Action == planjson.Replace, ch.Action == planjson.Update && changesIdentifier(ch):
			m.admit(ch)
		}
	}
	if len(m.targets) == 0 || len(m.sources.byType) == 0 {
		return false
	}
	m.before = sideOf(m.Changes(), func(ch *facts.Change) bool { return ch.Action != planjson.Create })
	m.after = sideOf(m.Changes(), func(ch *facts.Change) bool { return !ch.Action.Vacates() })
	m.dataSources, m.likeNames = m.DataSources(), map[[2]string]bool{}
	if m.Code != nil {
		m.after.symbolic = m.Evaluator().Symbolic(config.ByAddress)
	}
	if m.Base != nil {
		m.before.symbolic = m.BaseEvaluator().Symbolic(config.ByAddress)
	}
	return true
}

// changesIdentifier reports whether an address in use is to get another name.
func changesIdentifier(ch *facts.Change) bool {
	name := facts.Identifier(ch.Address.Type, ch.Before)
	return name != "" && ch.After[name] != nil && !value.Equal(ch.After[name], ch.Before[name], nil)
}

// admit lets an address in use take part. A shifted list has a rule of its own.
func (m *matcher) admit(ch *facts.Change) {
	if ch.InUse() && !m.shifted[ch] && !m.targets[ch] {
		ch.LoadAttributes()
		m.targets[ch] = true
		m.sources.add(ch)
	}
}

// admitModules admits the rest of each module whose objects are handed over, such as the
// random_password that is alike in every instance of it.
func (m *matcher) admitModules(around *surroundings) {
	for _, ch := range m.Changes().All {
		if len(around.handedOver) > 0 && slices.ContainsFunc(ch.Address.Module.Ancestry(), func(module addr.ModuleInstance) bool { return around.handedOver[module] }) {
			m.admit(ch)
		}
	}
}

// isLikeAName reports whether three or more objects of a type have a text in an attribute, and no two the same.
func (m *matcher) isLikeAName(typeName, attribute string) bool {
	key := [2]string{typeName, attribute}
	if _, known := m.likeNames[key]; !known {
		var texts []string
		for _, ch := range m.Changes().All {
			if ch.Address.Type != typeName {
				continue
			}
			if text, _ := m.Recorded(ch)[attribute].(string); text != "" {
				texts = append(texts, text)
			}
		}
		slices.Sort(texts)
		m.likeNames[key] = len(texts) >= 3 && len(slices.Compact(texts)) == len(texts)
	}
	return m.likeNames[key]
}

// levels groups the resources of the code, each after all that it refers to.
func (m *matcher) levels() (levels [][]addr.Resource) {
	depths := map[addr.Resource]int{}
	var depthOf func(addr.Resource) int
	depthOf = func(resource addr.Resource) int {
		if _, seen := depths[resource]; !seen {
			depths[resource] = 0
			for _, d := range m.References(resource) {
				if d.Via == config.Reference {
					depths[resource] = max(depths[resource], depthOf(d.On)+1)
				}
			}
		}
		return depths[resource]
	}
	for _, resource := range slices.SortedFunc(maps.Keys(m.after.byResource), addr.Resource.Compare) {
		for len(levels) <= depthOf(resource) {
			levels = append(levels, nil)
		}
		levels[depthOf(resource)] = append(levels[depthOf(resource)], resource)
	}
	return levels
}
