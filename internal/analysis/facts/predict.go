package facts

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// predict stands in for a plan as far as the HCL can be evaluated. It cannot
// tell an update from a replacement, which only the provider knows.
func (f *Facts) predict(all map[objectKey]*Change) (unexpanded, unnamed []addr.Resource) {
	arguments := map[addr.Resource][]string{}
	for _, block := range f.Code.Resources() {
		if block.Address.Mode != addr.Managed {
			continue
		}
		arguments[block.Address] = block.Arguments()
		instances, known := f.Evaluator().Instances(block.Address)
		if !known {
			unexpanded = append(unexpanded, block.Address)
		}
		for _, instance := range instances {
			if key := (objectKey{address: instance}); all[key] == nil {
				all[key] = &Change{Address: instance, Previous: instance, Action: planjson.Create}
			}
		}
	}
	imports := f.Evaluator().Imports()
	nameless := map[addr.Resource]bool{}
	for _, ch := range all {
		block := f.Block(ch.Address.Resource())
		switch kind, lacks := f.Evaluator().Lacks(ch.Address); {
		case block == nil || ch.Action != planjson.NoOp && ch.Action != planjson.Create:
		case lacks:
			ch.Action, ch.Reason = planjson.Destroy, report.KeyGone
			if kind == addr.CountKey {
				ch.Reason = report.CountShrunk
			}
		default:
			f.evaluate(ch, block, arguments[block.Address])
			if f.mayShiftUnseen(ch) {
				nameless[block.Address] = true
			}
			ch.settle()
		}
		if id, listed := imports.IDs[ch.Address]; ch.Action == planjson.Create && (listed || imports.Unexpanded[ch.Address.Resource()]) {
			ch.Action, ch.Imported, ch.ImportID = planjson.NoOp, true, id
		}
		if ch.Action != planjson.NoOp {
			ch.LoadAttributes()
		}
	}
	return unexpanded, slices.SortedFunc(maps.Keys(nameless), addr.Resource.Compare)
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
	return !slices.ContainsFunc(f.Dependencies(ch.Address.Resource()), func(d config.Dependency) bool {
		return d.Argument == name && d.On.Mode == addr.Managed
	})
}

// evaluate gives a change the values of the code's arguments.
func (f *Facts) evaluate(ch *Change, block *config.Resource, arguments []string) {
	if ch.Stored != nil {
		ch.Before = value.Attributes(rawjson.Pick(ch.Stored.Attributes, func(name string) bool { return slices.Contains(arguments, name) }))
	}
	unknown, sensitive := map[string]any{}, map[string]any{}
	ch.After, ch.Unknown, ch.Sensitive = map[string]any{}, unknown, sensitive
	for _, name := range arguments {
		path := addr.Path{value.Member(name)}
		if block.IgnoresAny(name) && ch.Action == planjson.NoOp {
			continue
		}
		switch v := f.Evaluator().ValueLike(ch.Address, path, ch.Before[name]); v.Status {
		case config.Known:
			ch.After[name], sensitive[name] = value.Overlay(v.JSON, ch.Before[name], nil), v.Sensitive
		case config.Unknown:
			unknown[name] = true
		case config.Unset:
		}
	}
}

// settle draws the action from the evaluated arguments.
func (ch *Change) settle() {
	switch {
	case ch.Action == planjson.Create:
	case ch.Object.Tainted:
		ch.Action = planjson.Replace
	case len(ch.Changed()) > 0:
		ch.Action = planjson.Update
	default:
		ch.Before, ch.After, ch.Unknown, ch.Sensitive = nil, nil, nil, nil
	}
}

// Covers reports whether some entry of ignore_changes covers a path.
func Covers(entries []config.Ignore, path addr.Path) bool {
	return slices.ContainsFunc(entries, func(rule config.Ignore) bool { return rule.All || rule.Path.Contains(path) })
}
