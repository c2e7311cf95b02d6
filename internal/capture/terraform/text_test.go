package terraform

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
)

func TestWordsSurviveJoiningAndSplitting(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("a= \n'\"\\$ü`(;t")
	for range 500 {
		words := make([]string, random.IntN(4))
		for i := range words {
			for range random.IntN(6) {
				words[i] += string(alphabet[random.IntN(len(alphabet))])
			}
		}
		if got, err := shellwords.Parse(joinWords(words)); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%q came back as %q, %v", words, got, err)
		}
	}
}

// Later versions of go-shellwords read \t as a tab, which neither binary does.
func TestInheritedArgumentsAreSplitAsTerraformDoes(t *testing.T) {
	for line, want := range map[string][]string{
		`-var a=$PATH -var "b=${PATH}"`: {"-var=a=$PATH", "-var=b=${PATH}"},
		"-var a=`pwd` -var b=$(pwd)":    {"-var=a=`pwd`", "-var=b=$(pwd)"},
		`-var a=x\ty\n`:                 {"-var=a=xtyn"},
		`-var a=x;y -var b=2`:           {"-var=a=x"},
	} {
		args, err := parseArguments(Options{}, environment{"TF_CLI_ARGS": line}, ".")
		if got := varFlags(args.vars); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestDroppedFlagsAreNamedWithoutValues(t *testing.T) {
	env := environment{"TF_CLI_ARGS_plan": `-target=a.secret -target b.secret -no-color -var -x=1 -replace secret -destroy`}
	args, err := parseArguments(Options{}, env, ".")
	want := []string{"Ignored -target, -replace, -destroy in TF_CLI_ARGS_plan."}
	if err != nil || !slices.Equal(args.dropped, want) {
		t.Errorf("got %q, %v; want %q", args.dropped, err, want)
	}
}

func TestScrubber(t *testing.T) {
	var c scrubber
	for _, assignment := range []string{"a=two words here", "b=prod", "c=1", `d={ k = ["nested-secret"] }`} {
		c.addAssignment(assignment)
	}
	for text, want := range map[string]string{
		"got two\nwords here.":            "got *.",
		"prod, production, prod-db":       "*, production, *-db",
		`line 1 has "1"`:                  `line 1 has "*"`,
		"xnested-secretx":                 "x*x",
		"GET https://u:p@ss@host/p?sig=x": "GET https://*@host/p?*",
		"bell\a\x1b[2J":                   "bell [2J",
	} {
		if got := strings.ReplaceAll(c.clean(text), redacted, "*"); got != want {
			t.Errorf("clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestScrubberKnowsTheCredentialsInTheEnvironment(t *testing.T) {
	s := &Session{dir: t.TempDir(), stackData: t.TempDir(), env: environment{
		"VAULT_SECRET_ID": "CANARY-role", "AWS_ACCESS_KEY_ID": "CANARY-id", "MYTOKENS": "CANARY-list", "DB_PASS": "CANARY-db",
		"TF_VAR_spaced": `CANARY"a  b`, "TF_VAR_bell": "CANARY\ac", "AWS_REGION": "eu-west-1",
	}}
	got := s.newScrubber().clean(`CANARY-role CANARY-id CANARY-list CANARY-db "CANARY\"a  b" "CANARY\ac" eu-west-1`)
	if got, want := strings.ReplaceAll(got, redacted, "*"), `* * * * "*" "*" eu-west-1`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBackendConfigFiles(t *testing.T) {
	file := filepath.Join(t.TempDir(), "backend.hcl")
	for text, want := range map[string]string{
		"token = \"CANARY-token\"\nworkspaces { name = \"web\" }": "map[name:web path:code token:CANARY-token]",
		`path = 7`:       "map[path:7 prefix:app-]",
		`path = null`:    "map[path:code prefix:app-]",
		`path = var.dir`: "an error",
		`path = "open`:   "an error",
	} {
		if err := writeFile(file, []byte(text)); err != nil {
			t.Fatal(err)
		}
		settings, got := backendSettings{"path": "code", "prefix": "app-"}, "an error"
		if err := settings.override([]string{file}); err == nil {
			got = fmt.Sprint(settings)
		}
		var c scrubber
		c.addFile(file)
		if got != want || strings.Contains(c.clean(text), "CANARY") {
			t.Errorf("%s gives %s, want %s, and is scrubbed to %s", text, got, want, c.clean(text))
		}
	}
}

func TestPulledStateIsBlankOnlyWithoutAnyContent(t *testing.T) {
	for text, want := range map[string]bool{
		"":   true,
		"\n": true,
		`{"version":4,"serial":0,"lineage":"","outputs":{},"resources":[]}`:   true,
		`{"version":4,"serial":0,"lineage":"","outputs":{},"resources":[{}]}`: false,
		`{"version":4,"serial":3,"lineage":"x","resources":[]}`:               false,
	} {
		if head, err := readSnapshot(strings.NewReader(text)); err != nil || head.blank() != want {
			t.Errorf("%q gives %+v, %v", text, head, err)
		}
	}
}

func TestCLIConfiguration(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".terraformrc": `plugin_cache_dir = "$HOME/cache"
credentials "a.example.com" { token = "first" }
provider_installation {
  # filesystem_mirror { path = "/old" }
  dev_overrides { "x/y" = "/dev" }
  filesystem_mirror {
    include = ["x/*"]
    path    = "/one"
  }
  filesystem_mirror { path = "/two" }
  direct {}
}`,
		".terraform.d/credentials.tfrc.json": `{"credentials": {"b.example.com": {"token": "second"}}}`,
	} {
		if err := writeFile(filepath.Join(home, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	env := environment{"HOME": home}
	config := env.cliConfig(".")
	got := fmt.Sprint(env.pluginCache("."), " ", env.overridesProviders("."), " ", Mirrors(".", env.entries()), " ", config.within("credentials", "a.example.com").text("token"), " ", config.within("credentials", "b.example.com").text("token"))
	if want := home + "/cache true [/one /two] first second"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
