package report

import (
	"encoding/json"
	"errors"
)

// Drift is one attribute that differs from what state or the code says.
type Drift struct {
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
	// ID is the object's id attribute. It is a value, and is withheld or left out as others are.
	ID string `json:"id,omitempty"`
	// Path is "" for the whole object.
	Path string `json:"path"`
	// Twins are further paths that show the same change.
	Twins     []string `json:"twins,omitempty"`
	Class     string   `json:"class"`
	NextApply string   `json:"next_apply"`
	// Verdict says class and next apply in plain words.
	Verdict string `json:"verdict"`
	// Exposes is set where the change widens access or removes a protection, and says how. The
	// entry then has a second finding, of the rule drift-exposes.
	Exposes string `json:"exposes,omitempty"`
	// Rule, Severity, Accepted and History are those of the entry's finding.
	Rule     string      `json:"rule"`
	Severity Severity    `json:"severity"`
	Accepted *Acceptance `json:"accepted,omitempty"`
	History  *Age        `json:"history,omitempty"`
	// Window is set in a run with a history.
	Window *Window `json:"window,omitempty"`

	Recorded *Value `json:"recorded,omitempty"`
	Actual   *Value `json:"actual,omitempty"`
	// Code is what the code asks for, where that is known.
	Code    *Value   `json:"code,omitempty"`
	Details []Detail `json:"details,omitempty"`
	// Sensitive is set where the values are withheld.
	Sensitive bool `json:"sensitive,omitempty"`
	// Absorbed is set where state agrees with reality and only the code differs.
	Absorbed bool `json:"absorbed,omitempty"`
	// Remembered is set where only the history shows the change, as an apply has written it into state.
	Remembered bool `json:"remembered,omitempty"`

	MaskedBy *Mask    `json:"masked_by,omitempty"`
	Siblings []string `json:"siblings,omitempty"`
	Effects  []Effect `json:"effects,omitempty"`

	// Events are the calls in the audit logs that may have made the change, the likeliest first.
	Events []Event `json:"events,omitempty"`
}

// EntriesOf returns the function that finds the drift entries that a finding is about. There are
// several where a deposed object has the address of the current one.
func (s *Stack) EntriesOf() func(Finding) []*Drift {
	type key struct{ rule, address, path string }
	entries := map[key][]*Drift{}
	for i := range s.Drift {
		entry := &s.Drift[i]
		own := key{entry.Rule, entry.Address, entry.Path}
		entries[own] = append(entries[own], entry)
		if entry.Exposes != "" {
			exposure := key{ExposureRule, entry.Address, entry.Path}
			entries[exposure] = append(entries[exposure], entry)
		}
	}
	return func(f Finding) []*Drift { return entries[key{f.Rule, f.Address, f.Path}] }
}

// CallsForAction reports whether the entry's own finding is a warning or worse, and not accepted.
func (d Drift) CallsForAction() bool { return d.Accepted == nil && d.Severity.AtLeast(Warning) }

// UnmarshalJSON keeps a value that is null apart from one that is left out.
func (d *Drift) UnmarshalJSON(text []byte) error {
	type plain Drift
	var present struct{ Recorded, Actual, Code json.RawMessage }
	if err := errors.Join(json.Unmarshal(text, (*plain)(d)), json.Unmarshal(text, &present)); err != nil {
		return err
	}
	for side, raw := range map[**Value]json.RawMessage{&d.Recorded: present.Recorded, &d.Actual: present.Actual, &d.Code: present.Code} {
		if *side == nil && raw != nil {
			*side = &Value{}
		}
	}
	return nil
}

// Detail is one piece of a change to a collection, a JSON string or a text.
type Detail struct {
	// Where is a path inside a JSON string, or "line N".
	Where   string `json:"where,omitempty"`
	Removed *Value `json:"removed,omitempty"`
	Added   *Value `json:"added,omitempty"`
}

// Mask is the ignore_changes entry that covers a change.
type Mask struct {
	Rule string `json:"rule"`
	// Source is the ignore_changes part of the entry's line of code.
	Source string `json:"source,omitempty"`
	Position
}

// Effect is a planned change to another object that drift flows into.
type Effect struct {
	Address   string `json:"address"`
	Argument  string `json:"argument,omitempty"`
	NextApply string `json:"next_apply"`
}

// Noise is what Terraform calls drift though nothing changed.
type Noise struct {
	Count int `json:"count"`
	// Items is filled on request.
	Items []Place `json:"items,omitempty"`
}

// Place is an attribute of an object.
type Place struct {
	Address string `json:"address"`
	Path    string `json:"path"`
}

// Ignore is one entry of ignore_changes, and what it does now.
type Ignore struct {
	Address string `json:"address"`
	Mask
	Status string   `json:"status"`
	Masks  []string `json:"masks,omitempty"`
	Reason string   `json:"reason,omitempty"`
	// Instead lists the entries to write in its place.
	Instead      []string `json:"instead,omitempty"`
	NotEvaluated []Gap    `json:"not_evaluated,omitempty"`
}

// Gap is an ignored value that could not be compared with reality.
type Gap struct {
	Place
	Why string `json:"why"`
}
