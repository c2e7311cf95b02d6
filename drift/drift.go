// Package drift says what changed outside Terraform, what masks it, and what
// the next apply will do about it. It gives every change in a plan its cause.
//
// Verdicts come from what the plans show, and the code supplies the reasons. None
// rests on a table of resource types. Where the evidence cannot tell, it is unknown.
//
// Results hold values in plain text, secrets included. [Change.Sensitive]
// passes on Terraform's marks, which miss copies of a secret.
package drift

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Input is the evidence. One of Refresh and Normal is enough; each further
// piece turns unknown verdicts into known ones.
type Input struct {
	// Refresh is a refresh-only plan.
	Refresh *Plan
	// Normal is an ordinary plan, which alone shows what the next apply does.
	Normal *Plan
	// Unmasked is an ordinary plan of the code with its ignore_changes taken
	// out. It supplies the values that [Block.Value] cannot.
	Unmasked *Plan
	Schemas  *tfjson.ProviderSchemas
	Code     *Code
	// DataSources holds the attributes of each data source as state records them. Only they show
	// that a result has changed. Where it is nil, a planned change that reads one has an unknown cause.
	DataSources map[addr.Instance]map[string]any
	// Earlier is [Result.Traces] of the last run.
	Earlier []Trace
}

// Result is what [Classify] found. Its lists are in address order.
type Result struct {
	Changes []Change
	// Pending accounts for every change in the normal plan. It is nil without one.
	Pending []Pending
	// Unfollowed is set without a normal plan. It lists the data sources and the
	// objects with a new computed value that another block reads.
	Unfollowed []addr.Instance
	// Noise lists what Terraform reports as drift though nothing changed.
	Noise []Noise
	// Rules is the inventory of every ignore_changes entry in the code.
	Rules []RuleUse
	// Traces let the next run recognise drift that an apply writes into state meanwhile.
	Traces []Trace
	// NeedsSchemas is set where provider schemas were not given and would
	// make a difference.
	NeedsSchemas bool
	// NeedsNormal is set where only the normal plan, which was not given, can
	// tell whether a rule hides a difference between the code and reality.
	NeedsNormal bool
}

// Class says why a value differs, or why it is left alone.
type Class string

// The classes of change.
const (
	Unmasked     Class = "unmasked"     // the code says otherwise, and nothing hides it
	Masked       Class = "masked"       // ignore_changes hides it
	Unconfigured Class = "unconfigured" // left out of the code, so kept with no rule at all
	Computed     Class = "computed"     // only the provider sets it
	Sibling      Class = "sibling"      // another managed resource made the change
	Adopted      Class = "adopted"      // the code already matches
	Deleted      Class = "deleted"      // the object is gone
	Orphan       Class = "orphan"       // the object has left the code
	UnknownClass Class = "unknown"      // the evidence cannot tell; counts as drift
)

// Outcome is what the next apply does to a changed value.
type Outcome string

// The outcomes.
const (
	Keeps          Outcome = "keeps"
	Reverts        Outcome = "reverts"    // back to the recorded value
	Overwrites     Outcome = "overwrites" // with a third value
	Replaces       Outcome = "replaces"
	Creates        Outcome = "creates"
	Destroys       Outcome = "destroys"
	Forgets        Outcome = "forgets" // takes a living object out of state
	Drops          Outcome = "drops"   // takes an object that is gone out of state
	UnknownOutcome Outcome = "unknown"
)

// Change is one attribute that differs from what state or the code says.
type Change struct {
	Address addr.Instance
	Deposed string
	Object  *Object
	// Path is empty for an object that is gone. Recorded then holds its id alone.
	Path addr.Path
	// Twins are the paths at which the provider shows the same change again,
	// as tags_all does for tags.
	Twins []addr.Path
	Class Class
	Next  Outcome
	// Recorded and Actual are JSON values. Where siblings account for a part
	// of a collection, that part and the rest are two changes, and Actual shows
	// only the part in question.
	Recorded, Actual any
	// Details break the change of a collection, a JSON string or a text down.
	Details []Detail
	// Sensitive is set where a plan, a schema or the code marks any of it.
	Sensitive bool

	// MaskedBy is the rule that covers a [Masked] change.
	MaskedBy *Rule
	// Coded is what the code asks for, if that is known and the change is
	// [Masked], [Unmasked] or [Adopted].
	Coded *Value
	// Absorbed is set where state agrees with reality and only the code does
	// not: an apply wrote the drift into state, or an ignored argument was
	// edited. Details then compare Coded with Actual.
	Absorbed bool
	// Remembered is set where only a trace in [Input.Earlier] shows the change,
	// as an apply has written it into state. Details then start from Coded, if any.
	Remembered bool
	// Undone is set on an [Adopted] change that reverses one from an earlier run.
	Undone bool
	// Formerly is the object's address in the last run, if that left a [Trace] for this path.
	Formerly addr.Instance
	// Discarded is set where a replacement will lose a masked value.
	Discarded bool
	// Respelled is set where only the spelling changed, and the plan acts on it all the same.
	Respelled bool
	// Contradicts is set on a [Computed] value that repeats what the code sets, and no longer
	// agrees with it. It is that argument.
	Contradicts addr.Path
	// Follows is set on a change that is only the trace of one to an ignored argument. It is that argument.
	Follows addr.Path
	// MayReset is set on an [Unconfigured] value that the plan keeps, but that
	// undoing the object's other drift may reset.
	MayReset bool
	// Unread is set on a [Computed] version that rose with no other change. It
	// lists the secret arguments, which the provider may not read back.
	Unread []addr.Path

	// Siblings made a [Sibling] change.
	Siblings []addr.Instance
	// SharedWith lists the siblings that account for other elements of an [Unconfigured] or [Masked] value.
	SharedWith []addr.Instance
	// DriftedSiblings are those among them that changed outside Terraform. This
	// change may be their drift, seen a second time.
	DriftedSiblings []addr.Instance
	// ForcesReplacement is set where undoing the change replaces the object.
	ForcesReplacement bool
	// Effects are the first planned changes, up to 20, that it causes elsewhere, directly or through others.
	Effects []Effect
}

// Outside reports whether someone or something outside the stack made the
// change, as opposed to the provider or a sibling.
func (c Change) Outside() bool {
	return c.Class != Computed && c.Class != Sibling || c.Contradicts != nil
}

// Destructive reports whether the change makes the next apply replace or
// destroy something.
func (c Change) Destructive() bool {
	return c.ForcesReplacement || slices.ContainsFunc(c.Effects, Effect.destructive)
}

// Detail is one piece of a change. Before is nil for what was added, and After
// for what was removed.
type Detail struct {
	// Where is a path inside a JSON string or "line N" of a text. It is "" for
	// an element of a collection.
	Where         string
	Before, After any
}

// Effect is a planned change to another object, that follows from a [Change].
type Effect struct {
	Address addr.Instance
	// Argument takes the value. It is "" for count, for_each and triggers.
	Argument string
	Next     Outcome
}

func (e Effect) destructive() bool { return e.Next == Replaces || e.Next == Destroys }

// Noise is a difference in spelling alone, such as null against empty.
type Noise struct {
	Address addr.Instance
	Path    addr.Path
}
