package noignore_test

import (
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/terraform/noignore"
)

func TestFile(t *testing.T) {
	for _, test := range []struct{ name, source, want string }{
		{
			"lines.tf",
			"resource \"a\" \"b\" {\nlifecycle {\nignore_changes = [\nx, # why\n]\ncreate_before_destroy = true\nprevent_destroy = true\n}\n}",
			"resource \"a\" \"b\" {\nlifecycle {\n\n\n\ncreate_before_destroy = true\n\n}\n}",
		},
		{"cloud.tf", "\uFEFFterraform {\ncloud {\nworkspaces {}\n}\n}", "terraform {\n\n\n\n}"},
		{"short.tf", "terraform {\nbackend \"local\" { path = \"x\" }\n}", "terraform {\n\n}"},
		{"lookalike.tf", "resource \"a\" \"b\" {\nignore_changes = 1\nbackend \"x\" {}\n}", "resource \"a\" \"b\" {\nignore_changes = 1\nbackend \"x\" {}\n}"},
		{"broken.tf", "resource {{", "resource {{"},
		{
			"lists.tf.json",
			`{"terraform":[{"backend":{"s3":[{},{}]}}],"resource":[{"a":{"b":[{"lifecycle":[{"ignore_changes":"all"}],"backend":1}]}}]}`,
			`{"terraform":[{"//":{"s3":[{},{}]}}],"resource":[{"a":{"b":[{"lifecycle":[{"//":"all"}],"backend":1}]}}]}`,
		},
	} {
		if got := string(noignore.File(test.name, []byte(test.source))); got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", test.name, got, test.want)
		}
	}
}

func TestEncryptionInJSON(t *testing.T) {
	if got, want := noignore.Encryption(` {"method":{},"state":{"method":"m"}}`), ` {"method":{},"//":{"method":"m"}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRelocate(t *testing.T) {
	moves := []noignore.Move{{Scratch: "/s", Real: "/${r}"}}
	for _, test := range []struct{ name, source, want string }{
		{"nested.tf", `a = abspath(path.cwd)`, `a = replace(abspath(replace(path.cwd, "/s", "/$${r}")), "/s", "/$${r}")`},
		{"text.tf", `a = "path.cwd ${var.path.cwd}" # abspath(x)`, `a = "path.cwd ${var.path.cwd}" # abspath(x)`},
		{"a.tf.json", `{"n": 1e999, "a": ["path.cwd", "\t${path.cwd}"]}`, `{"n": 1e999, "a": ["path.cwd", "\t${replace(path.cwd, \"/s\", \"/$${r}\")}"]}`},
	} {
		if got := string(noignore.Relocate(test.name, []byte(test.source), moves)); got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", test.name, got, test.want)
		}
	}
}
