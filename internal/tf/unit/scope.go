package unit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

const (
	// deepest bounds files that read each other, and mostReads how often they do so for one unit.
	deepest   = 16
	mostReads = 10_000

	errFile  limit.Error = "reads a device, a pipe or a file that is larger than the limit of 64 MiB"
	errReads limit.Error = "takes the unit past the limit of 10,000 files that are read"
)

// scope evaluates one file on behalf of a unit or a stack.
type scope struct {
	*Reader
	file parsedFile
	// path is the file's, as the unit sees it. dir is get_terragrunt_dir(), and original the folder of the unit.
	path, dir, original string
	// includes are the files that this one includes. An included one has itself.
	includes []include
	values   cty.Value
	locals   map[string]cty.Value
	// visited collects every file that is evaluated for the unit.
	visited *[]*scope
	depth   int
}

type include struct {
	*scope
	label    string
	strategy string
}

// open returns the scope of a file that is read by itself, and not included.
func (r *Reader) open(path, original string, visited *[]*scope, depth int) (*scope, error) {
	dir := filepath.Dir(path)
	s := &scope{Reader: r, file: r.parse(path), path: path, dir: dir, original: original, locals: map[string]cty.Value{}, visited: visited, depth: depth}
	if s.file.err != nil {
		return nil, s.file.err
	}
	*visited = append(*visited, s)
	s.values = s.readValues()
	for _, b := range s.file.children("include") {
		name := s.text(b.args["path"])
		if !isKnown(name) {
			return nil, &IncludeError{config.Pos{File: b.at.Filename, Line: b.at.Start.Line}}
		}
		parent := *s
		parent.path, parent.locals = under(dir, name), map[string]cty.Value{}
		parent.file, parent.includes = r.parse(parent.path), []include{{scope: &parent, label: b.label}}
		if errors.Is(parent.file.err, fs.ErrNotExist) {
			return nil, &IncludeError{config.Pos{File: b.at.Filename, Line: b.at.Start.Line}}
		} else if parent.file.err != nil {
			return nil, parent.file.err
		}
		*visited, s.includes = append(*visited, &parent), append(s.includes, include{&parent, b.label, s.text(b.args["merge_strategy"])})
	}
	return s, nil
}

// IncludeError is an include block whose file cannot be found without Terragrunt, if at all.
type IncludeError struct{ Pos config.Pos }

func (e *IncludeError) Error() string {
	return fmt.Sprintf("%s: the file to include was not found; correct its path", e.Pos)
}

// readValues returns those that a stack file gives the folder.
func (s *scope) readValues() cty.Value {
	if place := s.placeOf(s.dir); place != nil {
		return place.values
	}
	file := s.parse(filepath.Join(s.dir, valuesFile))
	if file.err != nil {
		return cty.DynamicVal
	}
	values := map[string]cty.Value{}
	for name, expr := range file.args {
		values[name], _ = limit.Constant(expr) // on an error it is unknown
	}
	return cty.ObjectVal(values)
}

func (s *scope) text(expr hcl.Expression) string { return textOf(s.eval(expr)) }

// eval gives null for a nil expression, and an unknown value for one that fails.
func (s *scope) eval(expr hcl.Expression) cty.Value { return s.evalWith(expr, nil) }

// evalWith knows further names.
func (s *scope) evalWith(expr hcl.Expression, names map[string]cty.Value) (v cty.Value) {
	if expr == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	defer func() {
		if recover() != nil { // cty panics on what it cannot do
			v = cty.DynamicVal
		}
	}()
	if s.chain >= limit.Chain {
		s.pastLimit(expr.Range(), limit.ErrChain)
		return cty.DynamicVal
	}
	s.chain++
	defer func() { s.chain-- }()
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: s.functions(expr)}
	maps.Copy(ctx.Variables, names)
	for _, traversal := range expr.Variables() {
		if root := traversal.RootName(); ctx.Variables[root] == cty.NilVal {
			ctx.Variables[root] = s.namespace(root, expr.Variables())
		}
	}
	v, diags, err := s.meter.Value(expr, ctx)
	if err != nil {
		s.pastLimit(expr.Range(), err)
	}
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	v, _ = v.UnmarkDeep()
	return v
}

func (r *Reader) pastLimit(at hcl.Range, passed error) {
	if r.passed == nil {
		r.passed = limitError("the expression", at, passed)
	}
}

func (s *scope) namespace(root string, traversals []hcl.Traversal) cty.Value {
	members := map[string]cty.Value{}
	switch root {
	case "values":
		return s.values
	case "local":
		for _, traversal := range traversals {
			if names := namesOf(traversal); names[0] == root && len(names) > 1 {
				members[names[1]] = s.local(names[1])
			} else if names[0] == root {
				return cty.DynamicVal
			}
		}
	case "include":
		for _, parent := range s.includes {
			if parent.scope == s {
				return cty.DynamicVal
			} else if parent.label == "" {
				return parent.exposed()
			}
			members[parent.label] = parent.exposed()
		}
	default:
		return cty.DynamicVal
	}
	return cty.ObjectVal(members)
}

// namesOf spells the steps of a traversal. An index is "".
func namesOf(traversal hcl.Traversal) []string {
	names := make([]string, len(traversal))
	for i, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names[i] = step.Name
		case hcl.TraverseAttr:
			names[i] = step.Name
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				names[i] = textOf(step.Key)
			}
		}
	}
	return names
}

func (s *scope) local(name string) cty.Value {
	if v, done := s.locals[name]; done {
		return v
	}
	s.locals[name] = cty.DynamicVal // for one that refers to itself
	for _, b := range s.file.children("locals") {
		if expr := b.args[name]; expr != nil {
			s.locals[name] = s.eval(expr)
		}
	}
	return s.locals[name]
}

// exposed is what another file sees of this one. What is not read here is unknown, and
// not absent, since try would turn that into a wrong value.
func (s *scope) exposed() cty.Value {
	locals, whole := map[string]cty.Value{}, map[string]cty.Value{}
	for _, b := range s.file.children("locals") {
		for name := range b.args {
			locals[name] = s.local(name)
		}
	}
	for _, name := range []string{"terraform", "remote_state", "generate", "dependency", "dependencies", "feature"} {
		whole[name] = cty.DynamicVal
	}
	for _, b := range s.file.blocks {
		if b.kind == "terraform" || b.kind == "remote_state" {
			whole[b.kind] = s.object(b)
		}
	}
	for name, expr := range s.file.args {
		whole[name] = s.eval(expr)
	}
	whole["locals"] = cty.ObjectVal(locals)
	return cty.ObjectVal(whole)
}

func (s *scope) object(b *block) cty.Value {
	members := map[string]cty.Value{}
	for name, expr := range b.args {
		members[name] = s.eval(expr)
	}
	return cty.ObjectVal(members)
}
