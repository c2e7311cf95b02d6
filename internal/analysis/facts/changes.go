package facts

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/sys/gcpace"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

// Changes holds a change for each object that is in state, the plan or the code.
type Changes struct {
	// All is in address order.
	All []*Change
	// Outcome takes in the predictions too.
	Outcome *Outcome
	// Waves holds the wave of each object that is destroyed or replaced.
	Waves map[*state.Object]int
	// Unexpanded lists the resources whose count or for_each had to be evaluated
	// from the HCL and could not be, and Unnamed the counted ones whose names could not.
	Unexpanded, Unnamed []addr.Resource
	// Cascades groups the replacements by the change that sets them off.
	Cascades func() [][]Link

	byResource map[addr.Resource][]*Change
	// byKeys caches [Changes.withKeys].
	byKeys map[addr.Resource]map[string]*Change
}

type objectKey struct {
	address addr.Instance
	deposed string
}

// changeSet gathers changes. The list keeps the instances of a resource together, as state and the code do.
type changeSet struct {
	list []*Change
	// byHash takes a quarter of the memory that the keys themselves would.
	byHash map[uint64][]*Change
	seed   maphash.Seed
}

func (s *changeSet) add(ch *Change) {
	if earlier := s.at(ch.Address, ch.Deposed); earlier != nil { // a state can list an address twice
		*earlier = *ch
		return
	}
	hash := maphash.Comparable(s.seed, objectKey{ch.Address, ch.Deposed})
	s.list, s.byHash[hash] = append(s.list, ch), append(s.byHash[hash], ch)
}

func (s *changeSet) at(address addr.Instance, deposed string) *Change {
	for _, ch := range s.byHash[maphash.Comparable(s.seed, objectKey{address, deposed})] {
		if ch.Address == address && ch.Deposed == deposed {
			return ch
		}
	}
	return nil
}

// heldPerChange is roughly the size of a change, with its places in the indexes that are made of it.
const heldPerChange = 1100

// collectChanges lets the code stand in for what a failed plan did not reach.
func (f *Facts) collectChanges() *Changes {
	outcome := f.Outcome()
	objects := len(outcome.Staying) + len(outcome.Reasons)
	hold := gcpace.Holder(outcome)
	hold(objects * heldPerChange)
	all := &changeSet{byHash: make(map[uint64][]*Change, objects), seed: maphash.MakeSeed()}
	for _, action := range []planjson.Action{planjson.Destroy, planjson.Replace, planjson.Forget, planjson.NoOp} {
		for _, object := range *outcome.list(action) {
			all.add(&Change{
				Address: object.Address, Deposed: object.Deposed, Previous: object.Address, Object: object, Action: action, Reason: outcome.Reasons[object],
			})
		}
	}
	c := &Changes{}
	if !f.Planned() {
		f.attachStored(all)
		c.Unexpanded, c.Unnamed = f.predict(all)
	}
	if f.Normal != nil {
		for _, planned := range f.Normal.JSON.ResourceChanges {
			addPlanned(all, planned)
		}
	}
	if f.Planned() {
		f.attachStored(all)
	}
	c.All = all.list
	slices.SortFunc(c.All, func(a, b *Change) int {
		return cmp.Or(a.Address.Compare(b.Address), strings.Compare(a.Deposed, b.Deposed))
	})
	c.index()
	c.Cascades = sync.OnceValue(f.cascades)
	return c
}

func (f *Facts) attachStored(all *changeSet) {
	s := f.WholeState()
	if s == nil || f.StateSource == "plan" {
		return
	}
	decoder := newAttributeDecoder(f.Stack, s)
	for i := range s.Objects {
		stored := &s.Objects[i]
		if ch := cmp.Or(all.at(f.moves()[stored.Address], stored.Deposed), all.at(stored.Address, stored.Deposed)); ch != nil {
			ch.Stored, ch.stored = stored, storedAttributes{decoder, i}
			if ch.Planned == nil || ch.Planned.PreviousAddress == "" {
				ch.Previous = stored.Address
			}
		}
	}
}

func addPlanned(all *changeSet, planned *tfjson.ResourceChange) {
	address, _ := addr.ParseInstance(planned.Address) // checked when the plan was read
	ch := all.at(address, planned.DeposedKey)
	if ch == nil {
		ch = &Change{Address: address, Deposed: planned.DeposedKey, Previous: address}
		all.add(ch)
	}
	if previous, err := addr.ParseInstance(planned.PreviousAddress); err == nil {
		ch.Previous = previous
	}
	ch.Planned, ch.Action, ch.Imported = planned, planjson.ActionOf(planned.Change), planned.Change.Importing != nil
	ch.Before, _ = planned.Change.Before.(map[string]any)
	ch.After, _ = planned.Change.After.(map[string]any)
	ch.Unknown, ch.Sensitive = planned.Change.AfterUnknown, planned.Change.BeforeSensitive
	if ch.Imported {
		ch.ImportID, _ = ch.Before["id"].(string)
	}
}

func (c *Changes) index() {
	c.byResource, c.byKeys = map[addr.Resource][]*Change{}, map[addr.Resource]map[string]*Change{}
	c.Outcome, c.Waves = newOutcome(), map[*state.Object]int{}
	for _, ch := range c.All {
		if ch.Deposed == "" {
			resource := ch.Address.Resource()
			c.byResource[resource] = append(c.byResource[resource], ch)
		}
		if ch.Object != nil {
			ch.Reason = c.Outcome.add(ch.Action, ch.Object, ch.Reason)
		}
	}
	for _, step := range order.Destroy(append(c.Outcome.Gone(), c.Outcome.Replaced...)) {
		c.Waves[step.Object] = step.Wave
	}
}

// At returns the change of the current object at an address, or nil.
func (c *Changes) At(instance addr.Instance) *Change {
	return c.withKeys(instance.Resource(), instance.Keys())
}

// withKeys returns the instance of a resource that has these keys, or nil. It
// indexes a resource when it is first asked about, as most never are.
func (c *Changes) withKeys(resource addr.Resource, keys string) *Change {
	if c.byKeys[resource] == nil {
		c.byKeys[resource] = map[string]*Change{}
		for _, ch := range c.byResource[resource] {
			c.byKeys[resource][ch.Address.Keys()] = ch
		}
	}
	return c.byKeys[resource][keys]
}

// Instances returns the changes of a resource's current objects.
func (c *Changes) Instances(resource addr.Resource) []*Change { return c.byResource[resource] }

// Counterpart returns the instance of a resource that a reference from ch most
// likely reads: the only one, or the one with its keys.
func (c *Changes) Counterpart(ch *Change, resource addr.Resource) *Change {
	if same := c.withKeys(resource, ch.Address.Keys()); same != nil {
		return same
	}
	inModule := ch.Address
	inModule.Key = addr.Key{}
	if same := c.withKeys(resource, inModule.Keys()); same != nil {
		return same
	}
	if instances := c.byResource[resource]; len(instances) == 1 {
		return instances[0]
	}
	return nil
}
