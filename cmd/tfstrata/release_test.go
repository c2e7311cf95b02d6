package main

import (
	"bufio"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// The files in api are the output of `apidiff -w` at the release.
func TestTheReleasedAPIStillCompiles(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(storedV1 + "api/*.export")
	succeed(t, err)
	wantEqual(t, "released packages", len(files), 7)
	for _, file := range files {
		released := readExport(t, file)
		loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedImports}, released.Path())
		if succeed(t, err); len(loaded[0].Errors) > 0 {
			t.Fatal(loaded[0].Errors)
		}
		for _, change := range apidiff.Changes(released, loaded[0].Types).Changes {
			if !change.Compatible {
				t.Errorf("%s: %s", released.Path(), change.Message)
			}
		}
	}
}

func readExport(t *testing.T, name string) *types.Package {
	file, err := os.Open(name)
	succeed(t, err)
	defer file.Close()
	content := bufio.NewReader(file)
	path, err := content.ReadString('\n')
	succeed(t, err)
	pkg, err := gcexportdata.Read(content, token.NewFileSet(), map[string]*types.Package{}, strings.TrimSpace(path))
	succeed(t, err)
	return pkg
}

func TestEveryReleasedRuleKeepsItsSeverity(t *testing.T) {
	t.Parallel()
	listed := offline(t, "explain").exits(0)
	for line := range strings.Lines(fileText(t, storedV1+"rules.txt")) {
		listed.shows(line)
	}
}

func TestEveryReleasedJSONFieldKeepsItsType(t *testing.T) {
	t.Parallel()
	released, current := fieldsOf(decoded(t, fileText(t, storedV1+"report.schema.json"))), fieldsOf(decoded(t, fileText(t, schemaFile)))
	if len(released) < 300 {
		t.Fatalf("only %d fields were found in the released schema", len(released))
	}
	for path, kind := range released {
		if !reflect.DeepEqual(current[path], kind) {
			t.Errorf("%s was %v, and is %v", path, kind, current[path])
		}
	}
}

// fieldsOf returns the JSON types that each path in a report may have, and whether it is required.
func fieldsOf(schema any) map[string]map[string]bool {
	root, _ := schema.(map[string]any)
	fields := map[string]map[string]bool{}
	var walk func(node any, path string)
	walk = func(node any, path string) {
		object, _ := node.(map[string]any)
		if fields[path] == nil {
			fields[path] = map[string]bool{}
		}
		if name, ok := object["$ref"].(string); ok {
			walk(root["$defs"].(map[string]any)[strings.TrimPrefix(name, "#/$defs/")], path)
		}
		for _, kind := range listOf(object["type"]) {
			fields[path][kind.(string)] = true
		}
		for _, choice := range append(listOf(object["anyOf"]), listOf(object["oneOf"])...) {
			walk(choice, path)
		}
		for _, element := range listOf(object["items"]) {
			walk(element, path+"[]")
		}
		properties, _ := object["properties"].(map[string]any)
		for name, property := range properties {
			walk(property, path+"."+name)
		}
		for _, name := range listOf(object["required"]) {
			fields[path+"."+name.(string)]["required"] = true
		}
	}
	walk(root, "")
	return fields
}

// listOf reads a keyword that may hold nothing, one value or a list.
func listOf(keyword any) []any {
	if list, ok := keyword.([]any); ok || keyword == nil {
		return list
	}
	return []any{keyword}
}
