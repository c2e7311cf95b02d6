package planfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// rawState is a state of format 4, taken apart only as far as its instances.
type rawState struct {
	members   map[string]json.RawMessage
	resources []rawResource
}

type rawResource struct {
	Module    string            `json:"module,omitempty"`
	Mode      string            `json:"mode"`
	Type      string            `json:"type"`
	Name      string            `json:"name"`
	Each      string            `json:"each,omitempty"`
	Provider  string            `json:"provider,omitempty"`
	Instances []json.RawMessage `json:"instances"`
}

type instanceName struct{ module, mode, resourceType, name, key string }

func (r rawResource) nameOf(instance json.RawMessage) instanceName {
	var keyed struct {
		Key json.RawMessage `json:"index_key"`
	}
	_ = json.Unmarshal(instance, &keyed) // it is valid JSON, and Terraform judges the rest
	return instanceName{r.Module, r.Mode, r.Type, r.Name, string(keyed.Key)}
}

func readRawState(r io.Reader) (s rawState, err error) {
	if err := json.NewDecoder(r).Decode(&s.members); err != nil {
		return s, err
	}
	resources := json.NewDecoder(bytes.NewReader(s.members["resources"]))
	resources.DisallowUnknownFields() // which the copy would lose
	return s, resources.Decode(&s.resources)
}

// StoredPart returns the state for a later plan to start from, in place of a refresh. It has the refreshed
// objects and the stored outputs, but not what this plan read for the first time or imported: a data source
// in a new module would keep a moved block from taking the old module there. A lineage replaces the stored one.
func (f File) StoredPart(lineage string) ([]byte, error) {
	previous, err := decode(f, previousEntry, readRawState)
	if err != nil {
		return nil, err
	}
	refreshed, err := decode(f, refreshedEntry, readRawState)
	if err != nil {
		return nil, err
	}
	stored := map[instanceName]bool{}
	for _, r := range previous.resources {
		for _, instance := range r.Instances {
			stored[r.nameOf(instance)] = true
		}
	}
	kept := []rawResource{}
	for _, r := range refreshed.resources {
		r.Instances = slices.DeleteFunc(r.Instances, func(instance json.RawMessage) bool { return !stored[r.nameOf(instance)] })
		if len(r.Instances) > 0 {
			kept = append(kept, r)
		}
	}
	refreshed.members["outputs"] = json.RawMessage(cmp.Or(string(previous.members["outputs"]), "{}"))
	refreshed.members["lineage"] = json.RawMessage(value.Encode(lineage))
	refreshed.members["resources"], err = json.Marshal(kept)
	if err != nil {
		return nil, err
	}
	return json.Marshal(refreshed.members)
}
