package capture

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// facts is what a bundle needs, besides its files, to give the same answers
// again. It is a stored format: add fields, change none.
type facts struct {
	Path        string `json:"path,omitempty"`
	StateSource string `json:"state_source,omitempty"`
	StateURL    string `json:"state_url,omitempty"`
	LockName    string `json:"lock_name,omitempty"`
	Tofu        bool   `json:"tofu"`
	// Code and Base lead from each path in the code to its file in the bundle.
	Code     map[string]string `json:"code,omitempty"`
	Base     map[string]string `json:"base,omitempty"`
	BaseName string            `json:"base_name,omitempty"`
	// Environment holds the TF_VAR_ entries.
	Environment []string   `json:"environment,omitempty"`
	Variables   []variable `json:"variables,omitempty"`
	// FailedPlans names the plans that failed, which older versions do not mark.
	FailedPlans []string              `json:"failed_plans,omitempty"`
	Diagnostics []evidence.Diagnostic `json:"diagnostics,omitempty"`
	Missing     evidence.Missing      `json:"missing"`
	Errors      []string              `json:"errors,omitempty"`
	Notes       []string              `json:"notes,omitempty"`
	Disk        evidence.Disk         `json:"disk"`
	NoState     bool                  `json:"no_state,omitempty"`
	Trial       *evidence.Trial       `json:"trial,omitempty"`
	Unit        *evidence.Unit        `json:"unit,omitempty"`
	Links       *evidence.Links       `json:"links,omitempty"`
	// Label and Times are absent from the bundles of earlier releases.
	Label string          `json:"label,omitempty"`
	Times []evidence.Time `json:"times,omitempty"`
	// Settings is absent from the bundles of the first release.
	Settings json.RawMessage `json:"settings,omitempty"`
}

// variable is one -var, or one -var-file with its content.
type variable struct {
	File string `json:"file,omitempty"`
	Text string `json:"text"`
}

func (v variable) input() config.VarFile {
	if v.File == "" {
		return config.Var(v.Text)
	}
	return config.VarFile{Name: v.File, Source: []byte(v.Text)}
}

// KeepFiles makes the gatherer keep what it reads, for [Gatherer.Save].
func (g *Gatherer) KeepFiles() { g.Needs.Provenance, g.contents = true, map[string][]byte{} }

// Save writes the evidence as a bundle, unless there is none. It returns the digest
// of the bundle's manifest.
func (g *Gatherer) Save(location, toolVersion string) (string, error) {
	if len(g.contents) == 0 {
		return "", nil
	}
	if err := g.pack(); err != nil {
		return "", err
	}
	manifest := bundle.Manifest{
		CapturedAt: g.Provenance.CapturedAt, Tool: toolVersion, Stack: g.Name, Workspace: g.Workspace,
		GitRevision: g.Provenance.GitRevision, GitDirty: g.Provenance.GitDirty,
	}
	if g.Binary != nil {
		manifest.Product, manifest.Version = g.Binary.Product, g.Binary.Version
	}
	return bundle.Write(location, manifest, g.contents)
}

// pack adds to the contents what was not read from one file.
func (g *Gatherer) pack() (err error) {
	f := facts{
		Path: g.Path, StateSource: g.StateSource, StateURL: g.StateURL, LockName: g.LockName, Tofu: g.tofu,
		Code: g.packCode("code", g.Code), Base: g.packCode("base", g.Base), BaseName: g.BaseName, Variables: g.variables,
		Environment: slices.DeleteFunc(slices.Clone(g.Inputs.Env), func(entry string) bool { return !strings.HasPrefix(entry, "TF_VAR_") }),
		Diagnostics: g.Diagnostics, Missing: g.Missing, Errors: g.Errors, Notes: g.Notes, Disk: g.Disk, NoState: g.NoState,
		Settings: g.Settings, Trial: g.Trial, Unit: g.Unit, Links: g.Links, Label: g.Label, Times: g.Times,
	}
	for _, slot := range g.planSlots() {
		switch plan := *slot.plan; {
		case plan == nil:
			delete(g.contents, slot.name)
		case slot.name == unmaskedFile: // not as Terraform wrote it: doubtful values have been marked unknown
			g.contents[slot.name], err = json.Marshal(map[string]any{"format_version": plan.JSON.FormatVersion, "resource_changes": plan.JSON.ResourceChanges})
		case plan.Errored:
			f.FailedPlans = append(f.FailedPlans, slot.name)
		}
	}
	if err == nil {
		g.contents[bundle.FactsName], err = json.MarshalIndent(f, "", "  ")
	}
	return err
}

// packCode stores code under names that stay inside the bundle on any system.
func (g *Gatherer) packCode(folder string, code *config.Tree) map[string]string {
	if code == nil {
		return nil
	}
	stored := map[string]string{}
	taken := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(code.Sources)) {
		safe := path.Join(folder, strings.NewReplacer("..", "_up_", ":", "_", `\`, "_").Replace(name))
		for n := 2; taken[strings.ToLower(safe)]; n++ {
			safe = fmt.Sprint(safe, "~", n)
		}
		stored[name], taken[strings.ToLower(safe)], g.contents[safe] = safe, true, code.Sources[name]
	}
	return stored
}
