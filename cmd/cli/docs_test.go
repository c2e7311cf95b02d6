package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfstrata/tfstrata/internal/report"
)

var update = flag.Bool("update", false, "rewrite the generated pages in docs/")

func TestGeneratedDocsAreCurrent(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"rules.md": rulesPage(), "commands.md": commandsPage(newRoot(&console{}))} {
		file := filepath.Join("..", "..", "docs", name)
		if *update {
			_ = os.WriteFile(file, []byte(want), 0o644) // if it fails, the page is stale
		}
		if got, err := os.ReadFile(file); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("docs/%s is stale: run `make docs`", name)
		}
	}
}

// markdown collects the blocks of a page.
type markdown []string

func (m *markdown) add(format string, args ...any) { *m = append(*m, fmt.Sprintf(format, args...)) }

func (m *markdown) table(header []string, rows [][]string) {
	var lines []string
	for _, row := range append([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows...) {
		line := "|"
		for _, cell := range row {
			line += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
		}
		lines = append(lines, line)
	}
	m.add("%s", strings.Join(lines, "\n"))
}

func (m markdown) String() string { return strings.Join(m, "\n\n") + "\n" }

// codeLike matches a code span, or a flag or name that should be one.
var codeLike = regexp.MustCompile("`[^`]*`|\\B--?[a-z][a-z-]*|\\b\\w+_\\w+|[<*]")

// prose turns the plain text of help into Markdown.
func prose(text string) string {
	return codeLike.ReplaceAllStringFunc(text, func(match string) string {
		switch match[0] {
		case '`':
			return match
		case '<', '*':
			return `\` + match
		default:
			return "`" + match + "`"
		}
	})
}

func rulesPage() string {
	var page markdown
	page.add("<!-- Generated from the rules' definitions by `make docs`. -->\n# Rules")
	page.add("Every finding names one of these rules, and `tfstrata explain RULE` prints the same page.\n" +
		"`--fail-on` sets the lowest severity that gives exit 2.")
	var rows [][]string
	for _, rule := range report.Rules() {
		rows = append(rows, []string{fmt.Sprintf("[`%s`](#%[1]s)", rule.ID), string(rule.Severity), prose(rule.Summary)})
	}
	page.table([]string{"Rule", "Severity", "Fires when"}, rows)
	for _, rule := range report.Rules() {
		page.add("## %s\n\nSeverity: %s. %s", rule.ID, rule.Severity, prose(rule.Summary))
		page.add("%s\n\n**Fix:** %s", prose(rule.Why), prose(rule.Fix))
		if rule.Example != "" {
			page.add("```hcl\n%s\n```", strings.TrimRight(rule.Example, "\n"))
		}
	}
	return page.String()
}

// flagUse is a flag with all the commands that describe it in the same words.
type flagUse struct {
	spelling, meaning  string
	commands, defaults []string
}

func flagUses(commands []*cobra.Command) []*flagUse {
	var uses []*flagUse
	for _, cmd := range commands {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			argument, meaning := pflag.UnquoteUsage(f)
			spelling := "`" + strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(argument)) + "`"
			if f.Shorthand != "" {
				spelling += ", `-" + f.Shorthand + "`"
			}
			i := slices.IndexFunc(uses, func(u *flagUse) bool { return u.spelling == spelling && u.meaning == meaning })
			if i < 0 {
				i, uses = len(uses), append(uses, &flagUse{spelling: spelling, meaning: meaning})
			}
			uses[i].commands, uses[i].defaults = append(uses[i].commands, cmd.Name()), append(uses[i].defaults, f.DefValue)
		})
	}
	return uses
}

// row gives the first command's default, and names each command that has another.
func (u *flagUse) row() []string {
	var defaults []string
	for i, value := range u.defaults {
		if i == 0 && !slices.Contains([]string{"", "false", "0", "0s", "[]"}, value) {
			defaults = append(defaults, "`"+value+"`")
		} else if value != u.defaults[0] {
			defaults = append(defaults, fmt.Sprintf("`%s` for `%s`", cmp.Or(value, `""`), u.commands[i]))
		}
	}
	return []string{u.spelling, prose(u.meaning), strings.Join(defaults, "; ")}
}

// flags adds a table of the flags that exactly the given commands have.
func (m *markdown) flags(uses []*flagUse, commands ...string) {
	var rows [][]string
	for _, use := range uses {
		if slices.Equal(use.commands, commands) {
			rows = append(rows, use.row())
		}
	}
	if rows != nil {
		m.table([]string{"Flag", "Meaning", "Default"}, rows)
	}
}

func commandsPage(root *cobra.Command) string {
	commands := slices.DeleteFunc(slices.Clone(root.Commands()), func(cmd *cobra.Command) bool { return cmd.Hidden })
	uses := flagUses(commands)
	var page markdown
	page.add("<!-- Generated from cmd/cli by `make docs`. -->\n# Commands\n\n%s", prose(root.Long))
	var rows [][]string
	for _, cmd := range commands {
		rows = append(rows, []string{fmt.Sprintf("[`%s`](#%[1]s)", cmd.Name()), prose(cmd.Short)})
	}
	page.table([]string{"Command", "What it does"}, rows)
	page.add("Flags that several commands take are listed once, under [Shared flags](#shared-flags).")
	for _, cmd := range commands {
		page.add("## %s\n\n`%s %s`\n\n%s", cmd.Name(), root.Name(), cmd.Use, prose(cmp.Or(cmd.Long, cmd.Short)))
		if cmd.Example != "" {
			page.add("```sh%s\n```", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
		}
		page.flags(uses, cmd.Name())
	}
	page.add("## Shared flags")
	slices.SortStableFunc(uses, func(a, b *flagUse) int { return cmp.Compare(len(b.commands), len(a.commands)) })
	listed := map[string]bool{}
	for _, use := range uses {
		if title := strings.Join(use.commands, ", "); len(use.commands) > 1 && !listed[title] {
			listed[title] = true
			page.add("### For %s", title)
			page.flags(uses, use.commands...)
		}
	}
	return page.String()
}

func TestHelpOffersOnlyFlagsThatTheCommandUses(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string][]string{
		"parallelism": {"audit", "capture", "check", "drift", "fix", "order"},
		"lock":        {"audit", "capture", "check", "drift", "fix", "order"},
		"lock-file":   {"audit", "capture", "lock"},
	} {
		var got []string
		for _, cmd := range newRoot(&console{}).Commands() {
			if f := cmd.Flags().Lookup(flag); f != nil && !f.Hidden {
				got = append(got, cmd.Name())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v offer --%s, want %v", got, flag, want)
		}
	}
}

func TestEveryCommandHasExamples(t *testing.T) {
	t.Parallel()
	for _, cmd := range newRoot(&console{}).Commands() {
		if !strings.Contains(cmd.Example, "tfstrata "+cmd.Name()) {
			t.Errorf("%s --help has no example", cmd.Name())
		}
	}
}

func TestTheArchitectureNamesEveryFolder(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	code, _ := doublestar.Glob(os.DirFS("../.."), "{cmd,drift,internal,lockfile,state}/**/*.go") // the pattern is valid
	for _, file := range code {
		if folder := strings.TrimPrefix(path.Dir(file), "internal/"); !strings.Contains(string(page), "`"+folder+"`") {
			t.Fatalf("docs/architecture.md does not name `%s`", folder)
		}
	}
}
