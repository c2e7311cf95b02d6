package events

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

// mostEvents is how many calls are kept for each entry.
const mostEvents = 3

// Search is shown the calls of all logs, on behalf of all stacks. It is safe for concurrent use,
// and its memory follows the drift and not the logs.
type Search struct {
	stacks  []*Stack
	targets []*target
	index   map[evidence.Cloud]map[string][]*target

	// mutex guards covered, and the best calls of each entry.
	mutex sync.Mutex
	// covered says of each target's scope whether the logs have any record from there.
	covered map[evidence.Scope]bool
}

// NewSearch indexes the objects of some stacks.
func NewSearch(stacks []*Stack) *Search {
	s := &Search{stacks: stacks, index: map[evidence.Cloud]map[string][]*target{}, covered: map[evidence.Scope]bool{}}
	for _, stack := range stacks {
		for _, e := range stack.entries {
			if e.target != nil && e.target.entries[0] == e {
				s.addTarget(e.target)
			}
		}
	}
	return s
}

func (s *Search) addTarget(t *target) {
	at := t.scope()
	s.targets, s.covered[at] = append(s.targets, t), false
	if s.index[at.Cloud] == nil {
		s.index[at.Cloud] = map[string][]*target{}
	}
	for _, key := range t.keys() {
		s.index[at.Cloud][key] = append(s.index[at.Cloud][key], t)
	}
}

// IsEmpty reports whether no log could have anything on these stacks.
func (s *Search) IsEmpty() bool { return len(s.targets) == 0 }

// Wants reports whether a text in a record may name an object with drift.
func (s *Search) Wants(cloud evidence.Cloud, text []byte) bool {
	index := s.index[cloud]
	switch {
	case index == nil:
		return false
	case cloud == evidence.AWS: // every string of every request gets here, so this does not allocate
		return index[trimAWS(string(text))] != nil
	default:
		return slices.ContainsFunc(lookUp(cloud, string(text)), func(key string) bool { return index[key] != nil })
	}
}

// Saw notes that the logs have a record from somewhere.
func (s *Search) Saw(at evidence.Scope) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, account := range []string{at.Account, ""} {
		for _, region := range []string{at.Region, ""} {
			wider := evidence.Scope{Cloud: at.Cloud, Account: account, Region: region}
			if _, isWanted := s.covered[wider]; isWanted {
				s.covered[wider] = true
			}
		}
	}
}

// Add holds a call against the drift of each object that it names.
func (s *Search) Add(recorded *evidence.Call) {
	c := newCall(recorded)
	for t := range s.named(c) {
		if !t.until.IsZero() && c.Time.Truncate(time.Second).After(t.until) {
			continue
		}
		r := t.relation(c)
		if r == unrelated {
			continue
		}
		for _, e := range t.entries {
			s.keep(e, c, e.change.fit(c, r))
		}
	}
}

func (s *Search) named(c *call) map[*target]bool {
	texts := slices.Clone(c.Resources)
	if c.Cloud == evidence.AWS {
		for _, p := range c.parameters {
			texts = append(texts, p.text)
		}
	}
	targets := map[*target]bool{}
	for _, text := range texts {
		for _, key := range lookUp(c.Cloud, text) {
			for _, t := range s.index[c.Cloud][key] {
				targets[t] = true
			}
		}
	}
	return targets
}

// candidate is a call that may have made a change, without its parameters.
type candidate struct {
	report.Event
	id  string
	fit fit
}

// compare puts the likelier first. Terraform's own call is more often the one that set the
// value which has drifted. The order is total, so that of the files does not matter.
func (a candidate) compare(b candidate) int {
	byTerraform := func(c candidate) int {
		if c.Via == evidence.ViaTerraform {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(b.fit, a.fit), byTerraform(a)-byTerraform(b), b.Time.Compare(a.Time),
		strings.Compare(a.Actor, b.Actor), strings.Compare(a.Action, b.Action), strings.Compare(a.Source, b.Source), strings.Compare(a.Via, b.Via))
}

// repeats reports whether two candidates are one call, or read as one.
func (a candidate) repeats(b candidate) bool {
	return a.id != "" && a.id == b.id || a.Time.Equal(b.Time) && a.Actor == b.Actor && a.Action == b.Action && a.Source == b.Source
}

func (s *Search) keep(e *entry, c *call, f fit) {
	if f == noFit {
		return
	}
	found := candidate{Event: report.Event{Time: c.Time, Actor: c.Actor, Action: c.Action, Source: c.Source, Via: c.Via}, id: c.ID, fit: f}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	at := slices.IndexFunc(e.best, found.repeats)
	switch {
	case at < 0:
		e.best = append(e.best, found)
	case found.compare(e.best[at]) < 0:
		e.best[at] = found
	}
	slices.SortFunc(e.best, candidate.compare)
	e.best = e.best[:min(len(e.best), mostEvents)]
}

// Lookups returns the regions whose event history has the calls on the objects in AWS.
func (s *Search) Lookups() (lookups []evidence.Lookup) {
	until := map[string]time.Time{}
	for _, t := range s.targets {
		o, isAWS := t.object.(*awsObject)
		if !isAWS {
			continue
		}
		latest, isKnown := until[o.askIn]
		if !isKnown || t.until.IsZero() || !latest.IsZero() && t.until.After(latest) {
			until[o.askIn] = t.until
		}
	}
	for _, region := range slices.Sorted(maps.Keys(until)) {
		lookups = append(lookups, evidence.Lookup{Region: region, Until: until[region]})
	}
	return lookups
}

// Unexplained returns the identifiers of the objects in a region for which a call from before a time may yet be the likeliest.
func (s *Search) Unexplained(region string, before time.Time) (identifiers []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	isOpen := func(e *entry) bool {
		return len(e.best) == 0 || e.best[0].fit < fitsValue || e.best[0].Via == evidence.ViaTerraform || e.best[0].Time.Before(before)
	}
	for _, t := range s.targets {
		o, isAWS := t.object.(*awsObject)
		if isAWS && o.askIn == region && slices.ContainsFunc(t.entries, isOpen) {
			identifiers = append(identifiers, o.keys()...)
		}
	}
	return identifiers
}
