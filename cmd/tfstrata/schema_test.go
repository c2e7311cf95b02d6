package main

import (
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tfstrata/tfstrata/internal/report"
)

const schemaFile = "../../docs/report.schema.json"

var update = flag.Bool("update", false, "rewrite the schema in docs/")

func TestGeneratedSchemaIsCurrent(t *testing.T) {
	t.Parallel()
	want, err := json.MarshalIndent(reportSchema(t), "", "  ")
	succeed(t, err)
	if want = append(want, '\n'); *update {
		succeed(t, os.WriteFile(schemaFile, want, 0o644))
	}
	if strings.ReplaceAll(fileText(t, schemaFile), "\r\n", "\n") != string(want) {
		t.Error("docs/report.schema.json is stale: run `make docs`")
	}
}

// strictSchema is the published schema, closed to all that it does not name.
func strictSchema(t *testing.T) *validator.Schema {
	t.Helper()
	compiling.Do(func() { compiledSchema = compileStrictly(t) })
	return compiledSchema
}

var (
	compiling      sync.Once
	compiledSchema *validator.Schema
)

func compileStrictly(t *testing.T) *validator.Schema {
	t.Helper()
	var tighten func(node any)
	tighten = func(node any) {
		object, _ := node.(map[string]any)
		for _, child := range object {
			tighten(child)
		}
		if object["type"] == "object" && object["properties"] != nil {
			object["additionalProperties"] = false
		}
		if known, ok := object["examples"].([]any); ok {
			object["enum"] = known
		}
	}
	document := decoded(t, fileText(t, schemaFile))
	tighten(document)
	compiler := validator.NewCompiler()
	compiler.AssertFormat()
	succeed(t, compiler.AddResource(schemaFile, document))
	schema, err := compiler.Compile(schemaFile)
	succeed(t, err)
	return schema
}

func decoded(t *testing.T, text string) any {
	t.Helper()
	document, err := validator.UnmarshalJSON(strings.NewReader(text))
	succeed(t, err)
	return document
}

// schemaWriter adds what reflection cannot tell: the constants of string types,
// and which properties may be null.
type schemaWriter struct {
	jsonschema.Reflector
	// constants are by "package.Type".
	constants map[string][]any
	// structs and scalars are the named types that the reflector has met.
	structs map[string]reflect.Type
	scalars jsonschema.Definitions
}

func reportSchema(t *testing.T) *jsonschema.Schema {
	w := &schemaWriter{constants: map[string][]any{}, structs: map[string]reflect.Type{}, scalars: jsonschema.Definitions{}}
	w.Reflector = jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, AllowAdditionalProperties: true, Mapper: w.mapType, LookupComment: w.describe}
	for _, dir := range []string{"../../internal/report", "../../drift"} {
		succeed(t, w.AddGoComments("github.com/tfstrata/tfstrata/cmd/tfstrata", dir, jsonschema.WithFullComment()))
		w.readConstants(t, dir)
	}
	root := w.Reflect(report.Report{})
	w.refine(root, reflect.TypeFor[report.Report]())
	for name, definition := range root.Definitions {
		w.refine(definition, w.structs[name])
	}
	maps.Copy(root.Definitions, w.scalars)
	root.Title = "tfstrata report " + report.FormatVersion
	root.Description = "What every reporting command prints with --format json. A later minor version may add properties, " +
		"and words to those listed as examples. Generated from internal/report by `make docs`."
	return root
}

func (w *schemaWriter) readConstants(t *testing.T, dir string) {
	names, err := filepath.Glob(dir + "/*.go")
	succeed(t, err)
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		succeed(t, err)
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 {
				continue
			}
			kind, named := spec.Type.(*ast.Ident)
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && named {
				text, _ := strconv.Unquote(literal.Value) // only the constants of string types are used
				key := file.Name.Name + "." + kind.Name
				w.constants[key] = append(w.constants[key], text)
			}
		}
	}
}

// mapType gives attribute values and each named string type a definition, and
// leaves every other type to the reflector.
func (w *schemaWriter) mapType(t reflect.Type) *jsonschema.Schema {
	switch {
	case t == reflect.TypeFor[report.Value]():
		w.scalars[t.Name()] = &jsonschema.Schema{
			Description: "An attribute's value: any JSON, with " + strconv.Quote(report.Redacted) + " for what is withheld. Absent is not the same as null.",
		}
	case t.Kind() == reflect.String && t.PkgPath() != "":
		w.scalars[t.Name()] = w.stringType(t)
	case t.Kind() == reflect.Struct:
		w.structs[t.Name()] = t
		return nil
	default:
		return nil
	}
	return &jsonschema.Schema{Ref: "#/$defs/" + t.Name()}
}

func (w *schemaWriter) stringType(t reflect.Type) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string", Description: w.describe(t, "")}
	values := slices.DeleteFunc(slices.Clone(w.constants[t.String()]), func(value any) bool { return value == string(report.Never) })
	// Scripts switch on these two, so they get no new values.
	if t == reflect.TypeFor[report.Severity]() || t == reflect.TypeFor[report.Status]() {
		schema.Enum = values
	} else {
		schema.Examples = values
	}
	return schema
}

var goName = regexp.MustCompile(`\b[A-Z]\w*`)

// describe returns the comment of a type, or of a field with JSON names in place
// of Go's. A comment such as "Older and Newer are…" serves both fields.
func (w *schemaWriter) describe(t reflect.Type, name string) string {
	key := t.PkgPath() + "." + t.Name()
	if name == "" {
		return strings.Join(strings.Fields(w.CommentMap[key]), " ")
	}
	field, _ := t.FieldByName(name)
	comment := ""
	for i := field.Index[0]; i >= 0 && comment == ""; i-- {
		comment = w.CommentMap[key+"."+t.Field(i).Name]
	}
	if w.CommentMap[key+"."+name] == "" && !slices.Contains(goName.FindAllString(comment, -1), name) {
		return commonProperties[jsonName(field)]
	}
	return goName.ReplaceAllStringFunc(strings.Join(strings.Fields(comment), " "), func(name string) string {
		if field, ok := t.FieldByName(name); ok && !field.Anonymous {
			return "`" + jsonName(field) + "`"
		}
		return name
	})
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// commonProperties describes those that mean the same wherever they have no comment.
var commonProperties = map[string]string{
	"format_version": "MAJOR.MINOR. Readers accept every version with the same major number.",
	"command":        "The command that made the report. A merged report keeps that of its parts.",
	"address":        "The address, as Terraform writes it.",
	"deposed":        "The key of a deposed object. In counts, the number of such objects.",
	"path":           "An attribute path, such as tags[\"Owner\"].",
	"file":           "A file, relative to the root module unless it was named on the command line.",
	"line":           "The line in the file, counted from 1.",
	"class":          "What kind of change this is. unknown counts as drift.",
	"next_apply":     "What the next apply does about it.",
	"recorded":       "The value in state.",
	"actual":         "The value in reality.",
	"drift":          "Absent where drift was not checked, and empty where none was found.",
	"findings":       "Everything that can fail a run: exposures, and then the worst first.",
}

// sourceTypes gives, for some plain strings in the report, the type whose constants they hold.
var sourceTypes = map[string]string{
	"report.Drift.Class": "drift.Class", "report.Drift.NextApply": "drift.Outcome", "report.Ignore.Status": "drift.RuleStatus",
}

// nullLists are null for a state that is encrypted. Every other list is never null.
var nullLists = []string{"report.State.ByModule", "report.State.ByProvider", "report.State.ByType"}

// refine adds examples to the properties of a struct, and lets those that are
// always written be null where Go has nil.
func (w *schemaWriter) refine(object *jsonschema.Schema, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	for field := range t.Fields() {
		name, key := jsonName(field), t.String()+"."+field.Name
		if field.Anonymous && name == "" {
			w.refine(object, field.Type)
		}
		property, ok := object.Properties.Get(name)
		if !ok {
			continue
		}
		property.Examples = w.constants[sourceTypes[key]]
		if slices.Contains(object.Required, name) && (field.Type.Kind() == reflect.Pointer || slices.Contains(nullLists, key)) {
			object.Properties.Set(name, &jsonschema.Schema{Description: property.Description, AnyOf: []*jsonschema.Schema{property, {Type: "null"}}})
			property.Description = ""
		}
	}
}
