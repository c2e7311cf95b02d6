package input

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return b.String()
}

// inUTF16 returns text in both byte orders.
func inUTF16(t *testing.T, text string, mark unicode.BOMPolicy) (forms []string) {
	t.Helper()
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		form, err := unicode.UTF16(order, mark).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		forms = append(forms, form)
	}
	return forms
}

func TestUTF16NeedsAByteOrderMark(t *testing.T) {
	for _, form := range inUTF16(t, `{"lineage": "l"}`, unicode.IgnoreBOM) {
		for _, form := range []string{form, gzipped(t, form)} {
			if _, _, err := Sniff(strings.NewReader(form)); !errors.Is(err, ErrNotText) {
				t.Errorf("%q gave %v", form, err)
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	const text = "{\r\n\"lineage\": \"größe 😀\"}\r\n"
	for _, form := range append(inUTF16(t, text, unicode.UseBOM), text, "\ufeff"+text) {
		for _, form := range []string{form, gzipped(t, form)} {
			once, err := Open(iotest.OneByteReader(strings.NewReader(form)))
			if err != nil {
				t.Fatal(err)
			}
			kind, twice, err := Sniff(once)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(twice); string(got) != text || kind != State || err != nil {
				t.Errorf("%q gave %s, %q, %v", form, kind, got, err)
			}
		}
	}
}

func TestDamagedGzip(t *testing.T) {
	whole := gzipped(t, `{"version": 4, "lineage": "l"}`)
	for end := 2; end < len(whole); end++ {
		_, text, err := Sniff(strings.NewReader(whole[:end]))
		if err == nil {
			err = CheckJSON(text)
		}
		if !errors.Is(err, ErrGzip) {
			t.Errorf("cut at %d: %v", end, err)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	const limit = 1 << 20
	for size, want := range map[int]error{limit: nil, limit + 1: ErrTooLarge} {
		text, err := open(strings.NewReader(gzipped(t, "{}"+strings.Repeat(" ", size-2))), limit)
		if !errors.Is(err, want) {
			t.Errorf("%d bytes, before any is read: %v", size, err)
		} else if err == nil && CheckJSON(text) != nil {
			t.Errorf("%d bytes do not come through whole", size)
		}
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "large"))
	if err != nil || file.Truncate(limit+1) != nil {
		t.Fatal("cannot make the file")
	}
	defer file.Close()
	if _, err := open(file, limit); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a large file is not refused before it is read: %v", err)
	}
}

func TestSniff(t *testing.T) {
	for want, texts := range map[Kind][]string{
		Empty:       {"", "\ufeff\r\n"},
		State:       {`{"version": 4, "serial": 1}`, `{"modules": [], "version": 1}`, "{\"version\": 4,\n<<<<<<< a", `{"meta": {}, "encrypted_data": ""}`},
		ShownState:  {`{"format_version": "1.0"}`, `{"checks": [], "format_version": "1.0", "values": {}}`, `{"values": {}, "format_version": "1.0"}`},
		Plan:        {`{"configuration": {}, "format_version": "1.2"}`, `{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {}}`},
		Schema:      {`{"format_version": "1.0", "provider_schemas": {}}`},
		Report:      {`{"format_version": "1.0", "stacks": []}`},
		EventStream: {"{\"@level\": \"info\"}\n{\"@level\": \"info\"}"},
		BinaryPlan:  {"PK\x03\x04\x14\x00"},
		LockFile:    {"# only a comment\n", "provider \"a/b/c\" {\n}", "<<<<<<< a\nprovider \"a/b/c\" {"},
		Code:        {"# a comment\nprovider \"aws\" {}", "/* a\nb */ terraform {}"},
		Unknown:     {"{}", "[]", "hello", `{"version": "1.0.0", "resources": []}`, `{"format_version": "1.0", "valid": true}`},
	} {
		for _, text := range texts {
			kind, replay, err := Sniff(strings.NewReader(text))
			if kind != want || err != nil {
				t.Fatalf("%q is %s, %v; want %s", text, kind, err, want)
			}
			if got, err := io.ReadAll(replay); string(got) != strings.TrimPrefix(text, "\ufeff") || err != nil {
				t.Errorf("%q replays as %q, %v", text, got, err)
			}
		}
	}
}

func TestSniffReadsLittle(t *testing.T) {
	r := strings.NewReader(`{"check_results": null, "lineage": "l", "resources": [` + strings.Repeat("{},", 1<<20))
	if kind, _, err := Sniff(r); kind != State || err != nil || r.Size()-int64(r.Len()) > 2*bufferSize {
		t.Errorf("got %s, %v, with %d of %d bytes left", kind, err, r.Len(), r.Size())
	}
}

func TestCheckJSON(t *testing.T) {
	long := "[" + strings.Repeat("\"filler\",\n", 5000)
	for _, c := range []struct {
		text  string
		cause fault
		line  int
	}{
		{"", truncated, 1},
		{"{\n\"a\": \"hunter2", truncated, 2},
		{long + "hunter2\n\n]", badSyntax, 5001},
		{"[1\n\"hunter2\"]", badSyntax, 2},
		{"[\n<html>", badSyntax, 2},
		{long + "=======\n1]", conflict, 5001},
		{"{}\r\n>>>>>>> hunter2", conflict, 2},
		{"{}\n\n{}\n", trailingData, 3},
		{"{}\n,", trailingData, 2},
		{strings.Repeat("[", 10_001), tooDeep, 1},
	} {
		for _, r := range []io.Reader{strings.NewReader(c.text), iotest.OneByteReader(strings.NewReader(c.text))} {
			var damage *Damage
			if err := CheckJSON(r); !errors.As(err, &damage) || damage.cause != c.cause || damage.Line != c.line || strings.Contains(err.Error(), "hunter") {
				t.Errorf("%.30q: got %v, want cause %d on line %d", c.text, err, c.cause, c.line)
			}
		}
	}
	if err := CheckJSON(strings.NewReader(long + "1]\n")); err != nil {
		t.Error(err)
	}
}
