package refactor

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rename"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// split cuts an address after a module or resource, with or without its key.
type split struct {
	Head, Tail string
	Module     bool
}

// splitsOf returns the cuts of an address from the widest down.
func splitsOf(instance addr.Instance) []split {
	full := instance.String()
	var cuts []split
	cut := func(withKey string, key addr.Key, module bool) {
		if key.Kind() != addr.NoKey {
			n := len(withKey) - len(key.String())
			cuts = append(cuts, split{full[:n], full[n:], module})
		}
		cuts = append(cuts, split{withKey, full[len(withKey):], module})
	}
	calls := instance.Module.Calls()
	for i, module := range rename.ModulesAround(instance.Module) {
		cut(module.String(), calls[i].Key, true)
	}
	cut(full, instance.Key, config.IsCall(instance.Resource()))
	return cuts
}

// beforeKey reports whether the head stands for all instances of a block that repeats.
func (s split) beforeKey() bool { return strings.HasPrefix(s.Tail, "[") }

// route is a move that would take one address to another.
type route struct{ From, To split }

// Move returns the route as a moved block has it.
func (r route) Move() report.Move { return report.Move{From: r.From.Head, To: r.To.Head} }

// routesOf returns them from the widest down. A module cannot move into itself.
func routesOf(from, to addr.Instance) []route {
	var found []route
	for _, a := range splitsOf(from) {
		for _, b := range splitsOf(to) {
			if a.Tail == b.Tail && a.Module == b.Module && (!a.Module || !nested(a.Head, b.Head)) {
				found = append(found, route{a, b})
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
