package rawjson

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func init() { tftest.SeedProperties(1000) }

// values draws from few parts, so that equal and nearly equal values are common.
func values(depth int) *rapid.Generator[any] {
	leaves := rapid.SampledFrom([]any{nil, true, 1.0, -1.5, "1", "", `a\`, `"}`, "é<", "null"})
	if depth == 0 {
		return leaves
	}
	return rapid.OneOf(leaves, rapid.SliceOfN(values(depth-1), 0, 2).AsAny(), objects(depth).AsAny())
}

func objects(depth int) *rapid.Generator[map[string]any] {
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", `c"`, ""}), values(depth-1), 0, 3)
}

func TestHashIsEqualJustForEqualValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := values(2).Draw(t, "a"), values(2).Draw(t, "b")
		compact, _ := json.Marshal(a)
		indented, _ := json.MarshalIndent(a, "", "         ")
		other, _ := json.Marshal(b)
		if Hash(compact) != Hash(indented) || (Hash(compact) == Hash(other)) != (string(compact) == string(other)) {
			t.Fatalf("%s against %s", compact, other)
		}
	})
	if Hash([]byte(`{"a":"\u003c","b":[1,2]}`)) != Hash([]byte(`{"b":[1,2],"\u0061":"<"}`)) {
		t.Error("order or escapes count")
	}
	if Hash([]byte(`{"a":1,"b":[1,2]}`)) == Hash([]byte(`{"a":1,"b":[2,1]}`)) || Hash([]byte(`{"a":1,"b":2}`)) == Hash([]byte(`{"a":2,"b":1}`)) {
		t.Error("a swap does not count")
	}
}

func TestMembersAgreeWithADecoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, got := objects(3).Draw(t, "object"), map[string]any{}
		text, _ := json.MarshalIndent(want, "", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		for name, raw := range Members(text) {
			var member any
			if err := json.Unmarshal(raw, &member); err != nil {
				t.Fatalf("%s: %v", raw, err)
			}
			got[string(name)] = member
		}
		if again, _ := json.Marshal(got); Hash(again) != Hash(text) {
			t.Fatalf("got %s from %s", again, text)
		}
	})
}

// Text inside a JSON string is looked into unchecked.
func TestAnyTextEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOf(rapid.SampledFrom([]byte(`{}[]"\:, n1`))).Draw(t, "text")
		Hash(text)
		size := 0
		for quoted, named := range Strings(text) {
			size += len(quoted)
			StartsEmpty(named)
			Text(quoted)
		}
		if Member(text, "none") != nil || size > len(text) {
			t.Fatalf("found more than %q holds", text)
		}
	})
}
