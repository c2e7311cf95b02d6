package exposure

import (
	"slices"

	"github.com/tfstrata/tfstrata/drift"
)

// isOpenedByAnother reports whether an object of another type names the changed one and holds
// the same opening, as a rule does for its group. If that drifted, it has the finding.
func (j *judge) isOpenedByAnother(change drift.Change, o opening) bool {
	if j.Objects == nil || o.kind.isSwitch() {
		return false
	}
	if j.byType == nil {
		j.byType = map[string][]map[string]any{}
		for typeName, attributes := range j.Objects {
			j.byType[typeName] = append(j.byType[typeName], attributes)
		}
	}
	for typeName, objects := range j.byType {
		opensToo := func(attributes map[string]any) bool {
			return refersTo(attributes, change.Object) && viewOf(typeName, attributes).covers(o)
		}
		if isPartOf(typeName, change.Address.Type) && slices.ContainsFunc(objects, opensToo) {
			return true
		}
	}
	return false
}

// isPartOf reports whether one type's name extends another's, as that of a bucket's policy does.
func isPartOf(part, whole string) bool {
	partWords := wordsOf(part)
	missing := slices.DeleteFunc(wordsOf(whole), func(word string) bool { return word == "group" || partWords.has(word) })
	return part != whole && len(missing) == 0
}

// refersTo reports whether an argument holds the id or the name of an object.
func refersTo(attributes map[string]any, object *drift.Object) bool {
	for name, member := range attributes {
		text, _ := member.(string)
		if text != "" && name != "name" && (text == object.ID || text == object.Attributes["name"]) {
			return true
		}
	}
	return false
}

// deletion judges an object that is a protection itself, such as a bucket's public access block.
// Nothing is exposed if what it protected has gone with it.
func (j *judge) deletion(i int) {
	change := j.Changes[i]
	o := opening{kind: switchNamed(wordsOf(change.Address.Type)).kind}
	if o.kind != publicBlock && o.kind != logging {
		return
	}
	if change.Object == nil || change.Object.Attributes == nil {
		if j.foundEarlier(change, o) {
			j.found[i] = Exposure{o}
		}
		return
	}
	was := viewOf(change.Address.Type, change.Object.Attributes)
	wasOff := len(was.guards) == 0 && slices.ContainsFunc(was.openings, func(off opening) bool { return off.kind == o.kind })
	wentWithOwner := slices.ContainsFunc(j.Changes, func(other drift.Change) bool {
		return len(other.Path) == 0 && other.Object != nil && other.Address.Type != change.Address.Type &&
			switchNamed(wordsOf(other.Address.Type)).kind == "" && refersTo(change.Object.Attributes, other.Object)
	})
	if !wasOff && !wentWithOwner && change.Object.Attributes["enabled"] != false {
		j.found[i] = Exposure{o}
	}
}
