package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// identityNames are the attributes by which one object names another.
var identityNames = []string{"id", "arn", "name", "self_link", "url"}

// valueIndex finds objects by the texts in their attributes.
type valueIndex struct {
	// byText holds them by text and then by type.
	byText map[string]map[string][]*object
	byID   map[string][]*object
}

func newValueIndex(objects []*object) valueIndex {
	x := valueIndex{map[string]map[string][]*object{}, map[string][]*object{}}
	for _, o := range objects {
		if id, _ := o.latest()["id"].(string); id != "" {
			x.byID[id] = append(x.byID[id], o)
		}
		for _, v := range o.latest() {
			for _, element := range asList(v) {
				x.add(element, o)
			}
		}
	}
	return x
}

func asList(v any) []any {
	if list, isList := v.([]any); isList {
		return list
	}
	return []any{v}
}

func (x valueIndex) add(v any, o *object) {
	text, _ := v.(string)
	if text == "" {
		return
	}
	if x.byText[text] == nil {
		x.byText[text] = map[string][]*object{}
	}
	x.byText[text][o.address.Type] = append(x.byText[text][o.address.Type], o)
}

// latest returns the attributes as they last were.
func (o *object) latest() map[string]any {
	if o.deleted() {
		return o.recorded
	}
	return o.actual
}

// siblingSet is the managed objects that may change a given one as a side effect:
// those of another type that name it, as a rule names its security group.
type siblingSet struct {
	parent    *object
	index     valueIndex
	parentIDs []string
	// actual describes the siblings as they are, and recorded as they were, if any has drifted.
	actual, recorded siblingIndex
	// subresources are those among them that [siblingSet.subresource] accepts, deleted or not.
	subresources []*sibling
}

// siblingIndex finds siblings by the values that they hold.
type siblingIndex struct {
	all     []*sibling
	byValue map[string][]*sibling
}

// sibling is one sibling with its attributes flattened.
type sibling struct {
	*object
	attributes map[string]any
	// valuesByName holds the canonical leaves under each attribute name, at any depth.
	valuesByName map[string][]string
	// namesByValue holds the attribute names of each canonical leaf.
	namesByValue map[string][]string
	// hasZero holds the attribute names that have a zero leaf somewhere.
	hasZero map[string]bool
}

func (c *classifier) siblingsOf(o *object) *siblingSet {
	if c.index.byText == nil {
		c.index = newValueIndex(c.objects)
	}
	set := &siblingSet{parent: o, index: c.index}
	for _, name := range identityNames {
		if text, _ := o.actual[name].(string); text != "" && !slices.Contains(set.parentIDs, text) {
			set.parentIDs = append(set.parentIDs, text)
		}
	}
	var siblings []*object
	for _, text := range set.parentIDs {
		for typeName, candidates := range c.index.byText[text] {
			if typeName != o.address.Type {
				siblings = append(siblings, candidates...)
			}
		}
	}
	slices.SortFunc(siblings, func(a, b *object) int { return a.address.Compare(b.address) })
	siblings = slices.DeleteFunc(slices.Compact(siblings), func(s *object) bool { return !set.isAttached(s) })
	anyDrifted := slices.ContainsFunc(siblings, func(s *object) bool { return s.drifted })
	for _, s := range siblings {
		set.actual.add(s, s.actual)
		if anyDrifted {
			set.recorded.add(s, s.recorded)
		}
		if _, isSubresource := set.subresource(s); isSubresource {
			set.subresources = append(set.subresources, &sibling{object: s, attributes: s.latest()})
		}
	}
	return set
}

// isAttached reports whether an object that holds the parent's identity is attached
// to it. One with an attribute named after the parent's type, as
// security_group_id is, belongs to whatever that names. Otherwise a short name
// could be chance, so a dependency has to confirm it.
func (set *siblingSet) isAttached(s *object) bool {
	typeParts := nameParts(set.parent.address.Type)
	for i := 1; i < len(typeParts); i++ {
		stem := strings.Join(typeParts[i:], "_")
		for _, name := range []string{stem + "_id", stem + "_name", stem + "_arn", stem + "_url", stem} {
			if owner, _ := s.latest()[name].(string); owner != "" && !set.isParentID(owner) {
				return false
			} else if owner != "" {
				return true
			}
		}
	}
	if _, isSubresource := set.subresource(s); isSubresource {
		return true
	}
	parent := set.parent.address.Resource()
	return set.refersToParent(s) && (slices.Contains(s.dependsOn, parent.String()) ||
		slices.ContainsFunc(s.block.references(), func(r Reference) bool { return r.To == parent }))
}

// refersToParent reports whether an object holds the parent's identity as other than its own.
func (set *siblingSet) refersToParent(s *object) bool {
	for name, v := range s.latest() {
		if !slices.Contains(identityNames, name) && slices.ContainsFunc(asList(v), func(element any) bool {
			text, _ := element.(string)
			return set.isParentID(text)
		}) {
			return true
		}
	}
	return false
}

func (set *siblingSet) isParentID(text string) bool { return slices.Contains(set.parentIDs, text) }

func (m *siblingIndex) add(o *object, attributes map[string]any) {
	if attributes == nil {
		return
	}
	s := &sibling{object: o, attributes: attributes, valuesByName: map[string][]string{}, namesByValue: map[string][]string{}, hasZero: map[string]bool{}}
	m.all = append(m.all, s)
	if m.byValue == nil {
		m.byValue = map[string][]*sibling{}
	}
	value.Leaves(attributes, func(path addr.Path, v any) {
		if isTag(path) {
			return
		}
		name, text := value.LastName(path), leafKey(v)
		if value.IsZero(v) {
			s.hasZero[name] = true
			return
		}
		if s.namesByValue[text] == nil {
			m.byValue[text] = append(m.byValue[text], s)
		}
		s.valuesByName[name] = append(s.valuesByName[name], text)
		s.namesByValue[text] = append(s.namesByValue[text], name)
	})
}

// isTag reports whether a leaf is one of the sibling's own tags, which say
// nothing of what it does to its parent.
func isTag(path addr.Path) bool {
	name, _ := path[0].Field()
	return slices.ContainsFunc(nameParts(name), func(word string) bool { return word == "tags" || word == "labels" })
}

// leafKey is the same for a number and its text, and for equal JSON strings.
func leafKey(v any) string {
	if _, ok := value.Document(v); ok {
		return value.Canonical(v, nil)
	}
	text, _ := value.Text(v)
	return text
}

func nameParts(name string) []string { return strings.Split(name, "_") }

// sharePart reports whether two names have a telling word in common, in the
// singular or the plural.
func sharePart(a, b []string) bool {
	for _, word := range a {
		stem := strings.TrimSuffix(word, "s")
		if stem != "id" && stem != "name" && slices.ContainsFunc(b, func(other string) bool { return strings.TrimSuffix(other, "s") == stem }) {
			return true
		}
	}
	return false
}
