package facts

import (
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// InputPos returns the input of a unit that decides an argument, or nothing. That is one which the module
// only passes on, or where the module is downloaded, the only one that goes into the argument.
func (f *Facts) InputPos(resource addr.Resource, argument string) config.Pos {
	if f.Unit == nil || f.Code == nil || argument == "" {
		return config.Pos{}
	}
	names, plain := f.Evaluator().VariablesIn(resource, argument)
	if plain || len(names) == 1 && f.Unit.Module == "" {
		return f.Unit.Inputs[names[0]]
	}
	return config.Pos{}
}

// readsDependencies reports whether a unit takes values from others. State does not record
// those, so only a normal plan shows that one has changed.
func (f *Facts) readsDependencies() bool {
	if f.Unit != nil {
		for _, outputs := range f.Unit.Outputs {
			if len(outputs) > 0 {
				return true
			}
		}
	}
	return false
}
