package rename

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// side holds the managed objects before the apply, or after it.
type side struct {
	byResource map[addr.Resource][]*facts.Change
	// byKeys caches [side.withKeys].
	byKeys map[addr.Resource]map[string][]*facts.Change
	// symbolic evaluates that side's code. It is nil where there is none.
	symbolic *config.Evaluator
}

func moduleKeys(instance addr.Instance) string {
	return strings.TrimSuffix(instance.Keys(), instance.Key.String())
}

func sideOf(changes *facts.Changes, includes func(*facts.Change) bool) side {
	s := side{byResource: map[addr.Resource][]*facts.Change{}, byKeys: map[addr.Resource]map[string][]*facts.Change{}}
	for _, ch := range changes.All {
		if ch.Address.Mode != addr.Managed || ch.Deposed != "" || !includes(ch) {
			continue
		}
		resource := ch.Address.Resource()
		s.byResource[resource] = append(s.byResource[resource], ch)
	}
	return s
}

// withKeys returns the instances of a resource that have these keys, or whose modules
// alone do. It indexes a resource when it is first asked about, as most never are.
func (s side) withKeys(resource addr.Resource, keys string) []*facts.Change {
	if s.byKeys[resource] == nil {
		byKeys := map[string][]*facts.Change{}
		for _, ch := range s.byResource[resource] {
			for _, own := range slices.Compact([]string{ch.Address.Keys(), moduleKeys(ch.Address)}) {
				byKeys[own] = append(byKeys[own], ch)
			}
		}
		s.byKeys[resource] = byKeys
	}
	return s.byKeys[resource][keys]
}

// readBy returns the instances of a resource that an argument reads. Where the code
// does not say, it takes those with the reader's keys, or else all.
func (s side) readBy(reader addr.Instance, argument string, resource addr.Resource) (read []*facts.Change) {
	if s.symbolic != nil && len(s.byResource[resource]) > 1 {
		for _, instance := range s.symbolic.Reads(reader, argument, resource) {
			read = append(read, s.withKeys(resource, instance.Keys())...)
		}
	}
	for _, keys := range []string{reader.Keys(), moduleKeys(reader)} {
		if read == nil {
			read = s.withKeys(resource, keys)
		}
	}
	if read == nil {
		return s.byResource[resource]
	}
	return read
}

// usedBefore returns the one object that an object in state used where the code now has a reference, or nil.
func (m *matcher) usedBefore(user *facts.Change, reference config.Dependency) *facts.Change {
	var used []*facts.Change
	if block, instance := m.BaseBlock(user); block != nil {
		for _, d := range m.Base.Dependencies(block.Address) {
			if d.On.Type == reference.On.Type && d.Argument == reference.Argument {
				used = append(used, m.before.readBy(instance, d.Argument, d.On)...)
			}
		}
	} else if user.Object != nil {
		// State records the indirect dependencies too, and no keys. So a value has to tell.
		for _, resource := range user.Object.Dependencies {
			if resource.Type == reference.On.Type {
				used = append(used, m.heldBy(user, reference, *resource)...)
			}
		}
	}
	if used = slices.Compact(used); len(used) != 1 {
		return nil
	}
	return used[0]
}

// heldBy returns the instances of a resource whose attribute stands in a user's argument.
func (m *matcher) heldBy(user *facts.Change, reference config.Dependency, resource addr.Resource) []*facts.Change {
	instances := m.before.byResource[resource]
	if len(instances) > few {
		instances = m.before.readBy(user.Address, "", resource)
	}
	attributes := []string{reference.Attribute}
	if reference.Attribute == "" { // the whole object passes through a for expression or a module
		attributes = []string{"id", "arn", "name", "result", "hex"}
	}
	holder := value.Encode(m.Recorded(user)[reference.Argument])
	return slices.DeleteFunc(slices.Clone(instances[:min(len(instances), few)]), func(ch *facts.Change) bool {
		return !slices.ContainsFunc(attributes, func(name string) bool {
			text, _ := m.Recorded(ch)[name].(string)
			return text != "" && strings.Contains(holder, strings.Trim(value.Encode(text), `"`))
		})
	})
}
