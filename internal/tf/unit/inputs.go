package unit

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Input is one entry of inputs.
type Input struct {
	Pos config.Pos
	// code is the expression as it is written, less its spacing.
	code  string
	value cty.Value
}

// addInputs takes an object apart as far as it is written out, so that one unknown part spoils no other.
func (u *Unit) addInputs(s *scope, expr hcl.Expression, deep bool) {
	set := func(name string, v cty.Value, at hcl.Range, code []byte) {
		if earlier, has := u.Inputs[name]; has && deep {
			v = mergeDeeply(earlier.value, v)
		}
		u.Inputs[name] = Input{u.pos(at), strings.Join(strings.Fields(string(code)), ""), v}
	}
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && !call.ExpandFinal {
		for _, argument := range call.Args {
			u.addInputs(s, argument, deep)
		}
		return
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		for _, pair := range pairs {
			name := s.text(pair.Key)
			u.OpenInputs = u.OpenInputs || !isKnown(name)
			set(name, s.eval(pair.Value), pair.Key.Range(), pair.Value.Range().SliceBytes(s.file.source))
		}
		return
	}
	entries, known := entriesOf(s.eval(expr))
	u.OpenInputs = u.OpenInputs || !known
	for name, v := range entries {
		set(name, v, expr.Range(), nil)
	}
}

// mergeDeeply merges maps and joins lists, as merge_strategy = "deep" does.
func mergeDeeply(parent, child cty.Value) cty.Value {
	isList := func(v cty.Value) bool { return !v.IsNull() && (v.Type().IsTupleType() || v.Type().IsListType()) }
	merged, parentIsMap := entriesOf(parent)
	entries, childIsMap := entriesOf(child)
	switch {
	case !child.IsKnown() || !parent.IsKnown() && !child.Type().IsPrimitiveType():
		return cty.DynamicVal
	case isList(parent) && isList(child):
		return cty.TupleVal(append(parent.AsValueSlice(), child.AsValueSlice()...))
	case !parentIsMap || !childIsMap || len(merged) == 0:
		return child
	}
	for name, v := range entries {
		if earlier, has := merged[name]; has {
			v = mergeDeeply(earlier, v)
		}
		merged[name] = v
	}
	return cty.ObjectVal(merged)
}

// Text returns the value as Terragrunt puts it into the environment, or false for null.
func (i Input) Text() (string, bool) {
	if i.value == cty.NilVal || i.value.IsNull() {
		return "", false
	}
	if !i.value.IsKnown() || i.value.Type() == cty.String {
		return textOf(i.value), true
	}
	text, err := json.Marshal(jsonOf(i.value))
	if err != nil {
		return config.UnknownText, true
	}
	return string(text), true
}

// Equal reports whether two inputs have one value, or as far as that is not known, one expression.
func (i Input) Equal(other Input) bool {
	text, isSet := i.Text()
	otherText, otherIsSet := other.Text()
	return text == otherText && isSet == otherIsSet && (!strings.Contains(text, config.UnknownText) || i.code == other.code)
}

func jsonOf(v cty.Value) any {
	if entries, ok := entriesOf(v); ok {
		object := map[string]any{}
		for name, member := range entries {
			object[name] = jsonOf(member)
		}
		return object
	}
	if !v.IsKnown() {
		return config.UnknownText
	}
	if v.IsNull() || !v.CanIterateElements() {
		return ctyjson.SimpleJSONValue{Value: v}
	}
	list := []any{}
	for _, element := range v.AsValueSlice() {
		list = append(list, jsonOf(element))
	}
	return list
}

// Variables returns the TF_VAR_ entries that Terragrunt would give a root module, sorted by name.
func (u *Unit) Variables(root *config.Module) (env []string) {
	names := slices.AppendSeq(root.Variables(), maps.Keys(u.Inputs))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if input, has := u.Inputs[name]; has {
			if text, ok := input.Text(); ok {
				env = append(env, "TF_VAR_"+name+"="+text)
			}
		} else if u.OpenInputs {
			env = append(env, "TF_VAR_"+name+"="+config.UnknownText)
		}
	}
	return env
}

// nullInputs returns the variable file by which Terragrunt passes them, or nil.
func (u *Unit) nullInputs() []byte {
	nulls := map[string]any{}
	for name, input := range u.Inputs {
		if input.value.IsNull() {
			nulls[name] = nil
		}
	}
	if len(nulls) == 0 {
		return nil
	}
	text, _ := json.Marshal(nulls) // null always encodes
	return text
}

func (u *Unit) addArguments(s *scope, extra *block) {
	commands := textsOf(s.eval(extra.args["commands"]))
	if !slices.Contains(commands, "plan") && !slices.Contains(commands, config.UnknownText) {
		return
	}
	words := textsOf(s.eval(extra.args["arguments"]))
	for _, file := range textsOf(s.eval(extra.args["required_var_files"])) {
		words = append(words, "-var-file="+file)
	}
	for _, file := range textsOf(s.eval(extra.args["optional_var_files"])) {
		if !isKnown(file) || s.isFile(under(s.dir, file)) {
			words = append(words, "-var-file="+file)
		}
	}
	for _, word := range words {
		if file, isFile := strings.CutPrefix(word, "-var-file="); !isKnown(word) {
			u.OpenInputs = true
		} else if isFile && s.isFile(under(s.dir, file)) {
			u.PlanArgs = append(u.PlanArgs, "-var-file="+s.Locate(under(s.dir, file)))
		} else {
			u.PlanArgs = append(u.PlanArgs, word)
		}
	}
	variables, _ := entriesOf(s.eval(extra.args["env_vars"]))
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if text := textOf(variables[name]); isKnown(text) || strings.HasPrefix(name, "TF_VAR_") {
			u.Env = append(u.Env, name+"="+text)
		}
	}
}
