package sibling

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// referrer is one reference in a resource's block, with the instances of that resource.
type referrer struct {
	Reference
	instances []*Object
	// byText finds them by the strings in the argument. It is made on first use.
	byText map[string][]*Object
}

func referrersAmong(objects []*Object) map[addr.Resource][]*referrer {
	instances := map[addr.Resource][]*Object{}
	for _, o := range objects {
		instances[o.Address.Resource()] = append(instances[o.Address.Resource()], o)
	}
	referrers := map[addr.Resource][]*referrer{}
	for resource, all := range instances {
		for _, reference := range all[0].References() {
			if reference.To.Type != resource.Type {
				referrers[reference.To] = append(referrers[reference.To], &referrer{Reference: reference, instances: all})
			}
		}
	}
	return referrers
}

func (r *referrer) holding(text string) []*Object {
	if r.byText == nil {
		r.byText = map[string][]*Object{}
		for _, o := range r.instances {
			value.Leaves(o.latest()[r.Argument], func(_ addr.Path, leaf any) {
				key := value.LeafKey(leaf)
				r.byText[key] = append(r.byText[key], o)
			})
		}
	}
	return r.byText[text]
}

// referringTo returns the objects whose code reads an identifier of the parent, and those identifiers.
func (x valueIndex) referringTo(parent *Object) (referring map[*Object]bool, identifiers []string) {
	referring = map[*Object]bool{}
	for _, r := range x.referrers[parent.Address.Resource()] {
		for _, text := range x.identifiersIn(parent, r.Attribute) {
			holders := r.holding(text)
			for _, o := range holders {
				referring[o] = true
			}
			if len(holders) > 0 && !slices.Contains(identifiers, text) {
				identifiers = append(identifiers, text)
			}
		}
	}
	return referring, identifiers
}

// identifiersIn returns the values in one attribute of an object, or for "" in any, that can
// stand for it. No other object of its type has them, and none has them as its id.
func (x valueIndex) identifiersIn(o *Object, attribute string) (texts []string) {
	for name, member := range o.Actual {
		if attribute != "" && name != attribute {
			continue
		}
		value.Leaves(member, func(path addr.Path, leaf any) {
			text, _ := leaf.(string)
			isOwn := !slices.ContainsFunc(x.byID[text], func(other *Object) bool { return other.Address.Type != o.Address.Type })
			isUnique := len(path) == 0 && !slices.ContainsFunc(x.byText[text][o.Address.Type], func(other *Object) bool { return other != o })
			if text != "" && isOwn && (isUnique || slices.Contains(idAttributes, value.LastName(path))) {
				texts = append(texts, text)
			}
		})
	}
	return texts
}
