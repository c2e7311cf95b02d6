package redact

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

func init() { tftest.SeedProperties(1000) }

func drawObject(t *rapid.T, depth int) map[string]any {
	object := map[string]any{}
	for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "name", "value", "dbPassword", "token_id", "kind", "data"}), 0, 4).Draw(t, "names") {
		switch kind := rapid.IntRange(0, 2+3*min(depth, 1)).Draw(t, "kind"); kind {
		case 0, 1:
			object[name] = "text-" + rapid.StringMatching(`[a-z]{8}`).Draw(t, "text")
		case 2:
			object[name] = rapid.SampledFrom([]any{nil, "", true, "API_TOKEN", "a known-secret", "db://u:p@host", "token=1", "Secret", "password: text-in-yaml", "cGFzc3dvcmQ9dGV4dC1lbmNvZGVk",
				[]any{"--token", "text-after-a-flag"}, "mysql -ptext-attached", map[string]any{"known-secret": 1}}).Draw(t, "plain")
		default:
			inner := drawObject(t, depth-1)
			object[name] = []any{inner, []any{inner}, "\n" + value.Encode(inner)}[kind-3]
		}
	}
	return object
}

func TestSuspectsMissNothingAndAttributesKeepNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		attributes := drawObject(t, 3)
		object := &state.Object{Provider: &state.Provider{}, Attributes: []byte(value.Encode(attributes)), Sensitive: []addr.Path{{{Attr: "a"}, {Attr: "b"}}}}
		quick, full := New(), New()
		quick.LearnObject(object)
		l := learner{full, object.Address.String()}
		l.sensitive("b", value.Get(attributes, object.Sensitive[0]))
		l.from(attributes, nil, nil)
		if !maps.Equal(quick.secrets, full.secrets) {
			t.Fatalf("learnt %v, want %v", quick.secrets, full.secrets)
		}
		quick.Attributes(object, attributes)
		for secret := range full.secrets {
			if text := value.Encode(attributes); strings.HasPrefix(secret, "text-") && strings.Contains(text, secret) {
				t.Fatalf("%s is left in %s", secret, text)
			}
		}
	})
}

func TestLocateMissesNothingByDecodingLess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.SampledFrom([][]addr.Path{nil, {{}}, {{{Attr: "a"}, {Attr: "b"}}}}).Draw(t, "marks")
		text := strings.ReplaceAll(value.Encode(drawObject(t, 3)), "known-", "known"+rapid.SampledFrom([]string{"-", `\u002d`, "\xff"}).Draw(t, "dash"))
		object := &state.Object{Provider: &state.Provider{}, Attributes: []byte(text), Sensitive: marks}
		r := New()
		r.Learn("x", []any{"known-secret", "known\ufffdsecret"})
		r.LearnObject(object)
		if got, want := r.Locate(slices.Values([]*state.Object{object})), r.locateAmong(value.Attributes(object.Attributes), object, nil); !slices.Equal(got, want) {
			t.Fatalf("found %v in %s, want %v", got, text, want)
		}
	})
}

func TestHintsCoverEveryPattern(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if text := rapid.StringMatching(secretText.String()).Draw(t, "text"); !looksSecret(text) {
			t.Fatalf("no hint is in %q", text)
		}
	})
}
