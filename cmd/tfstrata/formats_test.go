package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/tfstrata/tfstrata/cmd/cli"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/render"
)

// atFixedTime runs a command line with no Terraform, at the time of the stored samples.
func atFixedTime(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	return execute(t, []string{"PATH=" + t.TempDir(), "TFSTRATA_CACHE_DIR=" + t.TempDir(), "SOURCE_DATE_EPOCH=1750000000"}, stdin, args...)
}

// everyKindOfReport has a command line for each section and shape of the report.
func everyKindOfReport(t *testing.T) map[string][]string {
	const states, bundle = "../../fixtures/states/", storedV1 + "bundle.zip"
	return map[string][]string{
		"audit":       append(awsArgs("audit", "refresh-only", "normal"), "--noise"),
		"drift":       awsArgs("drift", "refresh-only", "normal"),
		"no values":   append(awsArgs("drift", "normal"), "--values", "none"),
		"check":       awsArgs("check", "normal"),
		"state":       {"state", states + "current.show.json"},
		"encrypted":   {"state", states + "encrypted.tfstate"},
		"lock":        {"lock", bundle},
		"order":       {"order", states + "current.tfstate"},
		"forget":      {"order", states + "forget.tofu.json"},
		"remove":      {"order", bundle, "--remove", "fixture_object.firewall"},
		"why":         {"order", "--why", "fixture_object.dns", "fixture_object.network", bundle},
		"no chain":    {"order", "--why", "fixture_object.dns", "fixture_object.admins", bundle},
		"diff":        {"diff", states + "legacy.tfstate", states + "current.tfstate"},
		"diff locks":  {"diff", awsFixture + "/.terraform.lock.hcl", "../../fixtures/demo/capture/lock.hcl"},
		"timeline":    {"timeline", states},
		"history":     {"audit", bundle, "--history", t.TempDir()},
		"not checked": {"audit", states + "legacy.tfstate"},
		"failed":      {"audit", "no-such-stack"},
		"fleet":       {"audit", bundle, states + "current.tfstate", "no-such-stack", "--offline"},
		"shard":       {"audit", bundle, states + "current.tfstate", "--offline", "--shard", "1/1"},
		"merge":       {"merge", storedV1 + "report.json", "no-such-report.json"},
	}
}

func TestEveryReportInEveryFormat(t *testing.T) {
	t.Parallel()
	schema := strictSchema(t)
	for name, args := range everyKindOfReport(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := atFixedTime(t, "", append(args, "--format", "json")...)
			r := result.report()
			succeed(t, schema.Validate(decoded(t, result.stdout)))
			page := atFixedTime(t, "", append(args, "--format", "markdown")...).exits(result.code).stdout
			if verdict, _, _ := strings.Cut(page, "\n"); !strings.HasSuffix(verdict, strings.ToUpper(string(r.Status))+": "+r.Verdict) {
				t.Errorf("the Markdown starts %q, but the verdict is %q", verdict, r.Verdict)
			}
			findings, unfinished := 0, min(len(r.Errors), 1)
			for _, stack := range r.Stacks {
				_, accepted := stack.Tally()
				findings, unfinished = findings+len(stack.Findings)-accepted, unfinished+min(len(stack.Errors), 1)
			}
			suites := validJUnit(t, atFixedTime(t, "", append(args, "--format", "junit", "--fail-on", "info")...).stdout)
			wantEqual(t, "JUnit failures and errors", []int{suites.Failures, suites.Errors}, []int{findings, unfinished})
			run := validSARIF(t, atFixedTime(t, result.stdout, "merge", "-", "--format", "sarif").stdout)
			wantEqual(t, "SARIF results", len(run.Results), findings+unfinished)
			wantEqual(t, "SARIF success", *run.Invocations[0].ExecutionSuccessful, r.Complete())
		})
	}
}

func TestTheStrictSchemaRefusesWhatItDoesNotName(t *testing.T) {
	t.Parallel()
	schema, valid := strictSchema(t), atFixedTime(t, "", "audit", storedV1+"bundle.zip", "--format", "json").stdout
	for old, edited := range map[string]string{`"masked_by"`: `"hidden_by"`, `"reverts"`: `"undoes"`, `"complete": true`: `"complete": 1`} {
		if schema.Validate(decoded(t, strings.Replace(valid, old, edited, 1))) == nil {
			t.Errorf("%s passes in place of %s", edited, old)
		}
	}
}

func validSARIF(t *testing.T, text string) *sarif.Run {
	t.Helper()
	log, err := sarif.FromString(text, sarif.WithStrictValidation())
	succeed(t, err)
	succeed(t, log.Validate())
	// One result without these makes GitHub refuse the whole log.
	for _, result := range log.Runs[0].Results {
		at := result.Locations[0].PhysicalLocation
		uri, err := url.Parse(*at.ArtifactLocation.URI)
		if err != nil || uri.Path == "" || uri.Scheme != "" && uri.Scheme != "file" || *at.Region.StartLine < 1 ||
			result.Locations[0].ID < 0 || *result.Message.Text == "" {
			t.Errorf("code scanning would refuse the result of %s at %q", *result.RuleID, *at.ArtifactLocation.URI)
		}
	}
	return log.Runs[0]
}

type junitCase struct {
	Classname string `xml:"classname,attr"`
	Name      string `xml:"name,attr"`
}

type junitSuites struct {
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testsuite>testcase"`
}

// validJUnit wants at least one case, and no two that GitLab would take for the same.
func validJUnit(t *testing.T, text string) (suites junitSuites) {
	t.Helper()
	succeed(t, xml.Unmarshal([]byte(text), &suites))
	distinct := map[junitCase]bool{}
	for _, c := range suites.Cases {
		distinct[c] = true
	}
	if suites.Tests == 0 || len(distinct) != suites.Tests {
		t.Errorf("%d distinct cases in:\n%s", len(distinct), text)
	}
	return suites
}

func TestJUnitFailsAsTheRunDoes(t *testing.T) {
	t.Parallel()
	history := t.TempDir()
	for _, c := range []struct {
		flags []string
		code  int
	}{
		{nil, 2}, {[]string{"--fail-on", "never"}, 0},
		{[]string{"--history", history, "--new-only"}, 2}, {[]string{"--history", history, "--new-only"}, 0},
	} {
		run := atFixedTime(t, "", append([]string{"drift", storedV1 + "bundle.zip", "--format", "junit"}, c.flags...)...).exits(c.code)
		wantEqual(t, fmt.Sprint("failures with ", c.flags), validJUnit(t, run.stdout).Failures > 0, c.code == 2)
	}
}

// hostile tries to end a cell, a span, a fence, a label and a line, and then to
// start something of its own.
const hostile = "x|`\"]} ```\n\nINJECTED 1 -> <img src=x> [a](https://example.com) @team {0}\\\r\x1b[2J\u202e"

// staysText holds, for each format, the proof that hostile text did nothing.
var staysText = map[string]func(t *testing.T, output string){
	"table": func(*testing.T, string) {}, // escapes are all that a terminal acts on, and every format is checked for those
	"json": func(t *testing.T, output string) {
		s := outcome{t: t, stdout: output}.stack()
		wantEqual(t, "the drifted value", s.Drift[0].Actual.JSON, any("now "+hostile))
	},
	"markdown": func(t *testing.T, output string) {
		var page strings.Builder
		succeed(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(output), &page))
		outsideCode := regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page.String(), "")
		wantEqual(t, "markup", regexp.MustCompile("<img|<a |@team|[|`]").FindString(outsideCode), "")
	},
	"sarif": func(t *testing.T, output string) {
		for _, result := range validSARIF(t, output).Results {
			wantEqual(t, "a link or placeholder", regexp.MustCompile(`[^\\]\]\(|[^{]\{0|\x1b`).FindString(*result.Message.Text), "")
		}
	},
	"junit": func(t *testing.T, output string) {
		if !slices.ContainsFunc(validJUnit(t, output).Cases, func(c junitCase) bool { return strings.Contains(c.Name, "<img src=x>") }) {
			t.Error("no case has the text in its name")
		}
		tags := regexp.MustCompile(`(?s)<!\[CDATA\[.*?]]>|</?(\?xml|testsuites?|testcase|failure|error|skipped)\b`).ReplaceAllString(output, "")
		wantEqual(t, "another element", regexp.MustCompile(`<.*`).FindString(tags), "")
	},
	"prometheus": eachLineIs(`# (HELP|TYPE) .*|\w+\{(\w+="([^"\\]|\\["\\n])*",?)+\} [\d.]+`),
	"mermaid": eachLineIs(strings.ReplaceAll(`flowchart TD|end|classDef .*|n\d+ \S+ n\d+|subgraph g\d+LABEL|n\d+LABEL:::\w+`,
		"LABEL", `\["([\w .,/-]|#\d+;|<br>)*"\]`)),
	"dot": func(t *testing.T, output string) {
		unquoted := regexp.MustCompile(`"([^"\\]|\\.)*"`).ReplaceAllString(output, "")
		wantEqual(t, "text outside labels", regexp.MustCompile(`INJECTED|"`).FindString(unquoted), "")
	},
}

func eachLineIs(pattern string) func(*testing.T, string) {
	return func(t *testing.T, output string) {
		valid := regexp.MustCompile(`^\s*(` + pattern + `)\n$`)
		for line := range strings.Lines(output) {
			if !valid.MatchString(line) {
				t.Errorf("this line is out of shape: %q", line)
			}
		}
	}
}

// hostileBundle captures a stack with hostile text in its name, in the keys of one
// object that drifts and one that goes, and in a tag's name and value.
func hostileBundle(t *testing.T) string {
	bin := tftest.Terraform(t)
	quoted, err := json.Marshal(hostile)
	succeed(t, err)
	resource := func(name string) string {
		return fmt.Sprintf("resource \"fixture_object\" %q {\n  for_each = toset([%s])\n  name = %[1]q\n  tags = { (each.key) = each.key }\n}\n", name, quoted)
	}
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + resource("kept"), "old.tf": resource("old")})
	s.Apply()
	s.Remove("old.tf")
	s.Edit("kept", func(object map[string]any) { object["tags"] = map[string]any{hostile: "now " + hostile} })
	named := filepath.Join(t.TempDir(), strings.ReplaceAll(hostile, "/", ""))
	if os.Rename(s.Dir, named) != nil {
		named = s.Dir // Windows allows no such name
	}
	bundle := filepath.Join(t.TempDir(), "evidence")
	execute(t, s.Env, "", "capture", named, "--binary", bin.Path, "--output", bundle).exits(0)
	return bundle
}

func TestHostileTextInEveryFormat(t *testing.T) {
	t.Parallel()
	bundle := hostileBundle(t)
	for _, format := range slices.Concat(render.Names(), render.GraphNames()) {
		t.Run(format, func(t *testing.T) {
			args := []string{"audit", bundle, "--format", format}
			if slices.Contains(render.GraphNames(), format) {
				args[0] = "order"
			}
			output := atFixedTime(t, "", args...).exits(0).shows("INJECTED").stdout
			for range 3 {
				wantEqual(t, "a second run", atFixedTime(t, "", args...).stdout, output)
			}
			// JSON and labels are data, and hold the exact text.
			if format != "json" && format != "prometheus" && strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }) {
				t.Errorf("a control character got through:\n%q", output)
			}
			if check := staysText[format]; check != nil {
				check(t, output)
			} else if format != "html" { // which a browser checks
				t.Error("add a proof for this format to staysText")
			}
		})
	}
}

func TestVersionAndCompletions(t *testing.T) {
	t.Parallel()
	offline(t, "--version").exits(0).shows("tfstrata version " + cli.Version)
	offline(t, "__complete", "audit", "--format", "").exits(0).shows(render.Names()...)
	for _, shell := range []string{"bash", "fish", "powershell", "zsh"} {
		script := offline(t, "completion", shell).exits(0).shows("__complete").stdout
		if _, err := exec.LookPath(shell); err == nil && shell != "powershell" {
			parse := exec.Command(shell, "-n")
			parse.Stdin = strings.NewReader(script)
			succeed(t, parse.Run())
		}
	}
}

func TestReportsOnTheCorpusFitTheSchema(t *testing.T) {
	t.Parallel()
	corpus := os.Getenv("TFSTRATA_CORPUS")
	if corpus == "" {
		t.Skip("TFSTRATA_CORPUS is not set")
	}
	files, err := filepath.Glob(filepath.Join(corpus, "*", "*"))
	succeed(t, err)
	r := atFixedTime(t, "", slices.Concat([]string{"audit", "--offline", "--format", "json"}, files)...)
	wantEqual(t, "stacks", len(r.report().Stacks), len(files))
	succeed(t, strictSchema(t).Validate(decoded(t, r.stdout)))
	validSARIF(t, atFixedTime(t, r.stdout, "merge", "-", "--format", "sarif").stdout)
	if page := atFixedTime(t, r.stdout, "merge", "-", "--format", "markdown").shows("items left out").stdout; len(page) >= 65_536 {
		t.Errorf("the Markdown has %d bytes", len(page))
	}
}
