package rename

import "github.com/tfstrata/tfstrata/internal/analysis/facts"

// Imports finds the targets of import blocks by type and id.
type Imports map[string]map[string]*facts.Change

// ImportsOf indexes the changes that import an object.
func ImportsOf(changes *facts.Changes) Imports {
	all := Imports{}
	for _, ch := range changes.All {
		if ch.ImportID == "" {
			continue
		}
		if all[ch.Address.Type] == nil {
			all[ch.Address.Type] = map[string]*facts.Change{}
		}
		all[ch.Address.Type][ch.ImportID] = ch
	}
	return all
}

// Of returns the address at which an object in state is imported once more, or nil.
func (x Imports) Of(ch *facts.Change) *facts.Change {
	if x[ch.Address.Type] == nil || ch.Imported || ch.Deposed != "" {
		return nil
	}
	ch.LoadAttributes()
	id, _ := ch.Before["id"].(string)
	return x[ch.Address.Type][id]
}
