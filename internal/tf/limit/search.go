package limit

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// positions holds where each string first stands in a sequence.
type positions map[string]int

// search is a call of contains or index on a sequence that a module instance shares. It is mostly
// made once for each element of another, so it looks a string up and does not go through them all.
type search struct {
	*hclsyntax.FunctionCallExpr
	sequence hclsyntax.Expression // as written
	meter    *Meter
}

// searching returns the copy of a call, as a [search] if it is one.
func (m *Meter) searching(original, metered *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	if original.Name != "contains" && original.Name != "index" || len(original.Args) != 2 || original.ExpandFinal || !m.canShare(original.Args[0]) {
		return metered
	}
	return search{metered, original.Args[0], m}
}

func (s search) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if known := s.positions(ctx); known != nil {
		if sought, diags := s.Args[1].Value(ctx); len(diags) == 0 && isPlainString(sought) {
			switch at, found := known[sought.AsString()]; {
			case s.Name == "contains":
				return cty.BoolVal(found), nil
			case found:
				return cty.NumberIntVal(int64(at)), nil
			}
		}
	}
	return s.FunctionCallExpr.Value(ctx)
}

// positions returns nil for all but a sequence of plain strings that the function takes.
func (s search) positions(ctx *hcl.EvalContext) positions {
	shared := s.meter.shared
	if shared == nil {
		return nil
	}
	known, done := shared.positions[s.sequence]
	if done {
		return known
	}
	sequence, diags := s.Args[0].Value(ctx)
	if kind := sequence.Type(); len(diags) == 0 && (kind.IsListType() || kind.IsTupleType() || kind.IsSetType() && s.Name == "contains") {
		known = positionsIn(sequence)
	}
	if shared.positions == nil {
		shared.positions = map[hclsyntax.Expression]positions{}
	}
	shared.positions[s.sequence] = known
	return known
}

func positionsIn(sequence cty.Value) positions {
	if sequence.IsMarked() || !sequence.IsKnown() || sequence.IsNull() {
		return nil
	}
	known := positions{}
	for at, element := range sequence.AsValueSlice() {
		if !isPlainString(element) {
			return nil
		}
		if _, repeats := known[element.AsString()]; !repeats {
			known[element.AsString()] = at
		}
	}
	return known
}

func isPlainString(v cty.Value) bool {
	return v.Type() == cty.String && !v.IsMarked() && v.IsKnown() && !v.IsNull()
}
