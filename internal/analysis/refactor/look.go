package refactor

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// look is what the code asks of the object at an address, in a form that can be
// held against the objects in state.
type look struct {
	values map[string]any
	// exact names the values that an object must equal. Those in written are
	// collections and blocks as the HCL has them, without the provider's defaults.
	exact, written []string
	// partial is set where an argument is left out because it is unknown.
	partial bool
}

func (l *look) size() int { return len(l.exact) + len(l.written) }

// differences returns the arguments in which an object is not what l asks for.
func (l *look) differences(attributes map[string]any) []string {
	return append(slices.DeleteFunc(slices.Clone(l.exact), func(name string) bool {
		return signature(l.values, []string{name}) == signature(attributes, []string{name})
	}), slices.DeleteFunc(slices.Clone(l.written), func(name string) bool {
		return value.Equal(value.Overlay(l.values[name], attributes[name], nil), attributes[name], nil)
	})...)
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

// telling returns the attributes of a created object that are known and set.
// A prediction has only the written part of a block, so there scalars alone count.
func telling(ch *change) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ch.after)), func(name string) bool {
		_, isScalar := value.Text(ch.after[name])
		return !ch.known(name) || value.IsZero(ch.after[name]) || ch.planned == nil && !isScalar
	})
}

// identifier returns the attribute that names an object in the outside world, or "".
func identifier(typeName string, attributes map[string]any) string {
	names := []string{"name", "identifier", "filename"}
	words := strings.Split(typeName, "_")
	for i := 1; i < len(words); i++ {
		stem := strings.Join(words[i:], "_")
		names = append(names, stem+"_name", stem+"_identifier")
		// The bucket of an aws_s3_bucket is its id. The member of a google_project_iam_member is not.
		if id, hasID := attributes["id"].(string); !hasID || attributes[stem] == any(id) {
			names = append(names, stem)
		}
	}
	for _, name := range names {
		text, _ := attributes[name].(string)
		if _, isDocument := value.Document(text); text != "" && !isDocument {
			return name
		}
	}
	return ""
}

// plainLook holds just what the plan or the prediction knows.
func plainLook(ch *change) *look { return &look{values: ch.after, exact: telling(ch)} }

// fullLook is the look that an object would have if the renames found so far had
// their moved blocks. A reference to a renamed parent then reads the old parent.
func (m *matcher) fullLook(ch *change) *look {
	if m.looks[ch] != nil {
		return m.looks[ch]
	}
	l := plainLook(ch)
	m.looks[ch] = l
	block := m.block(ch.address.Resource())
	if l.partial = block == nil; l.partial {
		// Only what changes is sure to be an argument, and not carried over like an id.
		if ch.action == keep || ch.action == update {
			l.exact = ch.changed()
		}
		return l
	}
	arguments := block.Arguments()
	l.values = map[string]any{}
	maps.Copy(l.values, ch.after)
	if ch.inUse() {
		// The rest is carried over from the object that is there now.
		arguments = slices.DeleteFunc(arguments, func(name string) bool { return ignores(block, name) })
		l.exact = slices.DeleteFunc(l.exact, func(name string) bool { return !slices.Contains(arguments, name) })
	}
	for _, name := range arguments {
		if ch.planned == nil || !ch.known(name) || m.readsHandedOver(ch, name) {
			l.set(name, m.supposing.ValueLike(ch.address, addr.Path{value.Member(name)}, ch.after[name]))
		}
	}
	slices.Sort(l.exact)
	return l
}

func (l *look) set(name string, v config.Value) {
	l.exact = slices.DeleteFunc(l.exact, func(other string) bool { return other == name })
	l.values[name] = v.JSON
	switch _, isScalar := value.Text(v.JSON); {
	case v.Status == config.Unknown:
		l.partial = true
	case value.IsZero(v.JSON):
	case isScalar:
		l.exact = append(l.exact, name)
	default:
		l.written = append(l.written, name)
	}
}

// objectAt returns the attributes that a reference to an instance would read.
func (m *matcher) objectAt(instance addr.Instance) map[string]any {
	ch := m.at(instance)
	switch {
	case ch == nil && instance.Mode == addr.Data:
		return value.Attributes(m.dataSources()[instance])
	case ch == nil:
		return nil
	case m.was[ch] != nil:
		ch = m.was[ch]
	case ch.action != keep && ch.action != update || ch.shifted || m.admitted[ch]:
		return nil
	}
	ch.load()
	return ch.before
}

// storedDataSources returns the attributes of the data sources as last read.
func (c *checker) storedDataSources() map[addr.Instance][]byte {
	stored := map[addr.Instance][]byte{}
	if s := c.WholeState(); s != nil {
		for _, object := range s.Objects {
			if object.Address.Mode == addr.Data {
				address, _ := c.Code.Relocate(object.Address)
				stored[address] = object.Attributes
			}
		}
	}
	return stored
}
