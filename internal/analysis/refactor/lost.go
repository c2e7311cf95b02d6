package refactor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

var lostDestroyOrder = report.Define(report.Rule{
	ID: "lost-destroy-order", Severity: report.Error,
	Summary: "Two objects are destroyed, one uses the other, and state no longer records it.",
	Why: "`state mv` erases the recorded dependencies of every dependent, and a moved block leaves them naming the old " +
		"address. Terraform then destroys both at once, the network with the machine still in it.",
	Fix: "Destroy the dependent first with -target, or apply the move and the deletion as two changes.",
})

func init() { register(80, checker.lostOrder) }

// doomed indexes the objects that are destroyed.
type doomed struct {
	byResource map[addr.Resource][]*facts.Change
	// current holds all by their address, and moved those that a moved block
	// took to another resource by their address before it.
	current, moved instances
	byID           map[string][]*facts.Change
}

// use is a sign that one destroyed object needs another.
type use struct {
	of  *facts.Change
	how string
}

// lostOrder leaves out what is only renamed, as the fix for that ends its destroy.
func (c checker) lostOrder() {
	d := doomed{map[addr.Resource][]*facts.Change{}, instances{}, instances{}, map[string][]*facts.Change{}}
	var all []*facts.Change
	for _, ch := range c.Changes().All {
		if !ch.Action.Destroys() || ch.Object == nil || ch.Deposed != "" || c.Renames().Explained[ch] {
			continue
		}
		all = append(all, ch)
		resource := ch.Address.Resource()
		d.byResource[resource] = append(d.byResource[resource], ch)
		d.current.add(ch.Address, ch)
		if ch.Previous.Resource() != resource {
			d.moved.add(ch.Previous, ch)
		}
		for _, name := range []string{"id", "arn"} {
			if id, _ := ch.Before[name].(string); id != "" && !timestamp.MatchString(id) && (name == "id" || id != ch.Before["id"]) {
				d.byID[id] = append(d.byID[id], ch)
			}
		}
	}
	reported := map[[2]addr.Resource]bool{}
	for _, user := range all {
		for _, u := range slices.Concat(d.movedAway(user), c.heldIDs(user, d), c.baseUses(user, d)) {
			pair := [2]addr.Resource{user.Address.Resource(), u.of.Address.Resource()}
			if pair[0] == pair[1] || reported[pair] || d.orders(user, u.of) || d.orders(u.of, user) {
				continue
			}
			reported[pair] = true
			finding := c.Report(lostDestroyOrder, user.String(), c.position(user, ""),
				"It uses %s (%s), but state does not record that. The apply destroys both, and %s does not wait for it.", u.of, u.how, u.of)
			finding.Related = []string{u.of.String()}
			finding.Fix = "Destroy it first, then apply the rest:\n" + c.command("destroy -target", user.String())
		}
	}
}

// instances finds, for a resource, one that an object can use.
type instances map[within]*facts.Change

// within is a resource, as far as it lies in one module instance.
type within struct {
	resource addr.Resource
	module   addr.ModuleInstance
}

func (x instances) add(address addr.Instance, ch *facts.Change) {
	for _, module := range append(address.Module.Ancestry(), addr.ModuleInstance{}) {
		if key := (within{address.Resource(), module}); x[key] == nil {
			x[key] = ch
		}
	}
}

// nearest passes over those in other instances of a module that the user lies in.
func (x instances) nearest(user addr.Instance, resource addr.Resource) *facts.Change {
	var shared addr.ModuleInstance
	for _, module := range user.Module.Ancestry() {
		if module.Module().Contains(resource.Module) {
			shared = module
		}
	}
	return x[within{resource, shared}]
}

// movedAway finds recorded dependencies that a moved block has left dangling.
func (d doomed) movedAway(user *facts.Change) (uses []use) {
	if len(d.moved) == 0 {
		return nil
	}
	for _, dependency := range user.Object.Dependencies {
		if moved := d.moved.nearest(user.Previous, *dependency); moved != nil {
			uses = append(uses, use{moved, fmt.Sprintf("its dependency still names the old address %s", dependency)})
		}
	}
	return uses
}

// Objects that are made together share their timestamps.
var timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d)`)

func isTag(path addr.Path) bool {
	return slices.ContainsFunc(path, func(step addr.Step) bool {
		name, _ := step.Field()
		return facts.Tagging.MatchString(name)
	})
}

// heldIDs finds the ids of destroyed objects among an object's attributes.
func (c checker) heldIDs(user *facts.Change, d doomed) (uses []use) {
	value.Leaves(user.Before, func(path addr.Path, leaf any) {
		text, _ := leaf.(string)
		attribute := value.LastName(path[:1])
		if text == "" || slices.Contains([]string{"id", "arn", "name"}, attribute) {
			return
		}
		// Several objects share an id where they are subresources of one; the first is the thing itself.
		owners := d.byID[text]
		if len(owners) == 0 || len(owners) > 32 || isTag(path) || slices.ContainsFunc(owners, func(owner *facts.Change) bool { return owner != user && records(user, owner) }) {
			return
		}
		owner := slices.MinFunc(owners, func(a, b *facts.Change) int { return len(a.Address.Type) - len(b.Address.Type) })
		sameKind := owner.Address.Type == user.Address.Type && text == user.Before["id"]
		if !sameKind && namesObject(value.LastName(path), text, owner.Address.Type) && c.mayRefer(user, attribute, owner) {
			uses = append(uses, use{owner, attribute + " holds its id"})
		}
	})
	return uses
}

// mayRefer is false where a block of the user is at hand, and none has a reference
// that could have brought it the owner's id. The owner's address proves nothing,
// as state mv has changed it.
func (c checker) mayRefer(user *facts.Change, attribute string, owner *facts.Change) bool {
	atBase, _ := c.BaseBlock(user)
	atHand := false
	for block, code := range map[*config.Resource]*config.Tree{atBase: c.Base, c.Block(user.Address.Resource()): c.Code} {
		if block == nil {
			continue
		}
		// A reference cannot be followed through a module that is not loaded.
		atHand = true
		if len(code.Unloaded) > 0 || slices.ContainsFunc(code.Dependencies(block.Address), func(d config.Dependency) bool {
			return d.Argument == attribute || d.On.Type == owner.Address.Type
		}) {
			return true
		}
	}
	return !atHand
}

// namesObject reports whether a text that equals an object's id is meant as that.
// An id that is a plain word may be there by chance, unless the attribute says so.
func namesObject(attribute, id, typeName string) bool {
	words := strings.Split(attribute, "_")
	last := strings.TrimSuffix(words[len(words)-1], "s")
	return last == "id" || last == "arn" || strings.HasSuffix(typeName, "_"+last) || len(id) >= 7 && strings.ContainsAny(id, "0123456789-/:")
}

// baseUses finds what the object's block depended on at the base revision.
func (c checker) baseUses(user *facts.Change, d doomed) (uses []use) {
	block, _ := c.BaseBlock(user)
	if block == nil || user.Action != planjson.Destroy {
		return nil
	}
	for _, dependency := range c.Base.Dependencies(block.Address) {
		if used := cmp.Or(d.current.nearest(user.Address, dependency.On), d.moved.nearest(user.Previous, dependency.On)); used != nil {
			uses = append(uses, use{used, fmt.Sprintf("%s at %s in %s", viaWords[dependency.Via], dependency.Pos, c.BaseName)})
		}
	}
	return uses
}

func records(user, used *facts.Change) bool {
	resource := used.Address.Resource()
	return slices.ContainsFunc(user.Object.Dependencies, func(dependency *addr.Resource) bool { return *dependency == resource })
}

// orders reports whether recorded dependencies lead from one object to another,
// directly or through others that are destroyed.
func (d doomed) orders(user, used *facts.Change) bool {
	seen := map[addr.Resource]bool{}
	for queue := []*facts.Change{user}; len(queue) > 0; queue = queue[1:] {
		if records(queue[0], used) {
			return true
		}
		for _, dependency := range queue[0].Object.Dependencies {
			if instances := d.byResource[*dependency]; len(instances) > 0 && !seen[*dependency] {
				seen[*dependency], queue = true, append(queue, instances[0])
			}
		}
	}
	return false
}
