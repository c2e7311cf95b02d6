package sibling

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// siblingSet holds the siblings of one parent.
type siblingSet struct {
	parent *Object
	// parentIDs are the values of the parent's [idAttributes], and any other by which code names it.
	parentIDs []string
	stack     valueIndex
	// referring holds the objects whose code names the parent, and attached all siblings in address order.
	referring map[*Object]bool
	attached  []addr.Instance
	// actual describes the siblings after the refresh. recorded describes them
	// before it, and is empty if none has drifted.
	actual, recorded siblingIndex
	// subresources includes deleted ones. See [siblingSet.isSubresource].
	subresources []*Object
}

func siblingsOf(parent *Object, stack valueIndex) *siblingSet {
	set := &siblingSet{parent: parent, stack: stack}
	set.actual.byValue, set.recorded.byValue = map[string][]*sibling{}, map[string][]*sibling{}
	var found []*Object
	set.referring, set.parentIDs = stack.referringTo(parent)
	found = slices.AppendSeq(found, maps.Keys(set.referring))
	for _, id := range parent.identifiers() {
		set.parentIDs = append(set.parentIDs, id)
		for typeName, objects := range stack.byText[id] {
			if typeName != parent.Address.Type {
				found = append(found, objects...)
			}
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return a.Address.Compare(b.Address) })
	found = slices.DeleteFunc(slices.Compact(found), func(o *Object) bool { return !set.isAttached(o) })
	anyDrifted := slices.ContainsFunc(found, func(o *Object) bool { return o.Drifted })
	for _, o := range found {
		set.attached = append(set.attached, o.Address)
		set.actual.add(o, o.Actual, set.aliases)
		if anyDrifted {
			set.recorded.add(o, o.Recorded, set.aliases)
		}
		if set.isSubresource(o) {
			set.subresources = append(set.subresources, o)
		}
	}
	return set
}

// isAttached reports whether an object that holds one of the parent's ids really
// refers to the parent. An argument named after the parent's type, such as
// security_group_id, decides it. Without one, a short name could match by chance,
// so a reference or a dependency must confirm it.
func (set *siblingSet) isAttached(o *Object) bool {
	typeParts := nameParts(set.parent.Address.Type)
	for i := 1; i < len(typeParts); i++ {
		stem := strings.Join(typeParts[i:], "_")
		for _, suffix := range referenceSuffixes {
			if owner := o.text(stem + suffix); owner != "" {
				return set.isParentID(owner)
			}
		}
	}
	if set.referring[o] || set.isSubresource(o) {
		return true
	}
	for name, text := range o.texts() {
		// An object that only has the same name or id as the parent does not refer to it.
		if set.isParentID(text) && !slices.Contains(idAttributes, name) {
			return o.DependsOn(set.parent.Address.Resource())
		}
	}
	return false
}

func (set *siblingSet) isParentID(text string) bool { return slices.Contains(set.parentIDs, text) }

// aliases returns the other identifiers of a third object that a sibling names. The sibling
// may name it by one, and the parent by another.
func (set *siblingSet) aliases(s *Object, text string) (others []string) {
	named := set.stack.byIdentifier[text]
	if len(named) > maxNamesakes || set.isParentID(text) {
		return nil
	}
	for _, o := range named {
		if o != s && s.DependsOn(o.Address.Resource()) {
			others = append(others, slices.DeleteFunc(o.identifiers(), func(id string) bool { return id == text || set.isParentID(id) })...)
		}
	}
	return others
}
