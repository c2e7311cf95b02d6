//go:build linux

package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/actiontest"
	"github.com/tfstrata/tfstrata/internal/dev/forgetest"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// inputs are those of the action.
type inputs map[string]string

// workflow checks the project out, takes any more steps, and uses the action.
func (with inputs) workflow(steps ...string) string {
	encoded, _ := json.Marshal(with) // of strings
	return "jobs:\n  job:\n    steps:\n    - uses: actions/checkout@v6\n" + strings.Join(steps, "") + "    - {uses: tfstrata/tfstrata@main, with: " + string(encoded) + "}\n"
}

const withWrapper = "    - uses: hashicorp/setup-terraform@v4\n"

func TestActionReportsDrift(t *testing.T) {
	g := newGitHubProject(t)
	with := inputs{"targets": "stack", "terraform-version": "1.15.5"}
	clean := g.ends(with.workflow(), false, "0")
	wantEqual(t, "status", clean.Outputs["status"], "ok")
	wantHolds(t, clean.Summary, "OK")

	g.describe("hotfix-value")
	drifted := g.ends(with.workflow(), true, "2")
	wantEqual(t, "drift", verdicts(outcome{t: t, stdout: fileText(t, drifted.Outputs["report"])}.stack()), []string{"fixture_object.web description unmasked reverts"})
	wantEqual(t, "the SARIF location", *validSARIF(t, fileText(t, drifted.Outputs["sarif"])).Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI, "stack/main.tf")
	wantEqual(t, "JUnit failures", validJUnit(t, fileText(t, drifted.Outputs["junit"])).Failures, 1)
	wantHolds(t, fileText(t, drifted.Outputs["html"]), "fixture_object.web")
	wantHolds(t, drifted.Summary, "fixture_object.web")
	wantHolds(t, drifted.Log, "fixture_object.web", "::error title=tfstrata::tfstrata drift has findings")
	wantEqual(t, "a value is shown", strings.Contains(drifted.Log+drifted.Summary, "hotfix-value"), false)
	wantEqual(t, "changes to the checkout", runIn(t, drifted.Workspace, g.Env, "git", "status", "--porcelain", "--ignored"), "")

	with["values"], with["fail-on-findings"] = "redacted", "false"
	wantHolds(t, g.ends(with.workflow(), false, "2").Summary, "hotfix-value")
	with["fail-on"] = "error"
	wantEqual(t, "JUnit failures", validJUnit(t, fileText(t, g.ends(with.workflow(), false, "0").Outputs["junit"])).Failures, 0)

	g.Write("broken.tf", "resource {")
	g.commit()
	broken := g.ends(with.workflow(), true, "1")
	wantEqual(t, "status", broken.Outputs["status"], "incomplete")
	wantHolds(t, broken.Log, "broken.tf")
	g.wantBuilds(1)
}

func TestActionGoesRoundTheWrappers(t *testing.T) {
	g := newGitHubProject(t)
	g.runner.Programs["tofu"] = tftest.Tofu(t).Path
	g.describe("outside")
	for binary, setUp := range map[string]string{"terraform": withWrapper, "tofu": "    - uses: opentofu/setup-opentofu@v2\n"} {
		result := g.ends(inputs{"working-directory": "stack", "args": "--binary\n" + binary}.workflow(setUp), true, "2")
		wantEqual(t, "the wrapper ran", strings.Contains(result.Log, actiontest.WrapperNoise), false)
	}
	g.ends(inputs{"targets": "stack", "tofu-version": "1.11.5", "args": "--binary=tofu"}.workflow(), true, "2")
}

func TestActionKeepsItsSecretsFromTerraform(t *testing.T) {
	g, seen := newGitHubProject(t), filepath.Join(t.TempDir(), "environment")
	g.runner.Programs["terraform"] = shimmed(t, g.bin, "env >>"+seen).Path
	g.inRepository(forgetest.GitHub(t).Env())
	g.ends(inputs{"targets": "stack", "webhook": newReceiver(t).url, "publish": "issues comment"}.workflow(withWrapper), false, "0")
	wantHolds(t, fileText(t, seen), "GITHUB_REPOSITORY=")
	wantEqual(t, "secrets", regexp.MustCompile(".*CANARY.*").FindAllString(fileText(t, seen), -1), nil)
}

func TestActionFetchesTheBaseOfACheck(t *testing.T) {
	g := newGitHubProject(t)
	g.git("branch", "trunk")
	g.runner.Contexts["github.event.pull_request.base.sha"] = g.rename()
	for _, base := range []inputs{{}, {"base": "origin/trunk"}} {
		base["command"], base["targets"], base["args"] = "check", "stack", "--code-only"
		wantHolds(t, g.ends(base.workflow(), true, "2").Summary, "from = fixture_object.web")
	}
	for _, base := range []string{"no-such-branch", "HEAD~1", "--upload-pack=touch ran", "trunk:written"} {
		result := g.ends(inputs{"command": "check", "base": base}.workflow(), true, "")
		wantHolds(t, result.Log, "could not be fetched", "fetch-depth: 0")
		wantEqual(t, "changes and branches", runIn(t, result.Workspace, g.Env, "sh", "-c", "git status --porcelain; git for-each-ref refs/heads"), "")
	}
}

func TestActionTakesInputsAsText(t *testing.T) {
	g, marker := newGitHubProject(t), filepath.Join(t.TempDir(), "ran")
	text := fmt.Sprintf("a \"$(touch %[1]s)\" `touch %[1]s`'; touch %[1]s *\n::warning::from the input", marker)
	// The runner obeys no line between these two.
	unheard := regexp.MustCompile(`(?s)::stop-commands::[0-9a-f]{32}\n.*\n::[0-9a-f]{32}::\n`)
	for _, name := range []string{
		"command", "targets", "recursive", "shard", "history", "new-only", "fail-on", "fail-on-findings", "values", "publish", "webhook", "webhook-format", "args", "archive-sha256",
	} {
		with := inputs{name: text}
		if name == "history" {
			with[name] = "." + text[:10] // of which the cache makes a folder
		}
		result := g.jobs(with.workflow())[0]
		if _, err := os.Stat(marker); err == nil || !result.Failed || strings.Contains(unheard.ReplaceAllString(result.Log, ""), "\n::warning") {
			t.Errorf("%s was not refused as text:\n%s", name, result.Log)
		}
		wantHolds(t, result.Log, "::error title=tfstrata::")
	}
}

func TestActionInstallsOnlyTheArchiveThatWasPinned(t *testing.T) {
	g, dir := newGitHubProject(t), t.TempDir()
	succeed(t, os.Mkdir(dir+"/tfstrata_1.2.3_linux_amd64", 0o755))
	succeed(t, os.Symlink(thisBuild(t), dir+"/tfstrata_1.2.3_linux_amd64/tfstrata"))
	runIn(t, dir, nil, "tar", "-czf", "release.tar.gz", "tfstrata_1.2.3_linux_amd64")
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	url, sum := server.URL+"/release.tar.gz", fmt.Sprintf("%X", sha256.Sum256([]byte(fileText(t, dir+"/release.tar.gz"))))

	g.ends(inputs{"archive-url": url, "archive-sha256": sum, "targets": "stack"}.workflow(withWrapper), false, "0")
	for message, with := range map[string]inputs{
		"so it was not installed": {"archive-url": url, "archive-sha256": strings.Repeat("0", 64)},
		"could not be downloaded": {"archive-url": url + ".missing", "archive-sha256": sum},
		"go together":             {"archive-url": url},
	} {
		wantHolds(t, g.ends(with.workflow(), true, "").Log, message)
	}
	g.wantBuilds(0)
}
