package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/state/addr"
)

// The data sources that read the outputs of another stack.
const (
	RemoteStateType = "terraform_remote_state"
	tfeOutputsType  = "tfe_outputs"
)

func isRemote(r addr.Resource) bool {
	return r.Mode == addr.Data && (r.Type == RemoteStateType || r.Type == tfeOutputsType)
}

// HasRemotes reports whether any data source reads the outputs of another stack.
func (t *Tree) HasRemotes() bool {
	return slices.ContainsFunc(t.sorted, func(r *Resource) bool { return isRemote(r.Address) })
}

// Store says where a state is kept. Any text in it may be [UnknownText], or a secret.
type Store struct {
	// Type is that of the backend.
	Type string
	// Settings are its text arguments, with those of its workspaces block.
	Settings map[string]string
	// Partial is set where it may have more settings than these.
	Partial bool
}

// Remote is one instance of a data source that reads the outputs of another stack.
type Remote struct {
	Address addr.Instance
	Pos     Pos
	Store
	Workspace string
	// Defaults names the outputs that it can do without.
	Defaults []string
}

// Remotes returns them in order. One whose keys cannot be evaluated has an [UnknownKey].
func (e *Evaluator) Remotes() (remotes []Remote) {
	for _, r := range e.tree.sorted {
		if !isRemote(r.Address) {
			continue
		}
		instances, _ := e.SomeInstances(r.Address)
		for _, instance := range instances {
			remotes = append(remotes, e.remote(r, instance))
		}
	}
	return remotes
}

func (e *Evaluator) remote(r *Resource, instance addr.Instance) Remote {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.scopeAt(instance.Module)
	argument := func(name string) cty.Value {
		value, _ := recovering(func() result { return s.member(r.body, name, s.expand(r.block).bindings(instance.Key)) }).value.UnmarkDeep()
		return value
	}
	remote := Remote{Address: instance, Pos: r.Pos, Workspace: "default"}
	if r.Address.Type == tfeOutputsType {
		// With no organization it is the provider's.
		remote.Store = Store{Type: "remote", Settings: map[string]string{
			"organization": cmp.Or(textOf(argument("organization")), UnknownText), "name": textOf(argument("workspace")),
		}}
		return remote
	}
	remote.Store = NewStore(textOf(argument("backend")), argument("config"))
	remote.Workspace = cmp.Or(textOf(argument("workspace")), remote.Workspace)
	if defaults := argument("defaults"); isMapping(defaults) {
		remote.Defaults = slices.Sorted(maps.Keys(defaults.AsValueMap()))
	}
	return remote
}

// NewStore takes a backend's settings from an object, which has no marks.
func NewStore(backend string, settings cty.Value) Store {
	store := Store{Type: backend, Settings: map[string]string{}}
	store.add(settings)
	return store
}

func (s *Store) add(settings cty.Value) {
	switch {
	case !settings.IsKnown():
		s.Partial = true
	case isMapping(settings):
		for name, setting := range settings.AsValueMap() {
			if name == "workspaces" {
				s.add(setting)
			} else if text := textOf(setting); text != "" {
				s.Settings[name] = text
			}
		}
	case !settings.IsNull() && settings.CanIterateElements(): // a block
		for _, element := range settings.AsValueSlice() {
			s.add(element)
		}
	}
}

// Store returns where the backend block keeps the state.
func (e *Evaluator) Store() Store {
	return NewStore(cmp.Or(e.root.module.Backend.Type, "local"), e.backendSettings())
}

// BackendBlock returns the arguments of the backend block as JSON values, or nil if any is not known.
func (e *Evaluator) BackendBlock() map[string]any {
	settings, _ := ToJSON(e.backendSettings())
	block, _ := settings.(map[string]any)
	return block
}

func (e *Evaluator) backendSettings() cty.Value {
	e.mu.Lock()
	defer e.mu.Unlock()
	backend := e.root.module.backendBlock
	if backend == nil {
		return cty.EmptyObjectVal
	}
	settings, _ := recovering(func() result { return e.root.object(backend, nil) }).value.UnmarkDeep()
	return settings
}

func isMapping(v cty.Value) bool {
	return v.IsKnown() && !v.IsNull() && (v.Type().IsObjectType() || v.Type().IsMapType())
}

// textOf returns "" for what is null or no text, and [UnknownText] for what is not known.
func textOf(v cty.Value) string {
	if !v.IsKnown() {
		return UnknownText
	}
	if text, ok := knownAs(v, cty.String); ok {
		return text.AsString()
	}
	return ""
}
