package query

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// view makes the JSON value that an expression sees of an object.
type view struct {
	*Input
	// redactor is nil where secrets are revealed.
	redactor *redact.Redactor
}

// fields are all of an instance but its attributes.
var fields = map[string]func(view, *state.Object) any{
	"address": func(v view, o *state.Object) any {
		return v.address(o.Address.String())
	},
	"module": func(v view, o *state.Object) any { return v.address(o.Address.Module.String()) },
	"mode":   func(_ view, o *state.Object) any { return o.Address.Mode.String() },
	"type":   func(_ view, o *state.Object) any { return o.Address.Type },
	"name":   func(_ view, o *state.Object) any { return o.Address.Name },
	"key": func(v view, o *state.Object) any {
		return [...]any{addr.NoKey: nil, addr.CountKey: o.Address.Key.Index(), addr.ForEachKey: v.key(o).Name()}[o.Address.Key.Kind()]
	},
	"provider":        func(_ view, o *state.Object) any { return o.Provider.Source },
	"provider_config": func(_ view, o *state.Object) any { return o.Provider.String() },
	"deposed": func(_ view, o *state.Object) any {
		if o.Deposed == "" {
			return nil
		}
		return o.Deposed
	},
	"identity": func(v view, o *state.Object) any {
		if o.Identity == "" {
			return nil
		}
		identity, _ := value.Decode([]byte(o.Identity)) // the reader has checked it
		if members, ok := identity.(map[string]any); ok && v.redactor != nil {
			v.redactor.Attributes(o, members)
		}
		return identity
	},
	"tainted": func(_ view, o *state.Object) any { return o.Tainted },
	"dependencies": func(_ view, o *state.Object) any {
		list := make([]any, len(o.Dependencies))
		for i, resource := range o.Dependencies {
			list[i] = resource.String()
		}
		return list
	},
}

func (v view) key(o *state.Object) addr.Key {
	if key := o.Address.Key; v.redactor != nil && key.Kind() == addr.ForEachKey {
		return addr.StringKey(v.redactor.Key(key.Name()))
	}
	return o.Address.Key
}

func (v view) address(text string) string {
	if v.redactor == nil {
		return text
	}
	return v.redactor.Address(text)
}

// instance has just the fields and attributes that are read.
func (v view) instance(object *state.Object, attributes []byte, wanted *reads) map[string]any {
	instance := map[string]any{}
	if v.Stack != "" {
		instance["stack"], instance["workspace"] = v.Stack, v.Workspace
	}
	if wanted.everything {
		for name, field := range fields {
			instance[name] = field(v, object)
		}
	}
	for _, name := range wanted.fields {
		if field := fields[name]; field != nil {
			instance[name] = field(v, object)
		}
	}
	if !wanted.anyAttribute() {
		return instance
	}
	if !wanted.has("attributes") {
		attributes = rawjson.Pick(attributes, func(name string) bool {
			return slices.Contains(wanted.attributes, name) || v.redactor != nil && v.redactor.IsLabel(name)
		})
	}
	decoded := value.Attributes(attributes)
	if v.redactor != nil {
		v.redactor.Attributes(object, decoded)
	}
	instance["attributes"] = decoded
	return instance
}
