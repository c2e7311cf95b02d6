package query

import (
	"slices"

	"github.com/itchyny/gojq"
)

// reads is what an expression can see of an instance. It may name too much, but
// never too little.
type reads struct {
	everything bool
	fields     []string
	// attributes are those read by name, where fields lacks "attributes".
	attributes []string
}

func (r *reads) has(field string) bool { return r.everything || slices.Contains(r.fields, field) }

func (r *reads) anyAttribute() bool { return r.has("attributes") || len(r.attributes) > 0 }

func readsOf(stages pipeline) *reads {
	r := &reads{}
	r.pipeline(stages)
	return r
}

// pipeline goes as far as the first stage that does not pass its input on.
func (r *reads) pipeline(stages pipeline) {
	for _, stage := range stages {
		if condition := argumentOf(stage, "select"); condition != nil {
			r.query(condition)
		} else {
			r.query(stage)
			return
		}
	}
	r.everything = true
}

// operators are those whose result is made of their operands alone.
var operators = []gojq.Operator{
	gojq.OpComma, gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpDiv, gojq.OpMod, gojq.OpAnd, gojq.OpOr, gojq.OpAlt,
	gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe,
}

func (r *reads) query(q *gojq.Query) {
	switch {
	case q == nil:
	case !isPlain(q):
		r.everything = true
	case q.Op == gojq.OpPipe:
		r.pipeline(stagesOf(q))
	case slices.Contains(operators, q.Op):
		r.query(q.Left)
		r.query(q.Right)
	case q.Term != nil:
		r.term(q.Term)
	default:
		r.everything = true
	}
}

func (r *reads) term(t *gojq.Term) {
	if slices.ContainsFunc(t.SuffixList, func(s *gojq.Suffix) bool { return s.Index != nil && isUnusual(s) }) {
		r.everything = true
	}
	switch t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
	case gojq.TermTypeIndex:
		r.field(nameOf(t.Index), t.SuffixList)
	case gojq.TermTypeQuery:
		r.query(t.Query)
	case gojq.TermTypeArray:
		r.query(t.Array.Query)
	case gojq.TermTypeString:
		for _, part := range t.Str.Queries {
			r.query(part)
		}
	case gojq.TermTypeObject:
		for _, member := range t.Object.KeyVals {
			r.member(member)
		}
	default:
		r.everything = true
	}
}

func (r *reads) field(name string, suffixes []*gojq.Suffix) {
	switch {
	case name == "":
		r.everything = true
	case name == "attributes" && len(suffixes) > 0 && suffixes[0].Index != nil && nameOf(suffixes[0].Index) != "":
		r.attributes = append(r.attributes, nameOf(suffixes[0].Index))
	default:
		r.fields = append(r.fields, name)
	}
}

// member takes in {name} and {name: f}.
func (r *reads) member(member *gojq.ObjectKeyVal) {
	if member.Key == "" || member.Val == nil {
		r.field(member.Key, nil)
	}
	r.query(member.Val)
}
