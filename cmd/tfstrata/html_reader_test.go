package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

// numbered returns names such as t.a0, t.a1.
func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

// driftedStack has so many drifted objects of each severity, each with its finding.
func driftedStack(name string, errors, warnings int) *report.Stack {
	s := report.NewStack(name)
	for i, address := range numbered("t.web", errors+warnings) {
		severity := report.Warning
		if i < errors {
			severity = report.Error
		}
		s.Drift = append(s.Drift, report.Drift{
			Address: address, Path: "size", Class: "unmasked", Rule: "drift-unmasked", Severity: severity, Verdict: "the next apply will revert this",
			Recorded: &report.Value{JSON: "small"}, Actual: &report.Value{JSON: fmt.Sprint("large-", i)},
		})
		s.Findings = append(s.Findings, report.Finding{Rule: "drift-unmasked", Severity: severity, Address: address, Path: "size", Message: "size changed."})
	}
	return s
}

// longListsStack has a list of every kind that the page cuts short. The last name of each ends in 299.
func longListsStack() *report.Stack {
	s, names := driftedStack("lists", 0, 1), func(prefix string) []string { return numbered(prefix, 300) }
	s.Drift[0].Twins, s.Findings[0].Related = names("twin"), names("t.related")
	s.Drift[0].Siblings, s.Drift[0].Verdict = names("t.sibling"), "managed by "+report.List(names("t.sibling"), 3)
	s.Destroy = &report.Destroy{
		LongestChain: numbered("t.chain", 304), Removal: &report.Removal{Addresses: names("t.removed")},
		Objects:    []report.Doomed{{Address: "t.old", Wave: 1, After: names("t.after")}},
		Dependents: []report.Dependent{{Address: "t.stays", DependsOn: names("t.needed")}},
	}
	s.Pending = []report.Pending{{Address: "t.new", Action: "update", PendingCause: report.PendingCause{Cause: "code", Paths: names("path")}}}
	s.PendingOutputs = names("output")
	s.Ignores = []report.Ignore{{Address: "t.web0", Mask: report.Mask{Rule: "tags"}, Status: "masking", Masks: names("mask")}}
	s.Lock = &report.Lock{Providers: []report.Provider{{Address: "example.com/a/b", Resources: names("t.user")}}}
	s.Diff = &report.Diff{Older: &report.SnapshotInfo{}, Newer: &report.SnapshotInfo{}}
	s.Diff.Objects = []report.ObjectChange{{Address: "t.moved", Action: "changed", DependenciesGained: names("t.gained")}}
	return s
}

// pageOf writes the page of some stacks, as merge does for a saved report.
func pageOf(t *testing.T, stacks ...*report.Stack) string {
	saved, err := json.Marshal(report.Report{FormatVersion: report.LatestFormatVersion, Command: "drift", Stacks: stacks})
	succeed(t, err)
	page := filepath.Join(t.TempDir(), "report.html")
	execute(t, nil, string(saved), "merge", "-", "--format", "html", "--output", page)
	return page
}

func TestAReaderOfTheHTMLReport(t *testing.T) {
	t.Parallel()
	exposed, failed := driftedStack("z-exposed", 1, 0), report.NewStack("failed")
	exposed.Drift[0].Exposes = "port 22 is open to the internet"
	exposed.Findings[0].Rule = report.ExposureRule
	failed.Errors, failed.NotChecked, failed.Notes = []string{"the backend refused the token"}, []string{"the weather"}, []string{"a remark"}
	fleet := pageOf(t, driftedStack("a-one-error", 1, 30), driftedStack("b-twelve-errors", 12, 0), driftedStack("c-one-warning", 0, 1),
		driftedStack("d-many-warnings/with/a/name/that/takes/more/than/one/line/on/a/phone", 0, 1234), exposed, failed)

	aws := filepath.Join(t.TempDir(), "aws.html")
	folder, err := filepath.Abs(awsFixture)
	succeed(t, err)
	args := append(awsArgs("audit", "normal"), "--events", awsFixture+"/cloudtrail.json", "--format", "html", "--output", aws)
	args[1] = folder
	inYear(t, 2029, args...).exits(0)

	b := startBrowser(t)
	at := func(name, page string, width int, test func(t *testing.T)) {
		t.Run(fmt.Sprint(name, " at ", width), func(t *testing.T) {
			defer func(parent *testing.T) { b.t = parent }(b.t)
			b.t = t
			b.resize(width)
			b.open(page)
			test(t)
			wantEqual(t, "console", b.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"), nil)
		})
	}
	has := func(t *testing.T, selector, want string) {
		t.Helper()
		if got := b.visible(selector); !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("%s shows %.300q, without %q", selector, got, want)
		}
	}

	at("the worst come first", fleet, 1280, func(t *testing.T) {
		for _, selector := range []string{"#stacks td a", ".stack > summary h2", "[name=stack] option[value^=s]"} {
			initials := b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent[0]).join("")`, selector))
			wantEqual(t, selector, initials, "fzbadc")
		}
	})

	for _, width := range []int{390, 1280} {
		at("links land in sight", fleet, width, func(t *testing.T) {
			for _, c := range []struct{ search, link, stack, heading string }{
				{"", "#stacks a[href='#s3']", "#s3", ":target > summary"},
				{"", ".topics a[href='#s4-f2']", "#s4", ":target > summary"},
				{"refused", ".topics a[href='#s5-f1']", "#s5", ":target > summary"},
				{"", "#s5 a[href='#s5-r900']", "#s5", ":target td"},
				{"", "#s4 nav a[href='#s4-drift']", "#s4", ":target > h2"},
			} {
				b.fill("search", c.search)
				b.click(c.link)
				wantEqual(t, c.link+": the target and its stack's name", []bool{b.isOnScreen(c.heading), b.isOnScreen(c.stack + " > summary h2")}, []bool{true, true})
			}
			b.load(func() { b.call("Page.reload", params{}) })
			wantEqual(t, "the target after a reload", len(b.visible(":target")), 1)
			b.eval(`location.hash = "s5-r1200"`)
			b.settle()
			wantEqual(t, "a link that is typed", b.isOnScreen(":target td"), true)
		})
	}

	at("the heading and the times", aws, 1280, func(t *testing.T) {
		if heading := b.visible("h1")[0]; heading != "fixtures/aws" && heading != "aws" { // as it is outside a checkout
			t.Errorf("the heading is %q", heading)
		}
		wantEqual(t, "the title", b.eval("document.title"), "Infrastructure audit: "+b.visible("h1")[0])
		wantEqual(t, "the times", b.visible(".stamp div"), []string{
			"report made: 1 January 2029, 00:00 UTC", "plan: made 25 December 2026, 05:21 UTC, 2 years earlier",
			"state: time not recorded", "lock file, code: gathered in this run",
		})
		has(t, "#stale", "the plan is 2 years old")
		wantEqual(t, "the warning is on the first screen", b.isOnScreen("#stale"), true)
	})

	at("findings lead to their values", aws, 1280, func(t *testing.T) {
		has(t, "#s1-f1 .values", `cidr_blocks=["0.0.0.0/0"]`)
		wantEqual(t, "errors and warnings with no link", b.eval(`[...document.querySelectorAll("#s1-findings tbody:not([data-severity=info])")]
			.filter((row) => !row.querySelector(".see a")).map((row) => row.textContent)`), "")
		wantEqual(t, "the sections that are linked, each by a row of the same object", b.eval(`[...new Set([...document.querySelectorAll("#s1-findings .see a")].map((a) =>
			document.querySelector(a.hash).textContent.includes(a.closest("tr").querySelector("code").textContent) ? a.textContent : "another object"))].sort()`),
			"Destroy order,Drift,Ignore rules,Pending,Providers,Who changed it")
	})

	at("the search covers all", fleet, 1280, func(t *testing.T) {
		for term, want := range map[string]string{"token": "the backend refused the token", "weather": "the weather", "remark": "a remark", "saved files": "none: saved files were read"} {
			b.fill("search", term)
			has(t, "#s1 :is(tbody, dd)", want)
		}
		b.fill("search", "large-1233")
		wantEqual(t, "a change in folded rows", []any{b.visible("#matches")[0], len(b.visible("tbody"))}, []any{"Filtered by “large-1233”: 1 match, shown in 2 rows.", 2})
		b.fill("search", "port 22 internet")
		has(t, "#matches", ": 1 match, shown in 2 rows")
	})

	at("the search tells words apart", aws, 1280, func(t *testing.T) {
		b.fill("search", "masked")
		wantEqual(t, "unmasked drift", b.visible("tbody[data-class=unmasked]"), []string{})
		has(t, "tbody[data-class=masked]", "desired_capacity")
		for _, part := range []string{"ecurity_gro", "914d11df", "unmasked"} {
			b.fill("search", part)
			has(t, "#s1-drift tbody", part)
		}
		b.fill("search", "security_group.inline ingress")
		has(t, "#matches", ": 1 match,")
	})

	at("filters are kept or gone, and never only shown", fleet, 1280, func(t *testing.T) {
		state := func() string {
			return fmt.Sprintf("%s, %t", b.eval(`[...document.querySelectorAll("input, select")].map((f) => f.value)`), b.eval(`document.querySelector("#s4").hidden`) == "true")
		}
		travel := func(direction string) {
			b.await(`new Promise((done) => { addEventListener("popstate", done, {once: true}); history.` + direction + `() })`)
			b.settle()
		}
		const filtered, whole = "large-11,error,,, true", ",,,, false"
		b.fill("search", "large-11")
		b.fill("severity", "error")
		b.click(".topics a[href='#s4-f2']")
		wantEqual(t, "after a link to what was filtered away", state(), whole)
		travel("back")
		wantEqual(t, "after Back", state(), filtered)
		travel("forward")
		wantEqual(t, "after Forward", state(), whole)
		travel("back")
		b.load(func() { b.call("Page.reload", params{}) })
		wantEqual(t, "after a reload", state(), filtered)
		b.open(aws)
		b.load(b.back)
		wantEqual(t, "after Back from another page", state(), filtered)
	})

	lists := pageOf(t, longListsStack())
	lastNames := []string{"twin", "t.related", "t.sibling", "t.chain", "t.removed", "t.after", "t.needed", "path", "output", "mask", "t.user", "t.gained"}
	// dead finds the counts of names that neither unfold nor link.
	const dead = `[...document.querySelectorAll("main *:not(summary, a, h2, small)")].flatMap((e) => [...e.childNodes])
		.filter((node) => node.nodeType === Node.TEXT_NODE && /\d+ more/.test(node.data)).map((node) => node.data)`
	at("every list unfolds", lists, 1280, func(t *testing.T) {
		wantEqual(t, "counts that do not open", b.eval(dead), "")
		wantEqual(t, "at first", b.visible(".more > code"), []string{})
		for _, prefix := range lastNames {
			b.fill("search", prefix+"299")
			has(t, ".more > code", prefix+"299")
		}
		b.click("[type=reset]")
		b.click("#s1-drift .more summary")
		has(t, ".more > code", "twin299")
	})
	for _, page := range []string{aws, fleet} {
		at("every count of the overview opens", page, 1280, func(t *testing.T) {
			wantEqual(t, "counts that do not open", b.eval(dead), "")
			before := len(b.visible(".overview a"))
			b.eval(`document.querySelectorAll(".overview summary").forEach((summary) => summary.click())`)
			wantEqual(t, "more links once unfolded", len(b.visible(".overview a")) > before, true)
		})
	}

	for _, page := range []string{aws, fleet, lists} {
		at("rows stack on a phone", page, 390, func(t *testing.T) {
			b.eval(`document.querySelectorAll("details:not(.rest)").forEach((fold) => fold.open = true)`)
			wantEqual(t, "what is off the screen", b.eval(`[...document.querySelectorAll("body :not(svg, svg *)")]
				.filter((e) => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth).map((e) => e.outerHTML.slice(0, 80)).slice(0, 5)`), "")
			wantEqual(t, "numbers on two lines", b.eval(`[...document.querySelectorAll("td.number div, .tally dd")].filter((e) => {
				const range = new Range(); range.selectNodeContents(e); return range.getClientRects().length > 1 }).length`), "0")
			labels := b.eval(`[...document.querySelectorAll("[id$=-drift] tbody tr:nth-child(2) td")].map((cell) => getComputedStyle(cell, "::before").content).slice(1, 5)`)
			wantEqual(t, "labels", labels, `"Code","Recorded","Actual","Next apply"`)
		})
	}

	b.call("Emulation.setScriptExecutionDisabled", params{"value": true})
	at("with no JavaScript", lists, 1280, func(t *testing.T) {
		b.eval(`document.querySelector("#s1-drift .more summary").click()`)
		has(t, ".more > code", "twin299")
		wantEqual(t, "the values of a finding", slices.ContainsFunc(b.visible(".values"), func(text string) bool { return strings.Contains(text, "large-0") }), true)
	})
}
