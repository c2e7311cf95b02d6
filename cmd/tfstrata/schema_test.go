package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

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
func strictSchema(t *testing.T) *jsonschema.Schema {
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
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	succeed(t, compiler.AddResource(schemaFile, document))
	schema, err := compiler.Compile(schemaFile)
	succeed(t, err)
	return schema
}

func decoded(t *testing.T, text string) any {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	succeed(t, err)
	return document
}

// schemaNode is as much of JSON Schema as the report needs.
type schemaNode struct {
	Dialect     string                 `json:"$schema,omitempty"`
	Title       string                 `json:"title,omitempty"`
	Description string                 `json:"description,omitempty"`
	Ref         string                 `json:"$ref,omitempty"`
	Type        string                 `json:"type,omitempty"`
	AnyOf       []*schemaNode          `json:"anyOf,omitempty"`
	Format      string                 `json:"format,omitempty"`
	Enum        []string               `json:"enum,omitempty"`
	Examples    []string               `json:"examples,omitempty"`
	Items       *schemaNode            `json:"items,omitempty"`
	Required    []string               `json:"required,omitempty"`
	Properties  map[string]*schemaNode `json:"properties,omitempty"`
	Values      *schemaNode            `json:"additionalProperties,omitempty"`
	Definitions map[string]*schemaNode `json:"$defs,omitempty"`
}

// schemaWriter takes shapes from the report's types, and words from their source.
type schemaWriter struct {
	t           *testing.T
	definitions map[string]*schemaNode
	// comments are by "package.Type" and "package.Type.Field", constants by "package.Type".
	comments  map[string]string
	constants map[string][]string
}

func reportSchema(t *testing.T) *schemaNode {
	w := schemaWriter{t, map[string]*schemaNode{}, map[string]string{}, map[string][]string{}}
	w.readSource("../../internal/report")
	w.readSource("../../drift")
	root := w.object(reflect.TypeFor[report.Report]())
	root.Dialect, root.Title, root.Definitions = "https://json-schema.org/draft/2020-12/schema", "tfstrata report "+report.FormatVersion, w.definitions
	root.Description = "What every reporting command prints with --format json. A later minor version may add properties, " +
		"and words to those listed as examples. Generated from internal/report by `make docs`."
	return root
}

func (w schemaWriter) readSource(dir string) {
	names, err := filepath.Glob(dir + "/*.go")
	succeed(w.t, err)
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		succeed(w.t, err)
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				w.readGroup(file.Name.Name+".", group)
			}
		}
	}
}

func (w schemaWriter) readGroup(prefix string, group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			w.comments[prefix+spec.Name.Name] = group.Doc.Text()
			if structure, ok := spec.Type.(*ast.StructType); ok {
				w.readFields(prefix+spec.Name.Name+".", structure.Fields.List)
			}
		case *ast.ValueSpec:
			if kind, ok := spec.Type.(*ast.Ident); ok && len(spec.Values) == 1 {
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
					word, _ := strconv.Unquote(literal.Value) // only the constants of string types are used
					w.constants[prefix+kind.Name] = append(w.constants[prefix+kind.Name], word)
				}
			}
		}
	}
}

// readFields lets a comment such as "Older and Newer are…" serve both fields.
func (w schemaWriter) readFields(prefix string, fields []*ast.Field) {
	above := ""
	for _, field := range fields {
		above = cmp.Or(field.Doc.Text(), above)
		for _, name := range field.Names {
			if field.Doc != nil || slices.Contains(goName.FindAllString(above, -1), name.Name) {
				w.comments[prefix+name.Name] = above
			}
		}
	}
}

var goName = regexp.MustCompile(`\b[A-Z]\w*`)

// describe returns a comment with the JSON names of a struct's fields.
func (w schemaWriter) describe(key string, fields []reflect.StructField) string {
	return goName.ReplaceAllStringFunc(strings.Join(strings.Fields(w.comments[key]), " "), func(name string) string {
		if i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Name == name && !f.Anonymous }); i >= 0 {
			name, _, _ = strings.Cut(fields[i].Tag.Get("json"), ",")
			return "`" + name + "`"
		}
		return name
	})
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
	"findings":       "Everything that can fail a run, the worst first.",
}

// borrowedWords leads from plain strings in the report to the types they come from.
var borrowedWords = map[string]string{
	"report.Drift.Class": "drift.Class", "report.Drift.NextApply": "drift.Outcome", "report.Ignore.Status": "drift.RuleStatus",
}

// nullLists are null for a state that is encrypted. Every other list is never null.
var nullLists = []string{"report.State.ByModule", "report.State.ByProvider", "report.State.ByType"}

func (w schemaWriter) object(t reflect.Type) *schemaNode {
	node := &schemaNode{Type: "object", Description: w.describe(t.String(), nil), Properties: map[string]*schemaNode{}}
	fields := reflect.VisibleFields(t)
	for _, field := range fields {
		name, optional, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || name == "-" || !field.IsExported() {
			continue
		}
		owner := t
		if len(field.Index) > 1 {
			owner = t.FieldByIndex(field.Index[:len(field.Index)-1]).Type
		}
		key, property := owner.String()+"."+field.Name, w.of(field.Type)
		if optional == "" {
			if node.Required = append(node.Required, name); field.Type.Kind() == reflect.Pointer || slices.Contains(nullLists, key) {
				property = &schemaNode{AnyOf: []*schemaNode{property, {Type: "null"}}}
			}
		}
		property.Description, property.Examples = cmp.Or(w.describe(key, fields), commonProperties[name]), w.constants[borrowedWords[key]]
		node.Properties[name] = property
	}
	return node
}

var simpleTypes = map[reflect.Kind]string{
	reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Uint64: "integer", reflect.Float64: "number",
}

func (w schemaWriter) of(t reflect.Type) *schemaNode {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return &schemaNode{Type: "string", Format: "date-time"}
	case kind == reflect.Pointer:
		return w.of(t.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		return &schemaNode{Type: "array", Items: w.of(t.Elem())}
	case kind == reflect.Map:
		return &schemaNode{Type: "object", Values: w.of(t.Elem())}
	case kind != reflect.Struct && simpleTypes[kind] == "":
		w.t.Fatalf("the schema has no type for %s", t)
	case t.PkgPath() == "":
		return &schemaNode{Type: simpleTypes[kind]}
	case w.definitions[t.Name()] == nil:
		w.definitions[t.Name()] = &schemaNode{} // for a type that holds itself
		w.definitions[t.Name()] = w.define(t)
	}
	return &schemaNode{Ref: "#/$defs/" + t.Name()}
}

func (w schemaWriter) define(t reflect.Type) *schemaNode {
	switch {
	case t == reflect.TypeFor[report.Value]():
		return &schemaNode{Description: "An attribute's value: any JSON, with " + strconv.Quote(report.Redacted) + " for what is withheld. Absent is not the same as null."}
	case t.Kind() == reflect.Struct:
		return w.object(t)
	}
	node := &schemaNode{Type: simpleTypes[t.Kind()], Description: w.describe(t.String(), nil)}
	words := slices.DeleteFunc(slices.Clone(w.constants[t.String()]), func(word string) bool { return word == string(report.Never) })
	// Scripts switch on these two, so they get no new words.
	if t == reflect.TypeFor[report.Severity]() || t == reflect.TypeFor[report.Status]() {
		node.Enum = words
	} else {
		node.Examples = words
	}
	return node
}
