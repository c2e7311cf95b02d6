package facts

import (
	"maps"
	"regexp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// ProviderSwitch is an object that Terraform will look for in another place than it was made in.
type ProviderSwitch struct {
	*Change
	// From and To are the same where the block's own settings were edited.
	From, To config.ProviderConfig
	// Settings names those that differ. It is nil where the old block is not at hand.
	Settings []string
	// Pos is the block of To, if it has one.
	Pos config.Pos
}

// Strands reports whether the plan has looked, found nothing, and makes the object again.
func (s ProviderSwitch) Strands() bool { return s.Planned != nil && s.Action == planjson.Create }

// locating matches the settings that say where a provider works.
var locating = regexp.MustCompile(`region|project|subscription|tenant|account|profile|assume_role|^host|address|endpoint|url|directory|^config_|owner|organization`)

// Relocates reports whether a setting differs that says where objects are.
func (s ProviderSwitch) Relocates() bool {
	return slices.ContainsFunc(s.Settings, locating.MatchString)
}

// accounts compares provider configurations, each pair once. Its evaluators agree on what moved blocks rename.
type accounts struct {
	code, base *config.Evaluator
	compared   map[[2]config.ProviderConfig]*ProviderSwitch
}

func (f *Facts) newAccounts() *accounts {
	a := &accounts{compared: map[[2]config.ProviderConfig]*ProviderSwitch{}}
	a.code = f.Evaluator().Symbolic(config.ByAddress)
	a.base = a.code
	if f.Base != nil {
		moved := func(instance addr.Instance) addr.Instance {
			to, _ := f.Code.Relocate(instance)
			return to
		}
		a.base = f.BaseEvaluator().Symbolic(config.Symbols{
			Object:   func(instance addr.Instance) string { return moved(instance).String() },
			Resource: func(resource addr.Resource) string { return moved(config.Unkeyed(resource)).Resource().String() },
		})
	}
	return a
}

// harmless holds the settings that have no bearing on where an object is.
var harmless = []string{"default_tags", "ignore_tags", "default_labels", "features", "max_retries", "retry_mode"}

// compare returns nil where two configurations lead to the same place.
func (a *accounts) compare(from, to config.ProviderConfig) *ProviderSwitch {
	if s, done := a.compared[[2]config.ProviderConfig{from, to}]; done {
		return s
	}
	before, _, found := a.base.ProviderSettings(from)
	after, at, _ := a.code.ProviderSettings(to)
	s := &ProviderSwitch{From: from, To: to, Pos: at}
	if found {
		names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
		slices.Sort(names)
		s.Settings = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return before[name] == after[name] || slices.Contains(harmless, name) })
	}
	if len(s.Settings) == 0 && (found || from.Is(to)) {
		s = nil
	}
	a.compared[[2]config.ProviderConfig{from, to}] = s
	return s
}

// RecordedProvider returns the configuration that an object was made with.
func (f *Facts) RecordedProvider(ch *Change) (config.ProviderConfig, bool) {
	if ch.Stored == nil || f.WholeState().Shown || config.IsCall(ch.Address.Resource()) {
		return config.ProviderConfig{}, false
	}
	p := ch.Stored.Provider
	return config.ProviderConfig{Module: p.Module, Source: p.Source, Alias: p.Alias, Key: ch.Stored.ProviderKey}, true
}

// SwitchOfProvider holds the configuration of an object in state against the one that the
// code gives an instance. It returns nil where they are alike, or one is not known.
func (f *Facts) SwitchOfProvider(old *Change, instance addr.Instance) *ProviderSwitch {
	from, recorded := f.RecordedProvider(old)
	if !recorded || f.Code == nil {
		return nil
	}
	to, coded := f.Evaluator().ProviderOf(instance)
	if !coded {
		return nil
	}
	return f.accounts().compare(from, to)
}

func (f *Facts) providerSwitches() (switches []ProviderSwitch) {
	for _, ch := range f.Changes().All {
		if ch.Action.Vacates() || ch.Deposed != "" {
			continue
		}
		// Other edits, as of credentials, come with every rotation.
		if s := f.SwitchOfProvider(ch, ch.Address); s != nil && (!s.From.Is(s.To) || s.Relocates()) {
			switches = append(switches, *s)
			switches[len(switches)-1].Change = ch
		}
	}
	return switches
}

// IsStranded reports whether an object only seems deleted, as the plan looked for it in another place.
func (f *Facts) IsStranded(instance addr.Instance) bool {
	if !f.Planned() || f.Code == nil {
		return false
	}
	switches := f.ProviderSwitches()
	at, found := slices.BinarySearchFunc(switches, instance, func(s ProviderSwitch, i addr.Instance) int { return s.Address.Compare(i) })
	return found && switches[at].Strands()
}

// HasProviderInstance is false where the for_each of a provider block no longer makes an instance.
func (f *Facts) HasProviderInstance(p config.ProviderConfig) bool {
	if p.Key.Kind() == addr.NoKey || p.Key == config.UnknownKey(addr.ForEachKey) {
		return true
	}
	_, _, found := f.accounts().code.ProviderSettings(p)
	return found
}
