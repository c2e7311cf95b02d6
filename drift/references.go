package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// declaration is what is known of a resource's block, from the code or else from the plan.
// All of its instances share it.
type declaration struct {
	resource addr.Resource
	block    *Block
	planned  *planjson.Configuration
	// dependencies are those that state records for any of the instances.
	dependencies []addr.Resource
	recorded     map[string]bool
	references   []Reference
	resolved     bool
}

func (d *declaration) record(dependencies []string) {
	for _, text := range dependencies {
		if d.recorded[text] {
			continue
		}
		d.recorded[text] = true
		if resource, err := addr.ParseResource(text); err == nil {
			d.dependencies = append(d.dependencies, resource)
		}
	}
}

// allReads returns all that the object's block refers to.
func (o *object) allReads() []Reference {
	d := o.declared
	if d.resolved {
		return d.references
	}
	d.resolved, d.references = true, d.block.references()
	if d.block != nil {
		return d.references
	}
	for _, argument := range append(d.planned.Arguments(d.resource), "") {
		reads, complete := d.planned.Reads(d.resource, argument)
		for _, read := range reads {
			d.references = append(d.references, Reference{Argument: argument, To: read.Resource, Attribute: read.Attribute})
		}
		if !complete {
			d.references = append(d.references, o.recordedReads(argument)...)
		}
	}
	if d.resource.Mode == addr.Data {
		for _, awaited := range d.planned.Awaits(d.resource) {
			d.references = append(d.references, Reference{To: awaited, OrderOnly: true})
		}
	}
	return d.references
}

// reads returns the references in one argument, or for "" in the meta-arguments.
func (o *object) reads(argument string) []Reference {
	// A plan leaves out dynamic blocks and replace_triggered_by.
	untold := argument != "" && !o.writes(attributePath(argument)) && o.shape.Child(argument).Traits().Block || argument == "" && o.pendingAction() == Replace
	if o.block == nil && untold {
		return o.recordedReads(argument)
	}
	return slices.DeleteFunc(slices.Clone(o.allReads()), func(r Reference) bool { return r.Argument != argument })
}

// recordedReads supposes that an argument may read all that state records a dependency on.
func (o *object) recordedReads(argument string) []Reference {
	references := make([]Reference, len(o.declared.dependencies))
	for i, resource := range o.declared.dependencies {
		references[i] = Reference{Argument: argument, To: resource}
	}
	return references
}

// writes is [object.sets], but turns to the plan where there is no code.
func (o *object) writes(path addr.Path) bool {
	if o.block != nil {
		return o.block.sets(path)
	}
	return slices.Contains(o.declared.planned.Arguments(o.declared.resource), attributeOf(path))
}
