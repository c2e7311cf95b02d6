package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// identityNames are the attributes by which one object names another.
var identityNames = []string{"id", "arn", "name", "self_link", "url"}

// holders finds objects by the texts in their attributes.
type holders struct {
	// byText holds them by text and then by type.
	byText map[string]map[string][]*object
	byID   map[string][]*object
}

func newHolders(objects []*object) holders {
	h := holders{map[string]map[string][]*object{}, map[string][]*object{}}
	for _, o := range objects {
		if id, _ := o.latest()["id"].(string); id != "" {
			h.byID[id] = append(h.byID[id], o)
		}
		for _, member := range o.latest() {
			for _, element := range asList(member) {
				h.add(element, o)
			}
		}
	}
	return h
}

func asList(v any) []any {
	if list, isList := v.([]any); isList {
		return list
	}
	return []any{v}
}

func (h holders) add(v any, o *object) {
	text, _ := v.(string)
	if text == "" {
		return
	}
	if h.byText[text] == nil {
		h.byText[text] = map[string][]*object{}
	}
	h.byText[text][o.address.Type] = append(h.byText[text][o.address.Type], o)
}

// latest returns the attributes as they last were.
func (o *object) latest() map[string]any {
	if o.deleted() {
		return o.recorded
	}
	return o.actual
}

// family is the managed objects that may change a given one as a side effect:
// those of another type that name it, as a rule names its security group.
type family struct {
	parent   *object
	holders  holders
	identity []string
	// now describes the siblings as they are, and then as they were, if any has drifted.
	now, then members
	// facets are those among them that [family.facet] accepts, deleted or not.
	facets []*member
}

// members finds siblings by the values that they hold.
type members struct {
	all     []*member
	byValue map[string][]*member
}

// member is one sibling with its attributes flattened.
type member struct {
	*object
	attributes map[string]any
	// fields holds the canonical leaves under each attribute name, at any depth.
	fields map[string][]string
	// names holds the attribute names of each canonical leaf.
	names map[string][]string
	// blank holds the attribute names that have a zero leaf somewhere.
	blank map[string]bool
}

func (c *classifier) familyOf(o *object) *family {
	if c.holders.byText == nil {
		c.holders = newHolders(c.objects)
	}
	f := &family{parent: o, holders: c.holders}
	for _, name := range identityNames {
		if text, _ := o.actual[name].(string); text != "" && !slices.Contains(f.identity, text) {
			f.identity = append(f.identity, text)
		}
	}
	var siblings []*object
	for _, text := range f.identity {
		for typeName, candidates := range c.holders.byText[text] {
			if typeName != o.address.Type {
				siblings = append(siblings, candidates...)
			}
		}
	}
	slices.SortFunc(siblings, func(a, b *object) int { return a.address.Compare(b.address) })
	siblings = slices.DeleteFunc(slices.Compact(siblings), func(sibling *object) bool { return !f.belongs(sibling) })
	anyDrifted := slices.ContainsFunc(siblings, func(sibling *object) bool { return sibling.drifted })
	for _, sibling := range siblings {
		f.now.add(sibling, sibling.actual)
		if anyDrifted {
			f.then.add(sibling, sibling.recorded)
		}
		if _, isFacet := f.facet(sibling); isFacet {
			f.facets = append(f.facets, &member{object: sibling, attributes: sibling.latest()})
		}
	}
	return f
}

// belongs reports whether an object that holds the parent's identity is attached
// to it. One with an attribute named after the parent's type, as
// security_group_id is, belongs to whatever that names. Otherwise a short name
// could be chance, so a dependency has to confirm it.
func (f *family) belongs(sibling *object) bool {
	typeWords := words(f.parent.address.Type)
	for i := 1; i < len(typeWords); i++ {
		stem := strings.Join(typeWords[i:], "_")
		for _, name := range []string{stem + "_id", stem + "_name", stem + "_arn", stem + "_url", stem} {
			if owner, _ := sibling.latest()[name].(string); owner != "" && !f.isIdentity(owner) {
				return false
			} else if owner != "" {
				return true
			}
		}
	}
	if _, isFacet := f.facet(sibling); isFacet {
		return true
	}
	parent := f.parent.address.Resource()
	return f.namedBy(sibling) && (slices.Contains(sibling.dependsOn, parent.String()) ||
		slices.ContainsFunc(sibling.block.references(), func(r Reference) bool { return r.To == parent }))
}

// namedBy reports whether an object holds the parent's identity as other than its own.
func (f *family) namedBy(sibling *object) bool {
	for name, member := range sibling.latest() {
		if !slices.Contains(identityNames, name) && slices.ContainsFunc(asList(member), func(element any) bool {
			text, _ := element.(string)
			return f.isIdentity(text)
		}) {
			return true
		}
	}
	return false
}

func (f *family) isIdentity(text string) bool { return slices.Contains(f.identity, text) }

func (m *members) add(o *object, attributes map[string]any) {
	if attributes == nil {
		return
	}
	sibling := &member{object: o, attributes: attributes, fields: map[string][]string{}, names: map[string][]string{}, blank: map[string]bool{}}
	m.all = append(m.all, sibling)
	if m.byValue == nil {
		m.byValue = map[string][]*member{}
	}
	value.Leaves(attributes, func(path addr.Path, leaf any) {
		if isLabel(path) {
			return
		}
		name, text := value.LastName(path), leafKey(leaf)
		if value.IsZero(leaf) {
			sibling.blank[name] = true
			return
		}
		if sibling.names[text] == nil {
			m.byValue[text] = append(m.byValue[text], sibling)
		}
		sibling.fields[name] = append(sibling.fields[name], text)
		sibling.names[text] = append(sibling.names[text], name)
	})
}

// isLabel reports whether a leaf is one of the sibling's own tags, which say
// nothing of what it does to its parent.
func isLabel(path addr.Path) bool {
	name, _ := path[0].Field()
	return slices.ContainsFunc(words(name), func(word string) bool { return word == "tags" || word == "labels" })
}

// leafKey is the same for a number and its text, and for equal JSON strings.
func leafKey(leaf any) string {
	if _, ok := value.Document(leaf); ok {
		return value.Canonical(leaf, nil)
	}
	text, _ := value.Text(leaf)
	return text
}

func words(name string) []string { return strings.Split(name, "_") }

// sharesWord reports whether two names have a telling word in common, in the
// singular or the plural.
func sharesWord(a, b []string) bool {
	for _, word := range a {
		stem := strings.TrimSuffix(word, "s")
		if stem != "id" && stem != "name" && slices.ContainsFunc(b, func(other string) bool { return strings.TrimSuffix(other, "s") == stem }) {
			return true
		}
	}
	return false
}
