package config

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Provider is a provider block.
type Provider struct {
	Name, Alias string
	Pos         Pos
}

// Requirement is an entry of required_providers, as written.
type Requirement struct {
	Source, Constraints string
	Pos                 Pos
}

// Backend is a backend or cloud block. It is zero where there is neither.
type Backend struct {
	// Type is "cloud" for a cloud block.
	Type string
	// Path and WorkspaceDir are the settings of the local backend.
	Path, WorkspaceDir string
	// Computed is set where one of those two comes from OpenTofu's variables
	// and is left empty, so that only the binary can find the state.
	Computed bool
	Pos      Pos
}

// addSettings reads a terraform block. Later entries win, as in override files.
func (f *folder) addSettings(settings *block) {
	for _, b := range settings.blocks {
		switch b.kind {
		case "required_providers":
			for name, arg := range b.args {
				f.requirements[name] = decodeRequirement(arg)
			}
		case "cloud":
			f.backend, f.backendBlock = Backend{Type: "cloud", Pos: b.pos}, b
		case "backend":
			f.backend, f.backendBlock = decodeBackend(b), b
		}
	}
}

func decodeBackend(b *block) Backend {
	backend := Backend{Type: b.labels[0], Pos: b.pos}
	if backend.Type != "local" {
		return backend
	}
	for name, setting := range map[string]*string{"path": &backend.Path, "workspace_dir": &backend.WorkspaceDir} {
		expr := b.expr(name)
		if text, ok := constantString(expr); ok {
			*setting = text
		} else if expr != nil && !isNull(expr) {
			backend.Computed = true
		}
	}
	return backend
}

func decodeRequirement(arg *hcl.Attribute) Requirement {
	requirement := Requirement{Pos: posOf(arg.NameRange)}
	// The oldest form is a bare constraint.
	requirement.Constraints, _ = literalString(arg.Expr)
	pairs, _ := members(arg.Expr)
	for _, pair := range pairs {
		switch name, _ := literalString(pair.Key); name {
		case "source":
			requirement.Source, _ = literalString(pair.Value)
		case "version":
			requirement.Constraints, _ = literalString(pair.Value)
		}
	}
	return requirement
}

// ProviderSource returns the provider that a local name stands for in m, in
// lower case: "namespace/type", or "host/namespace/type" where a host is declared.
func (*Tree) ProviderSource(m *Module, localName string) string {
	var source string
	if m != nil {
		source = strings.ToLower(m.RequiredProviders[localName].Source)
	}
	switch {
	case strings.Contains(source, "/"):
		return source
	case source != "":
		return "hashicorp/" + source
	case localName == "terraform":
		return "terraform.io/builtin/terraform"
	default:
		return "hashicorp/" + strings.ToLower(localName)
	}
}

// HasProviderConfig reports whether a provider configuration that state
// records can still be found. source has a host, or is a bare legacy name.
// The answer is true inside an unloaded call, where nothing shows otherwise.
func (t *Tree) HasProviderConfig(module addr.Module, source, alias string) bool {
	if module.IsRoot() && alias == "" || !t.Known(module) {
		return true
	}
	// State records the module that holds the configuration, so parents are not searched.
	m := t.Module(module)
	return m != nil && slices.ContainsFunc(slices.Concat(m.Providers, m.passedProviders()), func(p Provider) bool {
		return p.Alias == alias && sameProvider(strings.ToLower(source), p.Name, t.ProviderSource(m, p.Name))
	})
}

// passedProviders returns the configurations that m's caller hands it.
func (m *Module) passedProviders() []Provider {
	if m.Call == nil {
		return nil
	}
	var passed []Provider
	pairs, _ := members(m.Call.block.expr("providers"))
	for _, pair := range pairs {
		if p, ok := passedName(pair.Key); ok {
			passed = append(passed, p)
		}
	}
	return passed
}

// passedName reads a key of a call's providers argument.
func passedName(key hcl.Expression) (Provider, bool) {
	if name, diags := hcl.AbsTraversalForExpr(key); !diags.HasErrors() {
		return Provider{Name: name.RootName(), Alias: field(stepsOf(name), 1)}, true
	}
	name, ok := staticPath(key)
	return Provider{Name: field(name, 0), Alias: field(name, 1)}, ok
}

func sameProvider(recorded, localName, declared string) bool {
	recorded = strings.TrimPrefix(withoutDefaultHost(recorded), "-/")
	if !strings.Contains(recorded, "/") {
		return recorded == localName || recorded == path.Base(declared)
	}
	return recorded == withoutDefaultHost(declared)
}

// withoutDefaultHost drops the host that Terraform or OpenTofu adds to an address with none.
func withoutDefaultHost(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "registry.terraform.io/"), "registry.opentofu.org/")
}
