package rename

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// fates is a set of what becomes of some objects.
type fates uint8

const (
	stays      fates = 1 << iota // it keeps its address
	moves                        // it is renamed
	handedOver                   // it is renamed from or onto an address in use
	ceases                       // it is destroyed, and nothing looks like it
	begins                       // it is created, and is sure to be new
	inferred                     // it may be renamed
)

// surroundings is what a draft says of the objects around a pair. A nil one knows nothing.
type surroundings struct {
	draft *sweep
	// carried holds the moves between modules, and between keys, that a named object makes.
	carried map[report.Move]bool
	// cameFrom leads back along the first of those.
	cameFrom map[addr.ModuleInstance][]addr.ModuleInstance
	// usual counts the objects that make a move unchanged, less those that make it with a difference.
	usual map[report.Move]int
	// handedOver holds the module instances between which an address in use passes an object.
	handedOver map[addr.ModuleInstance]bool
	// named says, for each module instance, what becomes of the named objects in it.
	named map[addr.ModuleInstance]fates
	// usedBy says the same for the objects that state has as users of a resource,
	// and wantedBy for those that the code has.
	usedBy, wantedBy map[addr.Resource]fates
	// users says it for the objects that used one object, and now use an address.
	users map[[2]*facts.Change]fates
}

func (s *sweep) surroundings() *surroundings {
	a := &surroundings{
		draft: s, carried: map[report.Move]bool{}, cameFrom: map[addr.ModuleInstance][]addr.ModuleInstance{}, usual: map[report.Move]int{},
		handedOver: map[addr.ModuleInstance]bool{}, named: map[addr.ModuleInstance]fates{},
		usedBy: map[addr.Resource]fates{}, wantedBy: map[addr.Resource]fates{}, users: map[[2]*facts.Change]fates{},
	}
	paired := a.fatesOfPairs()
	for _, ch := range s.Changes().All {
		if c := s.pairs[ch]; c != nil && !c.isSelf() {
			a.addMoves(c)
		}
	}
	for _, ch := range s.Changes().All {
		if ch.Address.Mode == addr.Managed && ch.Deposed == "" {
			a.add(ch, cmp.Or(paired[ch], fateAlone(ch)))
		}
	}
	return a
}

func fateAlone(ch *facts.Change) fates {
	switch ch.Action {
	case planjson.Destroy:
		return ceases
	case planjson.Create:
		return begins
	default:
		return stays
	}
}

// fatesOfPairs passes over the guesses that only a draft makes.
func (a *surroundings) fatesOfPairs() map[*facts.Change]fates {
	paired := map[*facts.Change]fates{}
	for _, c := range slices.Concat(slices.Collect(maps.Values(a.draft.pairs)), slices.Concat(slices.Collect(maps.Values(a.draft.ties))...)) {
		var fate fates
		switch {
		case c.isSelf():
		case c.isNamed() && a.draft.pairs[c.new.Change] == c:
			fate = moves
		case c.isNamed() || len(c.differing) == 0 || c.keepsLabel():
			fate = inferred
		}
		paired[c.old.Change], paired[c.new.Change] = paired[c.old.Change]|fate, paired[c.new.Change]|fate
	}
	return paired
}

func (a *surroundings) addMoves(c *candidate) {
	from, to := c.old.Address, c.new.Address
	// A name proves nothing that only follows from a guess, or that holds only within a parent that is one.
	guessed := slices.DeleteFunc(slices.Concat(c.agreed, c.differing), func(name string) bool {
		return name != c.old.identifier && (!c.isScope(name) || c.isWrapped())
	})
	carries := c.isNamed() && c.reads(guessed)&^stays == 0
	if carries {
		a.carried[keyMove(from, to)] = true
	}
	if IsHandover(c.old.Change, c.new.Change) && from.Module != to.Module {
		a.handedOver[from.Module], a.handedOver[to.Module] = true, true
	}
	hasLiteral := slices.ContainsFunc(c.agreed, func(name string) bool { return c.reads([]string{name}) == 0 })
	for _, m := range moduleMoves(from.Module, to.Module) {
		if carries && !a.carried[m.Move] {
			a.carried[m.Move], a.cameFrom[m.to] = true, append(a.cameFrom[m.to], m.from)
		}
		if !c.isExactButForCosmetics() {
			a.usual[m.Move]--
		} else if hasLiteral {
			a.usual[m.Move]++
		}
	}
}

func (a *surroundings) add(ch *facts.Change, fate fates) {
	if !ch.Address.Module.IsRoot() && a.isNamed(ch, fate) {
		for _, module := range ch.Address.Module.Ancestry() {
			a.named[module] |= fate
		}
	}
	if ch.Object != nil {
		for _, used := range ch.Object.Dependencies {
			a.usedBy[*used] |= fate
		}
	}
	if !ch.Action.Vacates() {
		a.passOn(ch.Address.Resource(), fate)
		a.addUser(ch)
	}
}

// isNamed looks at an object that stays only where its module hands others over.
func (a *surroundings) isNamed(ch *facts.Change, fate fates) bool {
	switch s := a.draft; {
	case ch.Action == planjson.Create:
		attributes := map[string]any{}
		for name, arg := range s.target(ch).arguments {
			attributes[name] = arg.value
		}
		return facts.Identifier(ch.Address.Type, attributes) != ""
	case fate == stays && (!a.handedOver[ch.Address.Module] || s.targets[ch] && s.pairs[ch] == nil):
		return false
	default:
		return facts.Identifier(ch.Address.Type, s.Recorded(ch)) != ""
	}
}

// passOn adds a fate to wantedBy for all that a resource depends on, however far.
func (a *surroundings) passOn(user addr.Resource, fate fates) {
	for _, d := range a.draft.Dependencies(user) {
		if a.wantedBy[d.On]&fate != fate {
			a.wantedBy[d.On] |= fate
			a.passOn(d.On, fate)
		}
	}
}

// addUser notes what an object used, against what it uses now. One that only looks like the
// old user counts for less than one that a name or a label ties to it.
func (a *surroundings) addUser(user *facts.Change) {
	s, fate := a.draft, stays
	origin := s.origin(user)
	switch c := s.pairs[user]; {
	case c == nil || c.isSelf():
	case c.isNamed() || c.keepsLabel() && c.isExact():
		fate = moves
	case c.isExact():
		fate = inferred
	default:
		return
	}
	for _, d := range s.Dependencies(user.Address.Resource()) {
		if origin == nil || s.sources.byType[d.On.Type] == nil {
			continue
		}
		if uses := s.after.readBy(user.Address, d.Argument, d.On); len(uses) == 1 && s.targets[uses[0]] {
			a.users[[2]*facts.Change{s.usedBefore(origin, d), uses[0]}] |= fate
		}
	}
}

func (a *surroundings) sharedUsers(c *candidate) fates {
	if a == nil {
		return 0
	}
	return a.users[[2]*facts.Change{c.old.Change, c.new.Change}]
}

// carries is false for a handover where a named object stays, as the module then did not move whole.
func (a *surroundings) carries(c *candidate) bool {
	from, to := c.old.Address.Module, c.new.Address.Module
	return a != nil && (!IsHandover(c.old.Change, c.new.Change) || (a.named[from]|a.named[to])&stays == 0) &&
		slices.ContainsFunc(moduleMoves(from, to), func(m moduleMove) bool { return a.carried[m.Move] })
}

func (a *surroundings) carriesKey(c *candidate) bool {
	m := keyMove(c.old.Address, c.new.Address)
	return a != nil && m.From != m.To && a.carried[m]
}

func (a *surroundings) isUsual(c *candidate) bool {
	return a != nil && slices.ContainsFunc(moduleMoves(c.old.Address.Module, c.new.Address.Module), func(m moduleMove) bool {
		balance, made := a.usual[m.Move]
		return made && balance >= 0
	})
}

// reserves reports whether an address further down the references has the better claim on an object.
func (a *surroundings) reserves(c *candidate) bool {
	if a == nil {
		return false
	}
	claim := a.draft.claims[c.old.Change]
	return claim != nil && claim.level > c.level && claim.rank() > c.rank()
}

// closesRing reports whether each address in use on a pair's chain both gives and gets an object.
func (a *surroundings) closesRing(c *candidate) bool {
	if a == nil {
		return true
	}
	closes := func(at *facts.Change, links map[*facts.Change]*candidate, next func(*candidate) *facts.Change) bool {
		for seen := map[*facts.Change]bool{}; at.InUse() && !seen[at]; at = next(links[at]) {
			seen[at] = true
			if links[at] == nil || links[at].isSelf() {
				return false
			}
		}
		return true
	}
	return closes(c.old.Change, a.draft.pairs, func(l *candidate) *facts.Change { return l.old.Change }) &&
		closes(c.new.Change, a.draft.claims, func(l *candidate) *facts.Change { return l.new.Change })
}

// formerAddresses returns where an instance would have been, had it moved with a module around it.
func (a *surroundings) formerAddresses(instance addr.Instance) (former []addr.Instance) {
	if a == nil {
		return nil
	}
	calls, modules := instance.Module.Calls(), fromRoot(instance.Module)
	var outer []addr.ModuleInstance
	for depth, module := range modules {
		origins := a.cameFrom[module]
		origins = origins[:min(len(origins), few)]
		for _, origin := range origins {
			// A module that only went along with the one around it gives the same address again.
			wentAlong := slices.ContainsFunc(outer, func(parent addr.ModuleInstance) bool {
				return strings.HasPrefix(origin.String(), parent.String()) && callBetween(parent, origin) == callBetween(modules[depth-1], module)
			})
			if !wentAlong {
				instance.Module = origin.Child(calls[depth:]...)
				former = append(former, instance)
			}
		}
		outer = origins
	}
	return former
}
