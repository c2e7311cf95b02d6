package exposure

import (
	"slices"
	"sync"

	"github.com/tfstrata/tfstrata/drift"
)

// isOpenedByAnother reports whether an object of another type names the changed one and holds
// the same opening, as a rule does for its group. If that drifted, it has the finding.
func (j *judge) isOpenedByAnother(change drift.Change, o opening) bool {
	if j.Objects == nil || o.kind.isSwitch() {
		return false
	}
	if j.referrers == nil {
		j.referrers = j.findReferrers()
	}
	opensToo := func(r referrer) bool { return isPartOf(r.typeName, change.Address.Type) && r.view().covers(o) }
	return slices.ContainsFunc(identifiersOf(change.Object), func(id string) bool { return slices.ContainsFunc(j.referrers[id], opensToo) })
}

// referrer is an object that names one which has drifted.
type referrer struct {
	typeName string
	view     func() view
}

// findReferrers returns them by the id or the name that they hold.
func (j *judge) findReferrers() map[string][]referrer {
	referrers := map[string][]referrer{}
	for _, change := range j.Changes {
		for _, id := range identifiersOf(change.Object) {
			referrers[id] = nil
		}
	}
	for typeName, attributes := range j.Objects {
		for _, id := range referencesIn(attributes) {
			if known, hasDrifted := referrers[id]; hasDrifted {
				referrers[id] = append(known, referrer{typeName, sync.OnceValue(func() view { return viewOf(typeName, attributes) })})
			}
		}
	}
	return referrers
}

// isPartOf reports whether one type's name extends another's, as that of a bucket's policy does.
func isPartOf(part, whole string) bool {
	partWords := wordsOf(part)
	missing := slices.DeleteFunc(wordsOf(whole), func(word string) bool { return word == "group" || partWords.has(word) })
	return part != whole && len(missing) == 0
}

// identifiersOf returns the id and the name of an object, which may be nil.
func identifiersOf(object *drift.Object) []string {
	if object == nil {
		return nil
	}
	name, _ := object.Attributes["name"].(string)
	return []string{object.ID, name}
}

// referencesIn returns the arguments that may hold the id or the name of another object.
func referencesIn(attributes map[string]any) (texts []string) {
	for name, member := range attributes {
		if text, _ := member.(string); text != "" && name != "name" {
			texts = append(texts, text)
		}
	}
	return texts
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
	wentWithOwner := slices.ContainsFunc(referencesIn(change.Object.Attributes), j.isGone)
	if !wasOff && !wentWithOwner && change.Object.Attributes["enabled"] != false {
		j.found[i] = Exposure{o}
	}
}

// isGone reports whether a text is the id or the name of a deleted object that is no protection itself.
func (j *judge) isGone(id string) bool {
	if j.gone == nil {
		j.gone = map[string]bool{}
		for _, change := range j.Changes {
			if len(change.Path) > 0 || switchNamed(wordsOf(change.Address.Type)).kind != "" {
				continue
			}
			for _, own := range identifiersOf(change.Object) {
				j.gone[own] = true
			}
		}
	}
	return j.gone[id]
}
