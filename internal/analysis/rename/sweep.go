package rename

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// sweep is one pass through the code. What it has decided it does not take back.
type sweep struct {
	*matcher
	// around is what the draft shows. It is nil in the draft itself.
	around *surroundings
	level  int
	// pairs leads from an address in the code to its candidate, and claims from one in state.
	// An address that keeps its own object is paired with itself.
	pairs, claims map[*facts.Change]*candidate
	// ties holds the candidates that nothing tells apart, and misses those that fell short.
	ties   map[*facts.Change][]*candidate
	misses []miss
	// origins leads from a resource in the code to that of its first paired object.
	origins map[addr.Resource]*facts.Change
	// handedOver holds the resources in which an address in use gets or loses an object.
	handedOver map[addr.Resource]bool
	// supposing and symbolic evaluate the code as if the pairs so far had their moved blocks.
	supposing, symbolic *config.Evaluator
}

// miss is what is kept of a candidate that fell short. There can be a dozen for each address.
type miss struct {
	old       *source
	new       *target
	weight    int
	objection string
}

func (c *candidate) asMiss() miss { return miss{c.old, c.new, c.weight, c.objection} }

func (m *matcher) sweep(around *surroundings) *sweep {
	s := &sweep{
		matcher: m, around: around, pairs: map[*facts.Change]*candidate{}, claims: map[*facts.Change]*candidate{},
		ties: map[*facts.Change][]*candidate{}, origins: map[addr.Resource]*facts.Change{}, handedOver: map[addr.Resource]bool{},
	}
	for level, resources := range m.levels() {
		s.level = level
		s.suppose()
		var candidates []*candidate
		for _, ch := range s.targetsIn(resources) {
			candidates = append(candidates, s.gather(ch)...)
		}
		s.assign(candidates)
	}
	return s
}

// targetsIn also admits what refers to a handover, though the plan may leave it alone.
func (s *sweep) targetsIn(resources []addr.Resource) (targets []*facts.Change) {
	for _, resource := range resources {
		follows := slices.ContainsFunc(s.References(resource), func(d config.Dependency) bool { return s.handedOver[d.On] && d.Argument != "" })
		for _, ch := range s.after.byResource[resource] {
			if follows {
				s.admit(ch)
			}
			if s.targets[ch] && s.sources.byType[ch.Address.Type] != nil {
				targets = append(targets, ch)
			}
		}
	}
	return targets
}

// gather returns the candidates of an address that weigh enough, and have nothing against them.
func (s *sweep) gather(ch *facts.Change) (eligible []*candidate) {
	wanted := s.target(ch)
	sure, sampled := s.sources.lookUp(wanted, s.around.formerAddresses(ch.Address))
	for i, old := range append(sure, sampled...) {
		c := &candidate{sweep: s, old: old, new: wanted, level: s.level, sampled: i >= len(sure)}
		c.weigh()
		// A draft may take an object over from a weaker claim, so that the final sweep knows to wait.
		if claim := s.claims[old.Change]; claim != nil && (s.around != nil || claim.rank() >= c.rank()) {
			continue
		}
		if c.isEligible() {
			eligible = append(eligible, c)
		} else if s.around != nil && old.Action == planjson.Destroy && ch.Action == planjson.Create && c.weight >= worthADraft {
			s.misses = append(s.misses, c.asMiss())
		}
	}
	for _, c := range eligible {
		c.contested = slices.ContainsFunc(eligible, func(other *candidate) bool { return other != c && other.rank() == c.rank() })
	}
	return eligible
}

func heaviestFirst(a, b *candidate) int { return b.weight - a.weight }

// assign takes the candidates of one level from the heaviest down. Where two of one weight
// want the same end, neither gets it, nor does a lighter one.
func (s *sweep) assign(candidates []*candidate) {
	slices.SortStableFunc(candidates, heaviestFirst)
	settled := map[*source]bool{}
	for len(candidates) > 0 {
		n := slices.IndexFunc(candidates, func(c *candidate) bool { return c.weight < candidates[0].weight })
		if n < 0 {
			n = len(candidates)
		}
		peers := slices.DeleteFunc(candidates[:n], func(c *candidate) bool {
			return settled[c.old] || s.pairs[c.new.Change] != nil || s.ties[c.new.Change] != nil
		})
		wanted, offered := map[*source]int{}, map[*target]int{}
		for _, c := range peers {
			wanted[c.old]++
			offered[c.new]++
		}
		for _, c := range peers {
			settled[c.old] = true
			if wanted[c.old] == 1 && offered[c.new] == 1 && !c.sampled {
				s.pair(c)
			} else {
				s.ties[c.new.Change], s.misses = append(s.ties[c.new.Change], c), append(s.misses, c.asMiss())
			}
		}
		candidates = candidates[n:]
	}
}

func (s *sweep) pair(c *candidate) {
	old, created := c.old.Change, c.new.Change
	if weaker := s.claims[old]; weaker != nil {
		delete(s.pairs, weaker.new.Change)
	}
	s.pairs[created], s.claims[old] = c, c
	s.origins[created.Address.Resource()] = cmp.Or(s.origins[created.Address.Resource()], old)
	if IsHandover(old, created) {
		s.handedOver[old.Address.Resource()], s.handedOver[created.Address.Resource()] = true, true
	}
}

// origin returns the object in state that an address in the code stands for, or nil.
func (s *sweep) origin(ch *facts.Change) *facts.Change {
	switch {
	case ch == nil:
		return nil
	case s.pairs[ch] != nil:
		return s.pairs[ch].old.Change
	case s.Pairs[ch] != nil:
		return s.Pairs[ch]
	case s.shifted[ch] || s.claims[ch] != nil || ch.Action == planjson.Create && ch.Stored == nil:
		return nil
	}
	return ch
}

// suppose makes new evaluators, as they remember what they have read.
func (s *sweep) suppose() {
	if s.Code == nil {
		return
	}
	s.supposing = s.Evaluator()
	if !s.CodeOnly {
		s.supposing = s.Evaluator().Supposing(s.attributesAt)
	}
	atBase := func(origin *facts.Change) (instance addr.Instance) {
		if origin != nil {
			_, instance = s.BaseBlock(origin)
		}
		return instance
	}
	s.symbolic = s.Evaluator().Symbolic(config.Symbols{
		Object: func(instance addr.Instance) string { return atBase(s.origin(s.Changes().At(instance))).String() },
		Resource: func(resource addr.Resource) string {
			origin := s.origins[resource]
			if instances := s.after.byResource[resource]; origin == nil && instances != nil {
				origin = s.origin(instances[0])
			}
			if origin == nil {
				return s.namesakeAtBase(resource)
			}
			return atBase(origin).Resource().String()
		},
	})
}

// namesakeAtBase names a resource with no object on either side. Only its label can tell what it was.
func (s *sweep) namesakeAtBase(resource addr.Resource) string {
	if s.after.byResource[resource] != nil {
		return "new"
	}
	return resource.Type + "." + resource.Name
}

// attributesAt returns what a reference to an instance would read.
func (s *sweep) attributesAt(instance addr.Instance) map[string]any {
	if instance.Mode == addr.Data {
		return s.dataSources[instance]
	}
	if origin := s.origin(s.Changes().At(instance)); origin != nil {
		return s.Recorded(origin)
	}
	return nil
}
