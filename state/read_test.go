package state_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

var everything = state.ReadOptions{Attributes: func(addr.Instance) bool { return true }, Digest: true}

func recorded(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "fixtures", "states", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func mustRead(t *testing.T, text string) *state.State {
	t.Helper()
	s, err := state.Read(strings.NewReader(text), everything)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// v4 wraps resources in a state.
func v4(resources string) string {
	return `{"version": 4, "serial": 1, "lineage": "l", "resources": [` + resources + `]}`
}

// sortKeys rewrites JSON as `jq -S` does.
func sortKeys(t *testing.T, text string) string {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	sorted, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(sorted)
}

// describe writes one line for each object, with all but its attributes.
func describe(s *state.State) []string {
	var lines []string
	for _, o := range s.Objects {
		line := o.Address.String() + " " + strings.TrimPrefix(o.Provider.String(), `provider["terraform.io/builtin/terraform"]`)
		line = strings.TrimSpace(line)
		for _, part := range []struct {
			has  bool
			text string
		}{
			{o.Deposed != "", " deposed"},
			{o.Tainted, " tainted"},
			{o.CreateBeforeDestroy, " cbd"},
			{len(o.Dependencies) > 0, fmt.Sprint(" after", o.Dependencies)},
			{len(o.Sensitive) > 0, fmt.Sprint(" secret", o.Sensitive)},
		} {
			if part.has {
				line += part.text
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestReadRecorded(t *testing.T) {
	const disk = `module.app["eu.west"].terraform_data.disk["x\"y"]`
	checks := []state.Check{{Address: "check.healthy", Status: "fail"}, {Address: disk, Status: "pass"}}
	for name, want := range map[string]struct {
		version int
		writer  string
		counts  state.Counts
		checks  []state.Check
		objects []string
	}{
		"current.tfstate": {4, "1.", state.Counts{Managed: 4, Data: 1, Tainted: 1, Deposed: 1}, checks, []string{
			`data.terraform_remote_state.other`,
			`terraform_data.network[0] cbd secret[input.value["a.b"] input.value.list[1]]`,
			`terraform_data.network[1] cbd secret[input.value["a.b"] input.value.list[1]]`,
			`terraform_data.server tainted cbd after[module.app.terraform_data.disk terraform_data.network]`,
			`terraform_data.server deposed cbd after[module.app.terraform_data.disk terraform_data.network]`,
			disk + ` cbd after[terraform_data.network]`,
		}},
		"current.show.json": {0, "1.", state.Counts{Managed: 4, Data: 1, Tainted: 1, Deposed: 1}, checks, []string{
			`data.terraform_remote_state.other`,
			`terraform_data.network[0] secret[input["a.b"] input.list[1]]`,
			`terraform_data.network[1] secret[input["a.b"] input.list[1]]`,
			`terraform_data.server tainted after[module.app.terraform_data.disk terraform_data.network]`,
			`terraform_data.server deposed after[module.app.terraform_data.disk terraform_data.network]`,
			disk + ` after[terraform_data.network]`,
		}},
		"legacy.tfstate": {3, "0.11.", state.Counts{Managed: 4, Data: 1, Tainted: 1}, nil, []string{
			`null_resource.network[0] provider.null.west`,
			`null_resource.network[1] provider.null.west`,
			`null_resource.server provider.null tainted after[null_resource.network]`,
			`module.app.data.null_data_source.image provider.null`,
			`module.app.null_resource.disk provider.null after[module.app.data.null_data_source.image]`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			text := recorded(t, name)
			s, sorted := mustRead(t, text), mustRead(t, sortKeys(t, text))
			expect(t, s.Version, want.version)
			expect(t, s.Shown, want.version == 0)
			expect(t, s.Lineage != "" && s.Serial > 0, !s.Shown)
			expect(t, strings.HasPrefix(s.TerraformVersion, want.writer), true)
			expect(t, s.Counts(), want.counts)
			expect(t, s.Checks, want.checks)
			expect(t, describe(s), want.objects)
			expect(t, s.Outputs, map[string]state.Output{"password": {Value: []byte(`"hunter2"`), Sensitive: true}})
			expect(t, sorted.Counts(), want.counts)
			expect(t, sorted.Digest, s.Digest)
		})
	}
}

func TestReadLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"no instances": {v4(`{"mode": "managed", "type": "a_b", "name": "n", "provider": "provider.a", "instances": []}`), nil},
		"duplicates":   {v4(`{"type": "a_b", "name": "n", "instances": [{}, {}]}`), []string{"a_b.n provider.a", "a_b.n provider.a"}},
		"module last": {
			v4(`{"mode": "data", "type": "a", "name": "n", "provider": "module.m.provider[\"h/n/a\"].x", "instances": [{"depends_on": ["a.z[1]", "a.z", "var.v", "module.c"]}], "module": "module.m[0]"}`),
			[]string{`module.m[0].data.a.n module.m.provider["h/n/a"].x after[module.m.a.z]`},
		},
		"provider for_each": {
			v4(`{"type": "a", "name": "n", "instances": [{"index_key": "k", "provider": "provider[\"h/n/a\"].x[\"k\"]", "dependencies": ["???", "a.z"]}]}`),
			[]string{`a.n["k"] provider["h/n/a"].x after[a.z]`},
		},
		"mark in a set": {
			v4(`{"type": "a", "name": "n", "instances": [{"sensitive_attributes": [[{"type": "get_attr", "value": "s"}, {"type": "index", "value": {"value": {}}}, {"type": "get_attr", "value": "x"}]]}]}`),
			[]string{"a.n provider.a secret[s]"},
		},
		"format 1 lists": {
			`{"version": 1, "modules": [{"resources": {"a_b.n.2": {"primary": null, "tainted": [{}, {}], "deposed": [{}], "provider": "a.x"}}, "path": ["root", "m"]}]}`,
			[]string{"module.m.a_b.n[2] provider.a.x tainted", "module.m.a_b.n[2] provider.a.x deposed tainted", "module.m.a_b.n[2] provider.a.x deposed"},
		},
		"names that start with a digit": {
			`{"version": 3, "modules": [{"path": ["root", "2m"], "resources": {"a.n": {"primary": {}, "depends_on": ["a.1st.*", "data.a.2nd.0", "a.z", "module.3c", "data.a", "var.4", "a.?"]}}}]}`,
			[]string{"module.2m.a.n provider.a after[module.2m.a.1st module.2m.a.z module.2m.data.a.2nd]"},
		},
		"shown by early 0.12": {
			`{"format_version": "0.1", "values": {"root_module": {"child_modules": [{"resources": [{"address": "a.n", "type": "a", "name": "n", "index": 1}],
			"child_modules": [{"resources": [{"address": "a.n", "type": "a", "name": "n"}], "address": "module.m.module.c"}], "address": "module.m"}]}}}`,
			[]string{"module.m.module.c.a.n provider.a", "module.m.a.n[1] provider.a"},
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, describe(mustRead(t, c.text)), c.want) })
	}
}

func TestFlatAttributes(t *testing.T) {
	for flat, want := range map[string]string{
		`"tags.%": "2", "tags.a.b/c": "1", "tags.0": "2"`:          `{"tags":{"0":"2","a.b/c":"1"}}`,
		`"tags.#": "1", "tags.a.b": "1"`:                           `{"tags":{"a.b":"1"}}`,
		`"l.#": "2", "l.10": "b", "l.9": "a", "e.#": "0"`:          `{"e":[],"l":["a","b"]}`,
		`"s.#": "1", "s.734.p": "1", "s.734.c.#": "0", "m.%": "0"`: `{"m":{},"s":[{"c":[],"p":"1"}]}`,
		`"m.%": "1", "m.k.#": "1", "m.k.0": "v"`:                   `{"m":{"k":["v"]}}`,
		`"a": "1", "a.b": 2`:                                       `{"a":"1","a.b":"2"}`,
	} {
		s := mustRead(t, v4(`{"type": "a", "name": "n", "instances": [{"attributes_flat": {`+flat+`}}]}`))
		expect(t, string(s.Objects[0].Attributes), want)
	}
}

func TestKeptAttributesLoseOnlyTheirIndentation(t *testing.T) {
	s := mustRead(t, v4("{\"type\": \"a\", \"name\": \"n\", \"instances\": [{\"attributes\": {\r\n\t  \" a \": [ \n  1,\n\n \"  b\\n  \u00a0\"\n ]\n}}]}"))
	expect(t, string(s.Objects[0].Attributes), "{\" a \": [1,\"  b\\n  \u00a0\"]}")
}

func TestAttributesAreKeptOnRequest(t *testing.T) {
	visited := 0
	s, err := state.Read(strings.NewReader(recorded(t, "current.tfstate")), state.ReadOptions{
		Attributes: func(i addr.Instance) bool { return i.Name == "network" },
		Visit: func(o *state.Object) {
			if json.Valid(o.Attributes) {
				visited++
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, visited, 6)
	for _, o := range s.Objects {
		expect(t, o.Attributes != nil, o.Address.Name == "network")
		expect(t, bytes.Contains(o.Attributes, []byte("12345678901234567890")), o.Address.Name == "network")
	}
	if &s.Objects[3].Dependencies[0] != &s.Objects[4].Dependencies[0] || s.Objects[3].Dependencies[1] != s.Objects[5].Dependencies[0] {
		t.Error("equal dependencies are not shared")
	}
}

func TestDigest(t *testing.T) {
	text := recorded(t, "current.tfstate")
	digest := mustRead(t, text).Digest
	expect(t, mustRead(t, recorded(t, "current.pulled.tfstate")).Digest, digest)
	for _, c := range []struct {
		old, edited string
		same        bool
	}{
		{`"serial": `, `"serial": 1`, true},
		{`"plain"`, `"pl\u0061in"`, true},
		{`"plain"`, `"other"`, false},
		{"12345678901234567890", "12345678901234567891", false},
		{`"status": "tainted",`, "", false},
		{`"module.app.terraform_data.disk",`, "", false},
		{`"sensitive": true`, `"sensitive": false`, false},
		{`"lineage": "`, `"lineage": "x`, false},
	} {
		if got := mustRead(t, strings.Replace(text, c.old, c.edited, 1)).Digest; (got == digest) != c.same {
			t.Errorf("%s to %s: same digest is %v", c.old, c.edited, !c.same)
		}
	}
	a, b := `{"type": "a", "name": "a", "instances": [{}]}`, `{"type": "a", "name": "b", "instances": [{}]}`
	expect(t, mustRead(t, v4(a+","+b)).Digest, mustRead(t, v4(b+","+a)).Digest)
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]error{
		"":                            state.ErrNoState,
		" \r\n":                       state.ErrNoState,
		recorded(t, "none.show.json"): state.ErrNoState,
		`{"version": 3, "serial": 1, "backend": {"type": "s3"}}`: state.ErrBackendStub,
		`{"version": 5, "lineage": "l", "resources": 1}`:         state.ErrNewerFormat,
		`{"format_version": "2.0", "values": {}}`:                state.ErrNewerFormat,
		`{}`:                            state.ErrNotState,
		`null`:                          state.ErrNotState,
		`[]`:                            state.ErrNotState,
		`{"resources": []}`:             state.ErrNotState,
		`{"lineage": "l"}`:              state.ErrNotState,
		`{"version": 3, "sources": []}`: state.ErrNotState,
		`{"version": 4, "modules": []}`: state.ErrNotState,
		`{"format_version": "1.2", "planned_values": {}}`: state.ErrNotState,
		"PK\x03\x04": state.ErrNotState,
	} {
		if s, err := state.Read(strings.NewReader(text), everything); s != nil || !errors.Is(err, want) {
			t.Errorf("%q gave %v, %v; want %v", text, s, err, want)
		}
	}
	s, err := state.Read(strings.NewReader(recorded(t, "encrypted.tfstate")), everything)
	if !errors.Is(err, state.ErrEncrypted) || s.Serial != 1 || s.Lineage == "" {
		t.Errorf("an encrypted state gave %v, %v", s, err)
	}
}
