package refactor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// action is what an apply does to an object, as a verb for messages.
type action string

const (
	keep    action = "keeps"
	create  action = "creates"
	update  action = "updates"
	replace action = "replaces"
	destroy action = "destroys"
	forget  action = "forgets"
	read    action = "reads" // a data source, during the apply
)

// change is what will happen to one object. It comes from the plan, or is
// predicted from the code, so that each rule is written once for both.
type change struct {
	address addr.Instance
	deposed string
	// previous is the address in state, before any moved block.
	previous addr.Instance
	// object has the new address, and stored is the entry in raw state. Either may be nil.
	object, stored *state.Object
	action         action
	reason         report.Reason
	before, after  map[string]any
	// unknown and sensitive are trees of flags.
	unknown, sensitive any
	// planned is nil for a prediction.
	planned *tfjson.ResourceChange
	// explained is set once a rule has accounted for its destroy or replacement.
	explained bool
	// renamed is set where the object for this address was found at another.
	renamed bool
	// inferred is set where neither a name nor an id proves that.
	inferred bool
	// lookAlike says why a created object that looks like this one is not taken for it.
	lookAlike string
	// shifted is set in the part of a counted list whose elements have moved.
	shifted bool
	// imported is set for the target of an import block, and importID is the id of its object if known.
	imported bool
	importID string
	// loaded is set once a prediction has all its attributes.
	loaded bool
}

func (ch *change) String() string { return ch.address.String() }

// goes reports whether the real object is destroyed.
func (ch *change) goes() bool { return ch.action == destroy || ch.action == replace }

// inUse reports whether an address has an object both before and after the apply.
func (ch *change) inUse() bool {
	return (ch.action == keep || ch.action == update || ch.action == replace) && ch.deposed == "" && !ch.imported && ch.address.Mode == addr.Managed
}

func (ch *change) known(name string) bool {
	return !value.FlaggedWithin(ch.unknown, addr.Path{value.Member(name)})
}

// changed returns the attributes that get another value that is known.
func (ch *change) changed() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ch.after)), func(name string) bool {
		return !ch.known(name) || value.Equal(ch.before[name], ch.after[name], nil)
	})
}

// forcedBy returns the attributes that force a replacement.
func (ch *change) forcedBy() []addr.Path {
	if ch.planned == nil {
		return nil
	}
	return planjson.ReplacePaths(ch.planned.Change)
}

// keyed finds the instance of a resource that has another's keys.
type keyed struct {
	resource addr.Resource
	keys     string
}

type objectKey struct {
	address addr.Instance
	deposed string
}

// collectChanges lists the changes in address order. Where the plan failed, the
// code stands in for what it did not reach.
func (c *checker) collectChanges() {
	s := c.WholeState()
	if c.planned {
		c.Fates = facts.FromPlan(c.Normal.JSON, s, c.Code)
	} else {
		c.Fates = facts.FromCode(s, c.Code)
	}
	all := map[objectKey]*change{}
	for verb, objects := range map[action][]*state.Object{
		destroy: c.Fates.Destroyed, replace: c.Fates.Replaced, forget: c.Fates.Released, keep: c.Fates.Staying,
	} {
		for _, object := range objects {
			all[objectKey{object.Address, object.Deposed}] = &change{
				address: object.Address, deposed: object.Deposed, previous: object.Address, object: object, action: verb, reason: c.Fates.Reasons[object],
			}
		}
	}
	c.attachStored(all, s)
	if !c.planned {
		c.predict(all)
	}
	if c.Normal != nil {
		for _, planned := range c.Normal.JSON.ResourceChanges {
			addPlanned(all, planned)
		}
	}
	c.changes = slices.SortedFunc(maps.Values(all), func(a, b *change) int {
		return cmp.Or(a.address.Compare(b.address), strings.Compare(a.deposed, b.deposed))
	})
	c.index()
}

func (c *checker) attachStored(all map[objectKey]*change, s *state.State) {
	if s == nil || c.StateSource == "plan" {
		return
	}
	moves := facts.Moves(s, c.Code)
	for i := range s.Objects {
		stored := &s.Objects[i]
		if ch := cmp.Or(all[objectKey{moves[stored.Address], stored.Deposed}], all[objectKey{stored.Address, stored.Deposed}]); ch != nil {
			ch.stored, ch.previous = stored, stored.Address
		}
	}
}

func addPlanned(all map[objectKey]*change, planned *tfjson.ResourceChange) {
	address, _ := addr.ParseInstance(planned.Address) // checked when the plan was read
	key := objectKey{address, planned.DeposedKey}
	if all[key] == nil {
		all[key] = &change{address: address, deposed: planned.DeposedKey, previous: address}
	}
	ch := all[key]
	if previous, err := addr.ParseInstance(planned.PreviousAddress); err == nil {
		ch.previous = previous
	}
	ch.planned, ch.action = planned, actionOf(planned.Change.Actions)
	ch.before, _ = planned.Change.Before.(map[string]any)
	ch.after, _ = planned.Change.After.(map[string]any)
	ch.unknown, ch.sensitive = planned.Change.AfterUnknown, planned.Change.BeforeSensitive
	if ch.imported = planned.Change.Importing != nil; ch.imported {
		ch.importID, _ = ch.before["id"].(string)
	}
}

func actionOf(actions tfjson.Actions) action {
	switch {
	case actions.Replace():
		return replace
	case actions.Delete():
		return destroy
	case actions.Create():
		return create
	case actions.Read():
		return read
	case actions.Forget():
		return forget
	case actions.NoOp():
		return keep
	default:
		return update
	}
}

// index builds the look-ups, and sorts the fates anew where changes were predicted.
func (c *checker) index() {
	c.byResource, c.byKeys = map[addr.Resource][]*change{}, map[keyed]*change{}
	fates := &facts.Fates{Reasons: map[*state.Object]report.Reason{}}
	for _, ch := range c.changes {
		if ch.deposed == "" {
			resource := ch.address.Resource()
			c.byResource[resource] = append(c.byResource[resource], ch)
			c.byKeys[keyed{resource, ch.address.Keys()}] = ch
		}
		if ch.object == nil {
			continue
		}
		list := &fates.Staying
		switch ch.action {
		case destroy:
			list, ch.reason = &fates.Destroyed, cmp.Or(ch.reason, report.Unstated)
		case replace:
			list, ch.reason = &fates.Replaced, report.Replaced
		case forget:
			list = &fates.Released
		default:
		}
		*list, fates.Reasons[ch.object] = append(*list, ch.object), ch.reason
	}
	c.Fates = fates
}

// at returns the change of the current object at an address, or nil.
func (c *checker) at(instance addr.Instance) *change {
	return c.byKeys[keyed{instance.Resource(), instance.Keys()}]
}

// counterpart returns the instance of a resource that a reference from ch most
// likely reads: the only one, or the one with its keys.
func (c *checker) counterpart(ch *change, resource addr.Resource) *change {
	if same := c.byKeys[keyed{resource, ch.address.Keys()}]; same != nil {
		return same
	}
	inModule := ch.address
	inModule.Key = addr.Key{}
	if same := c.byKeys[keyed{resource, inModule.Keys()}]; same != nil {
		return same
	}
	if instances := c.byResource[resource]; len(instances) == 1 {
		return instances[0]
	}
	return nil
}
