package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func TestIndentsAsTheStandardLibraryDoes(t *testing.T) {
	compact := []byte(`{"a":[],"b":{},"c":[1,{"d":"},\":[\\"},[[]]],"":null}` + "\n")
	var want, got bytes.Buffer
	if err := errors.Join(json.Indent(&want, compact, "", "  "), writeIndented(&got, compact)); err != nil || got.String() != want.String() {
		t.Errorf("%v: got\n%s\nwant\n%s", err, &got, &want)
	}
}

func TestDeepJSONStaysSmallAndTheSame(t *testing.T) {
	compact := strings.Repeat(`[1,{"a":`, 2000) + "0" + strings.Repeat("}]", 2000)
	var indented, again bytes.Buffer
	err := writeIndented(&indented, []byte(compact))
	if err := errors.Join(err, json.Compact(&again, indented.Bytes())); err != nil || again.String() != compact || indented.Len() > 2*len(compact) {
		t.Errorf("%v: %d bytes became %d", err, len(compact), indented.Len())
	}
}
