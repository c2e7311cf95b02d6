package refactor

import (
	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// imports finds the targets of import blocks by type and id.
type imports map[string]map[string]*change

func (c *checker) imports() imports {
	all := imports{}
	for _, ch := range c.changes {
		if ch.importID == "" {
			continue
		}
		if all[ch.address.Type] == nil {
			all[ch.address.Type] = map[string]*change{}
		}
		all[ch.address.Type][ch.importID] = ch
	}
	return all
}

// of returns the address at which an object in state is imported once more, or nil.
func (x imports) of(ch *change) *change {
	if x[ch.address.Type] == nil || ch.imported || ch.deposed != "" {
		return nil
	}
	ch.load()
	id, _ := ch.before["id"].(string)
	return x[ch.address.Type][id]
}

// secondOwners reports the import of an object that stays at another address.
func (c *checker) secondOwners() {
	imports := c.imports()
	for _, ch := range c.changes {
		if twin := imports.of(ch); twin != nil && ch.inUse() && providerOf(c.block(ch.address.Resource())) == providerOf(c.block(twin.address.Resource())) {
			finding := c.report(rules.DuplicateObject, twin, c.position(twin, ""), "It imports the object that %s has and keeps.", ch)
			finding.Related, finding.Fix = []string{ch.String()}, "Keep one of the two blocks. To change the address, use a moved block instead of the import."
		}
	}
}

// providerOf tells configurations apart by name, since an id may recur in another account.
func providerOf(block *config.Resource) string {
	if block == nil {
		return ""
	}
	return block.ProviderName + "." + block.ProviderAlias
}
