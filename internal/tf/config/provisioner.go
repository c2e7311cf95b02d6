package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// HasProvisioners reports whether the block has a provisioner.
func (r *Resource) HasProvisioners() bool { return len(r.block.children("provisioner")) > 0 }

// DestroyProvisioner returns where the block has a provisioner with when = destroy, or nil.
func (r *Resource) DestroyProvisioner() *Pos { return destroyProvisioner(r.block) }

func destroyProvisioner(owner *block) *Pos {
	all := owner.children("provisioner")
	at := slices.IndexFunc(all, func(b *block) bool {
		return b.expr("when") != nil && hcl.ExprAsKeyword(unquoted(b.expr("when"))) == "destroy"
	})
	if at < 0 {
		return nil
	}
	return &all[at].pos
}
