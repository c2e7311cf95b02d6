package refactor

import (
	"github.com/tfstrata/tfstrata/internal/analysis/health"
	"github.com/tfstrata/tfstrata/internal/analysis/rename"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

func init() { register(110, checker.secondOwners) }

// secondOwners reports the import of an object that stays at another address.
func (c checker) secondOwners() {
	imports := rename.ImportsOf(c.Changes())
	for _, ch := range c.Changes().All {
		if twin := imports.Of(ch); twin != nil && ch.InUse() && providerOf(c.Block(ch.Address.Resource())) == providerOf(c.Block(twin.Address.Resource())) {
			finding := c.Report(health.DuplicateObject, twin.String(), c.position(twin, ""), "It imports the object that %s has and keeps.", ch)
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
