// Package compare says what happened between two snapshots of a state.
//
// How a snapshot is written down makes no difference: its layout and order, its
// format version, or whether it is the output of `show -json`. What only one of
// the two formats records is not compared.
//
// Results hold values in plain text, secrets included. [Value.Sensitive] passes
// on Terraform's marks, which miss copies of a secret.
package compare

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Diff leads from an older snapshot to a newer one.
type Diff struct {
	// Objects are in address order, and Outputs in that of their names.
	Objects []Object
	Outputs []Output
	// Properties are those of the state as a whole: "version",
	// "terraform_version", and "check ADDRESS" for the status of a condition.
	Properties []Property
	// Respelled counts the values that differ in spelling only, such as null for {}.
	Respelled int
	Anomalies []Anomaly
}

// Empty reports whether the snapshots have the same content.
func (d *Diff) Empty() bool { return len(d.Objects)+len(d.Outputs)+len(d.Properties) == 0 }

// Action says what became of an object or an output.
type Action string

// The actions. An object that is Moved, Deposed or Replaced may have changed as well.
const (
	Added    Action = "added"
	Removed  Action = "removed"
	Changed  Action = "changed"
	Moved    Action = "moved"    // the same type and id are at another address
	Deposed  Action = "deposed"  // a replacement left it behind
	Replaced Action = "replaced" // the address has another id
)

// Object is what became of one object.
type Object struct {
	Action Action
	// Before is nil for what was added, and After for what was removed.
	Before, After *state.Object
	Attributes    []Value
	// Properties are "provider", "schema_version", "tainted",
	// "create_before_destroy", "deposed", "sensitive" and "private". The last
	// has no values, as they may be secret.
	Properties []Property
	// Gained and Lost are recorded dependencies. Objects may share the lists.
	Gained, Lost []addr.Resource
}

// Latest returns After, or Before where the object was removed.
func (o Object) Latest() *state.Object { return cmp.Or(o.After, o.Before) }

// Output is what became of an output. Its Path is the output's name.
type Output struct {
	Action Action
	Value
}

// Value is one place where attributes differ.
type Value struct {
	Path addr.Path
	// Before and After are JSON values.
	Before, After any
	// Sensitive is set where either snapshot marks any of it, or the schema all.
	Sensitive bool
}

// Property is a change to Terraform's own records.
type Property struct{ Name, Before, After string }

// comparison is the work on one pair of snapshots.
type comparison struct {
	older, newer *state.State
	shapes       *value.Shapes
	diff         Diff
	// lastDependencies saves comparing the same two lists again.
	lastDependencies dependencyChange
}

// States compares two snapshots, which must have been read with their
// attributes. Schemas may be nil. They tell sets from lists, and mark more as
// sensitive.
func States(older, newer *state.State, schemas *tfjson.ProviderSchemas) *Diff {
	c := &comparison{older: older, newer: newer, shapes: value.NewShapes(schemas)}
	match(older.Objects, newer.Objects, c.objects)
	sortByAddress(c.diff.Objects)
	c.outputs()
	c.versions()
	c.checks()
	c.diff.Anomalies = c.anomalies()
	return &c.diff
}

// sortByAddress ranks the modules first, since comparing two may need them parsed.
func sortByAddress(objects []Object) {
	ranks := map[addr.ModuleInstance]int{}
	for _, object := range objects {
		ranks[object.Latest().Address.Module] = 0
	}
	for rank, module := range slices.SortedFunc(maps.Keys(ranks), addr.ModuleInstance.Compare) {
		ranks[module] = rank
	}
	slices.SortStableFunc(objects, func(x, y Object) int {
		a, b := x.Latest(), y.Latest()
		return cmp.Or(cmp.Compare(ranks[a.Address.Module], ranks[b.Address.Module]), byPlace(a, b))
	})
}

func (c *comparison) outputs() {
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.older.Outputs)), maps.Keys(c.newer.Outputs))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		before, was := c.older.Outputs[name]
		after, is := c.newer.Outputs[name]
		change := Output{Changed, Value{Path: addr.Path{value.Member(name)}, Sensitive: before.Sensitive || after.Sensitive}}
		change.Before, _ = value.Decode(before.Value) // nil for the side that lacks it
		change.After, _ = value.Decode(after.Value)
		switch {
		case !was:
			change.Action = Added
		case !is:
			change.Action = Removed
		case before.Sensitive == after.Sensitive && len(c.deltas(value.Differ{}, change.Before, change.After, nil)) == 0:
			continue
		}
		c.diff.Outputs = append(c.diff.Outputs, change)
	}
}

// versions passes over a change with no write, which is the stamp of `state pull`.
func (c *comparison) versions() {
	a, b := c.older, c.newer
	if a.Shown || b.Shown || a.Serial == b.Serial && a.Lineage == b.Lineage {
		return
	}
	note(&c.diff.Properties, "version", strconv.Itoa(a.Version), strconv.Itoa(b.Version))
	if a.TerraformVersion != "" && b.TerraformVersion != "" {
		note(&c.diff.Properties, "terraform_version", a.TerraformVersion, b.TerraformVersion)
	}
}

func (c *comparison) checks() {
	before := make(map[string]string, len(c.older.Checks))
	for _, check := range c.older.Checks {
		before[check.Address] = check.Status
	}
	byAddress := func(a, b state.Check) int { return cmp.Compare(a.Address, b.Address) }
	for _, check := range slices.SortedFunc(slices.Values(c.newer.Checks), byAddress) {
		if status, was := before[check.Address]; was {
			note(&c.diff.Properties, "check "+check.Address, status, check.Status)
		}
	}
}

func note(list *[]Property, name, before, after string) {
	if before != after {
		*list = append(*list, Property{name, before, after})
	}
}
