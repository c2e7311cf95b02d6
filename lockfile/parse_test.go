package lockfile_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/lockfile"
)

const twoProviders = `# A comment.

provider "registry.terraform.io/hashicorp/aws" {
  version     = "6.46.0"
  constraints = "~> 6.0"
  hashes = [
    "zh:00ff",
    "h1:AAAA",
  ]
}

provider "example.com/a/b" {
  version = "1.0.0-beta.1"
}
`

func TestParse(t *testing.T) {
	want := &lockfile.File{Providers: []lockfile.Provider{
		{Address: "example.com/a/b", Version: "1.0.0-beta.1", Line: 12},
		{Address: "registry.terraform.io/hashicorp/aws", Version: "6.46.0", Constraints: "~> 6.0", Hashes: []lockfile.Hash{"zh:00ff", "h1:AAAA"}, Line: 3},
	}}
	for _, src := range []string{twoProviders, "\ufeff" + strings.ReplaceAll(twoProviders, "\n", "\r\n")} {
		got, err := lockfile.Parse("lock.hcl", []byte(src))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func block(address, body string) string { return fmt.Sprintf("provider %q {\n%s\n}\n", address, body) }
func withAddress(address string) string { return block(address, `version = "1.0.0"`) }
func withVersion(expr string) string    { return block("example.com/a/b", "version = "+expr) }
func withArgument(line string) string   { return withVersion("\"1.0.0\"\n" + line) }

// verdicts holds files with the start of the error that each gets, if any.
var verdicts = map[string]struct{ src, err string }{
	"empty":                {"", ""},
	"only comments":        {"# nothing\n", ""},
	"BOM and CRLF":         {"\ufeff" + strings.ReplaceAll(twoProviders, "\n", "\r\n"), ""},
	"module block":         {"module \"a\" {\nb = 1\n}\n", ""},
	"port":                 {withAddress("example.com:8443/a/b"), ""},
	"build metadata":       {withVersion(`"1.0.0+x"`), ""},
	"empty constraints":    {withArgument(`constraints = ""`), ""},
	"unmet constraints":    {withArgument(`constraints = ">= 5.0.0"`), ""},
	"every operator":       {withArgument(`constraints = "> 1.0.0, >= 1.0.0, 1.0.0, ~> 1.0.0, ~> 1.0, <= 1.0.0, < 1.0.0, != 1.0.0"`), ""},
	"ordered by value":     {withArgument(`constraints = "~> 1.9-rc1, > 1.9.0, != 1.10.0+a, 1.10.0+b"`), ""},
	"unknown hash scheme":  {withArgument(`hashes = ["next:", "next:"]`), ""},
	"truncated":            {`provider "example.com/a/b" {`, "1: not a valid lock file: Unclosed"},
	"JSON":                 {"{}", "1: not a valid lock file"},
	"UTF-16":               {"\xff\xfe#\x00\n\x00", "1: the file is UTF-16"},
	"merge conflict":       {withArgument("<<<<<<< HEAD\n=======\n>>>>>>> main"), "3: the file has an unresolved merge conflict"},
	"other block":          {"\nresource \"a\" \"b\" {}\n", "2: not a valid lock file: Unsupported block type"},
	"other arguments":      {withArgument("a = 1\nb = 1\nc = 1"), "3: not a valid lock file: Unsupported argument"},
	"duplicate":            {withVersion(`"1.0.0"`) + withVersion(`"2.0.0"`), "4: provider example.com/a/b is already locked on line 1"},
	"bare name":            {withAddress("aws"), `1: provider address "aws" is not a valid`},
	"no host":              {withAddress("a/b"), `1: provider address "a/b" is not in its full`},
	"upper case":           {withAddress("a.b/C/d"), `1: provider address "a.b/C/d" is not in its full`},
	"legacy":               {withAddress("registry.terraform.io/-/a"), `1: provider address "registry.terraform.io/-/a" has the legacy`},
	"legacy in OpenTofu":   {withAddress("registry.opentofu.org/-/a"), `1: provider address "registry.opentofu.org/-/a" is not a valid`},
	"built in":             {withAddress("terraform.io/builtin/a"), `1: provider address "terraform.io/builtin/a" is built in`},
	"no version":           {block("example.com/a/b", ""), "1: provider example.com/a/b has no version"},
	"null version":         {withVersion("null"), "2: version is not a quoted string"},
	"variable version":     {withVersion("var.v"), "2: version is not a quoted string"},
	"short version":        {withVersion(`"1.0"`), `2: the version argument is not in normalised form; write "1.0.0"`},
	"prefixed version":     {withVersion(`"v1.0.0"`), "2: the version is not of the form"},
	"huge version":         {withVersion(`"99999999999999999999.0.0"`), "2: the version is not of the form"},
	"bad constraints":      {withArgument(`constraints = "latest"`), "3: the constraints are not of the form"},
	"untidy constraints":   {withArgument(`constraints = "<2,~>1,= 1.5,< 2.0"`), `3: the constraints argument is not in normalised form; write "~> 1.0, 1.5.0, < 2.0.0"`},
	"empty hashes":         {withArgument(`hashes = []`), "3: hashes is not a list"},
	"hashes as a string":   {withArgument(`hashes = "h1:a"`), "3: hashes is not a list"},
	"hash without scheme":  {withArgument("hashes = [\n\":a\"]"), "4: a hash does not start with a scheme"},
	"hash that is no text": {withArgument(`hashes = [null]`), "3: a hash is not a quoted string"},
}

func TestParseVerdicts(t *testing.T) {
	for name, tc := range verdicts {
		_, err := lockfile.Parse("lock.hcl", []byte(tc.src))
		if (err == nil) != (tc.err == "") || err != nil && !strings.HasPrefix(err.Error(), "lock.hcl:"+tc.err) {
			t.Errorf("%s: got error %v, want %q", name, err, tc.err)
		}
	}
}

func TestParseRefusesEndlessNesting(t *testing.T) {
	for _, opener := range []string{"[", "!", `"${`, "a ? b : "} {
		_, err := lockfile.Parse("lock.hcl", []byte(withVersion(strings.Repeat(opener, 20_000))))
		if err == nil || !strings.Contains(err.Error(), "too many brackets") {
			t.Errorf("%q repeated: got %v", opener, err)
		}
	}
}

func TestVerdictsAreTerraforms(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": ""})
		for name, tc := range verdicts {
			s.Write(".terraform.lock.hcl", tc.src)
			_, err := s.Try("init", "-no-color")
			if (err == nil) != (tc.err == "") {
				t.Errorf("%s: init gives %v, but Parse gives %q", name, err, tc.err)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, tc := range verdicts {
		f.Add([]byte(tc.src))
	}
	located := regexp.MustCompile(`^lock\.hcl:[1-9]\d*: .+; .+$`)
	f.Fuzz(func(t *testing.T, src []byte) {
		file, err := lockfile.Parse("lock.hcl", src)
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Errorf("not one line with a place, a cause and a fix: %q", err)
			}
			return
		}
		if !slices.IsSortedFunc(file.Providers, func(a, b lockfile.Provider) int { return strings.Compare(a.Address, b.Address) }) {
			t.Errorf("not sorted: %v", file.Providers)
		}
		for _, p := range file.Providers {
			if _, err := lockfile.Allows(p.Constraints, p.Version); err != nil {
				t.Errorf("Allows refuses what Parse accepts: %v", err)
			}
		}
	})
}

func TestLoneCarriageReturnsHideNoProvider(t *testing.T) {
	_, err := lockfile.Parse("lock.hcl", []byte("# comment\r\rprovider \"example.com/a/b\" {\r  version = \"1.0.0\"\r}\r"))
	if err == nil || !strings.Contains(err.Error(), "CR alone") {
		t.Errorf("got %v", err)
	}
}
