package facts

import (
	"maps"
	"slices"
	"sync"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// predict stands in for a plan as far as the HCL can be evaluated. It cannot
// tell an update from a replacement, which only the provider knows.
func (f *Facts) predict(all *changeSet) (unexpanded, unnamed []addr.Resource) {
	unexpanded = slices.Concat(f.movedByKey, f.addCreated(all))
	imports := f.Evaluator().Imports()
	nameless := map[addr.Resource]bool{}
	var written *arguments
	for _, ch := range all.list {
		block := f.Block(ch.Address.Resource())
		switch kind, lacks := f.Evaluator().Lacks(ch.Address); {
		case block == nil || ch.Action != planjson.NoOp && ch.Action != planjson.Create:
		case lacks && config.HasUnknownKey(ch.Address):
			unexpanded = append(unexpanded, block.Address)
		case lacks && ch.Object != nil && f.Abandons(ch.Object):
			ch.Action, ch.Reason = planjson.Forget, report.Abandoned
		case lacks:
			ch.Action, ch.Reason = planjson.Destroy, lackReasons[kind]
		default:
			if written == nil || written.block != block {
				written = newArguments(f.Evaluator(), block)
			}
			written.evaluate(ch)
			if f.mayShiftUnseen(ch) {
				nameless[block.Address] = true
			}
			written.settle(ch)
		}
		if id, listed := imports.IDs[ch.Address]; ch.Action == planjson.Create && (listed || imports.Unexpanded[ch.Address.Resource()]) {
			ch.Action, ch.Imported, ch.ImportID = planjson.NoOp, true, id
		}
		if ch.Action != planjson.NoOp {
			ch.LoadAttributes()
		}
	}
	slices.SortFunc(unexpanded, addr.Resource.Compare)
	return slices.Compact(unexpanded), slices.SortedFunc(maps.Keys(nameless), addr.Resource.Compare)
}

// addCreated adds the instances that the code makes and state lacks. It returns the resources of which it cannot tell.
func (f *Facts) addCreated(all *changeSet) (unexpanded []addr.Resource) {
	deleted, occupied := sync.OnceValue(f.deletedByLabel), map[addr.Resource]bool{}
	for _, ch := range all.list {
		occupied[ch.Address.Resource()] = true
	}
	for _, block := range f.Code.Resources() {
		if block.Address.Mode != addr.Managed {
			continue
		}
		instances, known := f.instancesOf(block.Address)
		if !known {
			unexpanded = append(unexpanded, block.Address)
		}
		if !known && !occupied[block.Address] {
			instances = append(instances, f.presumedInstances(block.Address, deleted())...)
		}
		for _, instance := range instances {
			if all.at(instance, "") == nil {
				all.add(&Change{Address: instance, Previous: instance, Action: planjson.Create})
			}
		}
	}
	return unexpanded
}

var lackReasons = map[addr.KeyKind]report.Reason{addr.NoKey: report.Disabled, addr.CountKey: report.CountShrunk, addr.ForEachKey: report.KeyGone}

// instancesOf reports false where objects may come or go unseen. With the code alone, a
// count or for_each that cannot be evaluated makes the same instances while it is unedited.
func (f *Facts) instancesOf(resource addr.Resource) (instances []addr.Instance, known bool) {
	if !f.CodeOnly {
		return f.Evaluator().Instances(resource)
	}
	instances, known = f.Evaluator().SomeInstances(resource)
	return instances, known || f.Base.Resource(resource) == nil || !slices.ContainsFunc(instances, func(instance addr.Instance) bool {
		return f.accounts().code.Digests(instance).Repetition != f.accounts().base.Digests(instance).Repetition
	})
}

// deletedByLabel indexes the objects that leave the code by their resource, less its module.
func (f *Facts) deletedByLabel() map[addr.Resource][]addr.Instance {
	deleted := map[addr.Resource][]addr.Instance{}
	for _, object := range f.Outcome().Gone() {
		label := addr.Resource{Type: object.Address.Type, Name: object.Address.Name}
		deleted[label] = append(deleted[label], object.Address)
	}
	return deleted
}

// presumedInstances gives a new block whose keys cannot be evaluated those of the deleted objects
// with its label, so that it can be compared with them. It may be their block, in another module.
func (f *Facts) presumedInstances(resource addr.Resource, deleted map[addr.Resource][]addr.Instance) (presumed []addr.Instance) {
	patterns, _ := f.Evaluator().SomeInstances(resource)
	for _, pattern := range slices.DeleteFunc(patterns, func(instance addr.Instance) bool { return !config.HasUnknownKey(instance) }) {
		for _, old := range deleted[addr.Resource{Type: resource.Type, Name: resource.Name}] {
			if instance, fits := config.WithKeysOf(pattern, old); fits {
				presumed = append(presumed, instance)
			}
		}
	}
	return presumed
}

// mayShiftUnseen reports whether an element of a counted list gets its name from
// outside both the code and other resources, as from a file.
func (f *Facts) mayShiftUnseen(ch *Change) bool {
	if unknown, _ := ch.Unknown.(map[string]any); len(unknown) == 0 {
		return false
	}
	name := Identifier(ch.Address.Type, ch.Before)
	counted := ch.Address.Key.Kind() == addr.CountKey ||
		slices.ContainsFunc(ch.Address.Module.Calls(), func(call addr.Call) bool { return call.Key.Kind() == addr.CountKey })
	if name == "" || ch.Known(name) || !counted {
		return false
	}
	return !slices.ContainsFunc(f.References(ch.Address.Resource()), func(d config.Dependency) bool {
		return d.Argument == name && d.On.Mode == addr.Managed
	})
}

// Covers reports whether some entry of ignore_changes covers a path.
func Covers(entries []config.Ignore, path addr.Path) bool {
	return slices.ContainsFunc(entries, func(rule config.Ignore) bool { return rule.All || rule.Path.Contains(path) })
}
