package value

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/state/addr"
)

func testShape(t *testing.T) *Shape {
	t.Helper()
	var schemas tfjson.ProviderSchemas
	err := json.Unmarshal([]byte(`{"format_version":"1.0","provider_schemas":{"p":{"resource_schemas":{"t":{"block":{
		"attributes":{"tags":{"type":["map","string"]},"set":{"type":["set","number"]},"list":{"type":["list","string"]},
			"one":{"nested_type":{"nesting_mode":"single","attributes":{"a":{"type":"string"}}}}},
		"block_types":{"rule":{"nesting_mode":"set","block":{"attributes":{"port":{"type":"number"},"note":{"type":"string"}}}},
			"disk":{"nesting_mode":"list","block":{"attributes":{"size":{"type":"string"},"kind":{"type":"string"}}}}}}}}}}}`), &schemas)
	if err != nil {
		t.Fatal(err)
	}
	return NewShapes(&schemas).Of("another host", addr.Managed, "t")
}

func decode(t *testing.T, text string) any {
	t.Helper()
	v, err := Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestDiff(t *testing.T) {
	shape := testShape(t)
	for _, c := range []struct {
		before, after string
		shape         *Shape
		want          []string
	}{
		{`{"tags":null,"set":null,"s":null}`, `{"tags":{},"set":[],"s":""}`, shape, nil},
		{`{"set":[1,2]}`, `{"set":[2,1.0]}`, shape, nil},
		{`{"rule":[{"port":1,"note":null}]}`, `{"rule":[{"port":1,"note":""}]}`, shape, nil},
		{`{"s":"{\"a\":1,\"b\":2}"}`, `{"s":"{ \"b\":2, \"a\":1 }"}`, shape, nil},
		{`{"s":"{\"a\":[1,2]}"}`, `{"s":"{\"a\":[2,1]}"}`, shape, []string{"s"}},
		{`{"s":"{\"a\":[]}"}`, `{"s":"{}"}`, shape, []string{"s"}},
		{`{"list":["a","b"]}`, `{"list":["b","a"]}`, shape, []string{"list"}},
		{`{"list":["a","b"]}`, `{"list":["a","c"]}`, shape, []string{"list[1]"}},
		{`{"tags":null}`, `{"tags":{"k":""}}`, shape, []string{`tags["k"]`}},
		{`{"one":{"a":"x"}}`, `{"one":{"a":"y"}}`, shape, []string{"one.a"}},
		{`{"rule":[{"port":1}]}`, `{"rule":[{"port":2}]}`, shape, []string{"rule"}},
		{`{"disk":[{"size":"1"}]}`, `{"disk":[{"size":"2"}]}`, nil, []string{"disk[0].size"}},
		{`{"n":9007199254740992}`, `{"n":9007199254740993}`, nil, []string{"n"}},
		{`{"n":null}`, `{"n":false}`, nil, []string{"n"}},
		{`{"n":1e999999999}`, `{"n":1}`, nil, []string{"n"}},
	} {
		var got []string
		for _, delta := range (Differ{}).Diff(nil, decode(t, c.before), decode(t, c.after), c.shape) {
			if delta.Meaning == Changed {
				got = append(got, delta.Path.String())
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s to %s: %s", c.before, c.after, diff)
		}
	}
}

func TestOrderWithoutSchemaIsUndecided(t *testing.T) {
	deltas := Differ{}.Diff(nil, decode(t, `{"x":[1,2]}`), decode(t, `{"x":[2,1]}`), nil)
	if len(deltas) != 1 || deltas[0].Meaning != Reordered {
		t.Errorf("got %+v", deltas)
	}
}

func TestOpaqueValuesKeepTheirKeys(t *testing.T) {
	deltas := Differ{Sensitive: []any{true}}.Diff(nil, decode(t, `{"m":{"a":1}}`), decode(t, `{"m":{"b":1}}`), nil)
	if len(deltas) != 1 || deltas[0].Path.String() != "m" {
		t.Errorf("got %+v", deltas)
	}
}

func TestExplain(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`[1,2,2]`, `[3,2,1]`, `[{ 2 <nil>} { <nil> 3}]`},
		{`"{\"S\":[{\"Action\":[\"a\"],\"x:y\":1}]}"`, `"{\"S\":[{\"Action\":[\"a\",\"b\"],\"x:y\":2}]}"`, `[{S[0].Action <nil> b} {S[0]["x:y"] 1 2}]`},
		{`"one\n-- two\n@@ three\n"`, `"one\n@@ three\n\n++ four\n"`, `[{line 2 -- two <nil>} {line 3 <nil> } {line 4 <nil> ++ four}]`},
		{`"a"`, `"b"`, `[]`},
	} {
		if got := fmt.Sprint(Explain(decode(t, c.before), decode(t, c.after), nil)); got != c.want {
			t.Errorf("%s to %s: got %s, want %s", c.before, c.after, got, c.want)
		}
	}
}

func TestOverlay(t *testing.T) {
	shape := testShape(t)
	for _, c := range []struct{ name, code, actual, want string }{
		{"disk", `[{"size":1}]`, `[{"size":"1","kind":"ssd"}]`, `[{"kind":"ssd","size":"1"}]`},
		{"tags", `{"a":1}`, `{"a":"1","b":"2"}`, `{"a":"1"}`},
		{"rule", `[{"port":2},{"port":3}]`, `[{"port":1},{"port":2,"note":"n"}]`, `[{"note":"n","port":2},{"port":3}]`},
		{"set", `[1,1]`, `[1]`, `[1]`},
	} {
		if got := Encode(Overlay(decode(t, c.code), decode(t, c.actual), shape.Child(c.name))); got != c.want {
			t.Errorf("%s over %s: got %s, want %s", c.code, c.actual, got, c.want)
		}
	}
}
