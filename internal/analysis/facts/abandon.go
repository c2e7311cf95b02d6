package facts

import "github.com/tfstrata/tfstrata/state"

// Abandons reports whether lifecycle { destroy = false } turns the destroy of an object into forgetting it.
// OpenTofu records the setting in state, where it holds for whatever the code no longer makes.
func (f *Facts) Abandons(object *state.Object) bool {
	block := f.Block(object.Address.Resource())
	if block != nil && block.Abandons {
		return true
	}
	return object.SkipDestroy && (block == nil || object.Deposed != "" || !f.makes(object))
}

func (f *Facts) makes(object *state.Object) bool {
	_, lacks := f.Evaluator().Lacks(object.Address)
	return !lacks && missingFromCode(f.Code, object.Address) == ""
}
