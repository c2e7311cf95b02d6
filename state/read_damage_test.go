package state_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tfstrata/tfstrata/state"
)

var recordings = []string{"current.tfstate", "current.show.json", "legacy.tfstate"}

func TestTruncatedAnywhere(t *testing.T) {
	for _, name := range recordings {
		text := strings.TrimSpace(recorded(t, name))
		whole := describe(mustRead(t, text))
		found := 0
		for end := 1; end < len(text); end += 13 {
			s, err := state.Read(strings.NewReader(text[:end]), everything)
			line := fmt.Sprintf("line %d", 1+strings.Count(text[:end], "\n"))
			if err == nil || !s.Partial || !strings.HasPrefix(err.Error(), line) || !strings.Contains(err.Error(), "truncated") {
				t.Fatalf("%s cut at %d (%s): %v", name, end, line, err)
			}
			if found = len(s.Objects); found > 0 {
				expect(t, describe(s), whole[:found])
			}
		}
		if found < len(whole)-1 {
			t.Errorf("%s cut near its end gave only %d objects", name, found)
		}
	}
}

func TestConflictOnAnyLine(t *testing.T) {
	lines := strings.SplitAfter(recorded(t, "current.tfstate"), "\n")
	for i := range lines {
		text := strings.Join(lines[:i], "") + "<<<<<<< HEAD\n" + strings.Join(lines[i:], "")
		s, err := state.Read(strings.NewReader(text), state.ReadOptions{})
		if want := fmt.Sprintf("line %d", i+1); err == nil || !strings.HasPrefix(err.Error(), want) || !strings.Contains(err.Error(), "merge-conflict") {
			t.Fatalf("%s: %v", want, err)
		}
		if !s.Partial || (s.Lineage != "") != (i > 4) {
			t.Errorf("line %d: partial %v, lineage %q", i+1, s.Partial, s.Lineage)
		}
	}
}

func TestDamagedModuleIsNotTheRoot(t *testing.T) {
	for _, module := range []string{`"no address"`, `"module.m`} {
		s, err := state.Read(strings.NewReader(v4(`{"mode": "managed", "type": "a", "name": "n", "provider": "provider.a", "instances": [{}], "module": `+module+`}`)), everything)
		if err == nil || len(s.Objects) > 0 {
			t.Errorf("%s: got %v and the error %v", module, describe(s), err)
		}
	}
}

func TestDamageNeverQuotes(t *testing.T) {
	instance := func(text string) string { return v4(`{"type": "a", "name": "n", "instances": [` + text + `]}`) }
	for text, want := range map[string]string{
		instance(`{"attributes": {"hunter2": hunter2}}`):              "syntax",
		instance(`{"attributes": {"a": "hunter2\x"}}`):                "syntax",
		instance(`{"attributes": {"a": ["hunter2",]}}`):               "syntax",
		instance(`{"attributes": {"a": ` + strings.Repeat("[", 2e4)):  "nesting",
		instance(`{"attributes": "hunter2"}`):                         "expected an object",
		instance(`{"index_key": -1}`):                                 "expected a whole number",
		instance(`{"status": "hunter2"}`):                             "expected the status",
		instance(`{"dependencies": "hunter2"}`):                       "expected a list of dependencies",
		instance(`null`):                                              "expected an instance",
		v4(`{"instances": [{}]}`):                                     "a type and a name",
		v4(`{"module": "hunter2"}`):                                   "expected a module address",
		v4(`{"mode": "hunter2"}`):                                     "expected the mode",
		v4(`{"type": "a", "name": "n", "provider": "hunter2 hello"}`): "provider address",
		v4("") + "hunter2":                                            "trailing data",
	} {
		s, err := state.Read(strings.NewReader(text), state.ReadOptions{})
		if err == nil || !s.Partial || s.Serial != 1 || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%.150s: got %v, want %q", text, err, want)
		}
	}
}

// FuzzRead checks that only valid JSON is accepted, and that what is read is whole.
func FuzzRead(f *testing.F) {
	for _, name := range append(recordings, "encrypted.tfstate") {
		f.Add(recorded(f, name))
	}
	f.Add(v4(`{"instances": [{"attributes_flat": {"a.#": "1", "a.0.b": "c"}, "depends_on": ["a.b"]}], "type": "a", "name": "n"}`))
	f.Fuzz(func(t *testing.T, text string) {
		s, err := state.Read(strings.NewReader(text), everything)
		if s == nil {
			if err == nil {
				t.Fatal("neither a state nor an error")
			}
			return
		}
		if isUTF8 := strings.HasPrefix(text, "{") && !strings.Contains(text, "\x00"); err == nil && isUTF8 && !json.Valid([]byte(text)) {
			t.Fatal("accepted malformed JSON")
		}
		for _, o := range s.Objects {
			if o.Provider == nil || o.Address.Type == "" || o.Address.Name == "" || !json.Valid(o.Attributes) {
				t.Fatalf("incomplete object %+v", o)
			}
		}
		if bare, bareErr := state.Read(strings.NewReader(text), state.ReadOptions{}); err == nil && (bareErr != nil || bare.Counts() != s.Counts()) {
			t.Fatalf("the options change the result: %v", bareErr)
		}
	})
}

func TestOnlyDamageIsADamagedError(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(`{"version":4,"serial":1,"resources":[]}`)) // a buffer takes all
	_ = w.Close()
	for name, c := range map[string]struct {
		r       io.Reader
		damaged bool
	}{
		"cut short":       {strings.NewReader(`{"version":4,"serial":1,"resources":[`), true},
		"out of shape":    {strings.NewReader(`{"version":4,"serial":1,"resources":7}`), true},
		"cut gzip":        {bytes.NewReader(zipped.Bytes()[:20]), true},
		"a failing disk":  {iotest.ErrReader(errors.New("I/O error")), false},
		"another content": {strings.NewReader(`provider "x" {}`), false},
	} {
		_, err := state.Read(c.r, state.ReadOptions{})
		if _, damaged := errors.AsType[*state.DamagedError](err); err == nil || damaged != c.damaged {
			t.Errorf("%s: got %#v, want damaged = %v", name, err, c.damaged)
		}
	}
}
