package text_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

func init() { tftest.SeedProperties(200) }

// pieces reads "-JSON" as a removed element and "+JSON" as an added one.
func pieces(t *testing.T, signed ...string) (details []report.Detail) {
	t.Helper()
	for _, piece := range signed {
		element, err := value.Decode([]byte(piece[1:]))
		if err != nil {
			t.Fatal(err)
		}
		if piece[0] == '-' {
			details = append(details, report.Detail{Removed: &report.Value{JSON: element}})
		} else {
			details = append(details, report.Detail{Added: &report.Value{JSON: element}})
		}
	}
	return details
}

func TestAnEditedElementShowsItsChangedField(t *testing.T) {
	long := strings.Repeat("0123456789", 9)
	for name, c := range map[string]struct{ pieces, want []string }{
		"a rule's source": {
			[]string{`-{"from": 22, "to": 22, "cidrs": ["10.0.0.0/8"], "note": ""}`, `+{"from": 22, "to": 22, "cidrs": ["0.0.0.0/0"], "note": null}`},
			[]string{`~ in {from=22, to=22}`, `  cidrs: ["10.0.0.0/8"] → ["0.0.0.0/0"]`},
		},
		"each by its name": {
			[]string{`-{"name": "a", "value": "1"}`, `-{"name": "b", "value": "2"}`, `+{"name": "b", "value": "1"}`, `+{"name": "c", "value": "2"}`},
			[]string{`- {name="a", value="1"}`, `~ in {name="b"}`, `  value: "2" → "1"`, `+ {name="c", value="2"}`},
		},
		"inside a JSON string": {
			[]string{`-{"name": "p", "policy": "{\"Statement\": [{\"Action\": \"s3:Get\", \"Effect\": \"Allow\"}]}"}`, `+{"name": "p", "policy": "{\"Statement\": [{\"Action\": \"*\", \"Effect\": \"Allow\"}]}"}`},
			[]string{`~ in {name="p"}`, `  policy.Statement[0].Action: "s3:Get" → "*"`},
		},
		"a field that came": {
			[]string{`-{"a": 1, "b": 2, "long": "` + long + `"}`, `+{"a": 1, "b": 2, "c": 3, "long": "` + long + `"}`},
			[]string{`~ in {a=1, b=2, …}`, `  c: (none) → 3`},
		},
		"a withheld field": {
			[]string{`-{"name": "a", "value": "(sensitive)"}`, `+{"name": "a", "value": "(sensitive)"}`},
			[]string{`~ in {name="a", value="(sensitive)"}`, `  changed in a part that is not shown`},
		},
		"unlike": {
			[]string{`-{"a": 1, "b": 2, "c": 3}`, `+{"a": 1, "b": 4, "c": 5}`},
			[]string{`- {a=1, b=2, c=3}`, `+ {a=1, b=4, c=5}`},
		},
		"equally like two": {
			[]string{`-{"a": 1, "b": 2}`, `+{"a": 1, "b": 3}`, `+{"a": 1, "b": 4}`},
			[]string{`- {a=1, b=2}`, `+ {a=1, b=3}`, `+ {a=1, b=4}`},
		},
		"short strings": {[]string{`-"blue"`, `+"blues"`}, []string{`- "blue"`, `+ "blues"`}},
		"long strings":  {[]string{`-"` + long + `/a"`, `+"` + long + `/b"`}, []string{`~ "…78901234567890123456789/a" → "…78901234567890123456789/b"`}},
	} {
		details := pieces(t, c.pieces...)
		if diff := cmp.Diff(c.want, text.Short.Details(details)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if whole := text.Whole.Details(details); len(whole) != len(c.want) || strings.Contains(strings.Join(whole, ""), "…") {
			t.Errorf("%s, whole: %q", name, whole)
		}
	}
}

func TestWhatLiesBetweenTwoDifferencesIsCut(t *testing.T) {
	between := strings.Repeat("0123456789", 30)
	got := text.Short.Change(&report.Value{JSON: "W" + between + "X"}, &report.Value{JSON: "Y" + between + "Z"})
	if want := `"W012345678901234567890123…678901234567890123456789X" → "Y012345678901234567890123…678901234567890123456789Z"`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAShortChangeShowsTheFirstAndTheLastDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		filler := func(label string) string { return strings.Repeat("aé古/", rapid.IntRange(0, 300).Draw(t, label)) }
		head, middle, tail := filler("head"), filler("middle"), filler("tail")
		before, after := text.Short.Contrast(&report.Value{JSON: head + "W" + middle + "X" + tail}, &report.Value{JSON: head + "Y" + middle + "Z" + tail})
		for written, marks := range map[string]string{before: "WX", after: "YZ"} {
			isQuoted := strings.HasPrefix(written, `"`) && strings.HasSuffix(written, `"`)
			if !isQuoted || !strings.Contains(written, marks[:1]) || !strings.Contains(written, marks[1:]) || !utf8.ValidString(written) || utf8.RuneCountInString(written) > 320 {
				t.Fatalf("%s hides %s, or is too long", written, marks)
			}
		}
	})
}
