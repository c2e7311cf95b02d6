package refactor

import (
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

var destroyProvisionerLost = report.Define(report.Rule{
	ID: "destroy-provisioner-lost", Severity: report.Warning,
	Summary: "An object is destroyed by the change that deletes its destroy-time provisioner.",
	Why: "Terraform runs only the provisioners that are in the code, so the clean-up is skipped without a word. " +
		"Only the earlier code, given with --base, shows that there was one.",
	Fix: "Keep the block with count = 0 until this is applied, or put the provisioner in a removed block.",
})

func init() { register(95, checker.lostProvisioners) }

// lostProvisioners gives one finding for each block. Terraform runs none for a tainted or a deposed object anyway.
func (c checker) lostProvisioners() {
	reported := map[*config.Resource]bool{}
	for _, ch := range c.Changes().All {
		if !ch.Action.Destroys() || ch.Deposed != "" || ch.Object != nil && ch.Object.Tainted || c.Code == nil {
			continue
		}
		base, _ := c.BaseBlock(ch)
		if base == nil || base.DestroyProvisioner() == nil || reported[base] || c.Renames().Explained[ch] {
			continue
		}
		block := c.Block(ch.Address.Resource())
		if removed, _ := c.Code.Removed(ch.Address.Resource()); removed.Provisions || block != nil && block.DestroyProvisioner() != nil {
			continue
		}
		reported[base] = true
		finding := c.Report(destroyProvisionerLost, ch.String(), *base.DestroyProvisioner(),
			"At %s it had a provisioner with when = destroy. That is gone from the code, so the apply destroys the object without running it.", c.BaseName)
		if block != nil || config.IsDownloaded(base.Pos.File) {
			finding.Fix = "Destroy it while the code still has the provisioner, and make the rest of the change after that."
		}
	}
}
