package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// IsUniform reports whether an argument is sure to have one value in all the
// instances that the block makes within a module instance.
func (r *Resource) IsUniform(argument string) bool {
	expr := r.body.expr(argument)
	return expr != nil && !slices.ContainsFunc(expr.Variables(), func(variable hcl.Traversal) bool {
		return variable.RootName() == "count" || variable.RootName() == "each"
	})
}
