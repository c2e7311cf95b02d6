package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// Inputs is what a run adds to the code. Of a variable's values the last
// wins: Env, the root's own tfvars files (which the [Tree] holds), Files, Known.
type Inputs struct {
	// Workspace is terraform.workspace, which is unknown if this is "".
	Workspace string
	// Env holds NAME=VALUE entries, of which those of TF_VAR_* count.
	Env []string
	// Files holds each -var-file and each -var (see [Var]) in the order given.
	Files []VarFile
	// Known holds the values of root variables as plan JSON gives them.
	Known map[string]any
}

// UnknownText stands, in an entry of [Inputs.Env], for a value or a part of one that is
// given and not known. Bundles store it.
const UnknownText = "(not known to tfstrata)"

// VarFile is a source of variable values. A Name that ends in .json selects
// JSON syntax.
type VarFile struct {
	Name   string
	Source []byte

	// assignment is set where Source is NAME=VALUE.
	assignment bool
	unreadable bool
}

// Var returns the entry of [Inputs.Files] for -var NAME=VALUE.
func Var(assignment string) VarFile {
	return VarFile{Name: FromFlag, Source: []byte(assignment), assignment: true}
}

// UnreadableVarFile returns the entry of [Inputs.Files] for a file that cannot be read, and so may set any variable.
func UnreadableVarFile(name string) VarFile { return VarFile{Name: name, unreadable: true} }

// given holds all the values given for each root variable, the winner last.
type given map[string][]result

// The names of the entries of [Tree.VarFiles] that are no files.
const (
	FromFlag        = "-var"
	FromEnvironment = "TF_VAR_"
)

// VarFiles returns all that gives values to the root's variables, but for [Inputs.Known]. The last wins.
func (t *Tree) VarFiles(in Inputs) []VarFile {
	var files []VarFile
	for _, entry := range in.Env {
		if assignment, ok := strings.CutPrefix(entry, FromEnvironment); ok {
			files = append(files, VarFile{Name: FromEnvironment, Source: []byte(assignment), assignment: true})
		}
	}
	return slices.Concat(files, t.varFiles, in.Files)
}

// Assigns returns the variable that an entry from a flag or the environment sets, and "" for a file.
func (f VarFile) Assigns() string {
	if !f.assignment {
		return ""
	}
	name, _, _ := strings.Cut(string(f.Source), "=")
	return name
}

func (t *Tree) given(in Inputs) given {
	g := given{}
	for _, file := range t.VarFiles(in) {
		if file.assignment {
			name, text, _ := strings.Cut(string(file.Source), "=")
			if v := t.Root.variables[name]; v != nil && strings.Contains(text, UnknownText) {
				g[name] = append(g[name], t.parsePartly(v, text))
			} else if v != nil {
				g[name] = append(g[name], t.parse(v, text))
			}
		} else {
			g.addFile(file, t)
		}
	}
	for name, value := range in.Known {
		r := known(fromJSON(value))
		if !r.value.IsKnown() {
			r = invalidValue(name)
		}
		g[name] = append(g[name], r)
	}
	return g
}

// Assignments returns those of a variable file, or none if it does not parse.
func Assignments(name string, source []byte) hcl.Attributes {
	body, err := parseBody(name, source)
	if err != nil {
		return nil
	}
	args, _ := body.JustAttributes() // a block is no assignment
	return args
}

func (g given) addFile(file VarFile, t *Tree) {
	parsed, diags := limit.ParseFile(file.Source, file.Name)
	t.noteRefusal(diags)
	if !diags.HasErrors() && !file.unreadable {
		args, diags := parsed.Body.JustAttributes()
		for name, arg := range args {
			g[name] = append(g[name], t.constant(arg.Expr))
		}
		if !diags.HasErrors() {
			return
		}
	}
	// A file that does not parse might set any variable, so all become unknown.
	for name := range t.Root.variables {
		g[name] = append(g[name], unknown("depends on "+file.Name+", which cannot be read"))
	}
}

// parse reads a value from the command line or the environment. It is plain
// text unless the variable declares a type that is not primitive.
func (t *Tree) parse(v *variable, text string) result {
	declared := v.block.expr("type")
	if declared == nil || slices.Contains([]string{"string", "number", "bool"}, hcl.ExprAsKeyword(declared)) {
		return known(cty.StringVal(text))
	}
	expr, diags := limit.ParseExpression([]byte(text), "var."+v.name, hcl.InitialPos)
	t.noteRefusal(diags)
	if diags.HasErrors() {
		return invalidValue(v.name)
	}
	return t.constant(expr)
}

// parsePartly reads a value that has [UnknownText] in it.
func (t *Tree) parsePartly(v *variable, text string) result {
	r := unknown("refers to var." + v.name + ", which takes Terragrunt to tell")
	parsed, _ := cty.Transform(t.parse(v, text).value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() && strings.Contains(part.AsString(), UnknownText) {
			return cty.DynamicVal, nil
		}
		return part, nil
	})
	return r.with(parsed)
}

func invalidValue(variable string) result {
	return unknown("refers to var." + variable + ", whose value is not valid")
}

// constant evaluates an expression that may use no variable and no function.
func (t *Tree) constant(expr hcl.Expression) result {
	return recovering(func() result { return t.value(new(limit.Meter), expr, nil) })
}

// value is the only place where an expression of the code meets its context.
func (t *Tree) value(meter *limit.Meter, expr hcl.Expression, ctx *hcl.EvalContext) result {
	value, diags, err := meter.Value(expr, ctx)
	switch {
	case err != nil:
		return t.pastLimit("the expression", posOf(expr.Range()), err)
	case diags.HasErrors():
		return failure(expr)
	}
	return known(value)
}
