package value

import (
	"slices"
	"testing"

	"github.com/tfstrata/tfstrata/state/addr"
)

func mustPath(t *testing.T, text string) addr.Path {
	t.Helper()
	path, err := addr.ParsePath(text)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPathIndexAgreesWithContains(t *testing.T) {
	paths := []addr.Path{nil}
	for _, text := range []string{"a.b", `a["b"]`, "a", "a[0]", `a["0"]`, "a[0].b", "b", "a.b.c", "a[1]"} {
		paths = append(paths, mustPath(t, text))
	}
	x := IndexPaths(paths, func(path addr.Path) addr.Path { return path })
	for _, asked := range append(paths, mustPath(t, "c"), mustPath(t, "a.b.d")) {
		for i, path := range paths {
			around, inside := slices.Contains(x.Around(asked), i), slices.Contains(x.Inside(asked), i)
			if around != path.Contains(asked) || inside != (asked.Contains(path) && len(path) > len(asked)) {
				t.Errorf("%s: around %s is %t, and inside it %t", path, asked, around, inside)
			}
		}
	}
}

func TestEditsLeaveTheOriginalAndWhatIsPutIn(t *testing.T) {
	const before = `{"list":[{"a":1}],"map":{"a":1,"b":2}}`
	original, added := decode(t, before), decode(t, `{"x":1}`)
	edited := Edit(original)
	edited.Set(mustPath(t, `map["a"]`), nil)
	edited.Set(mustPath(t, `map["c"]`), added)
	edited.Set(mustPath(t, `map["c"].y`), "new")
	edited.Set(mustPath(t, "list[0].a"), nil)
	edited.Set(mustPath(t, "list[2]"), true)
	if got := Encode(edited.Value); got != `{"list":[{"a":null},null,true],"map":{"b":2,"c":{"x":1,"y":"new"}}}` {
		t.Error(got)
	}
	if Encode(original) != before || Encode(added) != `{"x":1}` {
		t.Error(Encode(original), Encode(added))
	}
}

// The history stores digests of this text.
func TestCanonicalTextStays(t *testing.T) {
	got := Canonical(decode(t, `{"z":[3,"b",{"k":null},[2,1.50]],"e":{"x":[]},"d":" {\"b\":[2,1],\"a\":{}}"}`), nil)
	if want := `{"d":json{"a":{},"b":[2,1],},"z":[,"b",3,[2,3/2]],}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASetElementMatchesDespiteAWriteOnlyValueInASingleBlock(t *testing.T) {
	login := &Shape{kind: Object, fields: map[string]*Shape{"password": {kind: Scalar, traits: Traits{WriteOnly: true}}}}
	set := &Shape{kind: Set, elem: &Shape{kind: Object, fields: map[string]*Shape{"login": login}}}
	const actual = `[{"id":"b","login":{"password":null,"user":"b"}},{"id":"a","login":{"password":null,"user":"a"}}]`
	code := `[{"login":[{"password":"CANARY","user":"b"}]},{"login":[{"password":"CANARY","user":"a"}]}]`
	if got := Encode(Overlay(decode(t, code), decode(t, actual), set)); got != actual {
		t.Error(got)
	}
}
