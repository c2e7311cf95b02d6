package refactor

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

var providerSwitch = report.Define(report.Rule{
	ID: "provider-switch", Severity: report.Error,
	Summary: "An object that exists gets another provider configuration, or its provider another account or region.",
	Why: "Terraform looks for it in the new place, takes it for deleted, and creates an empty twin there. The real object stays where " +
		"it was, unmanaged, and prevent_destroy does not notice. It is a warning where the two may be one place.",
	Fix: "Undo the edit. To move the object, give the new one a block of its own, and delete the old block in a later change.",
})

func init() { register(35, checker.providerSwitches) }

// providerSwitches gives one finding for the objects that make the same switch and fare alike.
func (c checker) providerSwitches() {
	type kind struct {
		from, to config.ProviderConfig
		strands  bool
	}
	var kinds []kind
	groups := map[kind][]facts.ProviderSwitch{}
	for _, s := range c.ProviderSwitches() {
		// A plan that finds the object settles it, unless a namesake in another account may stand in.
		if c.Planned() && !s.Strands() && (s.From.Is(s.To) || !s.Relocates()) {
			continue
		}
		k := kind{s.From, s.To, s.Strands()}
		if groups[k] == nil {
			kinds = append(kinds, k)
		}
		groups[k] = append(groups[k], s)
	}
	for _, k := range kinds {
		c.reportSwitch(groups[k])
	}
}

func (c checker) reportSwitch(group []facts.ProviderSwitch) {
	s, at := group[0], c.position(group[0].Change, "provider")
	what := fmt.Sprintf("State has it under the provider configuration %s, and the code gives it %s.", providerName(s.From), providerName(s.To))
	if s.From.Is(s.To) {
		what, at = fmt.Sprintf("The %s of its provider configuration %s has changed since %s.", report.List(s.Settings, 3), providerName(s.To), c.BaseName), cmp.Or(s.Pos, at)
	} else if len(s.Settings) > 0 {
		what += " They differ in " + report.List(s.Settings, 3) + "."
	}
	effect, severity := "If that is another account or region, the apply creates a twin there, and leaves the real object unmanaged.", report.Warning
	switch {
	case s.Strands():
		effect, severity = "Terraform does not find it there. The apply creates an empty twin, and leaves the real object unmanaged.", report.Error
	case c.Planned():
		effect = "Terraform finds an object with its id there. If that is another one, the apply takes it over, and leaves the real object unmanaged."
	case s.Relocates() && !s.From.Is(s.To):
		severity = report.Error
	}
	others := report.Texts(group[1:])
	if len(others) > 0 {
		effect += " The same goes for " + report.List(others, 3) + "."
	}
	finding := c.Report(providerSwitch, s.String(), at, "%s %s", what, effect)
	finding.Severity, finding.Related = severity, others
}

// providerName spells a configuration as the code does, after the module that holds it.
func providerName(p config.ProviderConfig) string {
	name := strings.Trim(p.Module.String()+"."+path.Base(p.Source)+"."+p.Alias, ".") + p.Key.String()
	if p.Alias == "" {
		name += " (the default)"
	}
	return name
}
