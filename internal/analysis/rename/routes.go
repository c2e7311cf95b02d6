package rename

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Split cuts an address after a module or resource, with or without its key.
type Split struct {
	Head, Tail string
	Module     bool
}

// Splits returns the cuts of an address from the widest down.
func Splits(instance addr.Instance) []Split {
	full := instance.String()
	var cuts []Split
	cut := func(withKey string, key addr.Key, module bool) {
		if key.Kind() != addr.NoKey {
			n := len(withKey) - len(key.String())
			cuts = append(cuts, Split{full[:n], full[n:], module})
		}
		cuts = append(cuts, Split{withKey, full[len(withKey):], module})
	}
	calls := instance.Module.Calls()
	for i, module := range ModulesAround(instance.Module) {
		cut(module.String(), calls[i].Key, true)
	}
	cut(full, instance.Key, false)
	return cuts
}

// BeforeKey reports whether the head stands for all instances of a block that repeats.
func (s Split) BeforeKey() bool { return strings.HasPrefix(s.Tail, "[") }

// Route is a move that would take one address to another.
type Route struct{ From, To Split }

// Move returns the route as a moved block has it.
func (r Route) Move() report.Move { return report.Move{From: r.From.Head, To: r.To.Head} }

// Routes returns them from the widest down. A module cannot move into itself.
func Routes(from, to addr.Instance) []Route {
	var found []Route
	for _, a := range Splits(from) {
		for _, b := range Splits(to) {
			if a.Tail == b.Tail && a.Module == b.Module && (!a.Module || !nested(a.Head, b.Head)) {
				found = append(found, Route{a, b})
			}
		}
	}
	return found
}

func nested(a, b string) bool {
	outer, _ := addr.ParseModuleInstance(a)
	inner, _ := addr.ParseModuleInstance(b)
	return outer.Module() != inner.Module() && (outer.Module().Contains(inner.Module()) || inner.Module().Contains(outer.Module()))
}
