package drift

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift/internal/sibling"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// object gathers what the plans, the schema and the code say of one managed object or data source.
type object struct {
	address addr.Instance
	deposed string
	// recorded and actual are the attributes before and after the refresh.
	recorded, actual map[string]any
	drifted          bool
	// planned and unmasked come from Input.Normal and Input.Unmasked.
	planned, unmasked *tfjson.Change
	action            planjson.Action
	reason            tfjson.ActionReason
	// marks holds every sensitive_values, before_sensitive and after_sensitive tree.
	marks    []any
	declared *declaration
	// resourceIdentity holds the values that identify the remote object, where the provider declares them.
	resourceIdentity map[string]any
	shape            *value.Shape
	block            *Block
	// orphan is set where the object is known to have left the code.
	orphan bool
	// traces holds the traces of earlier runs, by path.
	traces map[string]*Trace
	// siblings are asked about the object as view.
	siblings *sibling.Stack
	view     *sibling.Object

	// changes and noise are the verdicts so far.
	changes []Change
	noise   noise
	// byPath has the first so many of the changes. See [object.changesAt].
	byPath  value.PathIndex
	indexed int
	// coverage is nil until [object.ignores] has worked it out.
	coverage *coverage
	// shifts and asked are nil until [object.allShifts] and [object.askedFor] have found them.
	shifts []*shift
	asked  *askedSettings
}

// sensitive reports whether a path lies in a value that is marked as a whole.
func (o *object) sensitive(path addr.Path) bool {
	return o.shape.At(path).Traits().Sensitive ||
		slices.ContainsFunc(o.marks, func(marks any) bool { return value.Flagged(marks, path) })
}

// holdsSensitive reports whether any of the value at a path is marked.
func (o *object) holdsSensitive(path addr.Path) bool {
	found := o.sensitive(path)
	o.sensitiveLeaves(path, func(leaf any) { found = found || !value.IsEmpty(leaf) })
	return found
}

// sensitiveLeaves visits the marked leaves at a path, as recorded and in reality.
func (o *object) sensitiveLeaves(path addr.Path, visit func(leaf any)) {
	for _, side := range []map[string]any{o.recorded, o.actual} {
		value.SensitiveLeaves(side, o.shape, o.marks, path, visit)
	}
}

type objectKey struct{ address, deposed string }

type indexer struct {
	code    *Code
	shapes  *value.Shapes
	objects map[objectKey]*object

	configuration *planjson.Configuration
	declarations  map[addr.Resource]*declaration
}

// index returns the managed objects and the data sources of all plans in address order. The normal
// plan overrides the refresh-only one, so that recorded, actual and planned are of one moment.
func index(in Input) (managed, dataSources []*object) {
	x := indexer{code: in.Code, shapes: value.NewShapes(in.Schemas), objects: map[objectKey]*object{}, declarations: map[addr.Resource]*declaration{}}
	plans := slices.DeleteFunc([]*Plan{in.Refresh, in.Normal}, func(p *Plan) bool { return p == nil })
	if len(plans) == 0 {
		return nil, nil
	}
	x.configuration = planjson.ConfigurationOf(plans[len(plans)-1].JSON)
	for _, plan := range plans {
		for resource := range planjson.Prior(plan.JSON) {
			if o := x.get(resource.Address, resource.DeposedKey, resource.ProviderName); o != nil {
				o.recorded, o.actual = resource.AttributeValues, resource.AttributeValues
				o.declared.record(resource.DependsOn)
				o.marks, o.resourceIdentity = append(o.marks, planjson.Marks(resource)), resource.IdentityValues
			}
		}
	}
	for _, plan := range plans {
		x.each(plan.JSON.ResourceDrift, func(o *object, change *tfjson.ResourceChange) {
			o.drifted = true
			o.recorded, _ = change.Change.Before.(map[string]any)
			o.actual, _ = change.Change.After.(map[string]any)
		})
	}
	if in.Normal != nil {
		x.each(in.Normal.JSON.ResourceChanges, func(o *object, change *tfjson.ResourceChange) {
			o.planned, o.reason = change.Change, change.ActionReason
			o.action = planjson.ActionOf(change.Change)
			o.orphan = o.action.Vacates()
		})
	}
	if in.Unmasked != nil {
		x.each(in.Unmasked.JSON.ResourceChanges, func(o *object, change *tfjson.ResourceChange) { o.unmasked = change.Change })
	}
	for _, o := range slices.SortedFunc(maps.Values(x.objects), func(a, b *object) int {
		return cmp.Or(a.address.Compare(b.address), strings.Compare(a.deposed, b.deposed))
	}) {
		if o.address.Mode == addr.Managed {
			managed = append(managed, o)
		} else {
			o.recorded, dataSources = in.DataSources[o.address], append(dataSources, o)
		}
	}
	return managed, dataSources
}

// each visits the object of each change, and records its sensitive marks.
func (x indexer) each(changes []*tfjson.ResourceChange, visit func(*object, *tfjson.ResourceChange)) {
	for _, change := range changes {
		o := x.get(change.Address, change.DeposedKey, change.ProviderName)
		if o != nil && change.Change != nil {
			o.marks = append(o.marks, change.Change.BeforeSensitive, change.Change.AfterSensitive)
			visit(o, change)
		}
	}
}

// get returns the object at an address, or nil if it is no managed resource or data source.
func (x indexer) get(address, deposed, provider string) *object {
	key := objectKey{address, deposed}
	if o, ok := x.objects[key]; ok {
		return o
	}
	instance, err := addr.ParseInstance(address)
	if err != nil || instance.Mode == addr.Ephemeral {
		return nil
	}
	o := &object{address: instance, deposed: deposed, shape: x.shapes.Of(provider, instance.Mode, instance.Type)}
	o.block, o.orphan = x.code.lookup(instance.Resource())
	o.orphan = o.orphan || deposed != ""
	if x.declarations[instance.Resource()] == nil {
		x.declarations[instance.Resource()] = &declaration{resource: instance.Resource(), block: o.block, planned: x.configuration, recorded: map[string]bool{}}
	}
	o.declared, x.objects[key] = x.declarations[instance.Resource()], o
	return o
}
