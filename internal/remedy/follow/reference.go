package follow

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// reference follows a name to what defines it.
func (s *solver) reference(n node, steps addr.Path, g goal) (*hcledit.Edit, error) {
	root, inner := steps[0].Attr, g.behind(steps[1:]...)
	name := ""
	if len(inner.path) > 0 {
		name, _ = inner.path[0].Field()
	}
	from, isElement := n.origins[root]
	_, isBound := n.names[root]
	module, inModule := n.site.(config.Site)
	switch {
	case isElement && !from.isPair:
		return s.inCollection(from.collection, from.key, inner)
	case isElement && name == "value":
		return s.inCollection(from.collection, from.key, inner.inside())
	case isBound:
	case root == "local" && n.site.Local(name) != nil:
		return s.set(node{n.site.Local(name), scope{site: n.site}}, inner.inside())
	case root == "var" && inModule:
		return s.variable(n, module, name, inner.inside())
	case root == "data" && inModule && name == policyDocument && s.Open != nil:
		if edit, isPolicy, err := s.policyDocument(n, module, inner.inside()); isPolicy {
			return edit, err
		}
	case root == "module" && inModule:
		if called, output, rest := module.Output(inner.path); output != nil {
			inner.path = rest
			return s.set(node{output, moduleScope(called)}, inner)
		}
	}
	// Keys are left out: they are values, and may be secret.
	names := slices.DeleteFunc(slices.Clone(steps), func(step addr.Step) bool { return step.Attr == "" })
	return nil, refusal{"it comes from " + names.String(), n.expr.Range()}
}

// variable edits the value that is given for one. A default serves every caller, so giving a value comes before editing that.
func (s *solver) variable(n node, module config.Site, name string, g goal) (*hcledit.Edit, error) {
	declared, found := module.Variable(name)
	if !found {
		return nil, computed(n)
	}
	v := variable{name: name, use: n, fallback: declared.Argument("default")}
	caller, call, key, isCalled := module.Caller()
	switch {
	case !isCalled:
		return s.rootVariable(v, g)
	case call.Argument(name) != nil:
		return s.set(node{call.Argument(name).Expr, repeated(caller, call, key)}, g)
	case call.Syntax() == nil:
		return nil, inJSON(call)
	}
	return firstOf(func() (*hcledit.Edit, error) {
		return s.give(v, g, func(want any) hcledit.Edit {
			return s.file(call.Syntax().TypeRange).AddArgument(call.Syntax(), name, hcledit.Value(want))
		})
	}, func() (*hcledit.Edit, error) { return s.setDefault(v, g) })
}

// variable is one that a value was followed to.
type variable struct {
	name string
	use  node
	// fallback is its default, or nil.
	fallback *hcl.Attribute
}

// value has the variable's type and the defaults of its optional attributes.
func (v variable) value() any {
	return v.use.with(&hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: "var"}, hcl.TraverseAttr{Name: v.name}}}).value()
}

// give writes all of a variable's value where it has none yet.
func (s *solver) give(v variable, g goal, write func(want any) hcledit.Edit) (*hcledit.Edit, error) {
	current := v.value()
	want := g.appliedTo(current)
	if isPartlyUnknown(want) {
		return nil, computed(v.use)
	}
	return s.offer(write(inTypeOf(current, want)))
}

func (s *solver) setDefault(v variable, g goal) (*hcledit.Edit, error) {
	if v.fallback == nil {
		return nil, refusal{"no file at hand gives var." + v.name + " its value", v.use.expr.Range()}
	}
	return s.set(node{v.fallback.Expr, scope{site: constants{}}}, g)
}

// rootVariable edits the file whose value wins. Where one was named for this run, the default may serve other runs.
func (s *solver) rootVariable(v variable, g goal) (*hcledit.Edit, error) {
	if why := s.Fixed[v.name]; why != "" {
		return nil, errors.New(why)
	}
	var named *config.VarFile
	for _, file := range slices.Backward(s.Tree.VarFiles(s.Inputs)) {
		switch {
		case file.Assigns() == v.name && file.Name == config.FromFlag:
			return nil, errors.New("-var sets var." + v.name + ", so change it where that flag is written")
		case file.Assigns() == v.name && s.Unit == nil:
			return nil, errors.New(config.FromEnvironment + v.name + " sets it, so change it where that variable is set")
		case file.Assigns() != "":
		case s.assignmentsIn(file.Name)[v.name] != nil:
			return s.set(node{s.assignmentsIn(file.Name)[v.name].Expr, scope{site: constants{}}}, g)
		case named == nil && !config.IsAutoVarFile(file.Name):
			named = &file
		}
	}
	switch {
	case s.Unit != nil:
		return s.input(v, g)
	case named != nil:
		return s.give(v, g, func(want any) hcledit.Edit { return s.assign(named.Name, v.name, want) })
	default:
		return s.setDefault(v, g)
	}
}

// assignmentsIn parses a variable file, once. One that does not parse has failed the plan.
func (s *solver) assignmentsIn(name string) hcl.Attributes {
	return remembered(&s.assignments, name, func() hcl.Attributes { return config.Assignments(name, s.Source(name)) })
}

func (s *solver) assign(name, variable string, want any) hcledit.Edit {
	file := s.file(hcl.Range{Filename: name})
	file.Plain = true
	if !file.JSON {
		return file.Append(variable, file.Value(want))
	}
	object, _ := hcljson.ParseExpression(file.Source, name) // it has been parsed before
	return file.Collection(object).AddMember(variable, file.Value(want))
}

// input edits one of a Terragrunt unit. What it takes from another file is overridden in its own.
func (s *solver) input(v variable, g goal) (*hcledit.Edit, error) {
	own := s.Unit.Site()
	file := s.file(hcl.Range{Filename: own.File()})
	switch inputs := (node{own.Inputs(), scope{site: own}}); {
	case inputs.expr == nil && file.JSON:
		return nil, errors.New("the unit is in JSON syntax, which is generated as a rule")
	case inputs.expr == nil:
		return s.give(v, g, func(want any) hcledit.Edit {
			return file.Append("\ninputs", hcledit.Value(map[string]any{v.name: want}))
		})
	case s.Unit.Inputs[v.name].Pos.File == s.Unit.Pos.File:
		edit, err := s.set(inputs, g.behind(keyStep(v.name)))
		if edit == nil && err == nil && g.remove && value.Get(v.value(), g.path) != nil && len(s.Unit.Includes) > 0 {
			err = errors.New("it is merged in from a file that the unit includes")
		}
		return edit, err
	default:
		want := g.appliedTo(v.value())
		if isPartlyUnknown(want) {
			return nil, computed(v.use)
		}
		return s.set(inputs, goal{path: addr.Path{keyStep(v.name)}, want: want})
	}
}
