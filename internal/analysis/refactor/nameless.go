package refactor

import (
	"slices"
	"sync"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Any two passwords of one length look alike, and a moved block between them hands
// one service the secret of another. So a pair with no name in common is judged by
// what surrounds it.

// surroundings holds what the rest of the change says about such pairs.
type surroundings struct {
	*matcher
	base func() *config.Evaluator
	// carried holds the moves between modules that a named object makes.
	carried map[report.Move]bool
	// named says, for each module instance, what becomes of the named objects in it.
	named map[addr.ModuleInstance]fates
	// usedBy says the same for the objects that state has as users of a resource,
	// and wantedBy for those that the code has.
	usedBy, wantedBy map[addr.Resource]fates
	// occupied holds the resources that have objects in state, and wanted those that have in the code.
	occupied, wanted map[addr.Resource]bool
}

// fates is a set of what becomes of some objects.
type fates uint8

const (
	stays    fates = 1 << iota // it keeps its address
	moves                      // it is paired by name
	ceases                     // it is destroyed, and nothing looks like it
	begins                     // it is created, and is sure to be new
	inferred                   // it may be renamed
)

// isInferred reports whether neither a name nor an id ties a pair together.
func (m *matcher) isInferred(old, created *change) bool {
	return old.action == destroy && created.action == create && sharedIdentifier(old, m.fullLook(created).values) == ""
}

func (m *matcher) surroundings() *surroundings {
	s := &surroundings{
		matcher: m, base: sync.OnceValue(m.BaseEvaluator), carried: map[report.Move]bool{}, named: map[addr.ModuleInstance]fates{},
		usedBy: map[addr.Resource]fates{}, wantedBy: map[addr.Resource]fates{}, occupied: map[addr.Resource]bool{}, wanted: map[addr.Resource]bool{},
	}
	fateOf := s.sortPairs()
	inCode := map[addr.Resource]fates{}
	for _, ch := range m.changes {
		if ch.address.Mode != addr.Managed || ch.deposed != "" {
			continue
		}
		fate, resource, attributes := fateOf(ch), ch.address.Resource(), ch.before
		if ch.action == create {
			attributes = m.fullLook(ch).values
		} else {
			s.occupied[resource] = true
		}
		if ch.action != destroy && ch.action != forget {
			s.wanted[resource], inCode[resource] = true, inCode[resource]|fate
		}
		if fate != stays && identifier(ch.address.Type, attributes) != "" {
			for _, module := range modulesAround(ch.address.Module) {
				s.named[module] |= fate
			}
		}
		if ch.object != nil {
			for _, used := range ch.object.Dependencies {
				s.usedBy[*used] |= fate
			}
		}
	}
	for resource, fate := range inCode {
		s.passOn(resource, fate)
	}
	return s
}

// sortPairs fills in carried, and returns what tells an object's fate.
func (s *surroundings) sortPairs() func(*change) fates {
	paired := map[*change]fates{}
	for created, olds := range s.doubts {
		if paired[created] = inferred; paired[olds[0]] == 0 || paired[olds[len(olds)-1]] == 0 { // buckets are shared
			for _, old := range olds {
				paired[old] = inferred
			}
		}
	}
	for created, old := range s.was {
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
	ending := map[string]bool{}
	for _, ch := range s.changes {
		if ch.action == destroy && paired[ch] == 0 {
			ending[ch.address.Type] = true
		}
	}
	return func(ch *change) fates {
		switch {
		case paired[ch] != 0:
			return paired[ch]
		case ch.action == destroy:
			return ceases
		case ch.action != create:
			return stays
		case ending[ch.address.Type] && s.isVague(ch):
			return inferred
		}
		return begins
	}
}

// isVague reports whether too little of a created object is known to tell that it is new.
func (m *matcher) isVague(created *change) bool {
	l := m.fullLook(created)
	return l.partial && identifier(created.address.Type, l.values) == ""
}

// passOn adds a fate to wantedBy for all that a resource depends on, however far.
func (s *surroundings) passOn(user addr.Resource, fate fates) {
	for _, d := range s.dependencies(user) {
		if s.wantedBy[d.On]&fate != fate {
			s.wantedBy[d.On] |= fate
			s.passOn(d.On, fate)
		}
	}
}

// moduleMoves returns the moves between two module instances that a pair is part of.
func moduleMoves(old, created *change) (list []report.Move) {
	if from, to := old.address.Module, created.address.Module; from != to {
		list = append(list, report.Move{From: from.String(), To: to.String()})
	}
	for _, r := range routes(old.address, created.address) {
		if r.from.module && r.from.head != r.to.head {
			list = append(list, r.move())
		}
	}
	return list
}

// against says why a pair is no rename, or returns "".
func (s *surroundings) against(old, created *change) string {
	switch {
	case !s.isInferred(old, created):
		return ""
	case old.reason == report.RemovedBlock:
		return "a removed block says to destroy this one"
	case slices.ContainsFunc(moduleMoves(old, created), func(move report.Move) bool { return s.carried[move] }):
		return ""
	}
	if why := s.provisioners(old, created); why != "" || s.isAnchored(created) {
		return why
	}
	switch from, to := old.address.Resource(), created.address.Resource(); {
	case s.onlyNamed(old, created, ceases) && s.onlyNamed(created, old, begins):
		return "the named objects in their modules differ"
	case from == to:
		return ""
	case s.block(from) != nil && (!s.wanted[from] || s.wantedBy[to]&(stays|moves) == 0):
		return "the code still declares " + from.String()
	case s.Base != nil && s.Base.Resource(from) != nil && s.Base.Resource(to) != nil && !s.occupied[to]:
		return "both were declared at " + s.BaseName
	case s.servesOthers(old, created):
		return "what used this one does not use that one"
	}
	return ""
}

// provisioners compares what state does not hold, and is all that a null_resource is for.
func (s *surroundings) provisioners(old, created *change) string {
	block := s.block(created.address.Resource())
	if block == nil || block.Address == old.address.Resource() {
		return ""
	}
	if before, instance := s.baseBlock(old); before != nil {
		if s.base().Provisioning(instance).Differs(s.evaluator.Provisioning(created.address)) {
			return "their provisioners differ"
		}
	} else if block.HasProvisioners() && s.fullLook(created).size() == 0 && old.address.Name != created.address.Name {
		return "it has a provisioner, and only the earlier code, given with --base, can show that this one had the same"
	}
	return ""
}

// isAnchored reports whether an argument ties an object to one that exists, as a subnet to its network.
func (s *surroundings) isAnchored(created *change) bool {
	return slices.ContainsFunc(s.dependencies(created.address.Resource()), func(d config.Dependency) bool {
		source := s.counterpart(created, d.On)
		return d.Argument != "" && source != nil && (source.inUse() || s.was[source] != nil)
	})
}

// onlyNamed reports whether ch lies in a module, apart from the other, whose named objects all have one fate.
func (s *surroundings) onlyNamed(ch, other *change, fate fates) bool {
	shared := modulesAround(other.address.Module)
	return slices.ContainsFunc(modulesAround(ch.address.Module), func(module addr.ModuleInstance) bool {
		return s.named[module] == fate && !slices.Contains(shared, module)
	})
}

// servesOthers reports whether the old object had users, and the created one has only new ones.
func (s *surroundings) servesOthers(old, created *change) bool {
	// Without all of the code, some users go unseen.
	if s.Code == nil || len(s.Code.Unloaded) > 0 {
		return false
	}
	before, after := s.usedBy[old.previous.Resource()], s.wantedBy[created.address.Resource()]
	return before&(stays|moves|ceases) != 0 && after&(stays|moves) == 0 && after&begins != 0 || before == ceases && after == 0
}
