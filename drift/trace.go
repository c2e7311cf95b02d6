package drift

import (
	"maps"
	"slices"
	"sync"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Trace lets a later run recognise a change without holding its values. An apply
// writes drift into state, after which no refresh shows it, though nobody has
// undone it.
//
// Each digest may be cut short, to give less away: it then matches by prefix.
type Trace struct {
	Address addr.Instance
	// Path is empty for an object that was deleted.
	Path addr.Path
	// Object is a digest of the object's id. It follows an object that is moved,
	// and does not follow one that is replaced.
	Object string
	// Seen holds digests of the latest values that the path has drifted to.
	Seen []string
	// Was is a digest of the value before the first change, if the code sets none.
	Was string
	// Added holds digests of the elements that such a list gained, and Removed of
	// those that it lost at the same time. If both are empty it is compared whole.
	Added, Removed []string
	// Secret makes all changes at the path sensitive. The mark may have been only on
	// the original value, which state no longer has.
	Secret bool
}

const maxSeen = 8

// typeAndID is what Trace.Object is a digest of.
func (o *object) typeAndID() any { return []any{o.address.Type, o.actual["id"]} }

// traceAt returns the trace of an earlier change at a path, or nil.
func (o *object) traceAt(path addr.Path) *Trace {
	if len(o.traces) == 0 {
		return nil
	}
	return o.traces[path.String()]
}

func (o *object) addTrace(trace Trace) *Trace {
	if o.traces == nil {
		o.traces = map[string]*Trace{}
	}
	trace.Seen, trace.Added, trace.Removed = slices.Clone(trace.Seen), slices.Clone(trace.Added), slices.Clone(trace.Removed)
	o.traces[trace.Path.String()] = &trace
	return &trace
}

// assignTraces gives each trace to its object, which may have moved since the last run.
func (c *classifier) assignTraces(traces []Trace, code *Code) {
	if len(traces) == 0 {
		return
	}
	byAddress := map[addr.Instance]*object{}
	var identified []*object
	var ids []any
	for _, o := range c.objects {
		if o.deposed == "" {
			byAddress[o.address] = o
		}
		if o.deposed == "" && o.actual["id"] != nil {
			identified, ids = append(identified, o), append(ids, o.typeAndID())
		}
	}
	byID := sync.OnceValue(func() digestIndex { return digestsOf(ids) })
	for _, trace := range traces {
		isOf := func(o *object) bool { return o != nil && o.actual != nil && matchesDigest(o.typeAndID(), trace.Object) }
		switch o := byAddress[trace.Address]; {
		case len(trace.Path) == 0 && o == nil:
			// Only a normal plan lists an object that is in the code and not in state.
			if block, _ := code.lookup(trace.Address.Resource()); block != nil && !c.planComplete {
				o = &object{address: trace.Address, declared: &declaration{resolved: true}}
				o.addTrace(trace)
				c.objects = append(c.objects, o)
			}
		case len(trace.Path) == 0 || isOf(o):
			o.addTrace(trace)
		default:
			peers := byID().find(trace.Object)
			if at := slices.IndexFunc(peers, func(d digested) bool { return identified[d.place].address.Type == trace.Address.Type }); at >= 0 {
				identified[peers[at].place].addTrace(trace)
			}
		}
	}
	slices.SortStableFunc(c.objects, func(a, b *object) int { return a.address.Compare(b.address) })
}

// updateTraces brings an object's traces up to date with its changes, and returns
// those that a later run needs.
func (o *object) updateTraces(changes []Change) (traces []Trace) {
	current := map[*Trace]bool{}
	for i, change := range changes {
		trace := o.traceAt(change.Path)
		if trace != nil {
			changes[i].Formerly, changes[i].Sensitive = trace.Address, change.Sensitive || trace.Secret
		}
		if !o.isTraceable(change) {
			continue
		}
		if trace == nil {
			trace = o.addTrace(Trace{Path: change.Path, Was: digest(change.Recorded)})
		}
		o.extendTrace(trace, change)
		current[trace] = true
	}
	for _, path := range slices.Sorted(maps.Keys(o.traces)) {
		trace := o.traces[path]
		mayMatter := o.pruneTrace(trace)
		if mayMatter || current[trace] {
			trace.Address = o.address
			traces = append(traces, *trace)
		}
	}
	return traces
}

// isTraceable reports whether a change needs a trace. Masked drift does not, as the code
// reveals it. Nor does a mere removal from an attribute that the code omits: removing a
// sibling looks the same, and a trace would excuse whoever put the element back.
func (o *object) isTraceable(change Change) bool {
	switch {
	case o.deposed != "":
		return false
	case change.Class == Unconfigured || change.Class == UnknownClass:
		_, isList := change.Actual.([]any)
		_, added := o.changedElements(change)
		return change.Remembered || len(added) > 0 || !isList && !value.IsEmpty(change.Actual)
	default:
		return change.Class == Unmasked && !change.Respelled || change.Class == Deleted || change.Contradicts != nil
	}
}

func (o *object) extendTrace(trace *Trace, change Change) {
	if change.Class == Deleted {
		*trace = Trace{}
		return
	}
	trace.Object, trace.Secret = digest(o.typeAndID()), trace.Secret || change.Sensitive
	if actual := value.Get(o.actual, change.Path); !matchesDigest(actual, trace.Seen...) {
		trace.Seen = append(trace.Seen[max(0, len(trace.Seen)-maxSeen+1):], digest(actual))
	}
	if change.Class == Unmasked {
		trace.Was, trace.Added, trace.Removed = "", nil, nil
		return
	}
	removed, added := o.changedElements(change)
	known := slices.Concat(trace.Added, trace.Removed)
	if gained := newDigests(added, known); len(gained) > 0 {
		trace.Added, trace.Removed = append(trace.Added, gained...), append(trace.Removed, newDigests(removed, known)...)
	}
}

// changedElements returns what a change took from a list and put into it.
func (o *object) changedElements(change Change) (removed, added []any) {
	before, _ := change.Recorded.([]any)
	after, _ := change.Actual.([]any)
	return value.Elements(before, after, o.shape.At(change.Path).Child(""))
}

func newDigests(elements []any, known []string) (digests []string) {
	_, unknown := splitByDigest(elements, known)
	for _, element := range unknown {
		digests = append(digests, digest(element))
	}
	return digests
}

// pruneTrace forgets the added elements that are gone from both state and reality, and
// the removed ones that are back in both. It reports whether to keep a trace that shows
// no drift now: a change that is masked, say, is drift again once the rule is deleted.
func (o *object) pruneTrace(trace *Trace) bool {
	recorded, actual := value.Get(o.recorded, trace.Path), value.Get(o.actual, trace.Path)
	switch {
	case len(trace.Path) == 0 || o.actual == nil:
		return false
	case o.omits(trace.Path) && len(trace.Added) > 0:
		before, _ := recorded.([]any)
		after, _ := actual.([]any)
		was, is := digestsOf(before), digestsOf(after)
		trace.Added = slices.DeleteFunc(trace.Added, func(sum string) bool { return !was.has(sum) && !is.has(sum) })
		trace.Removed = slices.DeleteFunc(trace.Removed, func(sum string) bool { return was.has(sum) && is.has(sum) })
		return len(trace.Added) > 0
	case o.omits(trace.Path) && trace.Was != "":
		return !matchesDigest(recorded, trace.Was) || !matchesDigest(actual, trace.Was)
	default:
		return matchesDigest(actual, trace.Seen...) && (o.orphan || o.coveringRule(trace.Path) != nil)
	}
}
