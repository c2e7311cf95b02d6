package rename

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// The weights at which a candidate is paired. Arguments that all agree, or a name, are
// enough alone. All else together weighs less than either, and takes several signs.
const (
	worthADraft = 100
	enough      = 300
	byName      = 1000
)

// sign is one row of the evidence for a pair. Its words stand in the proof.
type sign struct {
	weight int
	words  string
	holds  func(*candidate) bool
}

var signs = []sign{
	{8000, "the block is the same at the base", func(c *candidate) bool { return c.sameBlock }},
	{4000, "the arguments are those in state", func(c *candidate) bool { return c.isExact() && !c.sameBlock && !c.refreshed }},
	{3900, "the arguments are those of the real object", func(c *candidate) bool { return c.isExact() && !c.sameBlock && c.refreshed }},
	{byName, "the name is the same", (*candidate).isNamed},
	{300, "it moves with the named objects of its module", (*candidate).isCarried},
	{300, "it is the same setting of the same object", (*candidate).isSameSetting},
	{200, "it keeps its address", (*candidate).isSelf},
	{200, "only tags or a description differ", func(c *candidate) bool { return !c.isExact() && c.isExactButForCosmetics() }},
	{100, "most arguments agree", func(c *candidate) bool { return !c.isExactButForCosmetics() && len(c.agreed) >= len(c.differing) }},
	{200, "what refers to it moves along", func(c *candidate) bool { return c.around.sharedUsers(c)&moves != 0 }},
	{100, "what uses it is the same", func(c *candidate) bool { return c.around.sharedUsers(c) != 0 && c.around.sharedUsers(c)&moves == 0 }},
	{100, "the Name tag is the same", (*candidate).keepsNameTag},
	{100, "it keeps its label", func(c *candidate) bool { return c.keepsLabel() && !c.isSelf() }},
	{100, "its neighbours make the same move", func(c *candidate) bool { return c.keepsLabel() && c.around.isUsual(c) }},
	// These only tell look-alikes apart.
	{40, "a named object gets the same key", func(c *candidate) bool { return c.around.carriesKey(c) }},
	{20, "it stays in its block", func(c *candidate) bool { return c.old.Address.Name == c.new.Address.Name }},
	{10, "it keeps its keys", func(c *candidate) bool { return c.old.Address.Keys() == c.new.Address.Keys() }},
	{10, "it stays in its module", func(c *candidate) bool { return c.old.Address.Module == c.new.Address.Module }},
}

// objection is one row of the evidence against a pair. Any one of them outweighs all signs.
type objection struct {
	words string
	// concerns says which pairs it is asked of.
	concerns, holds func(*candidate) bool
}

var objections = []objection{
	{"a removed block says to destroy this one", (*candidate).isInferred, func(c *candidate) bool { return c.old.Reason == report.RemovedBlock }},
	{"it has another provider configuration", (*candidate).isMove, (*candidate).changesAccount},
	{"another object fits this one better", (*candidate).isMove, func(c *candidate) bool { return c.around.reserves(c) }},
	{"it has another name", (*candidate).isAlone, (*candidate).changesName},
	{"it belongs to another object", (*candidate).isAlone, (*candidate).changesParent},
	{"its values are only edited", (*candidate).isAlone, (*candidate).isOnlyAnEdit},
	{"one key goes and another comes", (*candidate).isLookAlike, (*candidate).swapsKey},
	// Any two passwords of one length look alike, and a moved block between them hands one service
	// the secret of another. So a pair with no name in common is judged by what surrounds it.
	{"their provisioners differ", (*candidate).isLookAlike, (*candidate).changesProvisioners},
	{"it has a provisioner, and only the earlier code, given with --base, can show that this one had the same", (*candidate).isLookAlike, (*candidate).hasUnseenProvisioner},
	{"the named objects in their modules differ", (*candidate).isAdrift, (*candidate).changesCompany},
	{"the code still declares OLD", (*candidate).isAdrift, (*candidate).isStillDeclared},
	{"both were declared at the base", (*candidate).isAdrift, (*candidate).wereBothDeclared},
	{"what used this one does not use that one", (*candidate).isAdrift, (*candidate).servesOthers},
}

// candidate is an object in state, held against an address in the code.
type candidate struct {
	*sweep
	old   *source
	new   *target
	level int
	comparison
	weight int
	signs  []*sign
	// objection is the first that holds, or "".
	objection string
	// sampled is set where it stands for many more, and contested where another has the same rank.
	sampled, contested bool
}

func (c *candidate) weigh() {
	c.comparison = compare(c.old, c.new)
	// Of two that are otherwise equal, the one with more to compare has the better claim.
	c.weight = min(len(c.agreed), 9)
	for i := range signs {
		if signs[i].holds(c) {
			c.weight, c.signs = c.weight+signs[i].weight, append(c.signs, &signs[i])
		}
	}
	if c.weight < worthADraft {
		return
	}
	if at := slices.IndexFunc(objections, func(o objection) bool { return o.concerns(c) && o.holds(c) }); at >= 0 {
		c.objection = objections[at].words
	}
}

// rank is the part of the weight that comes from the two objects themselves.
func (c *candidate) rank() int { return (c.weight + 100) / byName }

// isEligible is generous in a draft, so that an odd object does not keep its children from being compared.
func (c *candidate) isEligible() bool {
	switch {
	case c.isSelf():
		return c.isExact() && len(c.open) == 0 || c.sameBlock
	case c.around == nil:
		return c.objection == "" && c.weight >= worthADraft
	}
	return c.objection == "" && c.weight >= enough
}

// proof names the signs that decided.
func (c *candidate) proof() (words []string) {
	weight, wantsMore := 0, c.contested
	for _, s := range c.signs {
		if weight >= enough && s.weight != byName {
			if !wantsMore {
				break
			}
			wantsMore = false
		}
		weight, words = weight+s.weight, append(words, c.spell(s.words))
	}
	return words
}

// doubt says why a look-alike was not paired. It is "" for two that only share a type.
func (c *candidate) doubt() string {
	alike := c.isExact() || c.isNamed() || len(c.agreed) > 0 && len(c.agreed) >= len(c.differing) || len(c.differing) == 0 && len(c.open) > 0 || c.keepsLabel()
	switch {
	case !alike || !c.changesBlock() && isKeySwap(c.old.Address, c.new.Address):
		return ""
	case c.objection != "":
		return "is taken to be new: " + c.spell(c.objection)
	case len(c.differing)+len(c.cosmetic) > 0:
		return "differs in " + report.List(slices.Concat(c.differing, c.cosmetic), 3)
	}
	return "too little is known to tie the two"
}

func (c *candidate) spell(words string) string {
	return strings.NewReplacer("at the base", "at "+c.BaseName, "OLD", c.old.Address.Resource().String()).Replace(words)
}
