package compare_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/compare"
)

var withAttributes = state.ReadOptions{Attributes: func(addr.Instance) bool { return true }}

func read(t *testing.T, text string) *state.State {
	t.Helper()
	s, err := state.Read(strings.NewReader(text), withAttributes)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// snapshot takes instances as "NAME MEMBERS", and NAME@ALIAS for another provider.
func snapshot(t *testing.T, serial int, instances ...string) *state.State {
	t.Helper()
	resources := make([]string, len(instances))
	for i, instance := range instances {
		name, members, _ := strings.Cut(instance, " ")
		name, alias, _ := strings.Cut(name, "@")
		provider := strings.TrimSuffix(`provider["example.com/x/t"].`+alias, ".")
		resources[i] = fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":%q,"instances":[{%s}]}`, name, provider, members)
	}
	return read(t, fmt.Sprintf(`{"version":4,"serial":%d,"lineage":"l","resources":[%s]}`, serial, strings.Join(resources, ",")))
}

func lines(diff *compare.Diff) (all []string) {
	for _, o := range diff.Objects {
		line := fmt.Sprint(o.Action, " ", o.Latest().Address)
		if o.Action == compare.Moved {
			line += fmt.Sprint(" from ", o.Before.Address)
		}
		for _, v := range o.Attributes {
			line += fmt.Sprintf(" %s=%v>%v%s", v.Path, v.Before, v.After, map[bool]string{true: "!"}[v.Sensitive])
		}
		for _, p := range o.Properties {
			line += " " + p.Name
		}
		if len(o.Gained)+len(o.Lost) > 0 {
			line += fmt.Sprintf(" +%v -%v", o.Gained, o.Lost)
		}
		all = append(all, line)
	}
	return all
}

func TestWhatBecameOfEachObject(t *testing.T) {
	type list = []string
	for name, c := range map[string]struct{ older, newer, want list }{
		"moved and changed": {
			list{`a "attributes":{"id":"1","n":9007199254740992}`}, list{`b "attributes":{"id":"1","n":9007199254740993}`},
			list{"moved t.b from t.a n=9007199254740992>9007199254740993"},
		},
		"a count shifts": {
			list{`a "index_key":0,"attributes":{"id":"1"}`, `a "index_key":1,"attributes":{"id":"2"}`}, list{`a "index_key":0,"attributes":{"id":"2"}`},
			list{"moved t.a[0] from t.a[1]", "removed t.a[0]"},
		},
		"a placeholder is no id": {
			list{`a "attributes":{"id":"none","n":1}`, `c "attributes":{"id":"none","n":3}`}, list{`b "attributes":{"id":"none","n":2}`, `d "attributes":{"n":3,"id":"none"}`},
			list{"removed t.a", "added t.b", "moved t.d from t.c"},
		},
		"a shared id settles nothing": {
			list{`a "attributes":{"id":"1","n":1}`, `b "attributes":{"id":"1","n":2}`}, list{`c "attributes":{"id":"1","n":3}`},
			list{"removed t.a", "removed t.b", "added t.c"},
		},
		"replaced": {list{`a "attributes":{"id":"1"}`}, list{`a "attributes":{"id":"2"}`}, list{"replaced t.a id=1>2"}},
		"deposed": {
			list{`a "attributes":{"id":"1"}`}, list{`a "attributes":{"id":"2"}`, `a "deposed":"aa","attributes":{"id":"1"}`},
			list{"added t.a", "deposed t.a"},
		},
		"records": {
			list{`a "dependencies":["t.x","t.y"],"private":"YQ=="`}, list{`a@west "dependencies":["t.z","t.y"],"status":"tainted","schema_version":1`},
			list{"changed t.a provider tainted schema_version private +[t.z] -[t.x]"},
		},
		"either side marks, through a wrapper": {
			list{`a "attributes":{"in":{"value":{"k":{"x":1},"n":1},"type":["map","dynamic"]}},` +
				`"sensitive_attributes":[[{"type":"get_attr","value":"in"},{"type":"get_attr","value":"k"}]]`},
			list{`a "attributes":{"in":{"value":{"k":{"y":1},"n":2},"type":["map","dynamic"]}}`},
			list{`changed t.a in["k"]=map[x:1]>map[y:1]! in["n"]=1>2 sensitive`},
		},
		"a list is reordered": {list{`a "attributes":{"l":[1,2]}`}, list{`a "attributes":{"l":[2,1]}`}, list{"changed t.a l=[1 2]>[2 1]"}},
		"spelling":            {list{`a "attributes":{"m":null,"n":1.0},"dependencies":["t.x","t.y"]`}, list{`a "attributes":{"n":1,"m":{}},"dependencies":["t.y","t.x"]`}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			diff := compare.States(snapshot(t, 1, c.older...), snapshot(t, 1, c.newer...), nil)
			if d := cmp.Diff(c.want, lines(diff)); d != "" {
				t.Error(d)
			}
			if slices.Contains(diff.Anomalies, compare.SerialConflict) != (c.want != nil) {
				t.Errorf("under one serial: %v", diff.Anomalies)
			}
		})
	}
}

func TestJudge(t *testing.T) {
	older := compare.Summary{Lineage: "a", Serial: 5, Digest: "x", Managed: 10}
	for newer, want := range map[compare.Summary]string{
		older:            "[]",
		{"a", 6, "y", 5}: "[]",
		{"a", 5, "", 10}: "[]",
		{"a", 5, "y", 9}: "[serial-conflict]",
		{"a", 4, "x", 4}: "[serial-rollback state-shrunk]",
		{"b", 1, "y", 9}: "[lineage-changed]",
		{"", 5, "y", 10}: "[lineage-changed]",
	} {
		if got := fmt.Sprint(compare.Judge(older, newer)); got != want {
			t.Errorf("%v: got %s, want %s", newer, got, want)
		}
	}
	if got := compare.Judge(compare.Summary{Serial: 9}, compare.Summary{Lineage: "a"}); got != nil {
		t.Errorf("gaining a lineage: %v", got)
	}
}

func TestAnUpgradeOfTheFormatIsNoChange(t *testing.T) {
	legacy := read(t, `{"version":3,"serial":2,"lineage":"l","modules":[{"path":["root"],"resources":{"t.a":{"provider":"provider.t","depends_on":["t.b"],
		"primary":{"id":"1","attributes":{"on":"true","ports.#":"2","ports.17":"443","ports.99":"22","tags.%":"0"}}}}}]}`)
	if diff := compare.States(legacy, snapshot(t, 2, `a "schema_version":1,"attributes":{"id":"1","on":true,"ports":[22,443],"tags":null}`), nil); !diff.Empty() || diff.Anomalies != nil {
		t.Errorf("%v %v", lines(diff), diff)
	}
	diff := compare.States(legacy, snapshot(t, 3, `a "attributes":{"id":"1","on":false,"ports":[22,443]}`), nil)
	if d := cmp.Diff([]string{"changed t.a on=true>false"}, lines(diff)); d != "" {
		t.Error(d)
	}
}

func TestCorpusEqualsItselfInAnotherOrder(t *testing.T) {
	corpus := os.Getenv("TFSTRATA_CORPUS")
	if corpus == "" {
		t.Skip("TFSTRATA_CORPUS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(corpus, "state", "*"))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		original, err := state.Read(strings.NewReader(string(text)), withAttributes)
		if err != nil {
			continue
		}
		var document map[string]any
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		if decoder.UseNumber(); decoder.Decode(&document) != nil {
			t.Fatal(path)
		}
		resources, _ := document["resources"].([]any)
		slices.Reverse(resources)
		text, _ = json.Marshal(document)
		if diff := compare.States(original, read(t, string(text)), nil); !diff.Empty() || diff.Respelled > 0 || diff.Anomalies != nil {
			t.Errorf("%s: %v", path, diff)
		}
	}
}
