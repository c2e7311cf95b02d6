package rename

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// The questions that the table in evidence.go asks of a candidate.

func (c *candidate) isSelf() bool { return c.old.Change == c.new.Change }

func (c *candidate) isMove() bool { return !c.isSelf() }

func (c *candidate) keepsLabel() bool {
	return c.old.Address.Name == c.new.Address.Name && c.old.Address.Key == c.new.Address.Key
}

func (c *candidate) isNamed() bool { return slices.Contains(c.agreed, c.old.identifier) }

func (c *candidate) keepsNameTag() bool {
	tag, asked := value.Get(c.old.recorded["tags"], nameTag), c.new.arguments["tags"]
	return tag != nil && asked != nil && value.Equal(tag, value.Get(asked.value, nameTag), nil)
}

func (c *candidate) isExact() bool {
	return c.sameBlock || len(c.cosmetic) == 0 && c.isExactButForCosmetics()
}

// isExactButForCosmetics wants more arguments that agree than are open, or else none on either side.
func (c *candidate) isExactButForCosmetics() bool {
	switch {
	case c.sameBlock:
		return true
	case len(c.differing) > 0 || slices.Contains(c.open, c.old.identifier):
		return false
	case len(c.agreed)+len(c.open)+len(c.cosmetic) > 0:
		return len(c.agreed) > len(c.open)
	}
	for name, attribute := range c.old.recorded {
		if name != "id" && !value.IsZero(attribute) && c.new.arguments[name] == nil {
			return false
		}
	}
	return c.new.block != nil || c.keepsLabel()
}

// isCarried reports whether a named object makes the same move between modules, and so takes this one along.
func (c *candidate) isCarried() bool { return c.keepsLabel() && c.around.carries(c) }

// setting matches the types of which a parent has one at most, such as aws_s3_bucket_logging.
var setting = regexp.MustCompile(`_(?:acl|block|configuration|controls|logging|notification|policy|settings|versioning)$`)

func (c *candidate) isSameSetting() bool {
	typeName := c.new.Address.Type
	return c.old.identifier == "" && setting.MatchString(typeName) && slices.ContainsFunc(c.References(c.new.Address.Resource()), func(d config.Dependency) bool {
		return strings.HasPrefix(typeName, d.On.Type+"_") && strings.HasSuffix(d.On.Type, "_"+strings.TrimSuffix(d.Argument, "_id")) && slices.Contains(c.agreed, d.Argument)
	})
}

func (c *candidate) isAlone() bool { return c.isMove() && !c.isCarried() }

// isInferred reports whether no name ties a destroy to a create.
func (c *candidate) isInferred() bool {
	return c.old.Action == planjson.Destroy && c.new.Action == planjson.Create && !c.isNamed()
}

func (c *candidate) isLookAlike() bool { return c.around != nil && c.isInferred() && !c.isCarried() }

// isAdrift leaves out what an argument ties to an object that exists, as a subnet to
// its network, and what an argument tells from all others as a name would.
func (c *candidate) isAdrift() bool {
	return c.isLookAlike() && c.reads(c.agreed)&(stays|moves) == 0 && !c.keepsNameTag() && !slices.ContainsFunc(c.agreed, func(name string) bool {
		_, isText := c.old.recorded[name].(string)
		return isText && c.isLikeAName(c.old.Address.Type, name)
	})
}

// reads returns what becomes of the objects that some arguments refer to.
func (c *candidate) reads(names []string) (all fates) {
	for _, name := range names {
		if a := c.new.arguments[name]; a != nil {
			all |= a.reads
		}
	}
	return all
}

// changesAccount is false where the old configuration is not at hand to compare.
func (c *candidate) changesAccount() bool {
	s := c.SwitchOfProvider(c.old.Change, c.new.Address)
	return s != nil && !s.From.Is(s.To) && len(s.Settings) > 0
}

func (c *candidate) changesName() bool {
	return slices.ContainsFunc(c.differing, func(name string) bool { return name == c.old.identifier || name == "name_prefix" })
}

// A plain name is unique only within what an object lies in. A region says what
// that is, and so does a parent where it refers to a managed resource.
var (
	region = regexp.MustCompile(`^(?:region|location|namespace|project)$`)
	parent = regexp.MustCompile(`_(?:id|arn|name)$|^(?:zone|role|cluster)$`)
)

func (c *candidate) isScope(name string) bool {
	return region.MatchString(name) || parent.MatchString(name) && c.reads([]string{name}) != 0 ||
		name == "source" && config.IsCall(c.new.Address.Resource())
}

// isWrapped reports whether a block only moves into a module or out of one. Two calls
// of one module share their labels and literals anyway, so there those prove nothing.
func (c *candidate) isWrapped() bool {
	return c.keepsLabel() && len(c.old.Address.Module.Calls()) != len(c.new.Address.Module.Calls())
}

func (c *candidate) changesParent() bool {
	if c.isNamed() && (c.old.identifier != "name" || c.isWrapped()) && !config.IsCall(c.new.Address.Resource()) {
		return false
	}
	return slices.ContainsFunc(c.differing, func(name string) bool {
		wasSet := !value.IsEmpty(c.old.recorded[name]) || c.old.base != nil && c.old.base.Arguments[name] != ""
		return wasSet && (c.isScope(name) || !c.isNamed() && c.reads([]string{name}) == begins)
	})
}

// isOnlyAnEdit doubts a handover. One of nameless objects must follow another, or be
// part of a full swap: two counters that go from 1 to 2 and from 2 to 3 are no rename.
func (c *candidate) isOnlyAnEdit() bool {
	isReplaced := func(ch *facts.Change) bool { return ch.Action != planjson.Update && ch.Action != planjson.NoOp }
	switch {
	case !IsHandover(c.old.Change, c.new.Change):
		return false
	case !c.isExact() && !c.isNamed():
		return true
	case c.isExact() && c.reads(c.agreed)&handedOver != 0:
		return false
	case c.isNamed():
		return !c.fitsBetter()
	}
	return len(c.open) > 0 || !isReplaced(c.old.Change) || !isReplaced(c.new.Change) || !c.around.closesRing(c)
}

// fitsBetter reports whether a pair has more in common than either of its addresses
// has with its own object. If not, only the name is passed on, as in a cutover.
func (c *candidate) fitsBetter() bool {
	// What a reference reads may yet change hands.
	distance := func(old *source, t *target) (n int) {
		compared := compare(old, t)
		for _, name := range slices.Concat(compared.differing, compared.cosmetic) {
			if name == old.identifier || t.arguments[name] == nil || t.arguments[name].reads == 0 {
				n++
			}
		}
		return n
	}
	across := distance(c.old, c.new)
	// Without the code a reference looks like any argument, so a tie goes to the rename.
	if c.new.block == nil {
		across--
	}
	passesItsName := func(old *source, t *target) bool {
		return !slices.Contains(compare(old, t).agreed, old.identifier) && distance(old, t) > across
	}
	return (!c.new.InUse() || passesItsName(c.sources.read(c.new.Change), c.new)) && (!c.old.InUse() || passesItsName(c.old, c.target(c.old.Change)))
}

// swapsKey holds where nothing shows that a for_each key was renamed. Arguments that
// an instance which stays has too, such as the length of a password, do not.
func (c *candidate) swapsKey() bool {
	if !isKeySwap(c.old.Address, c.new.Address) || c.around.carriesKey(c) || c.around.sharedUsers(c)&(stays|moves) != 0 || c.reads(c.agreed)&moves != 0 {
		return false
	}
	instances := c.before.byResource[c.old.Address.Resource()]
	other := instances[0]
	if other == c.old.Change {
		other = instances[len(instances)-1]
	}
	isCommon := other != c.old.Change && signature(c.Recorded(other), c.agreed) == signature(c.old.recorded, c.agreed)
	return len(c.agreed) == 0 || isCommon || c.changesCompany()
}

// changesProvisioners compares what state does not hold, and is all that a null_resource is for.
func (c *candidate) changesProvisioners() bool {
	return c.changesBlock() && c.old.base != nil && c.old.base.Provisioners != c.new.digests.Provisioners
}

func (c *candidate) hasUnseenProvisioner() bool {
	return c.old.base == nil && c.new.block != nil && c.new.block.HasProvisioners() && len(c.agreed) == 0 && c.old.Address.Name != c.new.Address.Name
}

func (c *candidate) changesBlock() bool { return c.old.Address.Resource() != c.new.Address.Resource() }

// changesCompany reports whether each lies in a module of its own, whose named objects all go, or are all new.
func (c *candidate) changesCompany() bool {
	only := func(ch, other addr.Instance, fate fates) bool {
		own, others := ch.Module.Ancestry(), other.Module.Ancestry()
		for len(own) > 0 && len(others) > 0 && own[0] == others[0] {
			own, others = own[1:], others[1:]
		}
		return slices.ContainsFunc(own, func(module addr.ModuleInstance) bool { return c.around.named[module] == fate })
	}
	return only(c.old.Address, c.new.Address, ceases) && only(c.new.Address, c.old.Address, begins)
}

// isStillDeclared lets one key be taken out into a block of its own, if an object that exists uses it.
func (c *candidate) isStillDeclared() bool {
	from := c.old.Address.Resource()
	return c.changesBlock() && c.Block(from) != nil &&
		(c.after.byResource[from] == nil || c.around.wantedBy[c.new.Address.Resource()]&(stays|moves) == 0)
}

func (c *candidate) wereBothDeclared() bool {
	to := c.new.Address.Resource()
	return c.changesBlock() && c.old.base != nil && c.Base.Resource(to) != nil && c.before.byResource[to] == nil
}

// servesOthers reports whether the old object had users, and the created one has only new ones.
func (c *candidate) servesOthers() bool {
	// Without all of the code, some users go unseen.
	if !c.changesBlock() || c.Code == nil || len(c.Code.Unloaded) > 0 && !c.CodeOnly {
		return false
	}
	before, after := c.around.usedBy[c.old.Previous.Resource()], c.around.wantedBy[c.new.Address.Resource()]
	return before&(stays|moves|ceases) != 0 && after&(stays|moves) == 0 && after&begins != 0 || before == ceases && after == 0
}
