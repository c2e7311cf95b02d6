package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

func TestEveryCommandWritesTheSameHTMLTwice(t *testing.T) {
	t.Parallel()
	state := awsFixture + "/captured/state-before-refresh.tfstate"
	env := []string{"PATH=" + t.TempDir(), "TFSTRATA_CACHE_DIR=" + t.TempDir(), "SOURCE_DATE_EPOCH=1700000000"}
	for _, c := range []struct {
		want string
		args []string
	}{
		{"made 25 December 2026, 05:21 UTC", awsArgs("audit", "normal")},
		{`<code>ignore_changes = [desired_capacity]</code>`, awsArgs("drift", "normal")},
		{"Refactor check", awsArgs("check", "normal")},
		{"<svg", []string{"order", state, "--all"}},
		{"aws_subnet.a depends on aws_vpc.net", []string{"order", "--why", "aws_subnet.a", "aws_vpc.net", state}},
		{"These stay", []string{"order", state, "--remove", "aws_vpc.net"}},
		{"Objects by type", []string{"state", state}},
		{"Pinned hashes: ", []string{"lock", awsFixture + "/.terraform.lock.hcl"}},
		{">no change</small>", []string{"diff", state, state}},
		{"<h2>Timeline", []string{"timeline", state}},
	} {
		args := slices.Concat(c.args, []string{"--format", "html", "--fail-on", "never"})
		page := execute(t, env, "", args...).exits(0).stdout
		if !strings.Contains(page, c.want) || !strings.Contains(page, "report made:</dt> <dd>14 November 2023, 22:13 UTC") {
			t.Errorf("%v: the page lacks its time, or %q", args, c.want)
		}
		if execute(t, env, "", args...).stdout != page {
			t.Errorf("%v: two runs differ", args)
		}
	}
}

// hostileKey would run a script and load a file, in HTML, in an attribute or in SVG.
const hostileKey = `'></title></svg><script>hacked=1</script><img src=stolen onerror=hacked=1>`

// hostilePage writes the AWS stack's report under each name, with markup in its keys and values.
func hostilePage(t *testing.T, audit string, names ...string) string {
	audit = strings.NewReplacer(
		"log_group.orphan\"", `log_group.orphan[\"`+hostileKey+`\"]"`, "Owner", hostileKey, `"oob"`, `"`+hostileKey+`"`).Replace(audit)
	args := []string{"merge", "--format", "html", "--output", filepath.Join(t.TempDir(), "audit.html")}
	for _, name := range names {
		named := strings.Replace(audit, `"name": "`, `"name": "`+name+`/`, 1)
		args = append(args, filepath.Join(folderOf(t, map[string]string{"report.json": named}), "report.json"))
	}
	offline(t, args...).exits(0)
	return args[4]
}

func TestHTMLInABrowser(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	audit := offline(t, awsArgs("audit", "refresh-only", "normal")...).exits(0)
	driftRows := func(where func(report.Drift) bool) string {
		return fmt.Sprint(len(slices.DeleteFunc(audit.stack().Drift, func(entry report.Drift) bool { return !where(entry) })))
	}
	shown := func(selector string) string { return fmt.Sprint(len(b.visible(selector))) }
	quiet := func() {
		wantEqual(t, "script from a key", b.eval(`typeof hacked + " " + document.querySelectorAll("script, img").length`), "undefined 1")
		wantEqual(t, "console", b.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"), nil)
		wantEqual(t, "requests, the page's own included", len(b.seen("Network.requestWillBeSent")), 1)
	}
	const drift = "[id$=-drift] tbody"
	all := driftRows(func(report.Drift) bool { return true })

	page := hostilePage(t, audit.stdout, "prod")
	b.open(page)
	wantEqual(t, "the key as text", b.eval(fmt.Sprintf(`["svg", "#s1-drift"].map((s) => document.querySelector(s).textContent.includes(%q))`, hostileKey)), "true,true")
	atFirst := shown("tbody")
	for _, key := range "/SECURITY_group" {
		b.press(string(key))
	}
	wantEqual(t, "search", shown(drift), driftRows(func(e report.Drift) bool { return strings.Contains(e.Address+e.Path+e.Verdict, "security_group") }))
	b.click("[type=reset]")
	wantEqual(t, "rows after Clear", shown("tbody"), atFirst)
	b.fill("class", "masked")
	wantEqual(t, "class", shown(drift), driftRows(func(e report.Drift) bool { return e.Class == "masked" }))
	b.fill("severity", "warning")
	wantEqual(t, "class and severity", shown(drift), driftRows(func(e report.Drift) bool { return e.Class == "masked" && e.Severity == report.Warning }))
	quiet()

	b.open(hostilePage(t, audit.stdout, "prod", hostileKey))
	wantEqual(t, "drift in folded stacks", shown(drift), "0")
	b.fill("stack", "s2")
	wantEqual(t, "chosen stack", shown("#s1-drift")+shown("#s2-drift")+shown("#s2-provenance"), "011")
	b.eval(`document.querySelector("a[href^='#s1-f']").click()`)
	wantEqual(t, "a link into a hidden stack", shown(":target"), "1")
	quiet()

	b.call("Emulation.setScriptExecutionDisabled", params{"value": true})
	b.open(page)
	wantEqual(t, "filters and rows without JavaScript", shown("form")+" "+shown("tbody"), "0 "+atFirst)
	b.call("Emulation.setEmulatedMedia", params{"media": "print"})
	wantEqual(t, "drift in print", shown(drift), all)
}
