package settings

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

const (
	// formatVersion is assumed where the file names none.
	formatVersion = 1
	// workspaceMark stands for ${workspace} until a stack's is known.
	workspaceMark = "\x00workspace\x00"
)

var userName = regexp.MustCompile(`^\w[\w.-]*(?:\[bot\])?$`)

var scope = &hcl.EvalContext{Variables: map[string]cty.Value{"workspace": cty.StringVal(workspaceMark)}}

type fileSyntax struct {
	Version   *int           `hcl:"version"`
	Exclude   []string       `hcl:"exclude,optional"`
	ExcludeAt hcl.Range      `hcl:"exclude,attr_range"`
	Stacks    []stackSyntax  `hcl:"stack,block"`
	Rules     []ruleSyntax   `hcl:"rule,block"`
	Accepts   []acceptSyntax `hcl:"accept,block"`
}

type stackSyntax struct {
	Pattern       string          `hcl:"pattern,label"`
	At            hcl.Range       `hcl:",def_range"`
	Binary        string          `hcl:"binary,optional"`
	Plans         *evidence.Plans `hcl:"plans,optional"`
	PlansAt       hcl.Range       `hcl:"plans,attr_range"`
	Workspaces    []string        `hcl:"workspaces,optional"`
	VarFiles      []string        `hcl:"var_files,optional"`
	BackendConfig hcl.Expression  `hcl:"backend_config,optional"`
	Labels        []string        `hcl:"labels,optional"`
	LabelsAt      hcl.Range       `hcl:"labels,attr_range"`
	Assignees     []string        `hcl:"assignees,optional"`
	AssigneesAt   hcl.Range       `hcl:"assignees,attr_range"`
}

type ruleSyntax struct {
	ID         string    `hcl:"id,label"`
	At         hcl.Range `hcl:",def_range"`
	Severity   string    `hcl:"severity"`
	SeverityAt hcl.Range `hcl:"severity,attr_range"`
}

type acceptSyntax struct {
	At        hcl.Range `hcl:",def_range"`
	Stack     string    `hcl:"stack,optional"`
	StackAt   hcl.Range `hcl:"stack,attr_range"`
	Address   string    `hcl:"address,optional"`
	Path      string    `hcl:"path,optional"`
	Rule      string    `hcl:"rule,optional"`
	RuleAt    hcl.Range `hcl:"rule,attr_range"`
	Reason    string    `hcl:"reason"`
	Expires   string    `hcl:"expires,optional"`
	ExpiresAt hcl.Range `hcl:"expires,attr_range"`
}

// Read reads a settings file. A mistake is reported with its line.
func Read(name string) (*File, error) {
	source, err := readText(name)
	if err != nil {
		return nil, fmt.Errorf("the settings cannot be read: %w", err)
	}
	syntax, err := parse(name, source)
	if err != nil {
		return nil, err
	}
	f := &File{path: filepath.ToSlash(name), severities: map[string]report.Severity{}}
	if f.dir, err = filepath.Abs(filepath.Dir(name)); err != nil {
		return nil, err
	}
	d := decoder{File: f}
	for _, pattern := range syntax.Exclude {
		f.exclude = append(f.exclude, d.pattern(pattern, syntax.ExcludeAt))
	}
	for _, block := range syntax.Stacks {
		d.stack(block)
	}
	for _, block := range syntax.Rules {
		d.rule(block)
	}
	for _, block := range syntax.Accepts {
		d.accept(block)
	}
	return f, d.err
}

func readText(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := input.Open(file)
	if err != nil {
		return nil, err
	}
	return limit.ReadAll(text)
}

func parse(name string, source []byte) (syntax fileSyntax, err error) {
	file, diagnostics := limit.ParseConfig(source, name)
	if at, passed := limit.Refusal(diagnostics); passed != nil {
		return syntax, fmt.Errorf("%s:%d: this is too large for a settings file, as it %w: check that it is the right one", name, at.Start.Line, passed)
	}
	if !diagnostics.HasErrors() {
		if err := withinLimits(file.Body.(*hclsyntax.Body), new(limit.Meter)); err != nil {
			return syntax, err
		}
		diagnostics = gohcl.DecodeBody(file.Body, scope, &syntax)
	}
	if syntax.Version != nil && *syntax.Version != formatVersion {
		line := file.Body.(*hclsyntax.Body).Attributes["version"].SrcRange.Start.Line
		return syntax, fmt.Errorf("%s:%d: this release reads version %d, not %d: upgrade tfstrata", name, line, formatVersion, *syntax.Version)
	}
	if !diagnostics.HasErrors() {
		return syntax, nil
	}
	// A mistyped name also makes a required one go missing, and says more.
	first := diagnostics[max(0, slices.IndexFunc(diagnostics, func(d *hcl.Diagnostic) bool { return strings.HasPrefix(d.Summary, "Unsupported") }))]
	return syntax, fmt.Errorf("%s:%d: %s: %s", name, first.Subject.Start.Line, first.Summary, first.Detail)
}

// withinLimits tries each expression under a meter, as gohcl evaluates them with none.
func withinLimits(body *hclsyntax.Body, meter *limit.Meter) error {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		arg := body.Attributes[name]
		if _, _, err := meter.Value(arg.Expr, scope); err != nil {
			return fmt.Errorf("%s:%d: the expression %w: write its value out", arg.SrcRange.Filename, arg.SrcRange.Start.Line, err)
		}
	}
	for _, block := range body.Blocks {
		if err := withinLimits(block.Body, meter); err != nil {
			return err
		}
	}
	return nil
}

// decoder checks what the syntax cannot, and keeps the first mistake.
type decoder struct {
	*File
	err error
}

func (d *decoder) check(ok bool, at hcl.Range, format string, args ...any) {
	if !ok && d.err == nil {
		d.err = fmt.Errorf("%s:%d: %s", d.path, at.Start.Line, fmt.Sprintf(format, args...))
	}
}

func (d *decoder) pattern(text string, at hcl.Range) string {
	d.check(text != "" && doublestar.ValidatePattern(text), at, "%q is not a pattern: write a folder such as envs/prod or envs/*", text)
	return path.Clean(text)
}

func (d *decoder) ruleID(id string, at hcl.Range) {
	d.check(report.FindRule(id) != nil, at, "there is no rule %q: `tfstrata explain` lists them", id)
}

func (d *decoder) stack(block stackSyntax) {
	s := stack{pattern: d.pattern(block.Pattern, block.At), binary: block.Binary, workspaces: block.Workspaces, varFiles: block.VarFiles}
	d.check(block.Workspaces == nil || len(block.Workspaces) > 0 && !slices.Contains(block.Workspaces, ""), block.At,
		"workspaces names none: list some, or leave it out")
	if block.Plans != nil {
		s.plans = *block.Plans
		d.check(slices.Contains(evidence.PlanChoices, s.plans), block.PlansAt, "%q is not a choice of plans: write auto, refresh-only, normal or both", s.plans)
	}
	var pairs map[string]string
	if gohcl.DecodeExpression(block.BackendConfig, scope, &s.backendConfig).HasErrors() {
		d.check(!gohcl.DecodeExpression(block.BackendConfig, scope, &pairs).HasErrors(), block.BackendConfig.Range(),
			"backend_config takes a map of settings, or a list of files and KEY=VALUE strings")
	}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		s.backendConfig = append(s.backendConfig, key+"="+pairs[key])
	}
	s.labels, s.assignees = block.Labels, block.Assignees
	for i, label := range s.labels {
		s.labels[i] = strings.TrimSpace(label)
		d.check(s.labels[i] != "" && !strings.Contains(label, ","), block.LabelsAt, "a label is empty or has a comma: write each as a string of its own")
	}
	for i, name := range s.assignees {
		s.assignees[i] = strings.TrimPrefix(name, "@")
		d.check(userName.MatchString(s.assignees[i]), block.AssigneesAt, "%q is not a user name: an issue is assigned to people, not to a team or an address", name)
	}
	d.stacks = append(d.stacks, s)
}

func (d *decoder) rule(block ruleSyntax) {
	severity := report.Severity(block.Severity)
	d.ruleID(block.ID, block.At)
	d.check(d.severities[block.ID] == "", block.At, "the rule %q has a block already: keep one", block.ID)
	d.check(slices.Contains(report.Severities, severity) && severity != report.Never, block.SeverityAt,
		"%q is not a severity: write info, warning or error", block.Severity)
	d.severities[block.ID] = severity
}

func (d *decoder) accept(block acceptSyntax) {
	a := acceptBlock{Accept: Accept{
		Acceptance: report.Acceptance{Reason: block.Reason, Expires: block.Expires, Position: report.Position{File: d.path, Line: block.At.Start.Line}},
		Rule:       block.Rule, Address: newGlob(block.Address), Path: newGlob(block.Path),
	}}
	a.namesAFolder = sync.OnceValue(func() bool { return d.namesAFolder(a.stack) })
	d.check(strings.TrimSpace(block.Reason) != "", block.At, "the reason is empty: say why the finding is accepted")
	d.check(block.Stack+block.Address+block.Path+block.Rule != "", block.At, "this would accept everything: add a stack, an address, a path or a rule")
	if block.Stack != "" {
		a.stack = d.pattern(block.Stack, block.StackAt)
	}
	if block.Rule != "" {
		d.ruleID(block.Rule, block.RuleAt)
	}
	if block.Expires != "" {
		day, err := time.Parse(time.DateOnly, block.Expires)
		d.check(err == nil, block.ExpiresAt, "%q is not a date: write it in quotes as \"2030-01-31\"", block.Expires)
		a.until = day.AddDate(0, 0, 1)
	}
	d.accepts = append(d.accepts, a)
}
