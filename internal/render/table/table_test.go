package table_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/table"
	"github.com/tfstrata/tfstrata/internal/report"
)

var addresses = map[string]string{
	"short":     "aws_vpc.main",
	"module":    `module.network.aws_route_table_association.private["eu-west-1a"]`,
	"nested":    `module.platform.module.eks.module.node_group["general"].aws_iam_role_policy_attachment.this[0]`,
	"very long": strings.Repeat(`module.environment["production"].`, 4) + "aws_instance.web",
	"spaces":    `module.team["data science and friends"].aws_iam_user.member["Ada King, Countess of Lovelace"]`,
	"quotes":    `aws_ssm_parameter.each["a \"] quoted key with spaces, which goes on for a while"]`,
	"CJK":       `module.拠点["東京 第一"].aws_instance.サーバー["本番環境 データベース"]`,
}

// everywhere returns a report with a text in each place that shows one of a user's.
func everywhere(address string) *report.Report {
	const other = "aws_subnet.a"
	at := report.Position{File: "modules/network/main.tf", Line: 12}
	mask := report.Mask{Rule: "tags", Position: at}
	s := &report.Stack{
		Name: "envs/prod", Workspace: "default", NotChecked: []string{"the code of " + address + " could not be read"},
		State: &report.State{Counts: &report.Counts{}, ByModule: []report.Tally{{Name: address, Managed: 1}, {Name: "root", Data: 1}}},
		Destroy: &report.Destroy{
			Waves: 3,
			Objects: []report.Doomed{
				{Address: address, Wave: 1, Reason: report.ModuleDeleted},
				{Address: other, Wave: 2, Reason: report.KeyGone, After: []string{address, "aws_eip.b"}},
				{Address: address, Wave: 3, Reason: report.Deposed, Deposed: "00c0ffee", After: []string{other, address}},
			},
			Dependents: []report.Dependent{{Address: address, DependsOn: []string{other, address}}},
			Released:   []report.Released{{Address: address, Reason: report.RemovedBlock}},
		},
		Lock: &report.Lock{File: "lock.hcl", Providers: []report.Provider{{Address: "example.com/a/b", Version: "1.0.0", Resources: []string{address}}}},
		Drift: []report.Drift{{
			Address: address, Path: "tags", Class: "masked", Rule: "drift-masked", Severity: report.Info, Verdict: "made by " + address, MaskedBy: &mask,
			Recorded: &report.Value{JSON: strings.Repeat("古", 300)}, Actual: &report.Value{JSON: strings.Repeat("new ", 40)},
		}},
		Ignores:  []report.Ignore{{Address: address, Mask: mask, Status: "masking"}, {Address: other, Mask: mask, Status: "idle"}},
		Findings: []report.Finding{{Rule: "r", Severity: report.Error, Address: address, Message: "It needs " + address + " first.", Fix: "Mend it.", Position: at}},
	}
	s.Conclude()
	return &report.Report{Command: "audit", Stacks: []*report.Stack{s}}
}

func render(t *testing.T, r *report.Report, options table.Options) string {
	t.Helper()
	var out strings.Builder
	if err := table.Write(&out, r, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOutputFitsAndCutsNoAddress(t *testing.T) {
	for _, least := range []report.Severity{report.Info, report.Warning} {
		fitsAndCutsNoAddress(t, table.Options{MinSeverity: least})
	}
}

func fitsAndCutsNoAddress(t *testing.T, options table.Options) {
	t.Helper()
	places := strings.Count(render(t, everywhere("x.marker"), options), "x.marker")
	for name, address := range addresses {
		t.Run(name, func(t *testing.T) {
			out := render(t, everywhere(address), options)
			t.Log("\n" + out) // -v shows the layout
			if n := strings.Count(out, address); n != places {
				t.Errorf("the address is whole in %d of %d places", n, places)
			}
			for line := range strings.SplitSeq(out, "\n") {
				tooLongByItself := runewidth.StringWidth(address) > 100 && strings.Trim(line, " -,") == address
				if runewidth.StringWidth(line) > 100 && !tooLongByItself {
					t.Errorf("too wide: %s", line)
				}
			}
		})
	}
}

func TestColourMovesNothing(t *testing.T) {
	for name, address := range addresses {
		plain, coloured := render(t, everywhere(address), table.Options{}), render(t, everywhere(address), table.Options{Colour: true})
		if coloured == plain || regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "") != plain {
			t.Errorf("%s: without colour:\n%s\nwith:\n%s", name, plain, coloured)
		}
	}
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	const hostile = "x.y[\"\x1b[2J\r\t\u202e\u009b\nOK\"]"
	r := everywhere(hostile)
	s := r.Stacks[0]
	s.Name, s.Workspace, s.Lock.File, s.State.Lineage = hostile, hostile, hostile, new(hostile)
	s.Drift[0].Path, s.Drift[0].Actual.JSON, s.Drift[0].MaskedBy.File = hostile, map[string]any{hostile: hostile}, hostile
	out := render(t, r, table.Options{})
	if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) || strings.Contains(out, "\nOK") {
		t.Errorf("a control character got through:\n%q", out)
	}
	if want := `x.y["\x1b[2J\r\t\u202e\u009b\nOK"]`; !strings.Contains(out, want) {
		t.Errorf("%s is missing from:\n%s", want, out)
	}
}

func TestLongAddressesKeepTheirPlace(t *testing.T) {
	address := addresses["module"]
	out := render(t, everywhere(address), table.Options{MinSeverity: report.Info})
	for _, want := range []string{
		"  1     " + address + "\n          module deleted\n  2     aws_subnet.a\n          key gone; after " + address,
		"  STATUS   RESOURCE      RULE\n  masking  " + address + "\n",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("missing:\n%s\nfrom:\n%s", want, out)
		}
	}
}

func TestFindingsThatReadAlikeShareTheirExplanation(t *testing.T) {
	finding := func(address, message string) report.Finding {
		return report.Finding{Rule: "no-hashes", Severity: report.Warning, Address: address, Message: message, Fix: "Lock it."}
	}
	r := &report.Report{Stacks: []*report.Stack{{Findings: []report.Finding{finding("a", "Same."), finding("b", "Same."), finding("c", "Other.")}}}}
	for rows, want := range map[int]string{
		0: "warning  no-hashes\n  a\n  b\n    Same.\n  c\n    Other.\n  Fix: Lock it.\n",
		1: "warning  no-hashes\n  a\n    Same.\n    Fix: Lock it.\n  ... and 2 more",
	} {
		if out := render(t, r, table.Options{MaxRows: rows}); !strings.Contains(out, want) {
			t.Errorf("missing:\n%s\nfrom:\n%s", want, out)
		}
	}
}

func TestALongPathComesBeforeItsValue(t *testing.T) {
	path := strings.Repeat("spec[0].", 10) + "image"
	entry := report.Drift{Address: "a.b", Path: path, Severity: report.Warning, Class: "unmasked", Actual: &report.Value{JSON: "new"}}
	out := render(t, &report.Report{Stacks: []*report.Stack{{Drift: []report.Drift{entry}}}}, table.Options{})
	if _, after, _ := strings.Cut(out, path); !strings.Contains(after, `"new"`) {
		t.Errorf("the value does not follow the path:\n%s", out)
	}
}
