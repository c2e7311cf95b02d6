// Package config reads from HCL what plan JSON leaves out.
package config

import (
	"errors"

	"github.com/tfstrata/tfstrata/state/addr"
)

type Pos struct {
	File string
	Line int
}
type Files interface {
	ReadDir(dir string) ([]string, error)
	ReadFile(name string) ([]byte, error)
}
type Options struct{ Tofu bool }
type Tree struct {
	Root     *Module
	Unloaded []*Call
	Sources  map[string][]byte
}
type Module struct {
	Address           addr.Module
	Dir               string
	Call              *Call
	Calls             map[string]*Call
	Variables         map[string]*Variable
	Outputs           map[string]*Output
	Providers         []Provider
	RequiredProviders map[string]Requirement
	Backend           Backend
}
type Variable struct {
	Name                           string
	Pos                            Pos
	Sensitive, Ephemeral, Required bool
}
type Output struct {
	Name                 string
	Pos                  Pos
	Sensitive, Ephemeral bool
}
type Provider struct {
	Name, Alias string
	Pos         Pos
}
type Requirement struct {
	Source, Constraints string
	Pos                 Pos
}
type Backend struct{ Type, Path, WorkspaceDir string }
type Call struct {
	Address   addr.Module
	Source    string
	Pos       Pos
	Repeat    addr.KeyKind
	DependsOn []DependsOn
}
type Resource struct {
	Address                     addr.Resource
	Pos                         Pos
	Repeat                      addr.KeyKind
	ProviderName, ProviderAlias string
	Ignores                     []Ignore
	PreventDestroy              *Pos
	CreateBeforeDestroy         bool
	DependsOn                   []DependsOn
}
type Ignore struct {
	Text string
	All  bool
	Path addr.Path
	Pos  Pos
}
type DependsOn struct {
	Text    string
	Pos     Pos
	Module  bool
	Targets []addr.Resource
}
type Removed struct {
	Destroy bool
	Pos     Pos
}
type Import struct {
	To  addr.Resource
	Pos Pos
}
type Via uint8

const (
	Reference Via = iota
	DependsOnArg
	ReplaceTrigger
)

type Dependency struct {
	On                  addr.Resource
	Via                 Via
	Argument, Attribute string
	Pos                 Pos
}

// Inputs: Workspace "" makes terraform.workspace Unknown. Files holds -var-file and -var (see Var) in order.
type Inputs struct {
	Workspace string
	Env       []string
	Files     []VarFile
	Known     map[string]any
}
type VarFile struct {
	Name   string
	Source []byte
}
type Status uint8

const (
	Unknown Status = iota
	Known
	Unset
)

type Value struct {
	Status    Status
	JSON      any
	Sensitive bool
	Why       string
}
type Evaluator struct{}

var ErrNoCode = errors.New("no Terraform files")

// Var is the entry of Inputs.Files for -var NAME=VALUE.
func Var(assignment string) VarFile                                   { return VarFile{} }
func Dir(root, dataDir string) Files                                  { return nil }
func Load(Files, Options) (*Tree, error)                              { return nil, ErrNoCode }
func (*Tree) Modules() []*Module                                      { return nil }
func (*Tree) Module(addr.Module) *Module                              { return nil }
func (*Tree) Resources() []*Resource                                  { return nil }
func (*Tree) Resource(addr.Resource) *Resource                        { return nil }
func (*Tree) Known(addr.Module) bool                                  { return false }
func (*Tree) Line(Pos) string                                         { return "" }
func (*Resource) Sets(addr.Path) bool                                 { return false }
func (*Resource) ArgumentPos(string) Pos                              { return Pos{} }
func (*Tree) Relocate(i addr.Instance) (to addr.Instance, by *Pos)    { return i, nil }
func (*Tree) Removed(addr.Resource) (Removed, bool)                   { return Removed{}, false }
func (*Tree) Imports() []Import                                       { return nil }
func (*Tree) Dependencies(addr.Resource) []Dependency                 { return nil }
func (*Tree) ProviderSource(m *Module, localName string) string       { return "" }
func (*Tree) HasProviderConfig(m addr.Module, src, alias string) bool { return false }
func (*Tree) Evaluator(Inputs) *Evaluator                             { return nil }
func (*Evaluator) Value(addr.Instance, addr.Path) Value               { return Value{} }
func (*Evaluator) Secrets() []string                                  { return nil }
