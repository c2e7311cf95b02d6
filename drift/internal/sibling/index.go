package sibling

import (
	"iter"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// valueIndex finds the objects of a stack by the strings in their top-level attributes.
type valueIndex struct {
	// byText is keyed by string and then by resource type.
	byText map[string]map[string][]*Object
	byID   map[string][]*Object
	// byIdentifier is keyed by the value of any of the [idAttributes].
	byIdentifier map[string][]*Object
	// referrers is keyed by the resource that is referred to.
	referrers map[addr.Resource][]*referrer
}

func newValueIndex(objects []*Object) valueIndex {
	x := valueIndex{map[string]map[string][]*Object{}, map[string][]*Object{}, map[string][]*Object{}, referrersAmong(objects)}
	for _, o := range objects {
		for _, identifier := range o.identifiers() {
			x.byIdentifier[identifier] = append(x.byIdentifier[identifier], o)
		}
		if id := o.text("id"); id != "" {
			x.byID[id] = append(x.byID[id], o)
		}
		for _, text := range o.texts() {
			if x.byText[text] == nil {
				x.byText[text] = map[string][]*Object{}
			}
			x.byText[text][o.Address.Type] = append(x.byText[text][o.Address.Type], o)
		}
	}
	return x
}

// text returns a top-level attribute, or "" if it is no string.
func (o *Object) text(name string) string {
	text, _ := o.latest()[name].(string)
	return text
}

// identifiers returns the distinct values of the object's [idAttributes].
func (o *Object) identifiers() (texts []string) {
	for _, name := range idAttributes {
		if text := o.text(name); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// texts yields the name and value of each top-level string that is not empty,
// including the strings in lists.
func (o *Object) texts() iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for name, v := range o.latest() {
			list, isList := v.([]any)
			if !isList {
				list = []any{v}
			}
			for _, element := range list {
				if text, _ := element.(string); text != "" && !yield(name, text) {
					return
				}
			}
		}
	}
}

// sibling is an object with its recorded or its actual attributes flattened to
// leaves. A leaf goes by its last name, and its value by [value.LeafKey].
type sibling struct {
	*Object
	attributes                 map[string]any
	valuesByName, namesByValue map[string][]string
	// hasZero holds the names of the leaves that are empty, false or 0. The maps above omit those.
	hasZero map[string]bool
}

// siblingIndex finds the siblings of one parent by the values that they hold.
type siblingIndex struct {
	all     []*sibling
	byValue map[string][]*sibling
}

// add takes each value of a sibling together with the aliases that it has.
func (x *siblingIndex) add(o *Object, attributes map[string]any, aliases func(*Object, string) []string) {
	if attributes == nil {
		return
	}
	s := &sibling{o, attributes, map[string][]string{}, map[string][]string{}, map[string]bool{}}
	x.all = append(x.all, s)
	value.Leaves(attributes, func(path addr.Path, v any) {
		if IsTags(value.LastName(path[:1])) {
			return
		}
		name, text := value.LastName(path), value.LeafKey(v)
		if value.IsZero(v) {
			s.hasZero[name] = true
			return
		}
		for _, text := range append(aliases(o, text), text) {
			if s.namesByValue[text] == nil {
				x.byValue[text] = append(x.byValue[text], s)
			}
			s.valuesByName[name] = append(s.valuesByName[name], text)
			s.namesByValue[text] = append(s.namesByValue[text], name)
		}
	})
}

// first returns a list of the first sibling that is accepted, or nil.
func first(siblings []*sibling, accept func(*sibling) bool) []*sibling {
	if at := slices.IndexFunc(siblings, accept); at >= 0 {
		return []*sibling{siblings[at]}
	}
	return nil
}
