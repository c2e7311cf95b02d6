package config

import "slices"

// IsUniform reports whether an argument is sure to have one value in all the
// instances that the block makes within a module instance.
func (r *Resource) IsUniform(argument string) bool {
	expr := r.body.expr(argument)
	return expr != nil && usageOf(expr).isUniform()
}

// isUniform reports whether an expression uses neither count nor each.
func (u usage) isUniform() bool {
	return !slices.ContainsFunc(u.references, func(ref reference) bool {
		return ref.path[0].Attr == "count" || ref.path[0].Attr == "each"
	})
}
