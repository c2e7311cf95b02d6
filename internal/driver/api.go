// Package driver runs Terraform or OpenTofu against a stack without changing it.
package driver

import (
	"context"
	"errors"
	"time"
)

type Options struct {
	Dir, Binary, Workspace        string
	Vars, VarFiles, BackendConfig []string
	Parallelism                   int
	Lock                          bool
	LockTimeout                   time.Duration
	Backend                       Backend
	Env                           []string
	CacheDir                      string
	Step                          func(name string) (done func())
}
type Backend struct{ Type, Path, WorkspaceDir string }
type VarArg struct{ File, Assignment string }
type Binary struct{ Path, Product, Version string }
type Mode int

const (
	RefreshOnly Mode = iota
	Normal
)

type Plan struct {
	JSONPath string
	Serial   uint64
	Lineage  string
	HasState bool
}
type Diagnostic struct {
	Summary, Detail, Address, File string
	Line                           int
}
type Error struct {
	Op, Cause, Fix string
	Diagnostics    []Diagnostic
}

func (e *Error) Error() string { return e.Cause }

var ErrNoState = errors.New("the workspace has no state")

type Session struct{}

func New(Options) (*Session, error)                           { return &Session{}, nil }
func (*Session) Close() error                                 { return nil }
func (*Session) Workspace() string                            { return "default" }
func (*Session) DataDir() string                              { return "" }
func (*Session) VarArgs() []VarArg                            { return nil }
func (*Session) Binary() (Binary, bool)                       { return Binary{}, false }
func (*Session) Tofu() bool                                   { return false }
func (*Session) Init(context.Context) error                   { return errors.ErrUnsupported }
func (*Session) LocalState() (string, bool, error)            { return "", false, errors.ErrUnsupported }
func (*Session) PullState(context.Context) (string, error)    { return "", errors.ErrUnsupported }
func (*Session) Plan(context.Context, Mode) (*Plan, error)    { return nil, errors.ErrUnsupported }
func (*Session) Schema(context.Context) (string, error)       { return "", errors.ErrUnsupported }
func (*Session) Workspaces(context.Context) ([]string, error) { return nil, errors.ErrUnsupported }
func (*Session) Notes() []string                              { return nil }
