package history

import (
	"slices"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// trace is the stored form of a [drift.Trace].
type trace struct {
	place
	Object  string   `json:"object,omitempty"`
	Seen    []string `json:"seen,omitempty"`
	Was     string   `json:"was,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Secret  bool     `json:"secret,omitempty"`
}

func newTrace(t drift.Trace, at place, secret bool) trace {
	cutAll := func(digests []string) (short []string) {
		for _, digest := range digests {
			short = append(short, cut(digest, secret))
		}
		return short
	}
	stored := trace{place: at, Object: cut(t.Object, false), Seen: cutAll(t.Seen), Was: cut(t.Was, secret), Secret: secret}
	if !secret { // with so few digits, elements would pass for each other
		stored.Added, stored.Removed = cutAll(t.Added), cutAll(t.Removed)
	}
	return stored
}

// keepTraces takes in the traces of this run. Where it did not see every
// object, it keeps the earlier ones on which it has no news.
func (e *entry) keepTraces() {
	sawAll, traced := e.refreshed && len(e.stack.Errors) == 0, map[place]bool{}
	for _, t := range e.newTraces {
		traced[t.place] = true
	}
	e.Traces = slices.Concat(e.newTraces, slices.DeleteFunc(e.Traces, func(old trace) bool { return sawAll || traced[old.place] }))
}

// Traces returns those that the last run left of a stack, at their true places.
func (s *Store) Traces(e *evidence.Stack) (traces []drift.Trace) {
	for _, t := range s.peek(&report.Stack{Name: e.Name, Path: e.Path, Workspace: e.Workspace}).Traces {
		at := t.resolve(e)
		address, err := addr.ParseInstance(at.Address)
		var path addr.Path
		if err == nil && at.Path != "" {
			path, err = addr.ParsePath(at.Path)
		}
		if err == nil { // a name that was withheld in part may not parse
			traces = append(traces, drift.Trace{Address: address, Path: path, Object: t.Object, Seen: t.Seen, Was: t.Was, Added: t.Added, Removed: t.Removed, Secret: t.Secret})
		}
	}
	return traces
}

// resolve returns the one place among the refreshed objects that a withheld one can
// stand for. If there is none or several, the digest of the object's id may still find it.
func (p place) resolve(e *evidence.Stack) report.Place {
	var found []report.Place
	if plan := e.FullestPlan(); plan != nil && p.withheld() {
		steps, _ := addr.ParsePath(p.Path) // "" is the whole object
		address := patternOf(p.Address)
		for object := range planjson.Prior(plan.JSON) {
			if !address.fits(object.Address) {
				continue
			}
			for _, path := range pathsLike(steps, 0, object.AttributeValues) {
				if at := (report.Place{Address: object.Address, Path: path.String()}); p.mayBe(at) {
					found = append(found, at)
				}
			}
		}
	}
	if len(found) != 1 {
		return report.Place{Address: p.Address, Path: p.Path}
	}
	return found[0]
}

// pathsLike puts each key that fits in place of the withheld ones, from a step of the path on.
func pathsLike(path addr.Path, from int, attributes map[string]any) (paths []addr.Path) {
	for i := from; i < len(path); i++ {
		field, _ := path[i].Field()
		withheld := patternOf(field)
		if len(withheld) == 1 {
			continue
		}
		members, _ := value.Get(attributes, path[:i]).(map[string]any)
		for name := range members {
			if withheld.fits(name) {
				paths = append(paths, pathsLike(slices.Concat(path[:i].Key(addr.StringKey(name)), path[i+1:]), i+1, attributes)...)
			}
		}
		return paths
	}
	return []addr.Path{path}
}
