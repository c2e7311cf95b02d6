package pending

import (
	"reflect"
	"slices"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// withoutNeedlessDoubt returns the reasons of a change. It drops the doubt that state has absorbed
// drift wherever the code at the base revision shows the edit.
func withoutNeedlessDoubt(c *pass.Context, p drift.Pending) []drift.Reason {
	reasons := slices.Clone(p.Reasons)
	for i, r := range reasons {
		if r.Circumstance == drift.MaybeAbsorbed && c.Base != nil && c.Code != nil && editedSinceBase(c, p.Address, r.Paths) {
			reasons[i].Circumstance = ""
		}
	}
	return reasons
}

func editedSinceBase(c *pass.Context, instance addr.Instance, paths []addr.Path) bool {
	if c.Base.Resource(instance.Resource()) == nil {
		return c.Base.Known(instance.Resource().Module)
	}
	if len(paths) == 0 {
		_, lacked := c.BaseEvaluator().Lacks(instance)
		_, lacks := c.Evaluator().Lacks(instance)
		return lacked != lacks
	}
	return !slices.ContainsFunc(paths, func(path addr.Path) bool {
		was, is := c.BaseEvaluator().ValueLike(instance, path, nil), c.Evaluator().ValueLike(instance, path, nil)
		if was.Status == config.Unknown && is.Status == config.Unknown {
			return was.Why == is.Why
		}
		return was.Status == is.Status && reflect.DeepEqual(was.JSON, is.JSON)
	})
}
