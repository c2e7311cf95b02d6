package unit

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"go.yaml.in/yaml/v3"

	"github.com/tfstrata/tfstrata/internal/sys/relpath"
	"github.com/tfstrata/tfstrata/internal/tf/config/funcs"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// functions returns those that an expression calls. One that is not known here gives an unknown value.
func (s *scope) functions(expr hcl.Expression) map[string]function.Function {
	called := map[string]function.Function{}
	for _, native := range nativeParts(expr) {
		_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor has no diagnostics
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
				called[call.Name] = s.function(call.Name)
			}
			return nil
		})
	}
	return called
}

// nativeParts returns an expression, or the templates in one of JSON syntax.
func nativeParts(expr hcl.Expression) []hclsyntax.Expression {
	if native, ok := expr.(hclsyntax.Expression); ok {
		return []hclsyntax.Expression{native}
	}
	return limit.Templates(expr)
}

func (s *scope) function(name string) function.Function {
	impl := s.implementation(name)
	if impl == nil {
		f, _ := funcs.Lookup(name)
		return f
	}
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

type implementation func(args []cty.Value) (cty.Value, error)

// ofText makes a function whose first argument, which may be left out, and whose result are texts.
func ofText(compute func(first string) string) implementation {
	return func(args []cty.Value) (cty.Value, error) {
		if text := compute(firstText(args)); isKnown(text) {
			return cty.StringVal(filepath.ToSlash(text)), nil
		}
		return cty.DynamicVal, nil
	}
}

func firstText(args []cty.Value) string {
	if len(args) == 0 {
		return ""
	}
	return textOf(args[0])
}

// orFallback is the result of a function that found nothing.
func orFallback(args []cty.Value, err error) (cty.Value, error) {
	if len(args) > 1 {
		return args[1], nil
	}
	return cty.NilVal, err
}

func (s *scope) implementation(name string) implementation {
	switch name {
	case "find_in_parent_folders":
		return s.findInParents
	case "read_terragrunt_config":
		return s.readConfig
	case "get_env":
		return s.getEnv
	case "file":
		return func(args []cty.Value) (cty.Value, error) {
			content, err := s.read(under(s.dir, firstText(args)))
			if errors.Is(err, limit.ErrFileSize) || errors.Is(err, limit.ErrNotRegular) {
				err = errFile
			}
			return cty.StringVal(string(content)), err
		}
	case "fileexists":
		return func(args []cty.Value) (cty.Value, error) {
			return cty.BoolVal(s.isFile(under(s.dir, firstText(args)))), nil
		}
	case "yamldecode":
		return decodeYAML
	case "get_terraform_commands_that_need_vars", "get_terraform_commands_that_need_locking", "get_terraform_commands_that_need_input":
		// No other command matters here.
		return func([]cty.Value) (cty.Value, error) { return cty.ListVal([]cty.Value{cty.StringVal("plan")}), nil }
	}
	if compute := s.pathFunctions()[name]; compute != nil {
		return ofText(compute)
	}
	return nil
}

func (s *scope) pathFunctions() map[string]func(string) string {
	inRepository := func(path string) func(string) string {
		return func(string) string {
			if s.repository == "" {
				return ""
			}
			return path
		}
	}
	return map[string]func(string) string{
		"basename":                    filepath.Base,
		"dirname":                     filepath.Dir,
		"abspath":                     func(name string) string { return under(s.original, name) },
		"mark_as_read":                func(name string) string { return name },
		"get_terragrunt_dir":          func(string) string { return s.dir },
		"get_original_terragrunt_dir": func(string) string { return s.original },
		"get_parent_terragrunt_dir":   s.includeDir,
		"path_relative_to_include":    func(label string) string { return relpath.From(s.includeDir(label), s.dir) },
		"path_relative_from_include":  func(label string) string { return relpath.From(s.dir, s.includeDir(label)) },
		"get_repo_root":               inRepository(s.repository),
		"get_path_from_repo_root":     inRepository(relpath.From(s.repository, s.dir)),
		"get_path_to_repo_root":       inRepository(relpath.From(s.dir, s.repository)),
	}
}

// includeDir returns the folder of an included file, or the unit's own where it includes none.
func (s *scope) includeDir(label string) string {
	for _, parent := range s.includes {
		if len(s.includes) == 1 || parent.label == label {
			return filepath.Dir(parent.path)
		}
	}
	return s.dir
}

func (s *scope) findInParents(args []cty.Value) (cty.Value, error) {
	name := cmp.Or(firstText(args), ConfigFile)
	for dir := s.dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if path := filepath.Join(dir, name); s.exists(path) {
			return cty.StringVal(filepath.ToSlash(path)), nil
		}
	}
	return orFallback(args, fs.ErrNotExist)
}

func (s *scope) readConfig(args []cty.Value) (cty.Value, error) {
	path := under(s.dir, firstText(args))
	if !s.isFile(path) {
		path = cmp.Or(s.configIn(path), path)
	}
	if s.depth > deepest {
		return cty.DynamicVal, nil
	}
	if len(*s.visited) > mostReads {
		return cty.NilVal, errReads
	}
	other, err := s.open(path, s.original, s.visited, s.depth+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return orFallback(args, err)
	case err != nil:
		return cty.NilVal, err
	}
	return other.exposed(), nil
}

func (s *scope) getEnv(args []cty.Value) (cty.Value, error) {
	for _, entry := range slices.Backward(s.env) {
		if text, ok := strings.CutPrefix(entry, firstText(args)+"="); ok {
			return cty.StringVal(text), nil
		}
	}
	return orFallback(args, errors.New("it is not set"))
}

// decodeYAML gives an unknown value for what has no counterpart in JSON.
func decodeYAML(args []cty.Value) (cty.Value, error) {
	source := []byte(firstText(args))
	if err := limit.CheckText(source); err != nil {
		return cty.NilVal, err
	}
	var document any
	if err := yaml.Unmarshal(source, &document); err != nil { // it has limits of its own on depth and aliases
		return cty.NilVal, err
	}
	if err := measureYAML(document, new(limit.Size)); err != nil {
		return cty.NilVal, err
	}
	text, err := json.Marshal(document)
	if limit.JSONTooDeep(text) {
		return cty.NilVal, limit.ErrDepth
	}
	var decoded ctyjson.SimpleJSONValue
	if err == nil && decoded.UnmarshalJSON(text) == nil {
		return decoded.Value, nil
	}
	return cty.DynamicVal, nil
}

// measureYAML counts a text once for each of its aliases.
func measureYAML(document any, size *limit.Size) error {
	var parts []any
	switch document := document.(type) {
	case string:
		size.Text += len(document)
	case []any:
		parts = document
	case map[string]any:
		for name, member := range document {
			parts = append(parts, name, member)
		}
	}
	size.Elements++
	for _, part := range parts {
		if err := measureYAML(part, size); err != nil {
			return err
		}
	}
	return size.Check()
}
