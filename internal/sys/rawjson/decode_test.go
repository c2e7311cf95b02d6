package rawjson

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func standard(text string) (v any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&v); err != nil {
		panic(err)
	}
	return v
}

func decoders() []*Shared { return []*Shared{nil, {}, {ScalarsOnly: true}} }

func TestDecodeAgreesWithTheStandardLibrary(t *testing.T) {
	all := decoders()
	rapid.Check(t, func(t *rapid.T) {
		text, _ := json.MarshalIndent(values(4).Draw(t, "value"), "", rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent"))
		for _, s := range all {
			for _, spelling := range [][]byte{text, Unindent(nil, text)} {
				if got, want := s.Decode(spelling), standard(string(text)); !reflect.DeepEqual(got, want) {
					t.Fatalf("%s gave %#v, want %#v", spelling, got, want)
				}
			}
		}
	})
}

func TestDecodeOddText(t *testing.T) {
	for _, text := range []string{
		`{"a":1,"a":{"b":2}}`, "{\"\xff\":\"a\xc3\"}", `["\ud800","\ud83d\ude00","\ud800\u0041"]`, `[123456789012345678901234567890,-0,1E+2]`,
		" [ [ ] , { } , \"\" ]\r\n", strings.Repeat(`{"a":[`, 50) + "1.50" + strings.Repeat("]}", 50),
	} {
		for _, s := range decoders() {
			if got, want := s.Decode([]byte(text)), standard(text); !reflect.DeepEqual(got, want) {
				t.Errorf("%q gave %#v, want %#v", text, got, want)
			}
		}
	}
}

func TestWhatIsShared(t *testing.T) {
	const text = `{"tags":{"team":"platform"}}`
	isOne := func(a, b any) bool { return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer() }
	for _, scalarsOnly := range []bool{false, true} {
		s := Shared{ScalarsOnly: scalarsOnly}
		a, b := s.DecodeObject([]byte(text)), s.DecodeObject([]byte(text))
		if isOne(a, b) || isOne(a["tags"], b["tags"]) == scalarsOnly {
			t.Errorf("with ScalarsOnly %t, the objects are one: %t, and their tags: %t", scalarsOnly, isOne(a, b), isOne(a["tags"], b["tags"]))
		}
	}
}

func TestSharedIsBounded(t *testing.T) {
	var s Shared
	for i := range 3 * sharedValues {
		s.Decode(fmt.Append(nil, i))
	}
	if len(s.values) > sharedValues {
		t.Errorf("it holds %d values", len(s.values))
	}
}
