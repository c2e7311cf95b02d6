package report

// Diff is what happened between two snapshots, two lock files, or both.
type Diff struct {
	// Older and Newer are absent where only lock files were compared.
	Older *SnapshotInfo `json:"older,omitempty"`
	Newer *SnapshotInfo `json:"newer,omitempty"`
	Changes
	// Providers is absent unless both sides have a lock file.
	Providers []ProviderChange `json:"providers,omitzero"`
}

// SnapshotInfo names one state. What its source cannot show is null.
type SnapshotInfo struct {
	Name             string  `json:"name"`
	Version          *int    `json:"version"`
	Serial           *uint64 `json:"serial"`
	Lineage          *string `json:"lineage"`
	TerraformVersion *string `json:"terraform_version"`
	// Managed counts the current objects of managed instances.
	Managed int `json:"managed"`
}

// Changes lead from one snapshot to another.
type Changes struct {
	Objects []ObjectChange `json:"objects,omitzero"`
	Outputs []OutputChange `json:"outputs,omitzero"`
	// Properties are those of the state as a whole: terraform_version, version,
	// and "check ADDRESS" for the result of a condition.
	Properties []PropertyChange `json:"properties,omitempty"`
	// Respelled counts the values that differ in spelling only, such as null for {}.
	Respelled int `json:"respelled,omitempty"`
}

// ObjectChange is what became of one object.
type ObjectChange struct {
	// Address is the newer one, unless the object was removed.
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
	// Action is added, removed, moved, deposed, replaced (the address has
	// another id) or changed.
	Action string `json:"action"`
	// From is the older address of an object that moved.
	From       string            `json:"from,omitempty"`
	ID         *Value            `json:"id,omitempty"`
	Attributes []AttributeChange `json:"attributes,omitempty"`
	// Properties are provider, schema_version, tainted, create_before_destroy,
	// deposed, sensitive (the marked paths) and private (which has no values).
	Properties         []PropertyChange `json:"properties,omitempty"`
	DependenciesGained []string         `json:"dependencies_gained,omitempty"`
	DependenciesLost   []string         `json:"dependencies_lost,omitempty"`
}

// AttributeChange is one place where a value differs.
type AttributeChange struct {
	Path    string   `json:"path"`
	Before  *Value   `json:"before,omitempty"`
	After   *Value   `json:"after,omitempty"`
	Details []Detail `json:"details,omitempty"`
	// Sensitive is set where the values are withheld.
	Sensitive bool `json:"sensitive,omitempty"`
}

// OutputChange is what became of an output of the root module. Its Path is the
// output's name.
type OutputChange struct {
	// Action is added, removed or changed.
	Action string `json:"action"`
	AttributeChange
}

// PropertyChange is a change to Terraform's own records. It holds no attribute value.
type PropertyChange struct {
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// ProviderChange is what became of one locked provider.
type ProviderChange struct {
	Address string `json:"address"`
	// Action is added, removed, upgraded, downgraded, hashes-replaced or changed.
	Action string `json:"action"`
	// Before and After are versions.
	Before        string          `json:"before,omitempty"`
	After         string          `json:"after,omitempty"`
	Constraints   *PropertyChange `json:"constraints,omitempty"`
	HashesAdded   []string        `json:"hashes_added,omitempty"`
	HashesRemoved []string        `json:"hashes_removed,omitempty"`
}

// AllChanges returns the changes of a diff, and of each step of a timeline.
func (s *Stack) AllChanges() []*Changes {
	var all []*Changes
	if s.Diff != nil {
		all = append(all, &s.Diff.Changes)
	}
	if s.Timeline != nil {
		for _, lineage := range s.Timeline.Lineages {
			for i := range lineage.Steps {
				all = append(all, &lineage.Steps[i].Changes)
			}
		}
		if incident := s.Timeline.Incident; incident != nil {
			all = append(all, &incident.Lost, &incident.Since)
		}
	}
	return all
}
