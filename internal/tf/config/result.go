package config

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/config/funcs"
)

// result is a value that may be unknown in whole or in part.
type result struct {
	value cty.Value
	// why holds the causes of the unknown parts.
	why []string
}

// maxCauses keeps an explanation short enough for a table.
const maxCauses = 3

func known(value cty.Value) result { return result{value: value} }

func unknown(why string) result { return result{cty.DynamicVal, []string{why}} }

// failure leaves out HCL's own message, which quotes values.
func failure(expr hcl.Expression) result {
	return unknown(fmt.Sprintf("the expression at %s cannot be evaluated", posOf(expr.Range())))
}

// include returns the value of a part of r, and adds its causes to those of r.
func (r *result) include(part result) cty.Value {
	for _, why := range part.why {
		if len(r.why) < maxCauses && !slices.Contains(r.why, why) {
			r.why = append(slices.Clip(r.why), why)
		}
	}
	return part.value
}

func (r result) with(value cty.Value) result { return result{value, r.why} }

func (r result) secretIf(secret bool) result {
	if secret {
		return r.with(r.value.Mark(funcs.Secret{}))
	}
	return r
}

// recovering turns a panic into an unknown value. cty panics on what it cannot do,
// such as dividing infinities, and code is free to ask for that.
func recovering(compute func() result) (r result) {
	defer func() {
		if recover() != nil {
			r = unknown("it cannot be evaluated")
		}
	}()
	return compute()
}
