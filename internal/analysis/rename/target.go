package rename

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// target is an address in the code, with what the code would ask of its object
// if the renames found so far had their moved blocks.
type target struct {
	*facts.Change
	// block is nil where the code is not at hand.
	block *config.Resource
	// arguments is keyed by name. With a plan it has the provider's defaults too.
	arguments map[string]*argument
	digests   config.Digests
}

// argument is what is asked for in one attribute.
type argument struct {
	value any
	known bool
	// isDefault is set where the provider chose the value.
	isDefault bool
	// reads holds what becomes of the managed objects that it refers to.
	reads fates
	// held are the values that it reads from objects that exist.
	held []string
}

func (s *sweep) target(ch *facts.Change) *target {
	t := &target{Change: ch, block: s.Block(ch.Address.Resource()), arguments: map[string]*argument{}}
	// At an address in use, the rest is carried over from the object that is there now.
	isFresh := ch.Action == planjson.Create || ch.Action == planjson.Replace && t.block == nil
	for name, planned := range ch.After {
		if ch.Planned != nil && !value.IsZero(planned) && ch.Known(name) && (isFresh || !value.Equal(ch.Before[name], planned, nil)) {
			t.arguments[name] = &argument{value: planned, known: true, isDefault: t.block != nil}
		}
	}
	if t.block == nil {
		return t
	}
	if s.Base != nil {
		t.digests = s.symbolic.Digests(ch.Address)
	}
	for _, name := range t.block.Arguments() {
		t.arguments[name] = s.argument(t, name)
	}
	return t
}

func (s *sweep) argument(t *target, name string) *argument {
	a := &argument{}
	for _, d := range s.References(t.Address.Resource()) {
		if d.Argument == name {
			read := s.after.readBy(t.Address, name, d.On)
			for _, parent := range read[:min(len(read), few)] {
				s.note(a, parent, d.Attribute)
			}
		}
	}
	// Here the plan's value comes from what is at an address now, which may be another object.
	byAddress := a.reads&handedOver != 0 || t.InUse() && t.block.IgnoresAny(name)
	if t.Planned != nil && t.Known(name) && !byAddress {
		a.value, a.known = t.After[name], true
		return a
	}
	v := s.supposing.ValueLike(t.Address, addr.Path{value.Member(name)}, t.After[name])
	a.value, a.known = v.JSON, v.Status != config.Unknown
	return a
}

// note adds a parent that an argument reads.
func (s *sweep) note(a *argument, parent *facts.Change, attribute string) {
	switch origin := s.origin(parent); {
	case origin == nil && (s.ties[parent] != nil || s.shifted[parent]):
		a.reads |= inferred
		return
	case origin == nil:
		a.reads |= begins
		return
	case origin == parent:
		a.reads |= stays
	case IsHandover(origin, parent):
		a.reads |= moves | handedOver
	default:
		a.reads |= moves
	}
	if text, _ := s.Recorded(s.origin(parent))[attribute].(string); text != "" {
		a.held = append(a.held, text)
	}
}

// keys returns those that the target's own object would have.
func (t *target) keys() (keys []key) {
	for _, name := range slices.Sorted(maps.Keys(t.arguments)) {
		a := t.arguments[name]
		keys = append(append(keys, key{"code", name, t.digests.Arguments[name]}), valueKeys(map[string]any{name: a.value})...)
		if !a.known && len(a.held) == 1 {
			keys = append(keys, key{"value", name, value.LeafKey(a.held[0])})
		}
	}
	return keys
}

// comparison sorts the arguments of a target by how they compare with an object.
type comparison struct {
	// sameBlock is set where the object's block at the base asked for just the same.
	sameBlock bool
	// The open arguments cannot be evaluated. The cosmetic ones differ, but only describe the object.
	agreed, differing, open, cosmetic []string
	// refreshed is set where an argument agrees with reality alone.
	refreshed bool
}

// compare takes the code's word first, then that of state, and then that of the refresh.
func compare(old *source, t *target) (c comparison) {
	names := slices.Collect(maps.Keys(t.arguments))
	hasCode := old.base != nil && t.block != nil
	if hasCode {
		c.sameBlock = maps.Equal(old.base.Arguments, t.digests.Arguments)
		names = slices.AppendSeq(names, maps.Keys(old.base.Arguments))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		a, isSet := cmp.Or(t.arguments[name], &argument{known: true}), !value.IsZero(old.recorded[name])
		switch {
		case hasCode && !a.isDefault && old.base.Arguments[name] == t.digests.Arguments[name]:
			if t.digests.Arguments[name] != "" {
				c.agreed = append(c.agreed, name)
			}
		case c.sameBlock:
		case a.known && value.IsZero(a.value) && (!isSet || !hasCode && value.IsEmpty(a.value)):
		case a.isDefault && (!isSet || hasCode && !region.MatchString(name) || a.fits(old.recorded[name], true)):
		case a.fits(old.recorded[name], !hasCode):
			c.agreed = append(c.agreed, name)
		case a.fits(old.Before[name], !hasCode):
			c.agreed, c.refreshed = append(c.agreed, name), true
		case !a.known && a.reads != begins && (!hasCode || a.reads&inferred != 0), !hasCode && t.block != nil && t.block.IgnoresAny(name):
			c.open = append(c.open, name)
		case isCosmetic(name, a.value, old.recorded[name]):
			c.cosmetic = append(c.cosmetic, name)
		default:
			c.differing = append(c.differing, name)
		}
	}
	return c
}

// fits reports whether an attribute is what the argument asks for. With no code to compare,
// it may be respelled as providers do it: in another case, or with a domain's last dot.
func (a *argument) fits(attribute any, respelled bool) (fits bool) {
	if !a.known {
		value.Leaves(attribute, func(_ addr.Path, leaf any) {
			text, _ := leaf.(string)
			fits = fits || a.reads&(begins|inferred) == 0 && slices.Contains(a.held, text)
		})
		return fits
	}
	asked, isText := a.value.(string)
	if actual, _ := attribute.(string); respelled && isText && strings.EqualFold(strings.TrimRight(asked, ".\n"), strings.TrimRight(actual, ".\n")) {
		return true
	}
	return value.Equal(value.Overlay(a.value, attribute, nil), attribute, nil)
}

// nameTag is all the name that many objects have.
var nameTag = addr.Path{{Key: addr.StringKey("Name")}}

func isCosmetic(name string, asked, actual any) bool {
	return name == "description" || facts.Tagging.MatchString(name) && value.Equal(value.Get(asked, nameTag), value.Get(actual, nameTag), nil)
}

// signature is equal for objects that agree on the named attributes.
func signature(object map[string]any, names []string) string {
	var b []byte
	for _, name := range names {
		text, isScalar := value.Text(object[name])
		if _, isDocument := value.Document(object[name]); !isScalar || isDocument {
			text = value.Canonical(object[name], nil)
		}
		b = append(append(b, text...), 0)
	}
	return string(b)
}
