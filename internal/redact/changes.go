package redact

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

func (r *Redactor) changes(changes *report.Changes) {
	for _, object := range changes.Objects {
		addresses := slices.Compact([]string{object.Address, cmp.Or(object.From, object.Address)})
		for _, address := range addresses {
			r.withhold(address, "id", new(bool), new([]report.Detail), object.ID)
			for i := range object.Attributes {
				r.change(address, &object.Attributes[i])
			}
		}
	}
	for i := range changes.Outputs {
		r.change("", &changes.Outputs[i].AttributeChange)
	}
}

func (r *Redactor) change(address string, change *report.AttributeChange) {
	r.withhold(address, change.Path, &change.Sensitive, &change.Details, change.Before, change.After)
	// With no schema, a key deep in a map may be spelled as an attribute.
	change.Path = r.path(change.Path)
}

func dropChangedValues(changes *report.Changes) {
	drop := func(change *report.AttributeChange) { change.Before, change.After, change.Details = nil, nil, nil }
	for i := range changes.Objects {
		object := &changes.Objects[i]
		object.ID = nil
		for j := range object.Attributes {
			drop(&object.Attributes[j])
		}
	}
	for i := range changes.Outputs {
		drop(&changes.Outputs[i].AttributeChange)
	}
}
