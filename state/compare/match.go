package compare

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// identity is what two objects must share to be taken for one.
type identity struct {
	address addr.Instance
	deposed string
	id      string
	content uint64
}

// round is one way to recognise an object, by the things that must be equal. The
// mode and type always must be.
type round struct {
	address, deposed, id, content bool
	// alone asks that no other object has the identity.
	alone bool
}

// rounds go from the surest sign to the weakest. The address alone comes last,
// so that a shift of a count shows as moves, and not as a change to every element.
var rounds = []round{
	{address: true, deposed: true, content: true},
	{address: true, deposed: true, id: true},
	{address: true, id: true},
	{content: true},
	{id: true, alone: true},
	{address: true, deposed: true},
}

// identify reports false for an object that cannot be recognised this way.
func (r round) identify(o *state.Object) (key identity, ok bool) {
	key.address = addr.Instance{Mode: o.Address.Mode, Type: o.Address.Type}
	if r.address {
		key.address = o.Address
	}
	if r.deposed {
		key.deposed = o.Deposed
	}
	switch {
	case r.id:
		key.id = idOf(o)
		return key, key.id != ""
	case r.content:
		key.content = rawjson.Hash(o.Attributes)
		return key, r.address || !rawjson.StartsEmpty(o.Attributes)
	}
	return key, true
}

// placeholders are what providers write for an object that has no id.
var placeholders = []string{"null", "none", "-", "static", "placeholder", "id-attribute-not-set"}

func idOf(o *state.Object) string {
	if id := string(rawjson.Text(rawjson.Member(o.Attributes, "id"))); !slices.Contains(placeholders, id) {
		return id
	}
	return ""
}

// match calls found once for each object, with what stands for it on either
// side, or nil.
func match(older, newer []state.Object, found func(before, after *state.Object)) {
	before, after := matchUntouched(older, newer, found)
	for _, r := range rounds {
		if len(before) > 0 && len(after) > 0 {
			before, after = r.match(before, after, found)
		}
	}
	for _, o := range before {
		found(o, nil)
	}
	for _, o := range after {
		found(nil, o)
	}
}

// matchUntouched settles nearly all objects of a large state, and needs no
// identity for each. It returns the others in an order that is not the files'.
func matchUntouched(older, newer []state.Object, found func(before, after *state.Object)) (before, after []*state.Object) {
	as, bs := matchInStep(older, newer, found)
	slices.SortFunc(as, byPlace)
	slices.SortFunc(bs, byPlace)
	for len(as) > 0 && len(bs) > 0 {
		order := byPlace(as[0], bs[0])
		if order == 0 && bytes.Equal(as[0].Attributes, bs[0].Attributes) {
			found(as[0], bs[0])
			as, bs = as[1:], bs[1:]
			continue
		}
		if order <= 0 {
			before, as = append(before, as[0]), as[1:]
		}
		if order >= 0 {
			after, bs = append(after, bs[0]), bs[1:]
		}
	}
	return append(before, as...), append(after, bs...)
}

// matchInStep settles the objects that are equal and stand at the same position
// in both files, so that only the rest has to be sorted.
func matchInStep(older, newer []state.Object, found func(before, after *state.Object)) (before, after []*state.Object) {
	for i := range max(len(older), len(newer)) {
		if i < len(older) && i < len(newer) && byPlace(&older[i], &newer[i]) == 0 && bytes.Equal(older[i].Attributes, newer[i].Attributes) {
			found(&older[i], &newer[i])
			continue
		}
		if i < len(older) {
			before = append(before, &older[i])
		}
		if i < len(newer) {
			after = append(after, &newer[i])
		}
	}
	return before, after
}

// byPlace takes modules as text, which is quicker than their true order.
func byPlace(a, b *state.Object) int {
	if a.Address.Module != b.Address.Module {
		return strings.Compare(a.Address.Module.String(), b.Address.Module.String())
	}
	return cmp.Or(a.Address.Compare(b.Address), strings.Compare(a.Deposed, b.Deposed))
}

// match returns the objects that are still without a partner.
func (r round) match(before, after []*state.Object, found func(before, after *state.Object)) (restBefore, restAfter []*state.Object) {
	type group struct{ before, after []*state.Object }
	groups := map[identity]*group{}
	for _, o := range before {
		if key, ok := r.identify(o); ok {
			if groups[key] == nil {
				groups[key] = &group{}
			}
			groups[key].before = append(groups[key].before, o)
		}
	}
	for _, o := range after {
		if key, ok := r.identify(o); ok && groups[key] != nil {
			groups[key].after = append(groups[key].after, o)
		}
	}
	taken := map[*state.Object]bool{}
	for _, g := range groups {
		if r.alone && len(g.before)+len(g.after) > 2 {
			continue
		}
		for i := range min(len(g.before), len(g.after)) {
			found(g.before[i], g.after[i])
			taken[g.before[i]], taken[g.after[i]] = true, true
		}
	}
	isTaken := func(o *state.Object) bool { return taken[o] }
	return slices.DeleteFunc(before, isTaken), slices.DeleteFunc(after, isTaken)
}
