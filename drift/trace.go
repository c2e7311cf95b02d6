package drift

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Trace lets a later run recognise a change without holding its value. An apply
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
	// Value and Was are digests of the value after the change and before it.
	Value, Was string
	// Elements takes their place where some elements of a collection are foreign.
	Elements []string
}

func digest(v any) string {
	sum := sha256.Sum256([]byte(value.Canonical(v, nil)))
	return hex.EncodeToString(sum[:])
}

func matches(stored string, v any) bool { return stored != "" && strings.HasPrefix(digest(v), stored) }

func (t *Trace) holds(element any) bool {
	sum := digest(element)
	return slices.ContainsFunc(t.Elements, func(stored string) bool { return strings.HasPrefix(sum, stored) })
}

// identity is what Trace.Object is a digest of.
func (o *object) identity() any { return []any{o.address.Type, o.actual["id"]} }

// trace returns what to remember of a change, or nil. Masked drift needs no
// trace, as the code shows it. Nor is one kept of what went missing from an
// attribute that the code leaves out: a sibling that was removed looks the same.
func (o *object) trace(change Change) *Trace {
	if change.Class == Deleted {
		return &Trace{Address: o.address}
	}
	if change.Class != Unmasked && change.Class != Unconfigured && change.Class != UnknownClass && !change.Undone {
		return nil
	}
	trace := &Trace{Address: o.address, Path: change.Path, Object: digest(o.identity())}
	earlier := cmp.Or(o.traceAt(change.Path), &Trace{})
	actual := value.Get(o.actual, change.Path)
	_, isList := actual.([]any)
	switch {
	case change.Undone:
		trace.Value, trace.Was, trace.Elements = earlier.Value, earlier.Was, earlier.Elements
	case change.Class == Unmasked:
		trace.Value = digest(actual)
	case value.IsEmpty(actual):
		return nil
	case !isList:
		trace.Value, trace.Was = digest(actual), cmp.Or(earlier.Was, digest(change.Recorded))
	default:
		for _, detail := range change.Details {
			if detail.After != nil {
				trace.Elements = append(trace.Elements, digest(detail.After))
			}
		}
		if trace.Elements == nil {
			return nil
		}
	}
	return trace
}

// traceAt returns the trace of an earlier change at a path, or nil.
func (o *object) traceAt(path addr.Path) *Trace {
	at := slices.IndexFunc(o.traces, func(t Trace) bool { return len(t.Path) == len(path) && t.Path.Contains(path) })
	if at < 0 {
		return nil
	}
	return &o.traces[at]
}

func (o *object) addTrace(trace Trace) {
	if known := o.traceAt(trace.Path); known != nil {
		known.Elements = slices.Concat(known.Elements, trace.Elements)
	} else {
		o.traces = append(o.traces, trace)
	}
}

// assignTraces gives each trace to the object that it is of now.
func (c *classifier) assignTraces(traces []Trace, code *Code) {
	if len(traces) == 0 {
		return
	}
	byAddress, byType := map[addr.Instance]*object{}, map[string][]*object{}
	for _, o := range c.objects {
		if o.deposed == "" {
			byAddress[o.address], byType[o.address.Type] = o, append(byType[o.address.Type], o)
		}
	}
	for _, trace := range traces {
		isOf := func(o *object) bool { return o != nil && o.actual != nil && matches(trace.Object, o.identity()) }
		switch o := byAddress[trace.Address]; {
		case len(trace.Path) == 0 && o == nil:
			// Only a normal plan lists an object that is in the code and not in state.
			block, _ := code.lookup(trace.Address.Resource())
			c.result.NeedsNormal = c.result.NeedsNormal || block != nil && !c.planIsWhole
		case len(trace.Path) == 0 || isOf(o):
			o.addTrace(trace)
		default:
			peers := byType[trace.Address.Type]
			if at := slices.IndexFunc(peers, func(o *object) bool { return o.actual["id"] != nil && isOf(o) }); at >= 0 {
				peers[at].addTrace(trace)
			}
		}
	}
}
