package document_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/redact/document"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

func init() { tftest.SeedProperties(2000) }

func readings(text string) (found []string) {
	for inner := range document.Within(text) {
		found = append(found, value.Encode(inner))
	}
	return found
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestEachLanguageBecomesJSON(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write([]byte("a: b\n")) // a buffer takes all
	zipper.Close()
	long := inBase64("note: " + strings.Repeat("x", 90))
	for _, c := range []struct{ text, want string }{
		{`{"a": "b=c"}`, `{"b":"c"}`},
		{"env:\n- name: A\n  value: 'it''s'\n  on: true\n", `{"env":[{"name":"A","on":true,"value":"it's"}]}`},
		{"a: 1\n---\nb: &x two\nc: *x\n", `{"b":"two","c":"two"}`},
		{"a: 1\r\n# b=c\r\n", `{"b":"c"}`},
		{"a: {{ .Values.a }}\nname: b\nvalue: c\n", `{"a":"{{","name":"b","value":"c"}`},
		{"password: !x9\n", `{"password":"!x9"}`},
		{`<?xml version="1.0" encoding="utf-16"?><a><add key="k" value="v"/><p name="n">t&amp;u</p></a>`, `{"a":{"add":{"key":"k","value":"v"},"p":{"name":"n","value":"t&u"}}}`},
		{"echo '<a>b</a>' >f", `{"a":"b"}`},
		{"export A=\"b \\\"c\"\n", `{"A":"b \"c"}`},
		{"A=b;c&d e\n", `{"A":"b;c&d e"}`},
		{"[db]\nuser = ann\n", `{"user":"ann"}`},
		{"Server=h;User Id=sa;Pwd={a;b}", `{"Id":"sa","Pwd":"{a;b}","Server":"h"}`},
		{"run --a \\\n  'b c' it's", `["run","--a","b c","it's"]`},
		{"cat <<'EOF' | apply\nkind: K\ndata:\n  a: b\nEOF\n", `{"data":{"a":"b"},"kind":"K"}`},
		{`status 400: {"a":{"b":"c"}} was refused`, `{"a":{"b":"c"}}`},
		{"mysql -u root -pabc db", `{"password":"abc"}`},
		{"curl -u ann:abc https://h", `{"password":"abc"}`},
		{"jdbc:postgresql://ann:a/b@c@h:5432/db", `{"password":"a/b@c"}`},
		{"ann:abc@tcp(h:3306)/db", `{"password":"abc"}`},
		{"https://h/p?a=b&c=d", `{"a":"b","c":"d"}`},
		{"%7B%22a%22%3A%22b+c%22%7D", `{"a":"b c"}`},
		{"echo " + inBase64(inBase64("first: second")) + " | base64 -d", `{"first":"second"}`},
		{inBase64(zipped.String()), `{"a":"b"}`},
		{"part\n\n" + long[:76] + "\r\n" + long[76:] + "\n--end", `{"note":"` + strings.Repeat("x", 90) + `"}`},
	} {
		if got := readings(c.text); !slices.Contains(got, c.want) {
			t.Errorf("%q lacks the reading %s:\n%s", c.text, c.want, strings.Join(got, "\n"))
		}
	}
}

func TestWhatResemblesCredentialsHasNoPassword(t *testing.T) {
	for _, text := range []string{
		"user:ann@example.com", "nginx:1.25@sha256:12345abc", "https://h:8443/users/ann@example.com", "git@example.com:a/b.git",
		"docker run -p 80:80 -u 1000:1000 app", "docker login h && mkdir -p dir",
	} {
		if got := strings.Join(readings(text), "\n"); strings.Contains(got, "password") {
			t.Errorf("%q reads as\n%s", text, got)
		}
	}
}

func TestAnyTextIsReadToAnEnd(t *testing.T) {
	pieces := []string{"a", " ", "\n", "=", ": ", "- ", `"`, "'", `\`, "<a>", "</a>", "{", "[", "]", "&x ", "*x", "---\n", "<<E\n", "E\n", "%41", "://", "@", "\xff", inBase64("some text")}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), "")
		if n := len(readings(text)); n > 20*len(text) {
			t.Fatalf("%d readings of %q", n, text)
		}
	})
}

func BenchmarkWithin(b *testing.B) {
	for name, text := range map[string]string{
		"script":      strings.Repeat("export A=\"b c\" && run --flag 'x y' https://h/p?a=b\n", 2000),
		"assignments": strings.Repeat("a=", 50_000),
		"quotes":      strings.Repeat(`{"a":`, 20_000),
		"tags":        strings.Repeat("<a>", 30_000) + "</a>",
		"indents":     strings.Repeat("- ", 50_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				for range document.Within(text) {
					continue
				}
			}
		})
	}
}
