package sibling

import (
	"slices"
	"strings"
)

// siblingSet holds the siblings of one parent.
type siblingSet struct {
	parent *Object
	// parentIDs are the values of the parent's [idAttributes].
	parentIDs []string
	stack     valueIndex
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
	for _, name := range idAttributes {
		id, _ := parent.Actual[name].(string)
		if id == "" || set.isParentID(id) {
			continue
		}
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
		set.actual.add(o, o.Actual)
		if anyDrifted {
			set.recorded.add(o, o.Recorded)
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
// so a dependency must confirm it.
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
	if set.isSubresource(o) {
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
