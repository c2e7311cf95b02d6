package facts

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// WholeState returns the state, or nil unless all of its objects could be read. With
// the code alone it is the one that an apply of the base revision would have left.
func (f *Facts) WholeState() *state.State {
	if f.CodeOnly && f.Base != nil && f.Code != nil {
		return f.assumedState()
	}
	return f.Stack.WholeState()
}

// stateOfBase gives each object the arguments that can be evaluated and are no secret.
func (f *Facts) stateOfBase() *state.State {
	s, evaluator, recordedBy := &state.State{}, f.BaseEvaluator(), RecordedBy(f.Base)
	for _, block := range f.Base.Resources() {
		if block.Address.Mode == addr.Ephemeral {
			continue
		}
		instances, _ := evaluator.SomeInstances(block.Address)
		for _, instance := range instances {
			if f.Code.MovesKeysOf(instance) {
				f.movedByKey = append(f.movedByKey, block.Address)
				continue
			}
			attributes := map[string]any{}
			for _, name := range block.Arguments() {
				if v := evaluator.ValueLike(instance, addr.Path{value.Member(name)}, nil); v.Status == config.Known && !v.Sensitive {
					attributes[name] = v.JSON
				}
			}
			attributes["id"] = AssumedID(attributes)
			provider, _ := evaluator.ProviderOf(instance)
			s.Objects = append(s.Objects, state.Object{
				Address: instance, Attributes: []byte(value.Encode(attributes)), Dependencies: recordedBy(block.Address),
				Provider: &state.Provider{Module: provider.Module, Source: provider.Source, Alias: provider.Alias}, ProviderKey: provider.Key,
				CreateBeforeDestroy: block.CreateBeforeDestroy, SkipDestroy: block.Abandons && f.Base.Tofu(),
			})
		}
	}
	return s
}

// AssumedID is a bucket's name, and else "". With an id at hand, no other argument that
// is named like its type passes for an [Identifier].
func AssumedID(arguments map[string]any) string {
	bucket, _ := arguments["bucket"].(string)
	return bucket
}

// RecordedBy returns a function that gives the dependencies which an apply of some code
// records for a resource: all that it depends on, however far, sorted.
func RecordedBy(code *config.Tree) func(addr.Resource) []*addr.Resource {
	closures := map[addr.Resource][]*addr.Resource{}
	var closure func(addr.Resource) []*addr.Resource
	closure = func(resource addr.Resource) []*addr.Resource {
		if list, done := closures[resource]; done {
			return list
		}
		closures[resource] = nil
		var own [][]*addr.Resource
		for _, d := range code.Dependencies(resource) {
			own = append(own, []*addr.Resource{&code.Resource(d.On).Address}, closure(d.On))
		}
		list := union(own)
		closures[resource] = list
		return list
	}
	return closure
}

// union merges sorted lists of the addresses of blocks.
func union(lists [][]*addr.Resource) []*addr.Resource {
	switch len(lists) {
	case 0:
		return nil
	case 1:
		return lists[0]
	}
	a, b := union(lists[:len(lists)/2]), union(lists[len(lists)/2:])
	if len(a) < len(b) {
		a, b = b, a
	}
	merged := make([]*addr.Resource, 0, len(a)+len(b))
	for _, next := range b {
		at, found := 0, len(a) > 0 && a[0] == next
		if !found {
			at, found = slices.BinarySearchFunc(a, next, func(x, y *addr.Resource) int { return x.Compare(*y) })
		}
		merged, a = append(append(merged, a[:at]...), next), a[at:]
		if found {
			a = a[1:]
		}
	}
	return append(merged, a...)
}

// IsCallEdited reports whether a module whose code is not at hand gets another source, version or input than at the base.
func (f *Facts) IsCallEdited(call *config.Call) bool {
	if f.Base.Module(call.Address) != nil {
		return true
	}
	return slices.ContainsFunc(f.Changes().Instances(call.StandIn()), func(ch *Change) bool {
		block, instance := f.BaseBlock(ch)
		return block != nil && !maps.Equal(f.accounts().base.Digests(instance).Arguments, f.accounts().code.Digests(ch.Address).Arguments)
	})
}
