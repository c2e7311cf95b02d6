package rename

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Any two passwords of one length look alike, and a moved block between them hands
// one service the secret of another. So a pair with no name in common is judged by
// what surrounds it.

// surroundings holds what the rest of the change says about such pairs.
type surroundings struct {
	*matcher
	// carried holds the moves between modules that a named object makes.
	carried map[report.Move]bool
	// named says, for each module instance, what becomes of the named objects in it.
	named map[addr.ModuleInstance]endings
	// usedBy says the same for the objects that state has as users of a resource,
	// and wantedBy for those that the code has.
	usedBy, wantedBy map[addr.Resource]endings
	// occupied holds the resources that have objects in state, and wanted those that have in the code.
	occupied, wanted map[addr.Resource]bool
}

// endings is a set of what becomes of some objects.
type endings uint8

const (
	stays    endings = 1 << iota // it keeps its address
	moves                        // it is paired by name
	ceases                       // it is destroyed, and nothing looks like it
	begins                       // it is created, and is sure to be new
	inferred                     // it may be renamed
)

// isInferred reports whether neither a name nor an id ties a pair together.
func (m *matcher) isInferred(old, created *facts.Change) bool {
	return old.Action == planjson.Destroy && created.Action == planjson.Create && sharedIdentifier(old, m.desiredAfterRenames(created).values) == ""
}

func (m *matcher) surroundings() *surroundings {
	s := &surroundings{
		matcher: m, carried: map[report.Move]bool{}, named: map[addr.ModuleInstance]endings{},
		usedBy: map[addr.Resource]endings{}, wantedBy: map[addr.Resource]endings{}, occupied: map[addr.Resource]bool{}, wanted: map[addr.Resource]bool{},
	}
	endingOf := s.sortPairs()
	inCode := map[addr.Resource]endings{}
	for _, ch := range m.Changes().All {
		if ch.Address.Mode != addr.Managed || ch.Deposed != "" {
			continue
		}
		ending, resource, attributes := endingOf(ch), ch.Address.Resource(), ch.Before
		if ch.Action == planjson.Create {
			attributes = m.desiredAfterRenames(ch).values
		} else {
			s.occupied[resource] = true
		}
		if !ch.Action.Vacates() {
			s.wanted[resource], inCode[resource] = true, inCode[resource]|ending
		}
		if ending != stays && facts.Identifier(ch.Address.Type, attributes) != "" {
			for _, module := range ModulesAround(ch.Address.Module) {
				s.named[module] |= ending
			}
		}
		if ch.Object != nil {
			for _, used := range ch.Object.Dependencies {
				s.usedBy[*used] |= ending
			}
		}
	}
	for resource, ending := range inCode {
		s.passOn(resource, ending)
	}
	return s
}

// sortPairs fills in carried, and returns what tells what becomes of an object.
func (s *surroundings) sortPairs() func(*facts.Change) endings {
	paired := map[*facts.Change]endings{}
	for created, sources := range s.Ambiguous {
		paired[created] = inferred
		if paired[sources[0]] == 0 || paired[sources[len(sources)-1]] == 0 { // buckets are shared
			for _, old := range sources {
				paired[old] = inferred
			}
		}
	}
	for created, old := range s.Pairs {
		switch {
		case created == old:
		case s.isInferred(old, created):
			paired[created], paired[old] = inferred, inferred
		default:
			paired[created], paired[old] = moves, moves
			for _, move := range moduleMoves(old, created) {
				s.carried[move] = true
			}
		}
	}
	destroyedTypes := map[string]bool{}
	for _, ch := range s.Changes().All {
		if ch.Action == planjson.Destroy && paired[ch] == 0 {
			destroyedTypes[ch.Address.Type] = true
		}
	}
	return func(ch *facts.Change) endings {
		switch {
		case paired[ch] != 0:
			return paired[ch]
		case ch.Action == planjson.Destroy:
			return ceases
		case ch.Action != planjson.Create:
			return stays
		case destroyedTypes[ch.Address.Type] && s.isVague(ch):
			return inferred
		}
		return begins
	}
}

// isVague reports whether too little of a created object is known to tell that it is new.
func (m *matcher) isVague(created *facts.Change) bool {
	want := m.desiredAfterRenames(created)
	return want.partial && facts.Identifier(created.Address.Type, want.values) == ""
}

// passOn adds an ending to wantedBy for all that a resource depends on, however far.
func (s *surroundings) passOn(user addr.Resource, ending endings) {
	for _, d := range s.Dependencies(user) {
		if s.wantedBy[d.On]&ending != ending {
			s.wantedBy[d.On] |= ending
			s.passOn(d.On, ending)
		}
	}
}

// moduleMoves returns the moves between two module instances that a pair is part of.
func moduleMoves(old, created *facts.Change) (list []report.Move) {
	if from, to := old.Address.Module, created.Address.Module; from != to {
		list = append(list, report.Move{From: from.String(), To: to.String()})
	}
	for _, r := range Routes(old.Address, created.Address) {
		if r.From.Module && r.From.Head != r.To.Head {
			list = append(list, r.Move())
		}
	}
	return list
}

// against says why a pair is no rename, or returns "".
func (s *surroundings) against(old, created *facts.Change) string {
	switch {
	case !s.isInferred(old, created):
		return ""
	case old.Reason == report.RemovedBlock:
		return "a removed block says to destroy this one"
	case slices.ContainsFunc(moduleMoves(old, created), func(move report.Move) bool { return s.carried[move] }):
		return ""
	}
	if why := s.provisioners(old, created); why != "" || s.isAnchored(created) {
		return why
	}
	switch from, to := old.Address.Resource(), created.Address.Resource(); {
	case s.onlyNamed(old, created, ceases) && s.onlyNamed(created, old, begins):
		return "the named objects in their modules differ"
	case from == to:
		return ""
	case s.Block(from) != nil && (!s.wanted[from] || s.wantedBy[to]&(stays|moves) == 0):
		return "the code still declares " + from.String()
	case s.Base != nil && s.Base.Resource(from) != nil && s.Base.Resource(to) != nil && !s.occupied[to]:
		return "both were declared at " + s.BaseName
	case s.servesOthers(old, created):
		return "what used this one does not use that one"
	}
	return ""
}

// provisioners compares what state does not hold, and is all that a null_resource is for.
func (s *surroundings) provisioners(old, created *facts.Change) string {
	block := s.Block(created.Address.Resource())
	if block == nil || block.Address == old.Address.Resource() {
		return ""
	}
	if before, instance := s.BaseBlock(old); before != nil {
		if s.BaseEvaluator().Provisioning(instance).Differs(s.Evaluator().Provisioning(created.Address)) {
			return "their provisioners differ"
		}
	} else if block.HasProvisioners() && s.desiredAfterRenames(created).size() == 0 && old.Address.Name != created.Address.Name {
		return "it has a provisioner, and only the earlier code, given with --base, can show that this one had the same"
	}
	return ""
}

// isAnchored reports whether an argument ties an object to one that exists, as a subnet to its network.
func (s *surroundings) isAnchored(created *facts.Change) bool {
	return slices.ContainsFunc(s.Dependencies(created.Address.Resource()), func(d config.Dependency) bool {
		source := s.Changes().Counterpart(created, d.On)
		return d.Argument != "" && source != nil && (source.InUse() || s.Pairs[source] != nil)
	})
}

// onlyNamed reports whether ch lies in a module, apart from the other, whose named objects all have one ending.
func (s *surroundings) onlyNamed(ch, other *facts.Change, ending endings) bool {
	shared := ModulesAround(other.Address.Module)
	return slices.ContainsFunc(ModulesAround(ch.Address.Module), func(module addr.ModuleInstance) bool {
		return s.named[module] == ending && !slices.Contains(shared, module)
	})
}

// servesOthers reports whether the old object had users, and the created one has only new ones.
func (s *surroundings) servesOthers(old, created *facts.Change) bool {
	// Without all of the code, some users go unseen.
	if s.Code == nil || len(s.Code.Unloaded) > 0 {
		return false
	}
	before, after := s.usedBy[old.Previous.Resource()], s.wantedBy[created.Address.Resource()]
	return before&(stays|moves|ceases) != 0 && after&(stays|moves) == 0 && after&begins != 0 || before == ceases && after == 0
}
