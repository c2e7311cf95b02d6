package facts

import (
	"maps"
	"reflect"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// arguments evaluates those of a block for one instance after another. It is made
// for large states, in which nearly every instance turns out to stay as it is.
type arguments struct {
	evaluator *config.Evaluator
	block     *config.Resource
	names     []string
	// latest has an entry for each argument that is the same in all instances of a module instance.
	latest map[string]*evaluation
	// These serve each instance in turn, until one is found to change.
	after, unknown, sensitive map[string]any
}

// evaluation is the value of an argument, in the form of the attribute like.
type evaluation struct {
	done   bool
	module addr.ModuleInstance
	like   any
	value  config.Value
}

func newArguments(evaluator *config.Evaluator, block *config.Resource) *arguments {
	a := &arguments{
		evaluator: evaluator, block: block, names: block.Arguments(), latest: map[string]*evaluation{},
		after: map[string]any{}, unknown: map[string]any{}, sensitive: map[string]any{},
	}
	for _, name := range a.names {
		if block.IsUniform(name) {
			a.latest[name] = &evaluation{}
		}
	}
	return a
}

// evaluate gives a change the values of the code's arguments. They last until the next call.
func (a *arguments) evaluate(ch *Change) {
	if ch.Stored != nil {
		ch.Before = ch.stored.pick(a.names)
	}
	clear(a.after)
	clear(a.unknown)
	clear(a.sensitive)
	ch.After, ch.Unknown, ch.Sensitive = a.after, a.unknown, a.sensitive
	for _, name := range a.names {
		if a.block.IgnoresAny(name) && ch.Action == planjson.NoOp {
			continue
		}
		switch v := a.valueLike(ch.Address, name, ch.Before[name]); v.Status {
		case config.Known:
			a.after[name], a.sensitive[name] = value.Overlay(v.JSON, ch.Before[name], nil), v.Sensitive
		case config.Unknown:
			a.unknown[name] = true
		case config.Unset:
		}
	}
}

func (a *arguments) valueLike(instance addr.Instance, name string, like any) config.Value {
	latest := a.latest[name]
	if latest != nil && latest.done && latest.module == instance.Module && reflect.DeepEqual(latest.like, like) {
		return latest.value
	}
	v := a.evaluator.ValueLike(instance, addr.Path{value.Member(name)}, like)
	if latest != nil {
		*latest = evaluation{true, instance.Module, like, v}
	}
	return v
}

// settle draws the action from the evaluated arguments, and leaves them only with an object that changes.
func (a *arguments) settle(ch *Change) {
	switch {
	case ch.Action == planjson.Create:
	case ch.Object.Tainted && a.block.Abandons:
		ch.Action = planjson.ForgetAndCreate
	case ch.Object.Tainted:
		ch.Action = planjson.Replace
	case len(ch.Changed()) > 0:
		ch.Action = planjson.Update
	default:
		ch.Before, ch.After, ch.Unknown, ch.Sensitive = nil, nil, nil, nil
		return
	}
	ch.After, ch.Unknown, ch.Sensitive = maps.Clone(a.after), maps.Clone(a.unknown), maps.Clone(a.sensitive)
}
