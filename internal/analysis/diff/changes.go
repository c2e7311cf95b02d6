package diff

import (
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// changeWriter puts a comparison in the report's terms.
type changeWriter struct {
	shapes   *value.Shapes
	redactor *redact.Redactor
}

func (w changeWriter) changes(diff *compare.Diff) report.Changes {
	changes := report.Changes{
		Objects: make([]report.ObjectChange, len(diff.Objects)), Outputs: make([]report.OutputChange, len(diff.Outputs)),
		Properties: propertyChanges(diff.Properties), Respelled: diff.Respelled,
	}
	for i, object := range diff.Objects {
		changes.Objects[i] = w.object(object)
	}
	for i, output := range diff.Outputs {
		change := attributeChange(output.Value, nil)
		switch output.Action {
		case compare.Added:
			change.Before, change.Details = nil, nil
		case compare.Removed:
			change.After, change.Details = nil, nil
		default:
		}
		changes.Outputs[i] = report.OutputChange{Action: string(output.Action), AttributeChange: change}
	}
	return changes
}

func (w changeWriter) object(object compare.Object) report.ObjectChange {
	latest := object.Latest()
	id, _ := value.Decode(rawjson.Member(latest.Attributes, "id")) // nil where it has none
	entry := report.ObjectChange{
		Address: latest.Address.String(), Deposed: latest.Deposed, Action: string(object.Action), ID: report.UnlessNull(id),
		Properties: propertyChanges(object.Properties), DependenciesGained: report.Texts(object.Gained), DependenciesLost: report.Texts(object.Lost),
	}
	if object.Action == compare.Moved {
		entry.From = object.Before.Address.String()
	}
	if len(object.Attributes) == 0 {
		return entry
	}
	shape := w.shapes.Of(latest.Provider.Source, latest.Address.Mode, latest.Address.Type)
	before, after := w.surroundings(object.Before, object.Attributes), w.surroundings(object.After, object.Attributes)
	for _, change := range object.Attributes {
		// The redactor sees the report alone, which lacks what is around a value.
		change.Sensitive = change.Sensitive || w.redactor.Encloses(latest, before, change.Path) || w.redactor.Encloses(latest, after, change.Path)
		entry.Attributes = append(entry.Attributes, attributeChange(change, shape.At(change.Path)))
	}
	return entry
}

// surroundings decodes the attributes that changed, and those that may label them.
func (w changeWriter) surroundings(object *state.Object, changes []compare.Value) map[string]any {
	changed := map[string]bool{}
	for _, change := range changes {
		changed[value.LastName(change.Path[:min(len(change.Path), 1)])] = true
	}
	return value.Attributes(rawjson.Pick(object.Attributes, func(name string) bool { return changed[name] || w.redactor.IsLabel(name) }))
}

func attributeChange(change compare.Value, shape *value.Shape) report.AttributeChange {
	entry := report.AttributeChange{
		Path: change.Path.String(), Before: &report.Value{JSON: change.Before}, After: &report.Value{JSON: change.After}, Sensitive: change.Sensitive,
	}
	for _, part := range value.Explain(change.Before, change.After, shape) {
		entry.Details = append(entry.Details, report.Detail{Where: part.Where, Removed: report.UnlessNull(part.Before), Added: report.UnlessNull(part.After)})
	}
	return entry
}

func propertyChanges(properties []compare.Property) (changes []report.PropertyChange) {
	for _, property := range properties {
		changes = append(changes, report.PropertyChange(property))
	}
	return changes
}
