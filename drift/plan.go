package drift

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Plan is the output of `show -json` for a saved plan.
type Plan struct {
	JSON *tfjson.Plan
	// Errored is set where planning failed. Such a plan shows some of the
	// drift and some of the changes, so what it lacks proves nothing.
	Errored bool
}

// RefreshOnly reports whether the plan proposes nothing for any resource, not
// even to leave it alone.
func (p *Plan) RefreshOnly() bool { return len(p.JSON.ResourceChanges) == 0 }

// planFile stands in for tfjson.Plan, whose own decoder drops errored and
// rounds the large numbers of prior_state.
type planFile struct {
	FormatVersion    string                          `json:"format_version"`
	TerraformVersion string                          `json:"terraform_version"`
	Variables        map[string]*tfjson.PlanVariable `json:"variables"`
	ResourceDrift    []*tfjson.ResourceChange        `json:"resource_drift"`
	ResourceChanges  []*tfjson.ResourceChange        `json:"resource_changes"`
	OutputChanges    map[string]*tfjson.Change       `json:"output_changes"`
	Config           *tfjson.Config                  `json:"configuration"`
	Timestamp        string                          `json:"timestamp"`
	Complete         *bool                           `json:"complete"`
	Errored          bool                            `json:"errored"`
	PriorState       *struct {
		Values *tfjson.StateValues `json:"values"`
	} `json:"prior_state"`
}

// ReadPlan reads plan JSON, which may be compressed or in UTF-16. Numbers keep
// every digit. It leaves out planned_values, which only repeats the changes.
func ReadPlan(r io.Reader) (*Plan, error) {
	kind, r, err := input.Sniff(r)
	if err != nil {
		return nil, err
	}
	if kind != input.Plan {
		return nil, fmt.Errorf("this is %s, not plan JSON: make that with `terraform show -json PLANFILE`", kind)
	}
	text, err := input.ReadJSON(r)
	if err != nil {
		return nil, err
	}
	var file planFile
	if planjson.Unmarshal(text, &file) != nil {
		return nil, explainFailure(text)
	}
	if err := file.check(); err != nil {
		return nil, err
	}
	plan := &tfjson.Plan{
		FormatVersion: file.FormatVersion, TerraformVersion: file.TerraformVersion, Variables: file.Variables,
		ResourceDrift: file.ResourceDrift, ResourceChanges: file.ResourceChanges, OutputChanges: file.OutputChanges,
		Config: file.Config, Timestamp: file.Timestamp, Complete: file.Complete,
	}
	if file.PriorState != nil {
		plan.PriorState = &tfjson.State{Values: file.PriorState.Values}
	}
	return &Plan{JSON: plan, Errored: file.Errored}, nil
}

const regenerateHint = "make the file again with `terraform show -json PLANFILE`"

// explainFailure replaces a decoder's error, whose own text may quote a secret.
func explainFailure(text []byte) error {
	if damage := input.CheckJSON(bytes.NewReader(text)); damage != nil {
		return damage
	}
	err := json.Unmarshal(text, new(planFile)) // which names fields, and no key of a map
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s holds the wrong kind of value for plan JSON: %s", mismatch.Field, regenerateHint)
	}
	return errors.New("the configuration in this plan is malformed: " + regenerateHint)
}

func (f *planFile) check() error {
	if major, _, _ := strings.Cut(f.FormatVersion, "."); major != "0" && major != "1" {
		return fmt.Errorf("plan format %q is not one that this release reads (0.x and 1.x): upgrade tfstrata", f.FormatVersion)
	}
	return errors.Join(checkChanges("resource_drift", f.ResourceDrift), checkChanges("resource_changes", f.ResourceChanges))
}

func checkChanges(list string, changes []*tfjson.ResourceChange) error {
	seen := make(map[[2]string]bool, len(changes))
	for i, change := range changes {
		if change == nil || change.Change == nil {
			return fmt.Errorf("%s[%d] has no change: %s", list, i, regenerateHint)
		}
		if _, err := addr.ParseInstance(change.Address); err != nil {
			return fmt.Errorf("%s[%d]: %w", list, i, err)
		}
		if planjson.ActionOf(change.Change) == "" {
			return fmt.Errorf("%s has the actions %q, which Terraform does not plan: %s", change.Address, change.Change.Actions, regenerateHint)
		}
		key := [2]string{change.Address, change.DeposedKey}
		if seen[key] {
			return fmt.Errorf("%s stands twice in %s: %s", change.Address, list, regenerateHint)
		}
		seen[key] = true
	}
	return nil
}
