package refactor

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// split cuts an address after a module or resource, with or without its key.
type split struct {
	Head, Tail string
	Module     bool
	// in is the module that Head names or lies in.
	in addr.Module
}

// splitsOf returns the cuts of an address from the widest down.
func splitsOf(instance addr.Instance) []split {
	full := instance.String()
	var cuts []split
	cut := func(withKey string, key addr.Key, module bool, in addr.Module) {
		if key.Kind() != addr.NoKey {
			n := len(withKey) - len(key.String())
			cuts = append(cuts, split{full[:n], full[n:], module, in})
		}
		cuts = append(cuts, split{withKey, full[len(withKey):], module, in})
	}
	calls := instance.Module.Calls()
	for i, module := range instance.Module.Ancestry() {
		cut(module.String(), calls[i].Key, true, module.Module())
	}
	if resource := instance.Resource(); config.IsCall(resource) {
		cut(full, instance.Key, true, resource.Module.Child(resource.Name))
	} else {
		cut(full, instance.Key, false, resource.Module)
	}
	return cuts
}

// beforeKey reports whether the head stands for all instances of a block that repeats.
func (s split) beforeKey() bool { return strings.HasPrefix(s.Tail, "[") }

// route is a move that would take one address to another.
type route struct{ From, To split }

// Move returns the route as a moved block has it.
func (r route) Move() report.Move { return report.Move{From: r.From.Head, To: r.To.Head} }

// routesOf returns them from the widest down. A module cannot move into itself.
func routesOf(from, to addr.Instance) (found []route) {
	// Tails get shorter from one cut to the next.
	targets := splitsOf(to)
	for _, a := range splitsOf(from) {
		for len(targets[0].Tail) > len(a.Tail) {
			targets = targets[1:]
		}
		if b := targets[0]; a.Tail == b.Tail && a.Module == b.Module && (!a.Module || !nested(a.in, b.in)) {
			found = append(found, route{a, b})
		}
	}
	return found
}

func nested(a, b addr.Module) bool { return a != b && (a.Contains(b) || b.Contains(a)) }
