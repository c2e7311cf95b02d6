package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/render/table"
	"github.com/tfstrata/tfstrata/internal/report"
)

func reportOf(command string, stacks ...*report.Stack) *report.Report {
	for _, s := range stacks {
		s.Conclude()
	}
	r := &report.Report{Command: command, Stacks: stacks}
	r.Conclude()
	return r
}

// inOrder checks that each text follows the one before it.
func inOrder(t *testing.T, out string, texts ...string) {
	t.Helper()
	rest := out
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("%q is missing, or out of order:\n%s", text, out)
		}
	}
}

func lacks(t *testing.T, out string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(out, text) {
			t.Errorf("%q should not be in:\n%s", text, out)
		}
	}
}

func TestMinSeverityListsOrCountsEveryFinding(t *testing.T) {
	finding := func(severity report.Severity, rule, address string) report.Finding {
		return report.Finding{Rule: rule, Severity: severity, Address: address, Message: "About " + address + ".", Fix: "Mend " + rule + "."}
	}
	accepted := finding(report.Error, "grave", "a.accepted")
	accepted.Accepted = &report.Acceptance{Reason: "known"}
	r := reportOf("audit", &report.Stack{
		Findings: []report.Finding{
			finding(report.Info, "slight", "a.one"), finding(report.Warning, "odd", "a.odd"), accepted,
			finding(report.Info, "slight", "a.two"), finding(report.Error, "grave", "a.grave"),
		},
		Drift: []report.Drift{{Address: "a.hidden", Path: "size", Rule: "drift-masked", Severity: report.Info, Class: "masked", MaskedBy: &report.Mask{Rule: "size"}}},
	})

	out := render(t, r, table.Options{})
	inOrder(t, out, "ERROR:", "error  grave", "About a.grave.", "Fix: Mend grave.", "warning  odd", "Fix: Mend odd.",
		"info  drift-masked", "a.hidden", "ignore_changes: size", "For information", "2 slight            a.one, a.two\n", "1 grave (accepted)  a.accepted\n", "--min-severity info")
	lacks(t, out, "About a.one.", "About a.accepted.")

	out = render(t, r, table.Options{MinSeverity: report.Error})
	inOrder(t, out, "error  grave", "Below --min-severity", "1 odd (warning)", "2 slight", "1 drift-masked")
	lacks(t, out, "About a.odd.", "ignore_changes: size")

	out = render(t, r, table.Options{MinSeverity: report.Info})
	inOrder(t, out, "error  grave", "warning  odd", "info  slight", "About a.one.", "About a.two.", "accepted  grave", "accepted: known", "ignore_changes: size")
	lacks(t, out, "For information", "--min-severity")
}

func TestNewFindingsAreNamedAboveTheOngoing(t *testing.T) {
	old := report.Finding{Rule: "grave", Severity: report.Error, Address: "a.old", History: &report.Age{Status: report.Ongoing}}
	fresh := report.Finding{Rule: "odd", Severity: report.Warning, Address: "a.fresh", History: &report.Age{Status: report.New}}
	out := render(t, reportOf("drift", &report.Stack{Findings: []report.Finding{old, fresh}}), table.Options{})
	inOrder(t, out, "New since the last run: 1\n  - warning odd a.fresh\n", "error  grave", "warning  odd")
	lacks(t, render(t, reportOf("drift", &report.Stack{Findings: []report.Finding{fresh}}), table.Options{}), "New since")
}

func TestACommandInAFixIsNotBroken(t *testing.T) {
	for n := range 30 {
		fix := strings.Repeat("so ", n) + "run `tfstrata fix --revert`, or `not"
		out := render(t, reportOf("drift", &report.Stack{Findings: []report.Finding{{Rule: "r", Severity: report.Error, Fix: fix}}}), table.Options{})
		inOrder(t, out, "`tfstrata fix --revert`,", "`not")
	}
}

func TestAFleetSaysEachCauseOnce(t *testing.T) {
	var stacks []*report.Stack
	fail := func(name, message string) {
		stacks = append(stacks, &report.Stack{Name: name, Errors: []string{message}})
	}
	for i := range 36 {
		fail(fmt.Sprint("envs/s", i), fmt.Sprintf("plan failed: credentials were refused\n  ExpiredToken in envs/s%d, RequestID: %08d-0000-0000-0000-000000000000.\nLog in.", i, i))
	}
	for i := range 5 {
		fail(fmt.Sprint("vars/v", i), fmt.Sprintf("plan failed: a variable has no value\n  The variable v%d is not set.\nSet it.", i))
	}
	fail("alone", "it does not exist")
	r := reportOf("drift", stacks...)

	out := render(t, r, table.Options{})
	inOrder(t, out, "INCOMPLETE:", "36 stacks: envs/s0, envs/s1,", "envs/s35", "credentials were refused", "ExpiredToken in <stack>, <request id>", "Log in.",
		"5 stacks: vars/v0", "vars/v2: The variable v2 is not set.", "and 2 more with other details", "Set it.", "alone", "it does not exist", "STATUS")
	for _, text := range []string{"ExpiredToken", "Log in.", "has no value", "Set it.", "INCOMPLETE"} {
		if n := strings.Count(out, text); n != 1 {
			t.Errorf("%q stands %d times:\n%s", text, n, out)
		}
	}
	inOrder(t, render(t, r, table.Options{MinSeverity: report.Info}), "vars/v4: The variable v4 is not set.")
}

func TestManyStacksThatAreOKShareALine(t *testing.T) {
	stacks := []*report.Stack{{Name: "partly", NotChecked: []string{"something"}}}
	for i := range 40 {
		stacks = append(stacks, &report.Stack{Name: fmt.Sprint("s", i), Findings: []report.Finding{{Rule: "slight", Severity: report.Info}}})
	}
	r := reportOf("drift", stacks...)
	out := render(t, r, table.Options{})
	inOrder(t, out, "partial  partly", "ok: s0, s1,", "and 30 more", "something", "--min-severity info")
	lacks(t, out, "s39")
	inOrder(t, render(t, r, table.Options{MinSeverity: report.Info}), "ok       s39", "stack s39")
}
